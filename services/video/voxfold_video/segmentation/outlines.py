"""The second stage: soft masks of the glottis, on a crop around its region."""

from dataclasses import dataclass

import cv2
import numpy as np

from voxfold_phonation.arrays import Bools, Floats, kernel
from voxfold_video.segmentation.inputs import CELL_PX, OUTLINER_GRID, Greys, network_input
from voxfold_video.segmentation.network import Graph
from voxfold_video.segmentation.regions import Region

# Probabilities this close to 0 or 1 are taken as certain, so that folds which touch have a width of exactly 0.
DOUBT = 0.1
CERTAIN_LOGIT = float(np.log((1 - DOUBT) / DOUBT))
OPEN = 255
# A smaller mask is a speck on a closed glottis more often than an opening.
MIN_MASK_PX = 4
# Where the locator is not sure, an opening must be this share darker than its rim, or it is taken for a shadow. Asking
# more begins to lose true openings in the training videos.
MIN_UNSURE_DEPTH = 0.25
RIM_PX = 3


@dataclass(frozen=True, eq=False)
class Outlines:
    soft: Greys
    """Shape (frames, height, width): how much of each pixel is glottis, from 0 to OPEN."""
    top: int
    left: int

    def masks(self, shape: tuple[int, ...], factor: int) -> Bools:
        """Masks of `shape` (height, width), for frames that were reduced by `factor`."""
        masks = np.zeros((len(self.soft), *shape), np.bool_)
        for soft, mask in zip(self.soft, masks[:, factor * self.top :, factor * self.left :], strict=True):
            inside = cv2.resize(soft, None, fx=factor, fy=factor)[: mask.shape[0], : mask.shape[1]] > OPEN / 2
            if np.count_nonzero(inside) >= MIN_MASK_PX * factor**2:
                mask[: inside.shape[0], : inside.shape[1]] = inside
        return masks


def outline(frames: Greys, frame_levels: Floats, region: Region | None, outliner: Graph) -> Outlines:
    """The crop lies on the network's own grid, so a pixel's answer hardly depends on which crop holds it."""
    if region is None:
        return Outlines(np.zeros((len(frames), 1, 1), np.uint8), 0, 0)
    x, y, columns, rows = cv2.boundingRect(region.cells)
    top, height = _on_grid(y, rows, OUTLINER_GRID[0])
    left, width = _on_grid(x, columns, OUTLINER_GRID[1])
    logits = outliner(network_input(frames, frame_levels, top, left, height, width))
    inside = region.cells[top // CELL_PX :, left // CELL_PX :].repeat(CELL_PX, 0).repeat(CELL_PX, 1)
    inside = inside[: min(height, frames.shape[1] - top), : min(width, frames.shape[2] - left)]
    soft = _soft_masks(logits, np.ascontiguousarray(inside))
    if not region.is_sure:
        crops = frames[:, top : top + inside.shape[0], left : left + inside.shape[1]]
        soft[[not _is_deep(crop, mask > OPEN / 2) for crop, mask in zip(crops, soft, strict=True)]] = 0
    return Outlines(soft, top, left)


def _is_deep(crop: Greys, mask: Bools) -> bool:
    rim = (cv2.dilate(mask.view(np.uint8), np.ones((2 * RIM_PX + 1,) * 2, np.uint8)) > 0) & ~mask
    return bool(rim.any() and crop[mask].mean() < (1 - MIN_UNSURE_DEPTH) * crop[rim].mean())


def _on_grid(first_cell: int, cells: int, grid_px: int) -> tuple[int, int]:
    start = first_cell * CELL_PX // grid_px * grid_px
    return start, -((start - (first_cell + cells) * CELL_PX) // grid_px) * grid_px


@kernel
def _soft_masks(logits: Floats, inside: Greys) -> Greys:
    soft = np.zeros((len(logits), inside.shape[0], inside.shape[1]), np.uint8)
    for index in range(len(logits)):
        for y in range(inside.shape[0]):
            row = logits[index, y]
            for x in range(inside.shape[1]):
                if row[x] > -CERTAIN_LOGIT and inside[y, x]:
                    share = 1.0 if row[x] > CERTAIN_LOGIT else (1 / (1 + np.exp(-row[x])) - DOUBT) / (1 - 2 * DOUBT)
                    soft[index, y, x] = int(OPEN * share + 0.5)
    return soft
