"""A joint least-squares fit of one or two harmonic series whose fundamentals are roughly known.

Each series is a sum of partials on one phase track, with amplitudes that are constant in a Hann block; the blocks
overlap by half and are added. Fits of ever more partials alternate with corrections of the phase tracks.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.signal import oaconvolve, welch

from voxfold_phonation.arrays import Complexes, Floats, kernel

# These settings were chosen on synthetic voices and on mixtures of real ones, drawn apart from the benchmark's.
ROUGH_ROUNDS = (2, 3, 5)
"""Partials in each round that only removes drift: a track that is 1 % off can be followed in the first few alone."""
FINE_ROUNDS = (8, 12, 24, 24)
"""Partials in each round that follows jitter and shimmer too."""
FOLLOW_PERIODS = 4
FOLLOW_BEATS = 2
"""A Hann window of two beats is blind to the beat, so neither series takes in the other as shimmer."""
FOLLOW_FLOOR = 0.05
"""Where a series falls to this share of its mean power, its corrections are halved."""
LARGEST_CORRECTION = 0.5
RIDGE = 0.02
"""Keeps the fit stable where partials of two series meet."""

_RIDGE_RANGE = (1e-4, 1e4)
_HANN_BANDWIDTH_BINS = 1.5
_TINY = 1e-100


@dataclass(eq=False)
class _Series:
    """Phase and gain at each sample, and the median frequency. Every `divisor`th partial is a harmonic."""

    phase: Floats
    gain: Floats
    frequency: float
    divisor: int


@dataclass(frozen=True, eq=False)
class Fit:
    """`amplitudes` has a row for each block; `slope` is the derivative of the waveform by the phase."""

    amplitudes: Complexes
    harmonics: Floats
    between: Floats
    slope: Floats


def fit_series(samples: Floats, tracks: list[Floats], divisor: int, hop: int, band: float) -> list[Fit]:
    """Fit a series to each track of fundamentals, with partials below `band`. Frequencies are in cycles a sample.

    A `divisor` above 1 says that the tracks are subharmonics, so that only every `divisor`th partial is a harmonic.
    """
    series = [
        _Series(2 * np.pi * np.cumsum(track), np.ones(len(samples)), float(np.median(track)), divisor)
        for track in tracks
    ]
    counts = [max(int(band / track.max()), 1) for track in tracks]
    beat = abs(series[-1].frequency - series[0].frequency)
    beat_window = FOLLOW_BEATS / beat if beat else 0
    for most in ROUGH_ROUNDS + FINE_ROUNDS:
        fits = _fit(samples, series, hop, [np.full(min(most * divisor, count), RIDGE) for count in counts])
        error = _error(samples, fits)
        for each, fit in zip(series, fits, strict=True):
            each.phase += _drift(fit.amplitudes, hop, len(samples))
            if most in FINE_ROUNDS:
                window = np.hanning(round(max(FOLLOW_PERIODS / each.frequency, min(beat_window, 2 * hop))) | 1)
                each.phase += _local_share(error, fit.slope, window)
                each.gain *= 1 + _local_share(error, fit.harmonics + fit.between, window)
    fits = _fit(samples, series, hop, [np.full(count, RIDGE) for count in counts])
    error = _error(samples, fits)
    return _fit(samples, series, hop, [_wiener_ridge(*pair, error, hop) for pair in zip(series, fits, strict=True)])


def _error(samples: Floats, fits: list[Fit]) -> Floats:
    error = samples - sum(fit.harmonics + fit.between for fit in fits)
    centred: Floats = error - error.mean()
    return centred


def _fit(samples: Floats, series: list[_Series], hop: int, ridges: list[Floats]) -> list[Fit]:
    """One pass over the blocks. Each series has as many partials as ridges."""
    centres = range(0, len(samples) + hop - 1, hop)
    fits = [Fit(np.empty((len(centres), len(ridge)), complex), *np.zeros((3, len(samples)))) for ridge in ridges]
    # The design has a cosine and a sine for each partial, and last a constant, which belongs to no oscillator.
    penalty = np.append(np.repeat(np.concatenate(ridges), 2), 0) * hop / 2
    rows = [slice(*edges) for edges in pairwise(np.cumsum([0, *(2 * len(ridge) for ridge in ridges)]))]
    factors = [_factors(each.divisor, len(ridge)) for each, ridge in zip(series, ridges, strict=True)]
    window = np.cos(np.pi / 2 * np.arange(-hop, hop) / hop)
    for block, centre in enumerate(centres):
        inside = slice(max(centre - hop + 1, 0), min(centre + hop, len(samples)))
        taper = window[inside.start - centre + hop : inside.stop - centre + hop]
        design = np.empty((len(penalty), len(taper)))
        design[-1] = taper
        for each, own in zip(series, rows, strict=True):
            _fill_partials(design[own], each.phase[inside], taper * each.gain[inside])
        solution = np.linalg.solve(design @ design.T + np.diag(penalty), design @ (taper * samples[inside]))
        for fit, own, factor in zip(fits, rows, factors, strict=True):
            fit.amplitudes[block] = solution[own].view(complex)
            sums = taper * ((fit.amplitudes[block] * factor).view(float) @ design[own])
            for waveform, part in zip((fit.harmonics, fit.between, fit.slope), sums, strict=True):
                waveform[inside] += part
    return fits


def _factors(divisor: int, partials: int) -> Complexes:
    """What turns the partials' amplitudes into those of the harmonics, of the lines between them, and of the slope."""
    numbers = np.arange(1, partials + 1)
    return np.array([numbers % divisor == 0, numbers % divisor != 0, -1j * numbers])


@kernel
def _fill_partials(rows: Floats, phase: Floats, envelope: Floats) -> None:
    """The cosine and the sine of each multiple of the phase, by the addition theorems."""
    cosine, sine = np.empty(len(phase)), np.empty(len(phase))
    for n in range(len(phase)):
        cosine[n], sine[n] = np.cos(phase[n]), np.sin(phase[n])
        rows[0, n], rows[1, n] = envelope[n] * cosine[n], envelope[n] * sine[n]
    for row in range(2, len(rows), 2):
        for n in range(len(phase)):
            rows[row, n] = rows[row - 2, n] * cosine[n] - rows[row - 1, n] * sine[n]
            rows[row + 1, n] = rows[row - 2, n] * sine[n] + rows[row - 1, n] * cosine[n]


def _drift(amplitudes: Complexes, hop: int, length: int) -> Floats:
    """The phase that the track lacks, read from how the partials turn from block to block."""
    numbers = np.arange(1, amplitudes.shape[1] + 1)
    turns = amplitudes[:-1] * amplitudes[1:].conj()
    weights = np.abs(turns) + turns.real  # Half a turn could have gone either way, and counts for nothing.
    steps = (np.angle(turns) * weights) @ numbers / (weights @ numbers**2 + _TINY)
    drift: Floats = np.interp(np.arange(length), hop * np.arange(len(amplitudes)), np.append(0, np.cumsum(steps)))
    return drift


def _local_share(error: Floats, direction: Floats, window: Floats) -> Floats:
    """How much of `direction` the error holds around each sample."""
    floor = FOLLOW_FLOOR * window.sum() * np.mean(direction**2) + _TINY
    share: Floats = oaconvolve(error * direction, window, "same") / (oaconvolve(direction**2, window, "same") + floor)
    return share.clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)


def _wiener_ridge(series: _Series, fit: Fit, error: Floats, hop: int) -> Floats:
    """Each partial's ratio of noise to power, so that weak partials leave noise and shared lines alone."""
    power = np.mean(np.abs(fit.amplitudes) ** 2, axis=0) / 2
    frequencies, density = welch(error, nperseg=min(round(2 / series.frequency), len(error)))
    near = np.interp(series.frequency * np.arange(1, len(power) + 1), frequencies, density)
    noise = near * _HANN_BANDWIDTH_BINS / (2 * hop)
    ridge: Floats = np.clip(noise / (power + _TINY), *_RIDGE_RANGE)
    return ridge
