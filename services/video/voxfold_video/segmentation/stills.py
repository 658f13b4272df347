"""Masks of frames in no time order, and how well two masks agree."""

from collections.abc import Iterable

import numpy as np

from voxfold_phonation.arrays import Bools
from voxfold_video.segmentation.grain import is_grainy, smoothed
from voxfold_video.segmentation.inputs import LOCATOR_REDUCTION, Greys, levels, reduced, reduction
from voxfold_video.segmentation.network import Network
from voxfold_video.segmentation.outlines import outline
from voxfold_video.segmentation.regions import best_region, locate


def segment(frames: Iterable[Greys], network: Network) -> list[Bools]:
    """A mask of the glottis for each grey frame. The frames may differ in size, and none affects another's mask."""
    return [_mask(frame, network) for frame in frames]


def dice(first: Bools, second: Bools) -> float:
    """Twice the overlap over the sum of the areas. Two empty masks score 1."""
    total = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / total) if total else 1.0


def _mask(frame: Greys, network: Network) -> Bools:
    factor = reduction(frame.shape)
    frames = reduced(frame[None], factor)
    if is_grainy(frames[0]):
        frames = smoothed(frames)
    frame_levels = levels(frames)
    region = best_region(locate(reduced(frames, LOCATOR_REDUCTION), frame_levels, network.locator, both_ways=True)[0])
    return np.asarray(outline(frames, frame_levels, region, network.outliner).masks(frame.shape, factor)[0])
