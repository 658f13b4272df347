"""How cycles differ from their neighbours: jitter, shimmer and perturbation quotients."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxfold_audio.measures.pulses import find_pulses
from voxfold_phonation.arrays import Floats, kernel

# Praat's standard limits: longer intervals are no periods, and neighbours that differ more are not compared.
LONGEST_PERIOD_S = 0.02
PERIOD_FACTOR = 1.3
AMPLITUDE_FACTOR = 1.6
# Nor is the interval between two cycles that correlate less than this a period (Praat).
LEAST_MATCH = 0.3
# A pulse's amplitude is its root mean square under a Hann window that reaches this share of a period each way.
# With this window shimmer agrees with Praat's (benchmarks/praat_agreement.py).
AMPLITUDE_REACH = 0.2
# With fewer comparisons, the standard error of a mean absolute difference is about a fifth of its value or more.
FEWEST_COMPARISONS = 20


@dataclass(frozen=True, eq=False)
class Cycles:
    """One entry for each pulse, in order. NaN stands where the chain of cycles is broken."""

    periods_s: Floats
    """The time to the next pulse."""
    matches: Floats
    """The correlation with the next cycle."""
    amplitudes: Floats
    energies: Floats


def find_cycles(samples: Floats, rate_hz: int, f0_track_hz: Floats) -> Cycles:
    """The cycles of one voiced stretch; the arguments are those of `find_pulses`."""
    pulses = find_pulses(samples, rate_hz, f0_track_hz)
    count = len(pulses.times_s)
    periods_s, matches, amplitudes, energies = np.full((4, count), np.nan)
    periods_s[:-1], matches[:-1] = np.diff(pulses.times_s), pulses.matches
    false = (periods_s > LONGEST_PERIOD_S) | (matches < LEAST_MATCH)
    periods_s[false] = matches[false] = np.nan
    _measure_pulses(samples, pulses.times_s * rate_hz, amplitudes, energies)
    broken = np.flatnonzero(~(_factors(periods_s) <= PERIOD_FACTOR)) + 1
    amplitudes[broken] = energies[broken] = np.nan
    return Cycles(periods_s, matches, amplitudes, energies)


def join(stretches: Sequence[Cycles]) -> Cycles:
    """Pool stretches. Each ends in NaN, so no cycle is compared with one of another stretch."""
    columns = [(part.periods_s, part.matches, part.amplitudes, part.energies) for part in stretches]
    return Cycles(*np.concatenate([np.empty((4, 0)), *columns], axis=1))


def jitter_percent(cycles: Cycles) -> float | None:
    """Local jitter: the mean absolute difference of neighbouring periods over the mean period."""
    return _local_percent(cycles.periods_s, PERIOD_FACTOR)


def shimmer_percent(cycles: Cycles) -> float | None:
    """Local shimmer: the mean absolute difference of neighbouring amplitudes over the mean amplitude."""
    return _local_percent(cycles.amplitudes, AMPLITUDE_FACTOR)


def shimmer_db(cycles: Cycles) -> float | None:
    """Local shimmer: the mean absolute level difference of neighbouring amplitudes."""
    factors = _factors(cycles.amplitudes)
    return _mean(20 * np.log10(factors[factors <= AMPLITUDE_FACTOR]))


def quotient_percent(values: Floats, length: int) -> float | None:
    """The mean relative distance of each value from the mean of the `length` around it (Aichinger 2014, eq. 5.2)."""
    if len(values) < length:
        return None
    local = np.convolve(values, np.full(length, 1 / length), "valid")
    distances = np.abs(values[length // 2 : len(values) - length // 2] / local - 1)
    return _mean(100 * distances[np.isfinite(distances)])


def _local_percent(values: Floats, largest_factor: float) -> float | None:
    compared = _factors(values) <= largest_factor
    earlier, later = values[:-1][compared], values[1:][compared]
    difference = _mean(np.abs(later - earlier))
    return None if difference is None else 200 * difference / float(np.mean(earlier + later))


def _factors(values: Floats) -> Floats:
    """The larger of each two neighbours over the smaller."""
    return np.asarray(np.maximum(values[:-1], values[1:]) / np.minimum(values[:-1], values[1:]))


def _mean(comparisons: Floats) -> float | None:
    return float(comparisons.mean()) if len(comparisons) >= FEWEST_COMPARISONS else None


@kernel
def _measure_pulses(samples: Floats, marks: Floats, amplitudes: Floats, energies: Floats) -> None:
    """Measure every pulse that has two neighbours. Its energy runs from halfway to one to halfway to the other."""
    for k in range(1, len(marks) - 1):
        mark, before, after = marks[k], marks[k] - marks[k - 1], marks[k + 1] - marks[k]
        power = weight = 0.0
        for i in range(math.ceil(mark - AMPLITUDE_REACH * before), int(mark + AMPLITUDE_REACH * after) + 1):
            reach = AMPLITUDE_REACH * (before if i < mark else after)
            window = 0.5 + 0.5 * math.cos(math.pi * (i - mark) / reach)
            power += (window * samples[i]) ** 2
            weight += window**2
        # The two samples at the ends count by the part of them that lies inside.
        start, end = mark - before / 2 + 0.5, mark + after / 2 + 0.5
        inside = samples[int(start) : int(end)]
        energy = (end - int(end)) * samples[int(end)] ** 2 - (start - int(start)) * samples[int(start)] ** 2
        for i in range(len(inside)):
            energy += inside[i] * inside[i]
        if power > 0:
            amplitudes[k], energies[k] = math.sqrt(power / weight), energy
