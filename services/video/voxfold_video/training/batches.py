"""Endless batches of examples for each network."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_REDUCTION, reduced
from voxfold_video.training import drawings
from voxfold_video.training.examples import Example
from voxfold_video.training.lens import Lens

Batches = Iterator[tuple[Floats, Floats]]
"""Inputs and targets, both of shape (examples, 1, height, width)."""

_Drawn = Sequence[tuple[float, Callable[[Example], Example]]]
"""Each kind of drawing: its share of a batch, and how to make one, given a clinical example."""

OUTLINER_BATCH = 48
OUTLINER_SHAPE = (96, 48)
LOCATOR_BATCH = 24
LOCATOR_SHAPE = (256, 192)
DRAWINGS = 800
MODEL_SHARE, NO_LARYNX_SHARE, COVERED_SHARE = 0.06, 0.1, 0.08
# Frames of one video are much alike, so a video counts by this power of its number of frames.
VIDEO_WEIGHT_POWER = 0.5
# The locator's target reaches this far beyond the region, so that a thin glottis fills its cells.
REGION_MARGIN_PX = 4


def outliner_batches(videos: Sequence[Sequence[Example]], random: np.random.Generator) -> Batches:
    """Crops around the glottis, and their masks."""
    pool, chances = _pool(videos, random, [(MODEL_SHARE, lambda _: drawings.model_larynx(random))])
    lens = Lens(OUTLINER_SHAPE, (18, 10), random)
    while True:
        crops, masks = [], []
        for index in random.choice(len(pool), OUTLINER_BATCH, p=chances):
            crop, mask = lens.look(pool[index], pool[index].mask)
            crops.append(crop / np.float32(pool[index].level))
            masks.append(mask)
        yield lens.film(crops), np.stack(masks)[:, None] / np.float32(255)


def locator_batches(videos: Sequence[Sequence[Example]], random: np.random.Generator) -> Batches:
    """Most of a frame at half size, and the cells of its region."""
    drawn: _Drawn = [
        (MODEL_SHARE, lambda _: drawings.model_larynx(random)),
        (NO_LARYNX_SHARE, lambda _: drawings.no_larynx(random)),
        (COVERED_SHARE, lambda example: drawings.covered(example, random)),
    ]
    pool, chances = _pool(videos, random, drawn)
    lens = Lens(LOCATOR_SHAPE, (120, 90), random)
    margin = np.ones((2 * REGION_MARGIN_PX + 1,) * 2, np.uint8)
    while True:
        pictures, cells = [], []
        for index in random.choice(len(pool), LOCATOR_BATCH, p=chances):
            picture, region = lens.look(pool[index], pool[index].region)
            pictures.append(reduced(picture[None], LOCATOR_REDUCTION)[0] / np.float32(pool[index].level))
            cells.append(reduced(np.asarray(cv2.dilate(region, margin), np.uint8)[None], CELL_PX))
        yield lens.film(pictures), np.stack(cells) / np.float32(255)


def _pool(
    videos: Sequence[Sequence[Example]], random: np.random.Generator, drawn: _Drawn
) -> tuple[list[Example], Floats]:
    """The examples whose glottis has a known place, then drawn ones, with the chance of each."""
    placed = [[example for example in video if example.region.any()] for video in videos]
    pool = [example for video in placed for example in video]
    weights = np.array([len(video) ** (VIDEO_WEIGHT_POWER - 1) for video in placed for _ in video])
    weights /= weights.sum()
    chances = list(weights * (1 - sum(share for share, _ in drawn)))
    count = min(DRAWINGS, len(pool))
    for share, draw in drawn:
        pool += [draw(pool[index]) for index in random.choice(len(weights), count, p=weights)]
        chances += [share / count] * count
    return pool, np.array(chances)
