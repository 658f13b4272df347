"""Telling the patient's sustained vowels from the speech and other voices around them."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import compress

import numpy as np

from voxfold_audio.measures.phonation import unbroken
from voxfold_audio.recording.quality import FRAME_S, frames_of, phonation_power
from voxfold_audio.recording.sound import Sound
from voxfold_audio.recording.spectra import Spectra
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span, total_s

PAUSE_S = 0.05
SHORTEST_VOWEL_S = 0.3
SHORTEST_VOWEL_AMONG_SPEECH_S = 0.9
"""Speech holds steady stretches too, but shorter ones, and without this long a pause on both sides."""
APART_S = 0.4
MOSTLY_STEADY_SHARE = 0.7
"""Where less of the phonation is steady, a steady stretch may be part of speech."""
JUDGED_S = 10
"""A stretch is judged by its start."""
SYLLABLE_FRAMES = 3
SYLLABLE_DB = 3.0
"""In speech, the level changes by more than this within 120 ms for much of the time."""
SYLLABIC_SHARE = 0.3
HELD_RATIO, HELD_SYLLABIC_SHARE = 1.08, 0.5
"""A vowel whose pitch is held within this range may be less steady in level."""
COLOUR_BANDS = ((75, 500), (500, 1000), (1000, 1500), (1500, 2200), (2200, 3400))
HELD_COLOUR_DB, HELD_COLOUR_S = 7.0, 0.45
"""The balance of these bands moves by up to 6 dB in unsteady real vowels, and by 11 dB or more in real sentences. A
word or a cough may keep one colour too, but not for this long."""
SHORTEST_SPEECH_S = 0.8
SAME_SPEAKER_RATIO, SAME_SPEAKER_DB = 1.35, 10.0
"""Phonation further than this from the main vowel, in pitch or below it in level, may be the examiner's."""

Stretch = list[Span]
"""Phonation with no pause in it."""


class Task(StrEnum):
    VOWEL = "vowel"
    SPEECH = "speech"
    VOWEL_AND_SPEECH = "vowel_and_speech"


@dataclass(frozen=True)
class Tasks:
    vowels: list[Stretch]
    """The vowel with the most energy, and those that resemble it."""
    other_vowels: list[Stretch]
    speech: list[Stretch]

    @property
    def task(self) -> Task:
        if not self.vowels:
            return Task.SPEECH
        return Task.VOWEL_AND_SPEECH if total_s(joined(self.speech)) >= SHORTEST_SPEECH_S else Task.VOWEL

    @property
    def measured(self) -> list[Span]:
        """The spans to measure: the sustained vowels where there are any, so that talk around them does not count."""
        return joined(self.vowels or self.speech)

    @property
    def remarks(self) -> list[str]:
        if self.speech and not self.vowels:
            return ["No steady vowel was found, so the result is that of all the sound, whoever made it."]
        if not self.other_vowels:
            return []
        main = max(self.vowels, key=total_s)
        return [
            f"The vowels differ in pitch or level, and may not all be the patient's. Those like the one from "
            f"{main[0].start_s:.2f} to {main[-1].end_s:.2f} s were measured, and {len(self.other_vowels)} left out."
        ]


def find_tasks(sound: Sound) -> Tasks:
    stretches = unbroken(sound.spans, PAUSE_S)
    durations_s = np.array([total_s(each) for each in stretches])
    pauses_s = np.diff([-np.inf, *(s for each in stretches for s in (each[0].start_s, each[-1].end_s)), np.inf])[::2]
    apart = np.minimum(pauses_s[:-1], pauses_s[1:]) >= APART_S
    steady = np.array([total_s(each) >= SHORTEST_VOWEL_S and _is_steady(sound, each) for each in stretches], bool)
    if durations_s[steady].sum() < MOSTLY_STEADY_SHARE * durations_s.sum():
        steady &= apart | (durations_s >= SHORTEST_VOWEL_AMONG_SPEECH_S)
    powers = np.array([phonation_power(sound.samples, sound.rate_hz, each) for each in stretches])
    if stretches and not steady.any() and apart[loudest := np.argmax(powers)]:  # A very unsteady patient's vowel.
        held = len(stretches) > 1 and durations_s[loudest] >= SHORTEST_VOWEL_S and _holds_pitch(stretches[loudest])
        steady[loudest] = held or _holds_colour(sound, stretches[loudest])
    alike = np.zeros_like(steady)
    if steady.any():
        main = stretches[np.argmax(steady * powers * durations_s)]
        alike[steady] = [is_like(sound, stretches[index], main) for index in np.flatnonzero(steady)]
    return Tasks(*(list(compress(stretches, which)) for which in (alike, steady & ~alike, ~steady)))


def is_like(sound: Sound, spans: list[Span], vowel: list[Span]) -> bool:
    """Whether some phonation is near enough to a vowel, in pitch and level, to be the same person's."""
    tracks_hz = [np.concatenate([span.f1_track_hz for span in each]) for each in (spans, vowel)]
    if all(map(len, tracks_hz)):
        same_pitch = abs(np.log(np.median(tracks_hz[0]) / np.median(tracks_hz[1]))) < np.log(SAME_SPEAKER_RATIO)
    else:
        same_pitch = not any(map(len, tracks_hz))
    power, vowel_power = (phonation_power(sound.samples, sound.rate_hz, each) for each in (spans, vowel))
    return bool(same_pitch and power >= vowel_power * 10 ** (-SAME_SPEAKER_DB / 10))


def joined(stretches: list[Stretch]) -> list[Span]:
    return [span for stretch in stretches for span in stretch]


def _frames(sound: Sound, stretch: Stretch) -> Floats:
    start_s = stretch[0].start_s
    end_s = min(stretch[-1].end_s, start_s + JUDGED_S)
    return frames_of(sound.samples, sound.rate_hz, [(start_s, end_s)], round(JUDGED_S / FRAME_S))


def _is_steady(sound: Sound, stretch: Stretch) -> bool:
    level_db = 10 * np.log10(_frames(sound, stretch).var(axis=1) + 1e-30)
    syllabic = np.mean(np.abs(level_db[SYLLABLE_FRAMES:] - level_db[:-SYLLABLE_FRAMES]) > SYLLABLE_DB)
    return bool(syllabic < (HELD_SYLLABIC_SHARE if _holds_pitch(stretch) else SYLLABIC_SHARE))


def _holds_pitch(stretch: Stretch) -> bool:
    """Whether the pitch stays within a narrow range, if there is one."""
    track_hz = np.concatenate([span.f1_track_hz for span in stretch])
    return bool(not len(track_hz) or np.quantile(track_hz, 0.85) < HELD_RATIO * np.quantile(track_hz, 0.15))


def _holds_colour(sound: Sound, stretch: Stretch) -> bool:
    """Whether the spectrum keeps one shape, whatever the level and the pitch do."""
    if total_s(stretch) < HELD_COLOUR_S:
        return False
    spectra = Spectra.of(_frames(sound, stretch), sound.rate_hz)
    levels_db = np.stack([spectra.level_db(band) for band in COLOUR_BANDS])
    low_db, high_db = np.quantile(levels_db - levels_db.mean(axis=0), (0.1, 0.9), axis=1)
    return bool(np.mean(high_db - low_db) < HELD_COLOUR_DB)
