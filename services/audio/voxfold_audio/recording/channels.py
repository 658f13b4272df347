"""Choosing the microphone among a file's channels. Channels are never averaged: they may cancel."""

import numpy as np
from voxfold_phonation.arrays import Floats

from voxfold_audio.recording.quality import long_term_spectrum
from voxfold_audio.recording.sound import Sound, prepare

PREVIEW_RATE_HZ = 8000
"""Enough for the first three formants."""
BAND_HZ = 350.0
TOP_HZ = 3600.0
FORMANT_RISE_DB = 4.0
"""A vocal tract makes the spectrum rise again somewhere. That of an electroglottograph or a sync pulse only falls."""
DEEPEST_DB = 60.0
MACHINE_STEADY = 2e-4
"""The spread of a sync signal's frequency, as a share of it. A voice's is ten times this."""


def voice_channel(channels: Floats, rate_hz: int) -> int:
    """The channel, counted from 1, of samples of shape (samples, channels) that best holds a voice."""
    sounding = [index for index in range(channels.shape[1]) if channels[:, index].any()]
    if len(sounding) < 2 or all(np.array_equal(channels[:, sounding[0]], channels[:, other]) for other in sounding[1:]):
        return 1 + next(iter(sounding), 0)
    return 1 + max(sounding, key=lambda index: _merit(prepare(channels[:, index], rate_hz)))


def _merit(sound: Sound) -> tuple[bool, bool, bool, float]:
    """Whether it has a pitch, varies as a voice does and has formants; and then how clear and lasting that voice is."""
    pitched = [span for span in sound.spans if span.f1_hz]
    if not pitched:
        return False, False, False, sum(span.duration_s for span in sound.spans)
    track_hz = np.concatenate([span.f1_track_hz for span in pitched])
    low_hz, middle_hz, high_hz = np.quantile(track_hz, (0.25, 0.5, 0.75))
    frequencies_hz, level_db = long_term_spectrum(sound.samples, sound.rate_hz, pitched)
    level_db = np.maximum(level_db, level_db.max() - DEEPEST_DB)
    band_hz = max(BAND_HZ, 2.1 * middle_hz) if middle_hz < BAND_HZ else 1.1 * middle_hz
    edges = np.searchsorted(frequencies_hz, np.arange(middle_hz / 2, TOP_HZ, band_hz))
    peaks_db = np.maximum.reduceat(level_db, edges)[:-1]
    rise_db = np.max(peaks_db - np.minimum.accumulate(peaks_db), initial=0)
    clarity_db = peaks_db.max(initial=level_db.max()) - np.quantile(level_db[edges[0] : edges[-1] + 1], 0.2)
    return (
        True,
        bool(high_hz - low_hz > MACHINE_STEADY * middle_hz),
        bool(rise_db >= FORMANT_RISE_DB),
        round(float(clarity_db) * len(track_hz) ** 0.5),
    )
