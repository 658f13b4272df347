"""Evenly spaced lines, which a single voice, a subharmonic voice and a locked pair all make."""

import numpy as np

from voxfold_audio.spans.candidates import WIDEST_BEAT_HZ
from voxfold_audio.spans.run import Run
from voxfold_audio.spans.spectra import TOP_HZ
from voxfold_phonation.arrays import Floats, Ints

LINES = 24
OWN_CONTRAST_DB = 7.0
"""In a locked pair, each oscillator's partials stand this far above the lines that belong to neither."""
DOMINANT_DB = 6.0
TWIN_DB, THIRDS_TWIN_DB = 8.0, 4.0
"""Two dominant lines are this close in level; closer at 4:3, where a subharmonic voice has a line too."""
WEAK_DB, FAINT_DB = 10.0, 15.0
ALTERNATION_DB = 3.5
HIGHEST_MAIN_HZ = 280.0
"""A strong line over a faint fundamental is the main one up to here; higher, it is a partial on a formant."""
FORMANT_HZ = 480.0
"""Above this, a formant can lift every second partial too."""


class Comb:
    """The mean levels of a run's lines, by line number."""

    def __init__(self, run: Run, spacing_hz: Floats, own_tracks_hz: dict[int, Floats]) -> None:
        """The multiples of the lines in `own_tracks_hz` are read along those tracks, as a lock is seldom exact."""
        self.spacing_hz = float(np.median(spacing_hz))
        self._numbers = np.arange(1, min(int(TOP_HZ / spacing_hz.max()), LINES) + 1)
        self.levels_db = np.full(LINES + 1, -np.inf)
        for number, track_hz in {1: spacing_hz, **own_tracks_hz}.items():
            multiples = self._numbers[number - 1 :: number]
            self.levels_db[multiples] = run.levels_db(track_hz, multiples // number)

    def is_locked_pair(self, low: int, high: int) -> bool:
        return high <= len(self._numbers) and (self._has_own_partials(low, high) or self._towers(low, high))

    def is_above_first(self, main: int) -> bool:
        return bool(self.levels_db[main] >= self.levels_db[1] + ALTERNATION_DB)

    def is_main_series(self, main: int) -> bool:
        """Whether a line is the fundamental that is heard, with subharmonics between its multiples."""
        if main * self.spacing_hz > FORMANT_HZ or not self.is_above_first(main):
            return False
        stands_alone = (
            main * self.spacing_hz <= HIGHEST_MAIN_HZ
            and self.levels_db[main] >= self.levels_db[1] + FAINT_DB
            and self.levels_db[main] >= np.delete(self.levels_db[: 2 * main], main).max() + DOMINANT_DB
        )
        upper = self._numbers[1:]
        contrasts_db = self._contrasts_db(upper[upper % main == 0], upper[upper % main > 0])
        return bool(stands_alone or (len(contrasts_db) >= 4 and np.quantile(contrasts_db, 0.25) >= ALTERNATION_DB))

    def _contrasts_db(self, lines: Ints, others: Ints) -> Floats:
        """How far each of some lines stands above the outline of others."""
        if len(lines) < 1 or len(others) < 2:
            return np.zeros(1)
        return np.asarray(self.levels_db[lines] - np.interp(lines, others, self.levels_db[others]))

    def _has_own_partials(self, low: int, high: int) -> bool:
        """Whether the multiples of each of two lines stand above the lines that are multiples of neither."""
        weaker_db = min(self.levels_db[low], self.levels_db[high])
        if weaker_db < max(self.levels_db[1] + DOMINANT_DB, self.levels_db[:low].max() + ALTERNATION_DB):
            return False
        # A room can lift any two upper partials of one voice, but leaves its fundamental to be seen.
        if low >= 3 and self.spacing_hz > WIDEST_BEAT_HZ and weaker_db < self.levels_db[1] + FAINT_DB:
            return False
        upper = self._numbers[low:]
        neither = upper[(upper % low > 0) & (upper % high > 0)]
        return self.levels_db[neither].max(initial=-np.inf) <= self.levels_db.max() - DOMINANT_DB and all(
            np.median(self._contrasts_db(upper[(upper % own == 0) & (upper % other > 0) & (upper > high)], neither))
            >= OWN_CONTRAST_DB
            for own, other in ((low, high), (high, low))
        )

    def _towers(self, low: int, high: int) -> bool:
        """Whether two neighbours tower over the low lines, as those of two strongly coupled oscillators do."""
        if low < 3 or high != low + 1 or self.spacing_hz > WIDEST_BEAT_HZ:
            return False
        weaker_db, stronger_db = sorted(self.levels_db[[low, high]])
        others_db = self.levels_db[: 2 * low].copy()
        others_db[[low, high]] = -np.inf
        if low >= 4:  # Modulation mirrors the weaker line on the other side of the stronger.
            others_db[low - 1 if self.levels_db[low] == stronger_db else high + 1] = -np.inf
        return bool(
            weaker_db >= stronger_db - (TWIN_DB if low > 3 else THIRDS_TWIN_DB)
            and weaker_db >= others_db[:low].max() + WEAK_DB
            and weaker_db >= others_db.max() + DOMINANT_DB
        )
