"""The ways in which a recording can lie outside a model's scope, and how far each can move its log odds.

The margins cover the shifts in copies of real vowels: see benchmarks/dysphonia_robustness.py.
"""

import math
from dataclasses import dataclass

from voxfold_classification.dysphonia.model import Model, Voice

MARGIN = 2.0
"""At the usual threshold, this leaves the probabilities under 0.12 and over 0.88."""
SLIGHT_MARGIN = 0.5
MARGIN_PER_BACKGROUND_SHARE = 8.0
DROWNING_SHARE, PITCHLESS_DROWNING_SHARE = 0.3, 0.15
"""Beyond these, no voice is called dysphonic. Noise that hides the pitch makes the partials pass for the voice's own
noise, so that the share is too small."""
COARSE_KILOBITS_PER_S = 28
"""Speech codecs below this rate make up part of the waveform, and leave a healthy voice measuring as a hoarse one."""
CLIPPED_SHARE = 0.02
MARGIN_PER_ECHO_DB = 0.13
"""An echo lowers the harmonics-to-noise ratio, but smooths the pitch. On average these cancel, so what remains is a
scatter to both sides, which depends on where the microphone stands."""
BORDERLINE_MARGIN, MARGIN_PER_UNFAMILIARITY, MOST_UNFAMILIAR_MARGIN = 0.1, 0.7, 1.5
"""Other recorders make healthy voices seem hoarser, the more so the less they sound like those of the fit."""
UNCALIBRATED = "it is borderline and this recorder has not been calibrated with healthy volunteers"
LEAST_SUPPRESSION, MARGIN_PER_SUPPRESSION, MOST_SUPPRESSION_MARGIN = 0.5, 0.8, 3.5
SURE_SUPPRESSION = 2.0


@dataclass(frozen=True)
class Doubt:
    cause: str
    """A clause, which follows "because"."""
    hoarser: float
    """How much hoarser than it is the voice may seem, in log odds."""
    cleaner: float


def doubts(voice: Voice, model: Model, *, filmed: bool, calibrated: bool) -> list[Doubt]:
    found, scope = [], model.scope
    if margin := suppression_margin(voice, model):
        found.append(
            Doubt(
                "a noise suppressor or an echo may have altered the sound (record close up, with voice processing off)",
                margin,
                0,
            )
        )
    if model.unfamiliar and not calibrated:
        unlike = min(MARGIN_PER_UNFAMILIARITY * max(model.unfamiliar.log_odds(voice), 0), MOST_UNFAMILIAR_MARGIN)
        found.append(Doubt(UNCALIBRATED, BORDERLINE_MARGIN + unlike, BORDERLINE_MARGIN))
    if (share := voice.values.get("background_share", 0)) > scope.most_background_share:
        cause = f"the background may make {share:.0%} of the vowel's noise (record in a quieter place)"
        drowned = share > (DROWNING_SHARE if "f0_hz" in voice.values else PITCHLESS_DROWNING_SHARE)
        found.append(Doubt(cause, math.inf if drowned else MARGIN_PER_BACKGROUND_SHARE * share, 0))
    if (excess_db := voice.values.get("echo_db", -math.inf) - scope.most_echo_db) > 0:
        cause = "the room seems to echo (hold the microphone within 10 cm of the mouth, or use a headset)"
        found.append(Doubt(cause, MARGIN_PER_ECHO_DB * excess_db, MARGIN_PER_ECHO_DB * excess_db))
    if voice.bandwidth_hz < scope.least_bandwidth_hz:
        cause = "the model was not fitted to narrow-band recordings (record at 22 kHz or more)"
        # In real recordings from a phone, a clean vowel says little about the larynx.
        found.append(Doubt(cause, 2 * SLIGHT_MARGIN, math.inf))
    if voice.lossy and voice.kilobits_per_s < COARSE_KILOBITS_PER_S:
        cause = f"the file was compressed to {voice.kilobits_per_s:.0f} kbit/s (record as WAV or FLAC)"
        found.append(Doubt(cause, math.inf, SLIGHT_MARGIN))
    elif voice.lossy and not scope.lossy:
        found.append(Doubt("the file was compressed with loss (record as WAV or FLAC)", 2 * SLIGHT_MARGIN, 0))
    if voice.clipped_share >= CLIPPED_SHARE:
        found.append(Doubt("the recording is clipped (record at a lower level)", 2 * SLIGHT_MARGIN, SLIGHT_MARGIN))
    if (f0_hz := voice.values.get("f0_hz")) and not scope.lowest_f0_hz <= f0_hz <= scope.highest_f0_hz:
        fitted = f"{scope.lowest_f0_hz:.0f} to {scope.highest_f0_hz:.0f} Hz"
        found.append(Doubt(f"the voice is at {f0_hz:.0f} Hz and the model was fitted to {fitted}", MARGIN, MARGIN))
    if filmed:
        found.append(Doubt("the model was not fitted to voices during endoscopy", MARGIN, MARGIN))
    return found


def is_surely_suppressed(voice: Voice, model: Model) -> bool:
    """A suppressor changes its gain with each of its frames, which modulates a voice as a second oscillator would."""
    return model.suppressed is not None and model.suppressed.log_odds(voice) >= SURE_SUPPRESSION


def suppression_margin(voice: Voice, model: Model) -> float:
    """A suppressor takes a steady vowel for noise, and leaves it fading and rough."""
    log_odds = model.suppressed.log_odds(voice) if model.suppressed else 0
    return min(MARGIN_PER_SUPPRESSION * log_odds, MOST_SUPPRESSION_MARGIN) if log_odds > LEAST_SUPPRESSION else 0
