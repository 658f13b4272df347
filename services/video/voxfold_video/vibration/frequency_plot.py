"""Frequency Plots and the Frequency Plot Bimodality (Aichinger 2014, section 3.3)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from voxfold_phonation.arrays import Floats
from voxfold_video.glottis import Glottis
from voxfold_video.vibration.dominant import find_dominant

BLOCK_S = 0.06
ONE_PEAK_DB = -50.0
MOTIONLESS_PX = 1e-4
"""An edge that moves no more than rounding does has no dominant frequency."""


@dataclass(frozen=True, eq=False)
class FrequencyPlot:
    """One block."""

    start_s: float
    end_s: float
    frequencies_hz: Floats
    """Shape (2, POSITIONS): the dominant frequency along the left and the right edge; 0 where it does not move."""
    fpb_db: float


def frequency_plots(glottis: Glottis, fps: float) -> list[FrequencyPlot]:
    """The plots of blocks of 60 ms that overlap by half, leaving out those with an unusable frame."""
    length = round(BLOCK_S * fps)
    taper, usable = np.hanning(length), glottis.usable
    plots = []
    for start in range(0, len(glottis) - length + 1, length // 2):
        frames = slice(start, start + length)
        if not usable[frames].all():
            continue
        sides = [find_dominant(edge_px[frames], taper) for edge_px in (glottis.left_px, glottis.right_px)]
        bins = np.array([side.bins for side in sides])
        moving = np.array([side.magnitudes for side in sides]) > MOTIONLESS_PX * length
        frequencies_hz = (bins * moving * (fps / length)).astype(np.float32)
        histogram = np.bincount(bins[moving]) / bins.size
        plots.append(FrequencyPlot(start / fps, (start + length) / fps, frequencies_hz, _bimodality_db(histogram)))
    return plots


def _bimodality_db(histogram: Floats) -> float:
    """Eq. 3.8. Picking peaks makes adjacent bins one mode."""
    padded = np.concatenate([[0], histogram, [0]])
    heights = np.sort(padded[find_peaks(padded)[0]])
    return 20 * math.log10(heights[-2] / 0.5) if len(heights) > 1 else ONE_PEAK_DB
