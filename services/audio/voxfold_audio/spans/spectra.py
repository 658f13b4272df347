"""Narrowband spectra of a voice, frame by frame, and the noise floor under their lines."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft

from voxfold_phonation.arrays import Complexes, Floats, Ints, kernel

RATE_HZ = 5000
TOP_HZ = 2000
"""Above this, the partials of an ordinary voice wander too far within a window to stay lines."""
STEP_S = 0.02
WINDOW_S = 0.12
"""Long enough to part the second partials of 90 and 101 Hz, and within the shortest span that counts (125 ms)."""
LINE_REACH_HZ = 14.0
"""Lines closer than this merge in the window's main lobe."""
FLOOR_REACH_HZ = 130.0
PERIOD_REACH = 0.05
TRANSFORM_LENGTH = 2048
BIN_HZ = RATE_HZ / TRANSFORM_LENGTH
BINS = int(TOP_HZ / BIN_HZ) + 2
STEP, WINDOW = round(STEP_S * RATE_HZ), round(WINDOW_S * RATE_HZ)
_HANN = np.hanning(WINDOW).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Spectra:
    """Arrays of shape (frames, BINS)."""

    transform: Complexes
    level_db: Floats
    floor_db: Floats
    """Gaussian noise lies about 4 dB above its own floor."""

    def at(self, frequencies_hz: Floats) -> tuple[Floats, Floats]:
        """The level and the height above the floor, in dB, at frequencies of shape (frames, lines)."""
        bins = np.minimum(np.rint(frequencies_hz / BIN_HZ).astype(np.intp), BINS - 1)
        rows = np.arange(len(bins))[:, None]
        level_db = self.level_db[rows, bins]
        return level_db, level_db - self.floor_db[rows, bins]


class Frames:
    """A waveform at RATE_HZ, cut into windows. Frame t is centred on the step from t to t + 1 times STEP_S."""

    def __init__(self, samples: Floats) -> None:
        self.count = -(-len(samples) // STEP)
        padded = np.pad(samples, ((WINDOW - STEP) // 2, WINDOW))
        self._windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::STEP][: self.count]

    def spectra(self, frames: Ints | slice) -> Spectra:
        transform = np.ascontiguousarray(rfft(self._windows[frames] * _HANN, TRANSFORM_LENGTH)[:, :BINS])
        level_db = 20 * np.log10(np.abs(transform) + np.float32(1e-12))
        return Spectra(transform, level_db, _floor(level_db))

    def periodicity(self, frames: Ints, fundamentals_hz: Floats) -> Floats:
        """The best correlation of each frame's middle with the sound about one period later."""
        return _periodicity(self._windows[frames], RATE_HZ / fundamentals_hz.astype(np.float64))

    def levels_db(self) -> Floats:
        """The level of the two steps around each frame's centre, which places onsets better than a window does."""
        middle = self._windows[:, WINDOW // 2 - STEP : WINDOW // 2 + STEP]
        power = np.einsum("ij,ij->i", middle, middle) / (2 * STEP)
        return np.asarray(10 * np.log10(power + 1e-24))


@kernel
def _floor(level_db: Floats) -> Floats:
    """A running mean, taken again over what lies below it, so that it sinks into the valleys between lines."""
    floor_db = level_db.copy()
    sums = np.zeros(BINS + 1, np.float32)
    reach = int(FLOOR_REACH_HZ / BIN_HZ)
    for frame in range(len(level_db)):
        level, floor = level_db[frame], floor_db[frame]
        for _ in range(3):
            total = np.float32(0)
            for i in range(BINS):
                total += min(level[i], floor[i])
                sums[i + 1] = total
            for i in range(reach):
                floor[i] = sums[i + reach + 1] / (i + reach + 1)
                floor[BINS - 1 - i] = (total - sums[BINS - 1 - i - reach]) / (i + reach + 1)
            above, middle = sums[2 * reach + 1 :], floor[reach:]
            for i in range(BINS - 2 * reach):
                middle[i] = (above[i] - sums[i]) * np.float32(1 / (2 * reach + 1))
    return floor_db


@kernel
def _periodicity(windows: Floats, periods: Floats) -> Floats:
    best = np.zeros(len(windows))
    for row in range(len(windows)):
        first = int(periods[row] * (1 - PERIOD_REACH)) - 1
        correlations = np.zeros(int(periods[row] * (1 + PERIOD_REACH)) + 3 - first)
        for index in range(len(correlations)):
            start = WINDOW // 2 - STEP - (first + index) // 2
            product, earlier, later = 0.0, 1e-30, 1e-30
            for i in range(start, start + 2 * STEP):
                product += windows[row, i] * windows[row, i + first + index]
                earlier += windows[row, i] ** 2
                later += windows[row, i + first + index] ** 2
            correlations[index] = product / np.sqrt(earlier * later)
        for index in range(1, len(correlations) - 1):
            left, right = correlations[index] - correlations[index - 1], correlations[index] - correlations[index + 1]
            between = (left - right) ** 2 / (8 * (left + right)) if min(left, right) > 0 else 0.0
            best[row] = max(best[row], correlations[index] + between)
    return best
