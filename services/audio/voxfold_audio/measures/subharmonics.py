"""Degree of subharmonics (Deliyski 1993, as Aichinger 2014 describes it in section 5.1.5)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import firwin

from voxfold_audio.measures import speech_band
from voxfold_phonation.arrays import Bools, Floats, Ints, kernel

# The published settings.
RATE_HZ = 50_000
BLOCK = 1500
LOW_PASS_HZ = 1800
CODING_THRESHOLDS = (0.78, 0.45)
VOICING_THRESHOLD = 0.27
# The description leaves these open: the range of f0 is the product's, and two estimates are the same one unless
# they differ by more than neighbouring cycles do.
SHORTEST_LAG = RATE_HZ // 1200
LONGEST_LAG = RATE_HZ // 55
SAME_PERIOD_TOLERANCE = 0.1

_FACTOR = RATE_HZ // speech_band.RATE_HZ
_TAPS = 24
# One column for each output sample between two input samples: low-pass filter and interpolation in one product.
_PHASES = np.ascontiguousarray(firwin(_TAPS * _FACTOR, LOW_PASS_HZ, fs=RATE_HZ).reshape(_TAPS, -1)[::-1], np.float32)


def ambiguous_blocks(band: Floats) -> Bools:
    """For each 30 ms of a `speech_band` waveform, whether its period or voicing depends on the coding threshold."""
    if len(band) < _TAPS:
        return np.empty(0, np.bool_)
    smooth = (np.ascontiguousarray(sliding_window_view(band, _TAPS), np.float32) @ _PHASES).ravel()
    blocks = smooth[: len(smooth) // BLOCK * BLOCK].reshape(-1, BLOCK)
    high, low = (coded_periods(blocks, threshold) for threshold in CODING_THRESHOLDS)
    return np.asarray(np.abs(high - low) > SAME_PERIOD_TOLERANCE * np.maximum(high, low))


def coded_periods(blocks: Floats, threshold: float) -> Ints:
    """The period, in samples, of each row once coded as -1, 0 or 1 at `threshold` of its peak; 0 if unvoiced."""
    level = threshold * np.abs(blocks).max(axis=1, keepdims=True)
    codes = np.zeros((len(blocks), BLOCK + 2), np.int8)
    codes[:, 1:-1] = (blocks > level).view(np.int8) - (blocks < -level).view(np.int8)
    periods = np.zeros(len(blocks), np.int64)
    _autocorrelation_peaks(np.diff(codes), np.empty((2, BLOCK + 1), np.int64), periods)
    return periods


@kernel
def _autocorrelation_peaks(jumps: Ints, scratch: Ints, periods: Ints) -> None:
    """A code changes at few places, and the autocorrelation of its jumps is minus the second difference of its own."""
    places, bends = scratch[0], scratch[1]
    for row in range(len(jumps)):
        jump = jumps[row]
        count = energy = code = 0
        for i in range(len(jump)):
            bends[i] = 0
            code += jump[i]
            energy += code * code
            if jump[i]:
                places[count] = i
                count += 1
        for a in range(count):
            for b in range(a, count):
                bends[places[b] - places[a]] += jump[places[a]] * jump[places[b]]
        value, slope, best = energy, -bends[0] // 2, VOICING_THRESHOLD * energy
        for lag in range(1, LONGEST_LAG + 1):
            value += slope
            rising = slope > 0
            slope -= bends[lag]
            if rising and slope <= 0 and lag >= SHORTEST_LAG and value > best:
                periods[row], best = lag, value
