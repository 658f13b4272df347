"""Whether a voice is dysphonic, and the reasons for a clinician."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from voxfold_analysis.measures import MODELLED
from voxfold_classification.dysphonia.doubts import UNCALIBRATED, doubts
from voxfold_classification.dysphonia.model import Model, Regression, Voice

NOTABLE_LOG_ODDS = 0.3
BORDERLINE_LOG_ODDS = 0.85
"""At the usual threshold, probabilities from 0.3 to 0.7."""


@dataclass(frozen=True)
class Policy:
    prevalence: float = 0.5
    """The share of dysphonic voices among those that are screened."""
    threshold: float = 0.5
    """The least probability that is called dysphonic."""
    shift: float | None = None
    """What the recorder adds to the log odds, if it has been calibrated."""


@dataclass(frozen=True)
class Assessment:
    dysphonic: bool
    probability: float
    reasons: list[str]
    beyond: float
    """The log odds, less those of the threshold."""


@dataclass(frozen=True)
class Unjudged:
    why: str
    beyond: float | None = None


def assess(voice: Voice, model: Model, policy: Policy, *, filmed: bool = False) -> Assessment | Unjudged:
    """Outside the model's scope, a verdict is given only if the recording's faults could not have turned it."""
    if (log_odds := model.log_odds(voice)) is None:
        lacking = (voice.absent.get(term.measure) for term in model.regressions[-1].terms)
        return Unjudged(next(filter(None, lacking), "The vowel was not measured."))
    if voice.version != model.vowel_version:
        return Unjudged("The model was fitted to another version of the measures, and must be fitted again.")
    log_odds += logit(policy.prevalence) - (policy.shift or 0)
    beyond = log_odds - logit(policy.threshold)
    dysphonic = beyond >= 0
    margins = {
        doubt.cause: margin
        for doubt in doubts(voice, model, filmed=filmed, calibrated=policy.shift is not None)
        if (margin := doubt.hoarser if dysphonic else doubt.cleaner)
    }
    # A recorder's margin covers what its faults add, so only the larger of the two counts.
    if abs(beyond) >= margins.get(UNCALIBRATED, 0):
        margins.pop(UNCALIBRATED, None)
    if abs(beyond) < sum(margins.values()):
        return Unjudged(f"The measures do not decide it, because {', and '.join(margins)}.", beyond)
    probability = (1 + math.tanh(log_odds / 2)) / 2
    reasons = [_explained(voice, model.regressions_for(voice), dysphonic, _chance(probability, policy))]
    if abs(beyond) < BORDERLINE_LOG_ODDS:
        reasons[0] += " This is a borderline result."
    if causes := ", and ".join(margins):
        reasons.append(f"The probability is rough, because {causes}.")
    if dysphonic and not voice.has_pause:
        reasons.append("Talk in the room could cause this too. To rule that out, record a quiet pause as well.")
    return Assessment(dysphonic, probability, reasons, beyond)


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _chance(probability: float, policy: Policy) -> str:
    figure = "over 0.99" if probability > 0.99 else "under 0.01" if probability < 0.01 else f"{probability:.2f}"
    threshold = f", against a threshold of {policy.threshold:g}" if policy.threshold != Policy.threshold else ""
    return f"probability of dysphonia is {figure} at a prevalence of {100 * policy.prevalence:g}%{threshold}"


def _explained(voice: Voice, regressions: Sequence[Regression], dysphonic: bool, chance: str) -> str:
    """The verdict, with what is heard in the measures that raise the probability most."""
    excess: defaultdict[str, float] = defaultdict(float)
    for term in (term for each in regressions for term in each.terms):
        excess[MODELLED[term.measure].heard_as] += term.excess(voice.values[term.measure])
    driving = [name for name in sorted(excess, key=lambda name: -excess[name]) if excess[name] > NOTABLE_LOG_ODDS][:2]
    first = f"The voice measures as {'dysphonic' if dysphonic else 'healthy'}: the {chance}."
    return f"{first} It is raised most by {' and by '.join(driving)}." if dysphonic and driving else first
