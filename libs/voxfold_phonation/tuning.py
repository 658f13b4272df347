"""How a site wants two oscillators detected."""

from dataclasses import dataclass

THRESHOLD = 0.6
"""The least score that is called diplophonic. It was set on the speakers who are not held out."""
SURE_SCORE = 0.95
"""Of the real voices that were called diplophonic with less, most show no clear second line."""
DETECTOR_VERSION = "3"
"""Raise it with the network's weights: a site's refit holds only for the network that it was made on."""
REFIT_WEIGHTS = 96
"""The units of the network's last layer."""


@dataclass(frozen=True)
class Tuning:
    threshold: float = THRESHOLD
    intercept: float = 0
    weights: tuple[float, ...] = ()
    """On the network's last layer. With the intercept, their sum is added to each frame's log odds of a pair."""


SHIPPED_TUNING = Tuning()
