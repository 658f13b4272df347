"""The vibration as curves and pictures. Each has a row or a value for every frame, and 0 for an unusable one."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from voxfold_phonation.arrays import Bools, Floats
from voxfold_video.glottis import POSITIONS, Glottis

KYMOGRAM_HEIGHTS = (0.3, 0.5, 0.7)
"""Shares of the pictures' height. With their margins, these are the quarter points and the middle of the glottis."""
WIDTH_POSITIONS = slice(POSITIONS * 7 // 16, POSITIONS * 9 // 16)
"""The middle eighth of the midline."""
FLANK_PX = 3
"""At each end of a profile. They show the tissue only."""
LIGHT_FRAMES = 512
"""The tissue's grey is taken over many cycles, as glints come and go within one."""


def area_px(glottis: Glottis) -> Floats:
    """The glottal area waveform, in square pixels."""
    left_px, right_px = glottis.areas_px
    return np.asarray(left_px + right_px)


def middle_px(glottis: Glottis) -> Floats:
    """Shape (frames, left and right): the edges midway along the glottis."""
    return np.column_stack([side[:, WIDTH_POSITIONS].mean(axis=1) for side in (glottis.left_px, glottis.right_px)])


def shade_px(profiles: Floats, usable: Bools) -> Floats:
    """The width of a black gap that would take as much light from each profile. Blur does not change it."""
    shade, seen = np.zeros(len(usable), np.float32), profiles[usable]
    tissue = uniform_filter1d(seen.max(axis=1), LIGHT_FRAMES).clip(1)
    shade[usable] = (1 - seen[:, FLANK_PX:-FLANK_PX] / tissue[:, None]).sum(axis=1)
    return shade


def kymogram_lines(pictures: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Shape (frames, 3, the pictures' width): the posterior, the middle and the anterior line across the folds."""
    return pictures[:, [int(share * pictures.shape[1]) for share in KYMOGRAM_HEIGHTS]]
