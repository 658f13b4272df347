"""Clearing from soft masks what is a shadow and no opening."""

import cv2
import numpy as np

from voxfold_phonation.arrays import Bools, kernel
from voxfold_video.segmentation.inputs import Greys

OPEN = 255
# Where the locator is not sure, an opening must be this share darker than its rim. Asking more begins to lose true
# openings in the training videos.
MIN_UNSURE_DEPTH = 0.25
RIM_PX = 3
# The outliner doubts only the rim of an opening, or the whole of a slit. A patch is a haze if it is certain
# of less than this share, and doubts more than this many pixels in an average row. True openings reach about 6.
MIN_CERTAIN_SHARE = 0.15
MAX_DOUBT_PX = 7
# A haze is wider than that in its middle: this many of its rows are, by this many pixels of doubt.
WIDE_ROWS, WIDE_DOUBT_PX = 8, 10


def drop_shallow(soft: Greys, crops: Greys) -> None:
    soft[[not _is_deep(crop, mask > OPEN / 2) for crop, mask in zip(crops, soft, strict=True)]] = 0


def _is_deep(crop: Greys, mask: Bools) -> bool:
    rim = (cv2.dilate(mask.view(np.uint8), np.ones((2 * RIM_PX + 1,) * 2, np.uint8)) > 0) & ~mask
    return bool(rim.any() and crop[mask].mean() < (1 - MIN_UNSURE_DEPTH) * crop[rim].mean())


def drop_hazy(soft: Greys) -> None:
    for index in np.flatnonzero(_may_be_hazy(soft)):
        _, patches, sizes, _ = cv2.connectedComponentsWithStats(soft[index])
        area, rows = sizes[:, cv2.CC_STAT_AREA], sizes[:, cv2.CC_STAT_HEIGHT]
        certain = np.bincount(patches[soft[index] == OPEN], minlength=len(area))
        hazy = (certain < MIN_CERTAIN_SHARE * area) & (area - certain > MAX_DOUBT_PX * rows)
        soft[index][hazy[patches]] = 0


@kernel
def _may_be_hazy(soft: Greys) -> Bools:
    """Whether some rows of each frame are hazy themselves, which spares most frames the search for patches."""
    hazy_rows = np.zeros(len(soft), np.int32)
    for index in range(len(soft)):
        for y in range(soft.shape[1]):
            row, area, certain = soft[index, y], np.int16(0), np.int16(0)
            for x in range(len(row)):
                area, certain = np.int16(area + (row[x] > 0)), np.int16(certain + (row[x] == OPEN))
            hazy_rows[index] += certain < MIN_CERTAIN_SHARE * area and area - certain >= WIDE_DOUBT_PX
    return hazy_rows >= WIDE_ROWS
