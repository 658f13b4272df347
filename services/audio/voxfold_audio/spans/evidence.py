"""How strongly one spectrum speaks for or against a partial at each frequency.

The constants here and in the other modules of the detector were set on the voices of benchmarks/detection.py and on
synthetic ones.
"""

import numpy as np

from voxfold_audio.spans.spectra import BIN_HZ, BINS
from voxfold_phonation.arrays import Floats, kernel

RUMBLE_BINS = int(52 / BIN_HZ)
ENVELOPE_FALL_DB = 4 * BIN_HZ / 100
"""A line overshadows its neighbours by 4 dB less for every 100 Hz."""
BELOW_ENVELOPE_DB = 20.0
ABOVE_FLOOR_DB = 10.0
"""A line counts when it is neither further below the envelope nor closer to the floor than these."""
UNIT_DB = 10.0
MOST_FOR = 1.5
MOST_AGAINST = 0.6
CLEAR_DB = (12.0, 20.0)
"""A partial is missed only where the envelope stands clear of the floor: a little at the first, fully at the second."""
HALF_WEIGHT_HZ = 500.0
TENTH_WEIGHT_DB = 50.0
"""Low and loud parts of the spectrum weigh most."""
PEAK_REACH_HZ, PEAK_REACH_SHARE = 4.0, 0.004
FUNDAMENTAL_BELOW_DB = 12.0
"""A fundamental this far below the strongest line up to its octave speaks neither for nor against its series."""


@kernel
def weigh(level_db: Floats, floor_db: Floats, evidence: Floats, peak_hz: Floats) -> None:
    """Fill in, for each bin, the evidence (positive for a partial) and the frequency of the peak that it is on."""
    envelope_db = level_db.copy()
    envelope_db[:RUMBLE_BINS] = -1000
    for i in range(1, BINS):
        envelope_db[i] = max(envelope_db[i], envelope_db[i - 1] - ENVELOPE_FALL_DB)
    for i in range(BINS - 2, -1, -1):
        envelope_db[i] = max(envelope_db[i], envelope_db[i + 1] - ENVELOPE_FALL_DB)

    # Only the top of a peak counts, so that the skirt of a wandering partial is not taken for another partial.
    on_peak = np.zeros(BINS, np.float32)
    for i in range(1, BINS - 1):
        left, right = level_db[i] - level_db[i - 1], level_db[i] - level_db[i + 1]
        if left > 0 and right >= 0 and level_db[i] > floor_db[i] + ABOVE_FLOOR_DB:
            reach = PEAK_REACH_HZ / BIN_HZ + PEAK_REACH_SHARE * i
            for j in range(max(int(i - 2 * reach + 1), 0), min(int(i + 2 * reach + 1), BINS)):
                nearness = min(2 - abs(j - i) / reach, 1)
                if nearness > on_peak[j]:
                    on_peak[j] = nearness
                    peak_hz[j] = (i + 0.5 * (left - right) / (left + right)) * BIN_HZ

    top_db = envelope_db[RUMBLE_BINS]
    for i in range(BINS):
        top_db = max(top_db, envelope_db[i])
    weight = 0.0
    for i in range(BINS):
        if i % 4 == 0:  # The weight changes slowly, and is the dearest term.
            loudness = np.exp(np.log(10) / TENTH_WEIGHT_DB * (envelope_db[i] - top_db))
            weight = loudness / (1 + i * BIN_HZ / HALF_WEIGHT_HZ)
        excess = (level_db[i] - max(envelope_db[i] - BELOW_ENVELOPE_DB, floor_db[i] + ABOVE_FLOOR_DB)) / UNIT_DB
        clear = min(max((envelope_db[i] - floor_db[i] - CLEAR_DB[0]) / (CLEAR_DB[1] - CLEAR_DB[0]), 0.15), 1)
        for_it = min(max(excess, 0), MOST_FOR) * on_peak[i]
        evidence[i] = weight * (for_it + MOST_AGAINST * clear * max(min(excess, 0), -1))


@kernel
def weigh_fundamentals(level_db: Floats, floor_db: Floats, fundamental: Floats) -> None:
    """Fill in the further evidence that each bin is a fundamental: a strong line with nothing much stronger below."""
    strongest_db, seen = -1000.0, RUMBLE_BINS
    for i in range(RUMBLE_BINS, BINS):
        while seen < min(int(2.1 * i), BINS):
            strongest_db = max(strongest_db, level_db[seen])
            seen += 1
        clear = min(max((level_db[i] - floor_db[i] - ABOVE_FLOOR_DB) / UNIT_DB, 0), 1)
        fundamental[i] = min(max(1 + (level_db[i] - strongest_db) / FUNDAMENTAL_BELOW_DB, -MOST_FOR), clear)
