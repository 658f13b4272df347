"""Choosing the microphone among a file's channels. Channels are never averaged: they may cancel."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from voxfold_audio.recording.quality import long_term_spectrum
from voxfold_audio.recording.sound import Sound, prepare
from voxfold_phonation.arrays import Floats

PREVIEW_RATE_HZ = 8000
"""Enough for the first three formants."""
BAND_HZ = 300.0
TOP_HZ = 3600.0
FORMANT_SHARE = 0.6
"""A vocal tract raises hills in the spectrum, where an electroglottograph or a sync pulse gives a plain slope.
A channel whose highest hill is lower than this share of another's is no microphone."""
DEEPEST_DB = 60.0
MACHINE_STEADY = 2e-4
"""The spread of a sync signal's frequency, as a share of it. A voice's is ten times this."""


@dataclass(frozen=True)
class _Traits:
    number: int
    pitched: bool = False
    wavers: bool = False
    hill_db: float = 0.0
    merit: float = 0.0
    """How clear and how lasting the voice is."""


def voice_channel(channels: Floats, rate_hz: int) -> int:
    """The channel, counted from 1, of samples of shape (samples, channels) that best holds a voice."""
    sounding = [index for index in range(channels.shape[1]) if channels[:, index].any()]
    if all(np.array_equal(channels[:, sounding[0]], channels[:, other]) for other in sounding[1:]):
        return 1 + next(iter(sounding), 0)
    traits = [_traits(1 + index, prepare(channels[:, index], rate_hz)) for index in sounding]
    voices = [each for each in traits if each.wavers] or [each for each in traits if each.pitched] or traits
    highest_db = max(each.hill_db for each in voices)
    microphones = [each for each in voices if each.hill_db >= FORMANT_SHARE * highest_db]
    return max(microphones, key=lambda each: each.merit).number


def _traits(number: int, sound: Sound) -> _Traits:
    pitched = [span for span in sound.spans if span.f1_hz]
    if not pitched:
        return _Traits(number, merit=sum(span.duration_s for span in sound.spans))
    track_hz = np.concatenate([span.f1_track_hz for span in pitched])
    low_hz, middle_hz, high_hz = np.quantile(track_hz, (0.25, 0.5, 0.75))
    frequencies_hz, level_db = long_term_spectrum(sound.samples, sound.rate_hz, pitched)
    level_db = np.maximum(level_db, level_db.max() - DEEPEST_DB)
    edges = np.searchsorted(frequencies_hz, np.arange(middle_hz / 2, TOP_HZ, middle_hz * np.ceil(BAND_HZ / middle_hz)))
    peaks = np.array([start + np.argmax(level_db[start:end]) for start, end in pairwise(edges)])
    clarity_db = level_db[peaks].max() - np.quantile(level_db[edges[0] : edges[-1]], 0.2)
    return _Traits(
        number,
        pitched=True,
        wavers=bool(high_hz - low_hz > MACHINE_STEADY * middle_hz),
        hill_db=_highest_hill_db(np.log(frequencies_hz[peaks]), level_db[peaks]),
        merit=round(float(clarity_db) * len(track_hz) ** 0.5),
    )


def _highest_hill_db(places: Floats, levels_db: Floats) -> float:
    """The most that a point stands above the straight line between one to its left and one to its right."""
    heights_db = (
        levels_db[middle] - np.interp(places[middle], places[[left, right]], levels_db[[left, right]])
        for left, middle, right in combinations(range(len(places)), 3)
    )
    return float(max([0, *heights_db]))
