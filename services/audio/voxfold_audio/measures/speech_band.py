"""The 0-5 kHz band, in which CPPS, GNE and the degree of subharmonics are measured."""

import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_phonation.resampling import resample

RATE_HZ = 10_000
# CPPS reads the logarithm of the spectrum up to the band's very edge, so the filter has to be steep.
FILTER_LOBES = 40


def speech_band(samples: Floats, rate_hz: int) -> Floats:
    """The waveform at RATE_HZ."""
    return resample(samples, rate_hz, RATE_HZ, lobes=FILTER_LOBES)


def gaussian_window(length: int) -> Floats:
    """Praat's analysis window, whose effective length is half of its `length`."""
    position = (np.arange(length) - (length - 1) / 2) / (length + 1)
    return np.asarray((np.exp(-48 * position**2) - np.exp(-12)) / (1 - np.exp(-12)), np.float32)
