"""Weak lines at a half or a third of the spacing of a dominant series."""

import numpy as np
from scipy.ndimage import median_filter

from voxfold_audio.spans.spectra import BIN_HZ, LINE_REACH_HZ
from voxfold_phonation.arrays import Floats, Ints, kernel

TOP_HZ = 1400.0
FAINTEST_DB = 34.0
"""What lies further below the neighbouring partials than this is no line, however clean the recording."""
WEAKEST_DB = -21.0
"""Of all the subharmonic lines against all the partials. Many healthy voices have fainter ones."""
CONTRAST_DB = 5.5
SMOOTHING_FRAMES = 7
_NEPERS = np.log(10) / 10


@kernel
def subharmonic_contrast_db(level_db: Floats, fundamental_hz: float, divisor: float) -> float:
    """How far the lines between a series' partials stand above the valleys on either side, on average."""
    spacing = fundamental_hz / divisor / BIN_HZ
    if spacing * BIN_HZ < 2 * LINE_REACH_HZ:
        return 0.0
    total, weights, power, main_power = 0.0, 1e-30, 0.0, 0.0
    for number in range(max(int(TOP_HZ / fundamental_hz), 1)):
        below, above = number * divisor * spacing, (number + 1) * divisor * spacing
        upper_db = level_db[int(above + 0.5)]
        partials_db = (level_db[int(below + 0.5)] + upper_db) / 2 if number else upper_db
        weight = np.exp(partials_db / 30)
        main_power += np.exp(upper_db * _NEPERS)
        faintest_db = partials_db - FAINTEST_DB
        for line in range(1, int(divisor)):
            at = below + line * spacing
            left_db, right_db = level_db[int(at - spacing / 2 + 0.5)], level_db[int(at + spacing / 2 + 0.5)]
            valleys_db = (max(left_db, faintest_db) + max(right_db, faintest_db)) / 2
            total += weight * (max(level_db[int(at + 0.5)], faintest_db) - valleys_db)
            weights += weight
            power += np.exp(level_db[int(at + 0.5)] * _NEPERS)
    return float(total / weights) if power >= main_power * np.exp(WEAKEST_DB * _NEPERS) else 0.0


def divisors(halves_db: Floats, thirds_db: Floats) -> Ints:
    """For each frame of one series, 2 or 3 where it has subharmonics and 1 where it has none."""
    halves_db, thirds_db = (median_filter(each, SMOOTHING_FRAMES, mode="mirror") for each in (halves_db, thirds_db))
    return np.where(np.maximum(halves_db, thirds_db) < CONTRAST_DB, 1, np.where(halves_db >= thirds_db, 2, 3))
