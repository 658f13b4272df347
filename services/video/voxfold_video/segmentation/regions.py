"""The first stage: the region of a frame in which the glottis lies, open or closed."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_GRID, LOCATOR_REDUCTION, Greys, network_input
from voxfold_video.segmentation.network import Graph

# Below this belief in every cell, there is no region.
MIN_BELIEF = 0.05
# A wide glottis nearly always reaches this belief. What falls short may be a small one, a closed one or a shadow.
SURE_BELIEF = 0.9
# A region takes in the cells with this share of the best cell's belief, and their neighbours.
EXTENT_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Region:
    cells: Greys
    """1 for each cell of the frame that belongs to the region."""
    beliefs: Floats
    """The locator's belief in each of those cells, and 0 in the others."""

    @property
    def is_sure(self) -> bool:
        return bool(self.beliefs.max() >= SURE_BELIEF)


def locate(halves: Greys, frame_levels: Floats, locator: Graph, *, both_ways: bool = False) -> Floats:
    """For frames at half size, the belief from 0 to 1 that each cell is at the glottis.

    `both_ways` also looks at the mirror image, a second opinion for a frame that has no neighbours to give one.
    """
    height, width = halves.shape[1:]
    padded = (-(-side // grid) * grid for side, grid in zip((height, width), LOCATOR_GRID, strict=True))
    pictures = network_input(halves, frame_levels, 0, 0, *padded)
    logits = locator(pictures)
    if both_ways:
        logits = (logits + locator(pictures[..., ::-1].copy())[..., ::-1]) / 2
    cell = CELL_PX // LOCATOR_REDUCTION
    return np.asarray(expit(logits[:, 0, : -(-height // cell), : -(-width // cell)]))


def best_region(beliefs: Floats) -> Region | None:
    """The connected cells with the greatest odds: a frame shows one glottis at most."""
    best = beliefs.max()
    if best < MIN_BELIEF:
        return None
    likely = cv2.dilate((beliefs > EXTENT_SHARE * best).view(np.uint8), np.ones((3, 3), np.uint8))
    labels = np.asarray(cv2.connectedComponents(likely)[1], np.intp)
    odds = beliefs / (1.0001 - beliefs)
    cells = labels == 1 + np.bincount(labels.ravel(), odds.ravel())[1:].argmax()
    return Region(cells.view(np.uint8), beliefs * cells)
