"""Which frames are loud enough to be phonation, and not background."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_opening, binary_propagation, maximum_filter1d, minimum_filter1d

from voxfold_phonation.arrays import Bools, Floats

SILENT_DB = -90.0
LASTING_FRAMES = 6
NEARBY_FRAMES = 41
QUIET_DB = 22.0
"""What is this far below the lasting phonation nearby is its echo, or background."""
FAINTEST_DB = 35.0
"""A soft take may be this far below the loudest, if it rises out of the pauses."""
ABOVE_PAUSES_DB = 15.0
IRREGULAR_QUIET_DB = 12.0
"""The same as QUIET_DB for sound without a series, which is more easily confused with breath and room noise."""
APHONIC_DB, APHONIC_FRAMES = 6.0, 15
"""Sound with no series that lasts this long, within this of the loudest pitch, may be the patient's whole voice."""


@dataclass(frozen=True, eq=False)
class Gates:
    """For each frame, whether it is loud enough for each kind of sound."""

    series: Bools
    joined_noise: Bools
    lone_noise: Bools

    def irregular(self, found: Bools) -> Bools:
        """The frames without a series that are phonation too, given those with one."""
        seeds = found | binary_opening(self.lone_noise & ~found, np.ones(APHONIC_FRAMES, bool))
        return np.asarray(binary_propagation(seeds, mask=self.joined_noise | self.lone_noise) & ~found)


def gates(levels_db: Floats, pitched: Bools) -> Gates | None:
    """None if no pitch lasts."""
    lasting_db = minimum_filter1d(np.where(pitched, levels_db, -np.inf), LASTING_FRAMES, mode="constant", cval=-np.inf)
    loudest_db = lasting_db.max()
    if loudest_db < SILENT_DB:
        return None
    nearby_db = maximum_filter1d(lasting_db, NEARBY_FRAMES)
    pauses_db = np.quantile(levels_db[levels_db > SILENT_DB], 0.05)
    softest_db = np.clip(pauses_db + ABOVE_PAUSES_DB, loudest_db - FAINTEST_DB, loudest_db - QUIET_DB)
    if (levels_db <= SILENT_DB).sum() >= LASTING_FRAMES and pauses_db > loudest_db - FAINTEST_DB:
        softest_db = loudest_db - FAINTEST_DB  # The pauses are digital silence, and the softest sound is a take.
    return Gates(
        series=levels_db >= np.maximum(nearby_db - QUIET_DB, softest_db),
        joined_noise=levels_db >= loudest_db - IRREGULAR_QUIET_DB,
        lone_noise=levels_db >= loudest_db - APHONIC_DB,
    )
