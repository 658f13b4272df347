"""What a run of frames is, judged on its spectrum averaged along its own frequency tracks.

One frame cannot tell a weak second oscillator from a chance peak, nor a locked pair from a subharmonic voice or from
two strong partials of one voice: they put lines in the same places. The average can.
"""

from dataclasses import dataclass

import numpy as np

from voxfold_audio.spans.candidates import LOWEST_HZ
from voxfold_audio.spans.spectra import LINE_REACH_HZ, STEP_S, TOP_HZ, Frames
from voxfold_phonation.arrays import Floats, Ints
from voxfold_phonation.spans import SpanKind

AVERAGED_FRAMES = 24
PARTIALS = np.arange(1, 13)
COMB_LINES = 24

OWN_PARTIALS_DB = (12.5, 9.5)
"""Each oscillator's two clearest upper partials must stand this far above the floor."""
LONE_FUNDAMENTAL_DB = 26.0
"""In a breathy voice only the fundamentals show, and they must be this clear, and also close and lasting."""
LONE_RATIO, LONE_S, LONE_APART_DB = 1.7, 0.24, 10.0
ROUGHEST_TRACK = 0.018
"""Mean second difference of log frequency. A track that follows noise is rougher."""
HIGHEST_PAIR_HZ = 700.0
"""Of the lower fundamental. Above it, formants ring as clearly as partials."""

LOCKS = ((2, 3), (3, 4), (3, 5), (2, 5), (4, 5), (5, 6), (6, 7), (3, 7), (3, 8))
LOCK_REACH = 0.012
OWN_CONTRAST_DB = 7.0
"""In a locked pair, each oscillator's partials stand this far above the lines that belong to neither."""
DOMINANT_DB = 6.0
FAINT_DB = 15.0
ALTERNATION_DB = 3.5
HIGHEST_DOMINANT_HZ = 420.0
HIGHEST_MAIN_HZ = 280.0
"""A strong line over a faint fundamental is the main one up to here; higher, it is a partial on a formant."""


@dataclass(frozen=True, eq=False)
class Reading:
    kind: SpanKind
    f1_hz: Floats
    f2_hz: Floats
    """Tracks with a value for each frame, 0 where the kind has no such frequency."""


def read_series(frames: Frames, start: int, f1_hz: Floats, neighbours_hz: list[float]) -> Reading:
    """Judge one series. `neighbours_hz` are the fundamentals of the runs just before and after."""
    if np.median(f1_hz) > HIGHEST_MAIN_HZ:
        return Reading(SpanKind.REGULAR, f1_hz, 0 * f1_hz)
    return _read_comb(_Run(frames, start, len(f1_hz)), f1_hz, None, neighbours_hz)


def read_pair(frames: Frames, start: int, f1_hz: Floats, f2_hz: Floats, neighbours_hz: list[float]) -> Reading:
    """Judge two series, the lower first."""
    run = _Run(frames, start, len(f1_hz))
    for low, high in LOCKS:
        spacing_hz = (f1_hz + f2_hz) / (low + high)
        locked = np.mean(np.abs(f2_hz * low / (f1_hz * high) - 1) < LOCK_REACH) > 0.5
        if locked and (low <= 3 or np.median(spacing_hz) >= LOWEST_HZ):
            reading = _read_comb(run, spacing_hz, (low, high), neighbours_hz)
            if reading.kind is not SpanKind.DIPLOPHONIC:
                return reading
            break
    f1_hz, f2_hz = _lower_octave(run, f1_hz, f2_hz), _lower_octave(run, f2_hz, f1_hz)
    return _confirm(run, np.minimum(f1_hz, f2_hz), np.maximum(f1_hz, f2_hz))


class _Run:
    """The spectra of evenly spread frames of a run."""

    def __init__(self, frames: Frames, start: int, length: int) -> None:
        self.duration_s = length * STEP_S
        self.picked = np.unique(np.linspace(0, length - 1, AVERAGED_FRAMES).astype(np.intp))
        self.spectra = frames.spectra(start + self.picked)

    def levels_db(self, track_hz: Floats, multiples: Floats | Ints) -> Floats:
        return np.asarray(self.spectra.at(np.outer(track_hz[self.picked], multiples))[0].mean(axis=0))

    def own_heights_db(self, track_hz: Floats, multiples: Floats | Ints, other_hz: Floats) -> Floats:
        """The mean height of lines above the floor, counting as noise the frames where the other series has them."""
        lines_hz, other_hz = np.outer(track_hz[self.picked], multiples), other_hz[self.picked, None]
        own = np.abs(lines_hz - np.maximum(np.rint(lines_hz / other_hz), 1) * other_hz) > LINE_REACH_HZ
        return np.asarray(np.where(own & (lines_hz < TOP_HZ), self.spectra.at(lines_hz)[1], 4).mean(axis=0))


def _lower_octave(run: _Run, track_hz: Floats, other_hz: Floats) -> Floats:
    """A weak oscillator whose second partial sits on a formant is first found an octave too high."""
    heights_db = run.own_heights_db(track_hz, PARTIALS[:4] - 0.5, other_hz)
    lower = np.median(track_hz) >= 2 * LOWEST_HZ and min(heights_db[0], heights_db[1:].max()) > OWN_PARTIALS_DB[0] + 3
    return track_hz / 2 if lower and np.median(track_hz / other_hz) > 1.6 else track_hz


def _confirm(run: _Run, f1_hz: Floats, f2_hz: Floats) -> Reading:
    """Diplophonic if both oscillators are beyond doubt, and otherwise irregular."""
    heights_db = np.array([run.own_heights_db(*each) for each in ((f1_hz, PARTIALS, f2_hz), (f2_hz, PARTIALS, f1_hz))])
    own_partials = (np.sort(heights_db[:, 1:])[:, :-3:-1] >= OWN_PARTIALS_DB).all()
    apart_db = abs(run.levels_db(f1_hz, PARTIALS[:1]) - run.levels_db(f2_hz, PARTIALS[:1]))[0]
    lone_fundamentals = (
        heights_db[:, 0].min() >= LONE_FUNDAMENTAL_DB
        and np.median(f2_hz / f1_hz) <= LONE_RATIO
        and run.duration_s >= LONE_S
        and apart_db <= LONE_APART_DB
    )
    smooth = np.abs(np.diff(np.log([f1_hz, f2_hz]), 2)).mean(axis=1).max() <= ROUGHEST_TRACK
    if smooth and (own_partials or lone_fundamentals) and np.median(f1_hz) <= HIGHEST_PAIR_HZ:
        return Reading(SpanKind.DIPLOPHONIC, f1_hz, f2_hz)
    return Reading(SpanKind.IRREGULAR, 0 * f1_hz, 0 * f1_hz)


class _Comb:
    """The mean levels of evenly spaced lines, by line number."""

    def __init__(self, run: _Run, spacing_hz: Floats) -> None:
        self.step_hz = float(np.median(spacing_hz))
        self.numbers = np.arange(1, min(int(TOP_HZ / spacing_hz.max()), COMB_LINES) + 1)
        self.levels_db = np.full(COMB_LINES + 1, -np.inf)
        self.levels_db[self.numbers] = run.levels_db(spacing_hz, self.numbers)

    def contrasts_db(self, lines: Ints, others: Ints) -> Floats:
        """How far each of some lines stands above the outline of others."""
        if len(lines) < 1 or len(others) < 2:
            return np.zeros(1)
        return np.asarray(self.levels_db[lines] - np.interp(lines, others, self.levels_db[others]))

    def strongest_two(self) -> tuple[int, int]:
        """The strongest low line and its stronger neighbour, the lower first."""
        strongest = int(np.argmax(self.levels_db[:8]))
        low = strongest - int(self.levels_db[strongest - 1] > self.levels_db[strongest + 1])
        return low, low + 1

    def has_own_partials(self, low: int, high: int) -> bool:
        """Whether the multiples of each of two lines stand above the lines that are multiples of neither."""
        upper = self.numbers[low:]
        neither = upper[(upper % low > 0) & (upper % high > 0)]
        return min(self.levels_db[low], self.levels_db[high]) >= self.levels_db[1] + DOMINANT_DB and all(
            np.median(self.contrasts_db(upper[(upper % own == 0) & (upper % other > 0) & (upper > high)], neither))
            >= OWN_CONTRAST_DB
            for own, other in ((low, high), (high, low))
        )

    def has_two_dominant_lines(self, low: int, high: int) -> bool:
        """Whether two neighbours tower over the low lines, as those of two strongly coupled oscillators do."""
        if low < 3 or high != low + 1 or low * self.step_hz > HIGHEST_DOMINANT_HZ:
            return False
        weaker_db, stronger_db = sorted(self.levels_db[[low, high]])
        others_db = self.levels_db[: 2 * low].copy()
        others_db[[low, high]] = -np.inf
        if low >= 4:  # Modulation mirrors the weaker line on the other side of the stronger.
            others_db[low - 1 if self.levels_db[low] == stronger_db else high + 1] = -np.inf
        return bool(
            stronger_db - weaker_db <= LONE_APART_DB - 2
            and weaker_db >= others_db[:low].max() + FAINT_DB - 5
            and weaker_db >= others_db.max() + DOMINANT_DB
        )

    def is_main_series(self, main: int) -> bool:
        """Whether a line is the fundamental that is heard, with subharmonics between its multiples."""
        above_first_db = self.levels_db[main] - self.levels_db[1]
        stands_alone = (
            main * self.step_hz <= HIGHEST_MAIN_HZ
            and above_first_db >= FAINT_DB
            and self.levels_db[main] >= np.delete(self.levels_db[: 2 * main], main).max() + DOMINANT_DB
        )
        upper = self.numbers[1:]
        contrasts_db = self.contrasts_db(upper[upper % main == 0], upper[upper % main > 0])
        alternates = len(contrasts_db) >= 4 and above_first_db >= ALTERNATION_DB <= np.quantile(contrasts_db, 0.25)
        return bool(stands_alone or alternates)


def _read_comb(run: _Run, spacing_hz: Floats, lock: tuple[int, int] | None, neighbours_hz: list[float]) -> Reading:
    """Judge evenly spaced lines: a locked pair, a subharmonic voice, or one voice at their spacing."""
    comb = _Comb(run, spacing_hz)
    low, high = lock or comb.strongest_two()
    if low >= 2 and (comb.has_own_partials(low, high) or comb.has_two_dominant_lines(low, high)):
        return _confirm(run, low * spacing_hz, high * spacing_hz)
    mains = [
        main
        for main in (2, 3)
        if comb.levels_db[main] > comb.levels_db[1] + ALTERNATION_DB
        and any(abs(main * comb.step_hz / hz - 1) < 0.1 for hz in neighbours_hz)
    ] or [main for main in (2, 3) if comb.is_main_series(main)]
    if not mains and lock and comb.step_hz < LOWEST_HZ:
        mains = [high if high == 3 and comb.levels_db[high] > comb.levels_db[low] else low]
    if mains:
        return Reading(SpanKind.SUBHARMONIC, mains[0] * spacing_hz, spacing_hz)
    return Reading(SpanKind.REGULAR, spacing_hz, 0 * spacing_hz)
