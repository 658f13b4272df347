"""Glottal-to-noise excitation ratio (Michaelis, Gramss and Strube 1997).

A glottal pulse excites all frequencies at once, so the envelopes of distant bands rise and fall together; turbulent
noise leaves them unrelated.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

from voxfold_audio.measures.speech_band import FILTER_LOBES, RATE_HZ, gaussian_window
from voxfold_phonation.arrays import Floats, kernel

# Linear prediction as in the paper: order 13, every 10 ms, over an effective 30 ms. In samples at RATE_HZ.
ORDER = 13
HOP = 100
_TAPER = gaussian_window(600)
# Envelopes are compared at these delays.
DELAYS_S = np.arange(-3, 4) / RATE_HZ
# Each block loses its own mean envelope, so that slow changes of loudness do not pass for pulses.
LONGEST_BLOCK = 5000

# Envelopes are sampled at twice their band's width and correlated at these lags; a polynomial gives the DELAYS_S.
_LAGS = np.arange(-2, 3)


@dataclass(frozen=True)
class Bands:
    """Hann-shaped bands that fill 0-5 kHz."""

    width_hz: int
    step_hz: int

    @property
    def lower_edges_hz(self) -> Floats:
        return np.arange(0.0, RATE_HZ / 2 - self.width_hz + 1, self.step_hz)


PRAAT_BANDS = Bands(width_hz=1000, step_hz=80)
HOARSENESS_BANDS = Bands(width_hz=3000, step_hz=250)


def excitation(band: Floats) -> Floats:
    """What is left of a `speech_band` waveform after inverse filtering.

    The ends are dropped: the cut rings through the band's filter, and would pass for a strong pulse.
    """
    residual = np.zeros(len(band), np.float32)
    if len(band) >= len(_TAPER):
        _inverse_filter(np.array(band, np.float32), _TAPER, np.empty_like(_TAPER), np.empty((3, ORDER + 1)), residual)
    return residual[FILTER_LOBES:-FILTER_LOBES]


def envelope_covariances(residual: Floats, bands: Bands) -> Floats:
    """Sums of products of the bands' envelopes, shaped (lag, band, band). Those of several stretches add up."""
    blocks = math.ceil(len(residual) / LONGEST_BLOCK)
    length = len(residual) // blocks
    # Whole multiples of 500 samples put every band's edges on a bin.
    padded = 500 * fft.next_fast_len(math.ceil(length / 500))
    bins = bands.width_hz * padded // RATE_HZ
    taper = np.sin(np.pi * np.arange(bins) / bins).astype(np.float32) ** 2
    first_bins = np.rint(bands.lower_edges_hz * padded / RATE_HZ).astype(np.int64)
    kept = 2 * bins * length // padded

    sums = np.zeros((len(_LAGS), len(first_bins), len(first_bins)))
    for spectrum in fft.rfft(residual[: blocks * length].reshape(blocks, length), padded):
        # Moving a band down to 0 Hz keeps its Hilbert envelope and allows a short transform.
        shifted = np.lib.stride_tricks.sliding_window_view(spectrum, bins)[first_bins] * taper
        envelopes = np.abs(fft.ifft(shifted, 2 * bins, norm="forward")[:, :kept]) / padded
        envelopes -= envelopes.mean(axis=1, keepdims=True)
        for lag in range(_LAGS[-1] + 1):
            sums[_LAGS[-1] + lag] += envelopes[:, : kept - lag] @ envelopes[:, lag:].T
    sums[: _LAGS[-1]] = sums[: _LAGS[-1] : -1].transpose(0, 2, 1)
    return sums


def gne(covariances: Floats, bands: Bands) -> float | None:
    """The largest correlation between bands at least half a width apart, or None if a band is empty."""
    deviations = np.sqrt(np.diagonal(covariances[_LAGS[-1]]))
    if not deviations.all():
        return None
    weights = np.vander(DELAYS_S * 2 * bands.width_hz, len(_LAGS)) @ np.linalg.inv(np.vander(_LAGS))
    correlations = np.tensordot(weights, covariances, 1).max(axis=0) / np.outer(deviations, deviations)
    apart = np.subtract.outer(bands.lower_edges_hz, bands.lower_edges_hz) >= bands.width_hz / 2
    return min(float(correlations[apart].max()), 1.0)


@kernel
def _inverse_filter(band: Floats, taper: Floats, frame: Floats, scratch: Floats, residual: Floats) -> None:
    """Filter each hop with the prediction-error filter of the frame around it, by Levinson's recursion."""
    products, taps, previous = scratch[0], scratch[1], scratch[2]
    for hop in range(0, len(band), HOP):
        source = band[min(max(hop + (HOP - len(taper)) // 2, 0), len(band) - len(taper)) :]
        for i in range(len(taper)):
            frame[i] = source[i] * taper[i]
        for lag in range(ORDER + 1):
            later, total = frame[lag:], 0.0
            for i in range(len(later)):
                total += np.float64(frame[i]) * later[i]
            products[lag], taps[lag] = total, 0.0
        taps[0], error = 1.0, products[0]
        for order in range(1, ORDER + 1):
            if error <= 1e-12 * products[0]:
                break
            reflection = 0.0
            for i in range(order + 1):
                reflection -= taps[i] * products[order - i] / error
                previous[i] = taps[i]
            for i in range(1, order + 1):
                taps[i] += reflection * previous[order - i]
            error *= 1 - reflection**2
        first = max(hop, ORDER)
        target = residual[first : hop + HOP]
        for lag in range(ORDER + 1):
            past, tap = band[first - lag :], np.float32(taps[lag])
            for i in range(len(target)):
                target[i] += tap * past[i]
