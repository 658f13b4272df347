"""Training examples: a frame, its mask, and the region where the glottis is even while it is closed."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_REDUCTION, Greys, levels, reduced, reduction
from voxfold_video.segmentation.network import Graph
from voxfold_video.segmentation.regions import best_region, locate
from voxfold_video.training.videos import Video

# A frame borrows the masks of this many frames of its video, where their surroundings correlate this well with its own.
LENDERS = 6
MIN_CORRELATION = 0.85
SURROUNDINGS_PX = 12


@dataclass(frozen=True, eq=False)
class Example:
    frame: Greys
    mask: Greys
    region: Greys

    @cached_property
    def level(self) -> float:
        return float(levels(self.frame[None])[0])

    @cached_property
    def box(self) -> tuple[int, ...]:
        """The region's left, top, width and height."""
        return tuple(cv2.boundingRect(self.region))


def examples(video: Video) -> list[Example]:
    frames = [reduced(frame[None], reduction(frame.shape))[0] for frame in video.frames]
    masks = [reduced(mask[None], reduction(mask.shape))[0] for mask in video.masks]
    small = [reduced(frame[None], LOCATOR_REDUCTION)[0] for frame in frames]
    by_area = sorted(
        (index for index, mask in enumerate(masks) if mask.any()), key=lambda index: -int(masks[index].sum())
    )
    lenders = by_area[: 2 * LENDERS : 2]
    found = []
    for frame, mask, own in zip(frames, masks, small, strict=True):
        region = mask
        for lender in lenders:
            if masks[lender].shape == mask.shape:
                region = np.maximum(region, _borrowed(masks[lender], small[lender], own))
        found.append(Example(frame, mask, region))
    return found


def placed(example: Example, locator: Graph) -> Example:
    """A closed glottis that could borrow no region takes the locator's, which is where the outliner will meet it."""
    if example.region.any():
        return example
    frames = example.frame[None]
    region = best_region(locate(reduced(frames, LOCATOR_REDUCTION), levels(frames), locator)[0])
    if region is None:
        return example
    best = (region.beliefs > region.beliefs.max() / 2).repeat(CELL_PX, 0).repeat(CELL_PX, 1)
    return Example(example.frame, example.mask, best[: frames.shape[1], : frames.shape[2]] * np.uint8(255))


def _borrowed(mask: Greys, lender: Greys, borrower: Greys) -> Greys:
    """The lender's mask, moved to where the borrower shows the same place. Empty if it shows no such place."""
    left, top, width, height = (side // LOCATOR_REDUCTION for side in cv2.boundingRect(mask))
    x, y = max(left - SURROUNDINGS_PX, 0), max(top - SURROUNDINGS_PX, 0)
    template = lender[y : top + height + SURROUNDINGS_PX, x : left + width + SURROUNDINGS_PX]
    _, correlation, _, (to_x, to_y) = cv2.minMaxLoc(cv2.matchTemplate(borrower, template, cv2.TM_CCOEFF_NORMED))
    if correlation < MIN_CORRELATION:
        return np.zeros_like(mask)
    shift = np.array([[1.0, 0, LOCATOR_REDUCTION * (to_x - x)], [0, 1, LOCATOR_REDUCTION * (to_y - y)]])
    return np.asarray(cv2.warpAffine(mask, shift, mask.shape[::-1]))
