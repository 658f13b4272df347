"""The voiced parts of connected speech, chosen as the AVQI prescribes (Maryn and Corthals' script, version 03.01)."""

import numpy as np
from scipy.signal import butter, oaconvolve, sosfiltfilt

from voxfold_phonation.arrays import Bools, Floats
from voxfold_phonation.runs import runs

# A pause lies this far below the loudest moment; shorter pauses and shorter sounds do not count.
PAUSE_DB = -25
SHORTEST_INTERVAL_S = 0.1
# Praat's level contour for a floor of 50 Hz: a Kaiser window of 6.4 periods, on the band of speech.
LEVEL_WINDOW_S = 6.4 / 50
LEVEL_WINDOW_SHAPE = 20.24
LEVEL_BAND_HZ = (80, 8000)
# A block is voiced if it has this share of the mean power and few zero crossings.
BLOCK_S = 0.03
LEAST_POWER_SHARE = 0.3
MOST_CROSSINGS_PER_S = 3000


def voiced_parts(speech: Floats, rate_hz: int) -> Floats:
    """The loud, voiced blocks of `speech`, joined end to end. The rate must be above 16 kHz."""
    if len(speech) < LEVEL_WINDOW_S * rate_hz:
        return speech[:0]
    sounding = speech[_sounding(speech, rate_hz)]
    length = round(BLOCK_S * rate_hz)
    blocks = sounding[: len(sounding) // length * length].reshape(-1, length)
    if not len(blocks):
        return speech[:0]
    powers = np.square(blocks).mean(axis=1)
    crossings_per_s = np.count_nonzero(np.diff(blocks > 0), axis=1) / BLOCK_S
    voiced = (powers > LEAST_POWER_SHARE * powers.mean()) & (crossings_per_s < MOST_CROSSINGS_PER_S)
    return np.ravel(blocks[voiced])


def _sounding(speech: Floats, rate_hz: int) -> Bools:
    band = sosfiltfilt(butter(4, LEVEL_BAND_HZ, "bandpass", fs=rate_hz, output="sos"), speech)
    power = oaconvolve(band**2, np.kaiser(round(LEVEL_WINDOW_S * rate_hz), LEVEL_WINDOW_SHAPE), "same")
    sounding: Bools = power > power.max() * 10 ** (PAUSE_DB / 10)
    for state in (True, False):
        for start, end in runs(sounding == state):
            if end - start < SHORTEST_INTERVAL_S * rate_hz:
                sounding[start:end] = not state
    return sounding
