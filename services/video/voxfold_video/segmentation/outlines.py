"""The second stage: soft masks of the glottis, on a crop around its region."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from voxfold_phonation.arrays import Bools, Floats, kernel
from voxfold_video.segmentation.inputs import CELL_PX, OUTLINER_GRID, OUTLINER_PATCH, Greys, network_input
from voxfold_video.segmentation.network import Graph
from voxfold_video.segmentation.regions import Region
from voxfold_video.segmentation.shadows import MAX_DOUBT_PX, OPEN, drop_hazy, drop_shallow

# Probabilities this close to 0 or 1 are taken as certain, so that folds which touch have a width of exactly 0.
DOUBT = 0.1
CERTAIN_LOGIT = float(np.log((1 - DOUBT) / DOUBT))
# A smaller mask is a speck on a closed glottis more often than an opening.
MIN_MASK_PX = 4
# From this many frames on, it pays to look first at how much of the region opens at all.
MIN_NARROWED_FRAMES = 8
MARGIN_PX = 2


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


class _Crop(NamedTuple):
    """It lies on the network's own grid, so a pixel's answer hardly depends on which crop holds it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def around(cls, top: int, left: int, bottom: int, right: int) -> "_Crop":
        down, across = OUTLINER_GRID
        return cls(top - top % down, left - left % across, bottom + -bottom % down, right + -right % across)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    def of(self, pictures: Greys) -> Greys:
        return pictures[..., self.top : self.bottom, self.left : self.right]


def outline(frames: Greys, frame_levels: Floats, region: Region | None, outliner: Graph) -> Outlines:
    """The frames are those of one moment."""
    if region is None:
        return Outlines(np.zeros((len(frames), 1, 1), np.uint8), 0, 0)
    x, y, columns, rows = cv2.boundingRect(region.cells)
    crop = _Crop.around(*(CELL_PX * cell for cell in (y, x, y + rows, x + columns)))
    crops = np.ascontiguousarray(crop.of(frames))
    inside = crop.of(region.cells.repeat(CELL_PX, 0).repeat(CELL_PX, 1)[: frames.shape[1], : frames.shape[2]])

    def soft_in(part: _Crop, pictures: Greys, picture_levels: Floats) -> Greys:
        logits = outliner(network_input(pictures, picture_levels, part.top, part.left, *part.shape))
        return _woven(_shares(logits), np.ascontiguousarray(part.of(inside)))

    part = whole = _Crop(0, 0, *crop.shape)
    if len(frames) >= MIN_NARROWED_FRAMES:
        darkest = crops.min(axis=0, keepdims=True)
        part = _opening(soft_in(whole, darkest, frame_levels.mean(keepdims=True))[0], whole)
    soft = soft_in(part, crops, frame_levels)
    if (cut := _are_cut(soft, part, whole)).any():
        narrow, soft = soft, np.zeros(crops.shape, np.uint8)
        part.of(soft)[:] = narrow
        part, soft[cut] = whole, soft_in(whole, crops[cut], frame_levels[cut])
    drop_hazy(soft)
    if not region.is_sure:
        drop_shallow(soft, part.of(crops))
    return Outlines(soft, crop.top + part.top, crop.left + part.left)


def _opening(soft: Greys, whole: _Crop) -> _Crop:
    """The part of a crop that holds all that is open in its mask, with a margin.

    The whole if nothing is open, or if the edge is blurred, as the network then needs to see further.
    """
    x, y, width, height = cv2.boundingRect(soft)
    if not width or np.count_nonzero((soft > 0) & (soft < OPEN)) > MAX_DOUBT_PX * height:
        return whole
    top, left = max(y - MARGIN_PX, 0), max(x - MARGIN_PX, 0)
    return _Crop.around(top, left, min(y + height + MARGIN_PX, whole.bottom), min(x + width + MARGIN_PX, whole.right))


def _are_cut(soft: Greys, part: _Crop, whole: _Crop) -> Bools:
    """The frames whose opening reaches a side at which the crop was narrowed."""
    cut, sides = np.zeros(len(soft), np.bool_), (soft[:, 0], soft[:, :, 0], soft[:, -1], soft[:, :, -1])
    for side, at, end in zip(sides, part, whole, strict=True):
        if at != end:
            cut |= side.max(axis=1) > OPEN // 2
    return cut


@kernel
def _shares(logits: Floats) -> Greys:
    """The probabilities, stretched from DOUBT and 1 - DOUBT to 0 and OPEN."""
    shares, single = np.empty(logits.shape, np.uint8), np.float32
    flat_logits, flat_shares = logits.ravel(), shares.ravel()
    for at in range(len(flat_logits)):
        half = min(max(flat_logits[at], single(-CERTAIN_LOGIT)), single(CERTAIN_LOGIT)) / single(2)
        # Lambert's continued fraction for tanh, which is vectorised where the exponential is not.
        square = half * half
        tanh = half * (single(105) + single(10) * square) / (single(105) + square * (single(45) + square))
        flat_shares[at] = np.int32(single(OPEN / 2 + 0.5) + single(OPEN / 2 / (1 - 2 * DOUBT)) * tanh)
    return shares


@kernel
def _woven(patches: Greys, inside: Greys) -> Greys:
    """Pictures from a channel for each pixel of a patch, and 0 outside the region."""
    (height, width), (rows, columns) = inside.shape, OUTLINER_PATCH
    soft = np.empty((len(patches), height, width), np.uint8)
    for index in range(len(patches)):
        for y in range(height):
            row, kept = soft[index, y], inside[y]
            for column in range(columns):
                source = patches[index, y % rows * columns + column, y // rows]
                for patch in range((width - column + columns - 1) // columns):
                    x = np.uint64(patch * columns + column)
                    row[x] = source[patch] * kept[x]
    return soft
