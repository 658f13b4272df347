"""Choosing the microphone among a file's channels. Channels are never averaged: they may cancel."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy.signal import correlate

from voxfold_audio.recording.quality import long_term_spectrum, phonation_power
from voxfold_audio.recording.sound import Sound, prepare
from voxfold_audio.spans.features import STEP_S
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span, SpanKind, total_s

PREVIEW_RATE_HZ = 8000
"""Enough for the first three formants, and that of the network which names tasks."""
BAND_HZ = 300.0
TOP_HZ = 3600.0
FORMANT_DB, FORMANT_SHARE = 6.0, 0.6
"""A vocal tract raises hills in the spectrum, where an electroglottograph or a sync pulse gives a plain slope.
A channel whose highest hill is lower than this, or than this share of another voice's, is no microphone."""
DEEPEST_DB = 60.0
FAINT_DB = 20.0
"""A microphone this far below another hears somebody else."""
REPEAT_S = (0.25, 0.5)
MACHINE_CORRELATION = 0.97
"""A sync signal repeats itself after REPEAT_S; a voice has wandered off by then."""


@dataclass(frozen=True)
class _Traits:
    number: int
    pitched: bool
    repeats: bool
    hill_db: float
    level_db: float
    merit: float
    """How clear and how lasting the sound is."""


def voice_channel(channels: Floats, rate_hz: int) -> int:
    """The channel, counted from 1, of samples of shape (samples, channels) that best holds a voice."""
    sounding = [index for index in range(channels.shape[1]) if channels[:, index].any()]
    same = all(np.array_equal(channels[:, sounding[0]], channels[:, other]) for other in sounding[1:])
    if same or len(channels) < REPEAT_S[0] * rate_hz / 2:
        return 1 + next(iter(sounding), 0)
    left = [_traits(1 + index, prepare(channels[:, index], rate_hz)) for index in sounding]
    # Each test in turn narrows the choice, unless no channel passes it. A pitch comes late: the voice may have none.
    tests: list[Callable[[_Traits], bool]] = [
        lambda each: each.hill_db >= FORMANT_DB,
        lambda each: not each.repeats,
        lambda each: each.level_db >= max(other.level_db for other in left) - FAINT_DB,
        lambda each: each.pitched,
        lambda each: each.hill_db >= FORMANT_SHARE * max(other.hill_db for other in left),
    ]
    for test in tests:
        left = [each for each in left if test(each)] or left
    return max(left, key=lambda each: each.merit).number


def _traits(number: int, sound: Sound) -> _Traits:
    spans = sound.spans or [Span(0, sound.duration_s, SpanKind.IRREGULAR)]
    track_hz = np.concatenate([span.f1_track_hz for span in spans])
    pitch_hz = float(np.median(track_hz)) if len(track_hz) else BAND_HZ
    frequencies_hz, level_db = long_term_spectrum(sound.samples, sound.rate_hz, spans)
    level_db = np.maximum(level_db, level_db.max() - DEEPEST_DB)
    edges = np.searchsorted(frequencies_hz, np.arange(pitch_hz / 2, TOP_HZ, pitch_hz * np.ceil(BAND_HZ / pitch_hz)))
    peaks = np.array([start + np.argmax(level_db[start:end]) for start, end in pairwise(edges)])
    clarity_db = level_db[peaks].max() - np.quantile(level_db[edges[0] : edges[-1]], 0.2)
    return _Traits(
        number,
        pitched=bool(len(track_hz)),
        repeats=_repeats(sound),
        hill_db=_highest_hill_db(np.log(frequencies_hz[peaks]), level_db[peaks]),
        level_db=10 * math.log10(phonation_power(sound.samples, sound.rate_hz, spans) + 1e-30),
        merit=round(float(clarity_db) * (total_s(spans) / STEP_S) ** 0.5),
    )


def _repeats(sound: Sound) -> bool:
    soonest, latest = (round(seconds * sound.rate_hz) for seconds in REPEAT_S)
    middle = sound.samples[max(len(sound.samples) // 2 - latest, 0) :][: 2 * latest].astype(np.float64)
    if len(middle) < 2 * latest:
        return False
    first, later = middle[:latest], middle[soonest:]
    energies = np.convolve(later**2, np.ones(latest), "valid") * (first @ first)
    return bool((correlate(later, first, "valid") > MACHINE_CORRELATION * np.sqrt(energies) + 1e-12).any())


def _highest_hill_db(places: Floats, levels_db: Floats) -> float:
    """The most that a point stands above the straight line between one to its left and one to its right."""
    heights_db = (
        levels_db[middle] - np.interp(places[middle], places[[left, right]], levels_db[[left, right]])
        for left, middle, right in combinations(range(len(places)), 3)
    )
    return float(max([0, *heights_db]))
