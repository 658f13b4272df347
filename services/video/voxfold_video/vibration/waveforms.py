"""The vibration as curves and pictures. Each has a row or a value for every frame, and 0 for an unusable one."""

import numpy as np
from numpy.typing import NDArray

from voxfold_phonation.arrays import Floats
from voxfold_video.glottis import POSITIONS, Glottis

KYMOGRAM_HEIGHTS = (0.35, 0.5, 0.65)
"""Shares of the pictures' height. The pictures have a margin around the glottis."""
KYMOGRAM_WIDTH = 64
WIDTH_POSITIONS = slice(POSITIONS * 7 // 16, POSITIONS * 9 // 16)
"""The middle eighth of the midline."""


def area_px(glottis: Glottis) -> Floats:
    """The glottal area waveform, in square pixels."""
    left_px, right_px = glottis.areas_px
    return np.asarray(left_px + right_px)


def width_px(glottis: Glottis) -> Floats:
    """The glottal width waveform, midway along the glottis."""
    return np.asarray((glottis.left_px[:, WIDTH_POSITIONS] + glottis.right_px[:, WIDTH_POSITIONS]).mean(axis=1))


def phonovibrogram_px(glottis: Glottis) -> Floats:
    """Shape (frames, 2 * POSITIONS): the left edge from anterior to posterior, then the right edge back again.

    It is as large as the Glottis, so take it from a slice of a long one.
    """
    return np.concatenate([glottis.left_px[:, ::-1], glottis.right_px], axis=1)


def kymogram_lines(pictures: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Shape (frames, 3, KYMOGRAM_WIDTH): three rows of each picture, from the top down."""
    rows = (np.array(KYMOGRAM_HEIGHTS) * pictures.shape[1]).astype(int)
    columns = ((np.arange(KYMOGRAM_WIDTH) + 0.5) * pictures.shape[2] / KYMOGRAM_WIDTH).astype(int)
    return np.asarray(pictures[:, rows].take(columns, axis=2))
