"""Glottal pulses by waveform matching: the marks of Praat's "To PointProcess (cc)"."""

from dataclasses import dataclass

import numpy as np

from voxfold_audio.measures.correlation import correlate, highest_peak, parabolic_peak
from voxfold_phonation.arrays import Floats, kernel

# The next pulse is sought this many periods away (Praat).
NEAREST_PERIODS = 0.8
FARTHEST_PERIODS = 1.25


@dataclass(frozen=True, eq=False)
class Pulses:
    """One mark in each cycle, at the same phase of each."""

    times_s: Floats
    matches: Floats
    """The correlation between the cycles at each two neighbouring marks: one fewer than the marks."""


def find_pulses(samples: Floats, rate_hz: int, f0_track_hz: Floats) -> Pulses:
    """Mark the cycles of an `oversampled` waveform that is voiced throughout.

    `f0_track_hz` holds a rough f0 for each of the equal steps that divide the waveform. Marking starts at the
    largest excursion of the middle cycle and goes outwards.
    """
    periods = rate_hz / np.asarray(f0_track_hz, np.float64)
    middle, half = len(samples) / 2, periods[len(periods) // 2] / 2
    first = max(int(middle - half), 0)
    cycle = np.abs(samples[first : int(middle + half) + 1])
    if len(cycle) < 3:
        return Pulses(np.empty(0), np.empty(0))
    top = int(cycle.argmax())
    anchor = float(first + top)
    if 0 < top < len(cycle) - 1:
        anchor += parabolic_peak(*cycle[top - 1 : top + 2].tolist())[0]

    sides = []
    for direction in (-1, 1):
        found = np.empty((int(middle / (NEAREST_PERIODS * periods.min() - 2)) + 2, 2))
        count = _follow(samples, periods, anchor, direction, np.empty(int(periods.max()) + 8), found)
        sides.append(found[:count])
    before, after = sides[0][::-1], sides[1]
    positions = np.concatenate([before[:, 0], [anchor], after[:, 0]])
    return Pulses(positions / rate_hz, np.concatenate([before[:, 1], after[:, 1]]))


@kernel
def _follow(samples: Floats, periods: Floats, mark: float, direction: int, scratch: Floats, found: Floats) -> int:
    """Step from cycle to cycle until the waveform ends, writing each mark and its match. Returns their number."""
    for count in range(len(found)):
        period = periods[min(int(mark * len(periods) / len(samples)), len(periods) - 1)]
        start = int(np.floor(mark - period / 2 + 0.5))
        width = int(np.floor(mark + period / 2 + 0.5)) - start + 1
        near, far = int(NEAREST_PERIODS * period), int(FARTHEST_PERIODS * period) + 1
        first = start + (near if direction > 0 else -far)
        values = scratch[: far - near + 1]
        if min(start, first) < 0 or max(start, first + far - near) + width > len(samples):
            return count
        correlate(samples[start : start + width], samples[first:], values)
        index = highest_peak(values, 1)
        step, match = direction * period, 0.0
        if index >= 0:
            offset, match = parabolic_peak(values[index - 1], values[index], values[index + 1])
            step = first + index + offset - start
        mark += step
        found[count, 0], found[count, 1] = mark, match
    return len(found)
