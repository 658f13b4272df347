"""A logistic model of dysphonia, and the voice that it is applied to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Voice:
    """What the audio service found in a held /a/, and how it was recorded."""

    values: Mapping[str, float]
    """The measures of MODELLED that it has, and f0_hz, background_share and echo_db if it has those."""
    version: str
    """Of the method that measured them."""
    bandwidth_hz: float = math.inf
    lossy: bool = False
    kilobits_per_s: float = math.inf
    clipped_share: float = 0
    has_pause: bool = True
    absent: Mapping[str, str] = field(default_factory=dict)
    """Why a value is missing."""


@dataclass(frozen=True)
class Term:
    measure: str
    weight: float
    logarithmic: bool
    lowest: float
    highest: float
    healthy_low: float
    healthy_median: float
    healthy_high: float

    def scaled(self, value: float) -> float:
        """No value counts for more than the most extreme ones of the fit, so that one wild measure cannot decide."""
        bounded = min(max(value, self.lowest), self.highest)
        return math.log(bounded) if self.logarithmic else bounded

    def excess(self, value: float) -> float:
        """The log odds that the value adds to those of a usual healthy voice."""
        return self.weight * (self.scaled(value) - self.scaled(self.healthy_median))


@dataclass(frozen=True)
class Regression:
    intercept: float
    terms: tuple[Term, ...]

    def log_odds(self, voice: Voice) -> float:
        """A measure that the voice lacks counts as its median."""
        values = (voice.values.get(term.measure, term.healthy_median) for term in self.terms)
        return self.intercept + sum(
            term.weight * term.scaled(value) for term, value in zip(self.terms, values, strict=True)
        )

    def suits(self, voice: Voice) -> bool:
        return all(term.measure in voice.values for term in self.terms)


@dataclass(frozen=True)
class Scope:
    lowest_f0_hz: float
    highest_f0_hz: float
    least_bandwidth_hz: float
    most_background_share: float
    most_echo_db: float
    lossy: bool


@dataclass(frozen=True)
class Model:
    vowel_version: str
    regressions: tuple[Regression, ...]
    scope: Scope
    speech: Regression | None = None
    suppressed: Regression | None = None
    unfamiliar: Regression | None = None

    def regressions_for(self, voice: Voice) -> list[Regression]:
        """Those whose sum is the log odds of dysphonia, where half of the voices have it. Empty if none suits."""
        found = [each for each in self.regressions if each.suits(voice)][:1]
        return [*found, self.speech] if found and self.speech and self.speech.suits(voice) else found

    def log_odds(self, voice: Voice) -> float | None:
        regressions = self.regressions_for(voice)
        return sum(each.log_odds(voice) for each in regressions) if regressions else None
