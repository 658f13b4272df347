"""What a run of frames is.

One frame cannot tell a weak second oscillator from a chance peak, nor a locked pair from a subharmonic voice or from
two strong partials of one voice: they put lines in the same places. The run's average and its neighbours can.
"""

from dataclasses import dataclass

import numpy as np

from voxfold_audio.spans.candidates import HIGHEST_PAIR_HZ, LOWEST_HZ
from voxfold_audio.spans.comb import FORMANT_HZ, HIGHEST_MAIN_HZ, Comb
from voxfold_audio.spans.confirmation import follows_noise, has_two_oscillators, is_machine_tone, is_second_partial
from voxfold_audio.spans.run import Run
from voxfold_audio.spans.spectra import STEP_S, Frames
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import SpanKind

LOCKS = ((2, 3), (3, 4), (3, 5), (2, 5), (4, 5), (5, 6), (6, 7), (3, 7), (3, 8), (4, 7))
LOCK_REACH = 0.012
"""A locked pair's median ratio is this close to that of two small numbers, and most of its frames twice as close."""
SLIP = 0.003
"""A pair that stays further than this to one side of such a ratio is free: subharmonics are locked exactly."""
MAINS = range(2, 7)
SAME_VOICE = 0.1
"""Frequencies this close, in neighbouring runs, belong to one oscillator."""
LONGEST_ECHO_S = 0.3
"""After a pitch break, a room can keep the old pitch sounding for this long."""


@dataclass(frozen=True, eq=False)
class Reading:
    kind: SpanKind
    f1_hz: Floats | float = 0.0
    f2_hz: Floats | float = 0.0
    """Tracks with a value for each frame, or 0 where the kind has no such frequency."""


def read_series(frames: Frames, start: int, f1_hz: Floats, divisor: int, neighbours_hz: list[float]) -> Reading | None:
    """Judge one series, which has lines at 1 / `divisor` of its spacing for most of the run.

    `neighbours_hz` are the fundamentals of the runs just before and after. None means that it is what it seems.
    """
    median_hz = float(np.median(f1_hz))
    run = Run(frames, start, len(f1_hz))
    if follows_noise(run, f1_hz, divisor):
        return Reading(SpanKind.IRREGULAR)
    if median_hz > HIGHEST_MAIN_HZ:
        on_formant = divisor > 1 and median_hz > FORMANT_HZ and not _carries_on(median_hz, neighbours_hz)
        return Reading(SpanKind.REGULAR, f1_hz / divisor) if on_formant else None
    comb = Comb(run, f1_hz, {})
    if locked := _locked_pair(run, comb, f1_hz):
        return locked
    main = _main_line(comb, neighbours_hz)
    return Reading(SpanKind.SUBHARMONIC, main * f1_hz, f1_hz) if main else None


def read_pair(frames: Frames, start: int, f1_hz: Floats, f2_hz: Floats, neighbours_hz: list[float]) -> Reading:
    """Judge two series, the lower first."""
    run = Run(frames, start, len(f1_hz))
    for tone_hz, voice_hz in ((f1_hz, f2_hz), (f2_hz, f1_hz)):
        if is_machine_tone(run, tone_hz, voice_hz):
            return Reading(SpanKind.REGULAR, voice_hz)
    if is_second_partial(run, f2_hz, f1_hz):
        f1_hz, f2_hz = np.minimum(f1_hz, f2_hz / 2), np.maximum(f1_hz, f2_hz / 2)
    if lock := _lock(f1_hz, f2_hz):
        low, high = lock
        spacing_hz = (f1_hz + f2_hz) / (low + high)
        comb = Comb(run, spacing_hz, {low: f1_hz, high: f2_hz})
        if not comb.is_locked_pair(low, high):
            if locked := _locked_pair(run, comb, spacing_hz):
                return locked
            main = _main_line(comb, neighbours_hz)
            if not main and comb.spacing_hz < LOWEST_HZ:
                main = high if high == 3 and comb.levels_db[high] > comb.levels_db[low] else low
            if not main:
                return Reading(SpanKind.REGULAR, spacing_hz)
            main_hz = {low: f1_hz, high: f2_hz}.get(main, main * spacing_hz)
            return Reading(SpanKind.SUBHARMONIC, main_hz, main_hz / main)
    hands_over = len(f1_hz) * STEP_S < LONGEST_ECHO_S and all(
        _carries_on(float(np.median(track_hz)), neighbours_hz) for track_hz in (f1_hz, f2_hz)
    )
    if not hands_over and has_two_oscillators(run, f1_hz, f2_hz):
        return Reading(SpanKind.DIPLOPHONIC, f1_hz, f2_hz)
    return Reading(SpanKind.IRREGULAR)


def _locked_pair(run: Run, comb: Comb, spacing_hz: Floats) -> Reading | None:
    for low, high in LOCKS:
        pair_hz = low * spacing_hz, high * spacing_hz
        possible = LOWEST_HZ <= low * comb.spacing_hz <= HIGHEST_PAIR_HZ
        if possible and comb.is_locked_pair(low, high) and has_two_oscillators(run, *pair_hz):
            return Reading(SpanKind.DIPLOPHONIC, *pair_hz)
    return None


def _lock(f1_hz: Floats, f2_hz: Floats) -> tuple[int, int] | None:
    """The small numbers of a pair's ratio, if a single or a subharmonic voice could make the same lines."""
    ratios = f2_hz / f1_hz
    lower, median, upper = np.quantile(ratios, (0.15, 0.5, 0.85))
    for low, high in LOCKS:
        near = (
            abs(median * low / high - 1) < LOCK_REACH and np.mean(abs(ratios * low / high - 1) < 2 * LOCK_REACH) > 0.5
        )
        slips = lower * low / high > 1 + SLIP or upper * low / high < 1 - SLIP
        if near and not slips and (low <= 3 or np.median(f1_hz) / low >= LOWEST_HZ):
            return low, high
    return None


def _carries_on(frequency_hz: float, neighbours_hz: list[float]) -> bool:
    return any(abs(frequency_hz / other_hz - 1) < SAME_VOICE for other_hz in neighbours_hz)


def _main_line(comb: Comb, neighbours_hz: list[float]) -> int | None:
    """The number of the line that is the main fundamental, if the others are its subharmonics."""
    for main in MAINS:
        if comb.is_above_first(main) and _carries_on(main * comb.spacing_hz, neighbours_hz):
            return main
    return next((main for main in MAINS if comb.is_main_series(main)), None)
