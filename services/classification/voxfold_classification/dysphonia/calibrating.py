"""Calibrating a recorder from healthy volunteers alone. A recording chain moves all log odds by about as much."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from voxfold_phonation.errors import InputError

FEWEST_VOLUNTEERS = 15
FLAGGED_SHARE = 0.08
"""Of the healthy voices, as in the studio where the shipped model was fitted."""
USUAL_SPREAD, USUAL_WEIGHT = 1.3, 20
"""The deviation of healthy voices' log odds there, and how many volunteers' worth it counts for."""
OUTLYING = 2.5
"""A volunteer counts as no further from the median than this many usual spreads, as one may be hoarse."""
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
    kept = own.clip(*(np.median(own) + side * OUTLYING * USUAL_SPREAD for side in (-1, 1)))
    spread = math.sqrt((len(own) * kept.var(ddof=1) + USUAL_WEIGHT * USUAL_SPREAD**2) / (len(own) + USUAL_WEIGHT))
    shift = float(kept.mean() - ndtri(FLAGGED_SHARE) * spread * math.sqrt(1 + 1 / len(own)))
    if abs(shift) > LARGEST_SHIFT:
        raise InputError(
            "These voices measure too unlike healthy ones to calibrate from. Check that all are healthy volunteers, "
            "that the microphone is within 10 cm of the mouth, and that noise suppression is off."
        )
    return shift, own.tolist()
