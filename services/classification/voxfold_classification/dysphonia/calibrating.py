"""Calibrating a recorder from healthy volunteers alone. A recording chain moves all log odds by about as much."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from voxfold_phonation.errors import InputError

FEWEST_VOLUNTEERS = 15
FLAGGED_SHARE = 0.08
"""Of the healthy voices, as in the studio where the shipped model was fitted."""
USUAL_SPREAD, USUAL_WEIGHT = 1.3, 12
"""The deviation of healthy voices' log odds there, and how many volunteers' worth it counts for."""
MOST_FLAGGED_SHARE = 0.25
"""Of the volunteers themselves, after the calibration."""
LARGEST_SHIFT = 4.0
"""Past this, a severely hoarse voice could no longer be told from a healthy one."""


def shift_of(log_odds: Mapping[str, Sequence[float]]) -> tuple[float, list[float]]:
    """From each volunteer's recordings: what to take from every voice's log odds, and each volunteer's own."""
    own = np.array([np.mean(each) for each in log_odds.values()])
    if len(own) < FEWEST_VOLUNTEERS:
        raise InputError(
            f"A calibration needs a held /a/ from at least {FEWEST_VOLUNTEERS} healthy volunteers, and 20 are better. "
            f"There are {len(own)}."
        )
    # A hoarse volunteer must not make patients pass for healthy, so the upper half only places the median.
    centre = np.median(own)
    variance = 2 * np.mean(np.minimum(own - centre, 0) ** 2)
    spread = math.sqrt((len(own) / 2 * variance + USUAL_WEIGHT * USUAL_SPREAD**2) / (len(own) / 2 + USUAL_WEIGHT))
    shift = float(centre - ndtri(FLAGGED_SHARE) * spread * math.sqrt(1 + math.pi / 2 / len(own)))
    if (hoarse := np.sum(own >= shift)) > MOST_FLAGGED_SHARE * len(own):
        raise InputError(
            f"{hoarse} of the {len(own)} voices are much hoarser than the rest. Leave out any patient, and anybody "
            "who has a cold or sounds hoarse."
        )
    if abs(shift) > LARGEST_SHIFT:
        raise InputError(
            "These voices measure too unlike healthy ones to calibrate from. Check that all are healthy volunteers, "
            "that the microphone is within 10 cm of the mouth, and that noise suppression is off."
        )
    return shift, own.tolist()
