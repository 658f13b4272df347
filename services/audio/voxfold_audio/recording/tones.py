"""Recognising a machine's beep, which has a pitch but is no phonation."""

import numpy as np

from voxfold_audio.recording.quality import long_term_spectrum
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span

STEADIEST_VOICE = 0.0005
"""The interquartile range of log frequency. Real voices have several times this."""
PARTIALS = np.arange(2, 7)
FAINT_DB, IN_NOISE_DB = 50.0, 8.0
"""A partial is missing if it lies this far below the fundamental, or no further than this above the gaps."""


def is_beep(samples: Floats, rate_hz: int, span: Span) -> bool:
    """Whether a span is a perfectly steady pure tone, or two."""
    tracks_hz = [track_hz for track_hz in (span.f1_track_hz, span.f2_track_hz) if len(track_hz)]
    if not tracks_hz or any(np.ptp(np.quantile(np.log(each), (0.25, 0.75))) > STEADIEST_VOICE for each in tracks_hz):
        return False
    spectrum = long_term_spectrum(samples, rate_hz, [span])
    tone_hz = tracks_hz[0].mean()
    own_db = np.interp(tone_hz, *spectrum)
    partials_db, gaps_db = (np.interp(tone_hz * (PARTIALS + shift), *spectrum) for shift in (0, 0.5))
    return bool(own_db > gaps_db.max() + 2 * IN_NOISE_DB) and bool(
        (partials_db < np.maximum(own_db - FAINT_DB, gaps_db + IN_NOISE_DB)).all()
    )
