"""What the detector's network sees of a voice: spectra from three windows, on a logarithmic axis of frequency."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import maximum_filter1d
from scipy.sparse import csr_array

from voxfold_phonation.arrays import Floats

RATE_HZ = 5000
STEP_S = 0.02
STEP = round(STEP_S * RATE_HZ)
WINDOWS = {320: 1024, 640: 1024, 1200: 2048}
"""Each with its transform's length. The first follows quick changes, and the last parts close fundamentals."""
MIDDLE_WINDOW = 640
BOTTOM_HZ, BINS_PER_OCTAVE, BINS = 32, 48, 288
"""Up to 2 kHz. Above that, the partials of an ordinary voice wander too far within a window to stay lines."""
DEPTH_DB = 66
NEARBY_FRAMES = 12
"""Levels are taken against the strongest line within this many frames, so that a sound's fading shows."""


class Frames:
    """A waveform at RATE_HZ, cut into windows. Frame t is centred on the step from t to t + 1 times STEP_S."""

    def __init__(self, samples: Floats) -> None:
        self.count, longest = -(-len(samples) // STEP), max(WINDOWS)
        padded = np.pad(np.asarray(samples, np.float32), ((longest - STEP) // 2, longest))
        self._windows = sliding_window_view(padded, longest)[::STEP][: self.count]

    def power(self, frames: slice, window: int) -> Floats:
        """Of shape (frames, bins). A steady line has the same height in each window."""
        spectra = fft.rfft(self._middle(window)[frames] * _hann(window), WINDOWS[window])
        return np.asarray(spectra.real**2 + spectra.imag**2)

    def features(self, frames: slice) -> Floats:
        """Of shape (frames, BINS, WINDOWS), from -1 at DEPTH_DB below the strongest line nearby to 2 at that line."""
        power = np.stack([(_bands(size) @ self.power(frames, window).T).T for window, size in WINDOWS.items()], axis=2)
        top = maximum_filter1d(power[:, :, 1].max(axis=1), 2 * NEARBY_FRAMES + 1)[:, None, None] + np.float32(1e-20)
        return np.asarray(np.log10(power / top + np.float32(10 ** (-DEPTH_DB / 10))) * (30 / DEPTH_DB) + 2)

    def levels_db(self) -> Floats:
        """The level of the two steps around each frame's centre, which places onsets better than a window does."""
        middle = self._middle(2 * STEP)
        return np.asarray(10 * np.log10(np.einsum("ij,ij->i", middle, middle) / (2 * STEP) + 1e-24))

    def _middle(self, length: int) -> Floats:
        return self._windows[:, (max(WINDOWS) - length) // 2 :][:, :length]


def bin_of(frequency_hz: Floats | float) -> Floats:
    return np.asarray(BINS_PER_OCTAVE * np.log2(frequency_hz / BOTTOM_HZ))


def hz_of(bins: Floats) -> Floats:
    return np.asarray(BOTTOM_HZ * 2 ** (bins / BINS_PER_OCTAVE))


@cache
def _hann(length: int) -> Floats:
    return np.hanning(length).astype(np.float32) / length


@cache
def _bands(size: int) -> "csr_array[np.float32]":
    """Triangles that reach to the next band, or to the transform's next bin where that is further."""
    centres_hz = hz_of(np.arange(BINS, dtype=float))[:, None]
    reach_hz = np.maximum(centres_hz * (2 ** (1 / BINS_PER_OCTAVE) - 1), RATE_HZ / size)
    weights = np.maximum(1 - np.abs(fft.rfftfreq(size, 1 / RATE_HZ) - centres_hz) / reach_hz, 0)
    return csr_array((weights / np.sqrt(weights.sum(axis=1, keepdims=True))).astype(np.float32))
