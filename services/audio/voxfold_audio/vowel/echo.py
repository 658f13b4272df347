"""How strongly the room echoes, from the held vowel itself.

An echo carries the pitch of a moment ago. As the pitch wavers, each partial therefore beats with its own echo, slowly
and out of step with its neighbours, and more deeply the stronger the echo and the wavering are. Close to the mouth the
low partials swell and fade together. Breath noise parts them too, but anew in every frame.
"""

import math
from collections.abc import Mapping

import numpy as np

from voxfold_audio.recording.spectra import Band
from voxfold_audio.vowel.frames import Frames, changes
from voxfold_phonation.arrays import Floats

# These were set on real vowels in rooms of decaying noise; benchmarks/echo.py tries them in rooms of another kind.
PARTIALS = range(1, 5)
"""Higher ones also change their balance as they slide over the formants."""
BEAT_FRAMES = 3
NOISE_IN_BEATS = 2 * 6 / 70
"""Independent errors give a second difference 6 times their power, and a fourth 70 times. The frames' overlap halves
the latter."""
LEAST_BEATING_SHARE = 0.1
LEAST_WAVERING_HZ = 0.3
"""Keeps the ratio finite in a voice that is too steady for an echo to harm it."""
UNITY_DB = 13.0
"""The ratio of beating to wavering where the echo is as strong as the direct sound."""
FAINTEST_DB = -30.0
STRONG_DB = -6.0
"""From here on, healthy voices have half as much shimmer again."""


def echo_cues(frames: Frames, f0_hz: Floats) -> dict[str | Band, Floats]:
    """Frame by frame. `f0_hz` is NaN in the frames to leave out."""
    balance_db = np.diff([frames.partial_db(number) + 0 * f0_hz for number in PARTIALS], axis=0).T
    return {
        "beating_db": changes(balance_db, BEAT_FRAMES, order=2),
        "flicker_db": changes(balance_db, 1, order=4),
        "wavering_hz": changes(f0_hz, BEAT_FRAMES),
    }


def echo_db(usual: Mapping[str | Band, float]) -> float | None:
    """The echo against the direct sound, from the medians of the cues. It reads no higher than about 0 dB."""
    if "beating_db" not in usual or "flicker_db" not in usual or "wavering_hz" not in usual:
        return None
    beating = usual["beating_db"] ** 2
    beating = max(beating - NOISE_IN_BEATS * usual["flicker_db"] ** 2, LEAST_BEATING_SHARE * beating, 1e-30)
    return max(10 * math.log10(beating / (usual["wavering_hz"] ** 2 + LEAST_WAVERING_HZ**2)) - UNITY_DB, FAINTEST_DB)
