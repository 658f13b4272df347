"""A block's spectrum on the thesis's 0.1 Hz grid, and its fundamental frequency candidates (section 4.3.2).

The thesis pads each block to 500 000 points. A 60 ms block's spectrum is fixed by samples 16.7 Hz apart, so here it is
taken every 8 Hz, and a short windowed sinc gives any point of the fine grid to about one part in a million.
Frequencies are whole numbers of 0.1 Hz steps.
"""

import numpy as np
from scipy.fft import rfft
from scipy.special import i0

from voxfold_phonation.arrays import Bools, Complexes, Floats, Ints, kernel

# Section 4.3.2.
RATE_HZ = 50_000
BLOCK = 3_000
STEPS_PER_HZ = 10
GRID = RATE_HZ * STEPS_PER_HZ
LOWEST_STEP = 70 * STEPS_PER_HZ
HIGHEST_STEP = 600 * STEPS_PER_HZ
LEAST_POWER = 10 ** (-15 / 10)
MOST_CANDIDATES = 12

# Time is counted from here, which makes the interpolation weights real.
MIDDLE = (BLOCK - 1) / 2

_STEPS_PER_BIN = 80
_TRANSFORM = GRID // _STEPS_PER_BIN
_BINS = _TRANSFORM // 2 + 1
_TAPS = 16
_MARGIN = _TAPS // 2
_KAISER_BETA = 12.9  # Puts the window's main lobe just inside the gap between the block and its alias.
# The bin nearest the spectrum's maximum holds at least this share of its magnitude (Bernstein's inequality).
_NEAREST_BIN_SHARE = np.float32(np.cos(np.pi * BLOCK / _TRANSFORM / 2))
# Neighbours this close in power are within the interpolation's error. It matters which one is the peak, because
# 0.1 Hz can change the rounded period and with it a block's SQ1 by over 10 dB.
_TIE = 4e-6

_DISTANCES = np.arange(_STEPS_PER_BIN) / _STEPS_PER_BIN + _MARGIN - 1 - np.arange(_TAPS)[:, None]
_KAISER = i0(_KAISER_BETA * np.sqrt(1 - (_DISTANCES / _MARGIN) ** 2)) / i0(_KAISER_BETA)
_WEIGHTS = (np.sinc(_DISTANCES) * _KAISER).astype(np.float32)
_CENTRING = np.exp(2j * np.pi * MIDDLE / _TRANSFORM * np.arange(1 - _MARGIN, _BINS + _MARGIN)).astype(np.complex64)


def coarse_spectra(blocks: Floats) -> Complexes:
    """A row for each block, mirrored past 0 Hz and the Nyquist frequency as far as the interpolation reaches."""
    half = rfft(blocks, _TRANSFORM)
    below, above = half[:, _MARGIN - 1 : 0 : -1], half[:, -2 : -2 - _MARGIN : -1]
    spectra: Complexes = np.concatenate([below.conj(), half, above.conj()], axis=1)
    spectra *= _CENTRING
    return spectra


@kernel
def spectrum_at(spectrum: Complexes, step: int) -> complex:
    """The block's Fourier transform at one point of the fine grid."""
    total = 0j
    for tap in range(_TAPS):
        total += spectrum[step // _STEPS_PER_BIN + tap] * _WEIGHTS[tap, step % _STEPS_PER_BIN]
    return total


def find_candidates(blocks: Floats, spectra: Complexes) -> Ints:
    """For each block, the steps of its lowest strong peaks between 70 and 600 Hz, then zeros."""
    steps = np.zeros((len(spectra), MOST_CANDIDATES), np.int64)
    magnitudes = np.abs(spectra[:, _MARGIN - 1 : _MARGIN - 1 + _BINS])
    near_maximum = magnitudes > _NEAREST_BIN_SHARE * magnitudes.max(axis=1, keepdims=True)
    _pick_peaks(blocks, spectra, near_maximum, np.empty(HIGHEST_STEP + 2 * _STEPS_PER_BIN, np.float32), steps)
    return steps


@kernel
def _pick_peaks(blocks: Floats, spectra: Complexes, near_maximum: Bools, power: Floats, steps: Ints) -> None:
    for block in range(len(spectra)):
        spectrum = spectra[block]
        maximum = 0.0
        for low in range(_BINS - 1):
            if near_maximum[block, low] or near_maximum[block, low + 1]:
                _fine_power(spectrum, low, power)
                for step in range(_STEPS_PER_BIN):
                    maximum = max(maximum, power[step])
        for low in range((LOWEST_STEP - 1) // _STEPS_PER_BIN, (HIGHEST_STEP + 1) // _STEPS_PER_BIN + 1):
            _fine_power(spectrum, low, power[low * _STEPS_PER_BIN :])
        found = 0
        for step in range(LOWEST_STEP, HIGHEST_STEP + 1):
            if power[step] > LEAST_POWER * maximum and power[step - 1] < power[step] >= power[step + 1]:
                rival = step + 1 if power[step + 1] > power[step - 1] else step - 1
                tied = power[step] - power[rival] < _TIE * np.sqrt(power[step] * maximum)
                steps[block, found] = _stronger(blocks[block], step, rival) if tied else step
                found += 1
                if found == MOST_CANDIDATES:
                    break


@kernel
def _fine_power(spectrum: Complexes, low: int, power: Floats) -> None:
    """Fill the start of `power` with the fine grid from bin `low` up to the next bin."""
    near = spectrum[low : low + _TAPS]
    for step in range(_STEPS_PER_BIN):
        real = imaginary = np.float32(0)
        for tap in range(_TAPS):
            real += near[tap].real * _WEIGHTS[tap, step]
            imaginary += near[tap].imag * _WEIGHTS[tap, step]
        power[step] = real * real + imaginary * imaginary


@kernel
def _stronger(block: Floats, step: int, rival: int) -> int:
    """The step with more power, by Goertzel's recurrence in double precision."""
    best, best_power = step, 0.0
    for each in (step, rival):
        feedback, last, before = 2 * np.cos(2 * np.pi * each / GRID), 0.0, 0.0
        for sample in block:
            last, before = sample - before + feedback * last, last
        power = last * last + before * before - feedback * last * before
        if power > best_power:
            best, best_power = each, power
    return best
