"""Telling sustained vowels from connected speech within one recording."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from voxfold_audio.recording.quality import frames_of, phonation_power
from voxfold_audio.recording.sound import Sound
from voxfold_phonation.spans import Span

PAUSE_S = 0.05
SHORTEST_VOWEL_S = 0.3
SHORTEST_VOWEL_AMONG_SPEECH_S = 0.9
"""Speech holds steady stretches too, but shorter ones."""
SYLLABLE_FRAMES = 3
SYLLABLE_DB = 3.0
"""In speech, the level changes by more than this within 120 ms for much of the time."""
SYLLABIC_SHARE = 0.3
HELD_RATIO, HELD_SYLLABIC_SHARE = 1.08, 0.5
"""A vowel whose pitch is held within this range may be less steady in level."""
SHORTEST_SPEECH_S = 0.8
SAME_SPEAKER_RATIO, SAME_SPEAKER_DB = 1.35, 10.0
"""Speech further than this from the vowel, in pitch or in level, may be the examiner's."""


class Task(StrEnum):
    VOWEL = "vowel"
    SPEECH = "speech"
    VOWEL_AND_SPEECH = "vowel_and_speech"


@dataclass(frozen=True)
class Tasks:
    """A recording's spans, in unbroken stretches of phonation."""

    vowels: list[list[Span]]
    speech: list[list[Span]]

    @property
    def task(self) -> Task:
        if not self.vowels:
            return Task.SPEECH
        return Task.VOWEL_AND_SPEECH if _duration_s(_joined(self.speech)) >= SHORTEST_SPEECH_S else Task.VOWEL

    @property
    def measured(self) -> list[Span]:
        """The spans to measure: the sustained vowels where there are any, so that talk around them does not count."""
        return _joined(self.vowels or self.speech)

    @property
    def longest_vowel(self) -> list[Span]:
        return max(self.vowels, key=_duration_s)


def find_tasks(sound: Sound) -> Tasks:
    stretches: list[list[Span]] = []
    for span in sound.spans:
        if stretches and span.start_s - stretches[-1][-1].end_s < PAUSE_S:
            stretches[-1].append(span)
        else:
            stretches.append([span])
    steady = [each for each in stretches if _duration_s(each) >= SHORTEST_VOWEL_S and _is_steady(sound, each)]
    if _duration_s(_joined(steady)) < 0.7 * _duration_s(sound.spans):
        steady = [each for each in steady if _duration_s(each) >= SHORTEST_VOWEL_AMONG_SPEECH_S]
    starts_s = {each[0].start_s for each in steady}
    return Tasks(steady, [each for each in stretches if each[0].start_s not in starts_s])


def is_one_speaker(sound: Sound, tasks: Tasks) -> bool:
    """Whether the speech is near enough to the vowels, in pitch and level, to be the same person's."""
    parts = _joined(tasks.vowels), _joined(tasks.speech)
    vowel_hz, speech_hz = (np.concatenate([span.f1_track_hz for span in part]) for part in parts)
    vowel_power, speech_power = (phonation_power(sound.samples, sound.rate_hz, part) for part in parts)
    return bool(
        len(vowel_hz)
        and len(speech_hz)
        and abs(np.log(np.median(speech_hz) / np.median(vowel_hz))) < np.log(SAME_SPEAKER_RATIO)
        and speech_power > vowel_power * 10 ** (-SAME_SPEAKER_DB / 10)
    )


def _is_steady(sound: Sound, stretch: list[Span]) -> bool:
    start_s = stretch[0].start_s
    frames = frames_of(sound.samples, sound.rate_hz, [(start_s, min(stretch[-1].end_s, start_s + 10))], 250)
    level_db = 10 * np.log10(frames.var(axis=1) + 1e-30)
    syllabic = np.mean(np.abs(level_db[SYLLABLE_FRAMES:] - level_db[:-SYLLABLE_FRAMES]) > SYLLABLE_DB)
    track_hz = np.concatenate([span.f1_track_hz for span in stretch])
    held = len(track_hz) and np.quantile(track_hz, 0.85) < HELD_RATIO * np.quantile(track_hz, 0.15)
    return bool(syllabic < (HELD_SYLLABIC_SHARE if held else SYLLABIC_SHARE))


def _joined(stretches: list[list[Span]]) -> list[Span]:
    return [span for stretch in stretches for span in stretch]


def _duration_s(spans: list[Span]) -> float:
    return sum(span.duration_s for span in spans)
