"""How good several tests are when none is a gold standard (Aichinger 2014, section 5.3)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from voxfold_classification.statistics.cases import Values, as_values
from voxfold_classification.statistics.estimates import CONFIDENCE, Estimate, share, tail
from voxfold_classification.statistics.mixture import Mixtures, maximise, random_starts
from voxfold_runtime.errors import InputError

RESTARTS = 100  # Table 5.6.
MAX_RESTARTS = 1000
MAX_TESTS = 50
MAX_PATTERNS = 5000
MAX_CASES = 10**9
MAX_CLASSES = 4
RESAMPLES = 500
ALL_PATTERNS_UP_TO = 4
"""With more tests than this, only the patterns that occur are listed."""
SAME_MAXIMUM = 0.01


@dataclass(frozen=True)
class Accuracy:
    name: str
    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True)
class Pattern:
    outcomes: str
    """For each test +, - or, if it was not made, ?."""
    cases: int
    probability: float
    """Of the condition."""


@dataclass(frozen=True)
class Fit:
    classes: int
    parameters: int
    log_likelihood: float
    bic: float


@dataclass(frozen=True)
class LatentClasses:
    """The model of two classes. The condition is the class in which the tests are more often positive."""

    cases: int
    log_likelihood: float
    bic: float
    prevalence: Estimate
    tests: list[Accuracy]
    patterns: list[Pattern]
    fits: list[Fit]
    """From one class up, until BIC rises or so many tests can identify no more."""
    restarts: int
    restarts_at_maximum: int
    remarks: list[str]


def latent_classes(
    outcomes: ArrayLike,
    names: Sequence[str],
    *,
    counts: ArrayLike | None = None,
    restarts: int = RESTARTS,
    confidence: float = CONFIDENCE,
    seed: int = 0,
) -> LatentClasses:
    """`outcomes` has a row for each case, or for each `counts` cases, and 1, 0 or NaN for each named test.

    The tests are taken to err independently, and outcomes to be missing at random. The intervals are bootstrapped.
    """
    if not 1 <= restarts <= MAX_RESTARTS:
        raise InputError(f"The number of restarts must be from 1 to {MAX_RESTARTS}.")
    patterns, cases = distinct_patterns(outcomes, names, counts)
    total, tests, random = int(cases.sum()), len(names), np.random.default_rng(seed)
    # Three tests identify two classes; four do not identify three, though they have the degrees of freedom.
    fits, best = [], {}
    for classes in range(1, min((tests + 1) // 2, MAX_CLASSES) + 1):
        starts = random_starts(restarts if classes > 1 else 1, classes, tests, random)
        models, scores = _maxima(starts, patterns, cases)
        parameters, score = classes * (tests + 1) - 1, float(scores.max())
        fits.append(Fit(classes, parameters, score, -2 * score + parameters * math.log(total)))
        best[classes] = _condition_first(models[[int(scores.argmax())]]), int((scores > score - SAME_MAXIMUM).sum())
        if classes > 1 and fits[-1].bic > fits[-2].bic:
            break
    model, at_maximum = best[2]
    prevalence, accuracies = _estimates(model, patterns, cases, names, confidence, random)
    remarks = _doubts(patterns, cases, fits, accuracies)
    if at_maximum == 1:
        remarks.append("Only one restart reached this maximum, so there may be a higher one. Use more restarts.")
    return LatentClasses(
        total,
        fits[1].log_likelihood,
        fits[1].bic,
        prevalence,
        accuracies,
        _listed(model, patterns, cases),
        fits,
        restarts,
        at_maximum,
        remarks,
    )


def distinct_patterns(outcomes: ArrayLike, names: Sequence[str], counts: ArrayLike | None) -> tuple[Values, Values]:
    """The distinct rows, and how many cases have each."""
    rows = as_values(outcomes)
    if not 3 <= len(names) <= MAX_TESTS:
        raise InputError(f"Latent classes need 3 to {MAX_TESTS} tests, not {len(names)}: fewer cannot identify them.")
    if rows.shape[1:] != (len(names),) or not (np.isin(rows, (0, 1)) | np.isnan(rows)).all():
        raise InputError("Each case needs an outcome for each test: 1, 0, or NaN if the test was not made.")
    weights = np.ones(len(rows)) if counts is None else as_values(counts, len(rows))
    if not ((weights >= 0) & (weights % 1 == 0)).all() or weights.sum() > MAX_CASES:
        raise InputError(f"The counts must be whole numbers of 0 or more, and at most {MAX_CASES:,} together.")
    kept = (weights > 0) & ~np.isnan(rows).all(1)
    codes = np.nan_to_num(rows[kept], nan=2).astype(np.uint8, order="C")
    _, first, which = np.unique(codes.view(f"V{len(names)}").ravel(), return_index=True, return_inverse=True)
    patterns = rows[kept][first]
    if len(patterns) > MAX_PATTERNS:
        raise InputError(f"The cases show over {MAX_PATTERNS:,} patterns of outcomes. Use fewer tests.")
    if untried := [name for name, column in zip(names, patterns.T, strict=True) if np.isnan(column).all()]:
        raise InputError(f'The test "{untried[0][:40]}" has no outcome. Leave it out.')
    varies = (patterns == 0).any(0) & (patterns == 1).any(0)
    if (~np.isnan(patterns[:, varies])).sum(1).max() < 3:
        raise InputError(
            "Latent classes need cases that had 3 tests, each of them sometimes positive and sometimes not."
        )
    return patterns, np.bincount(which, weights[kept]).astype(np.float64)


def _maxima(starts: Mixtures, patterns: Values, cases: Values) -> tuple[Mixtures, Values]:
    """All starts climb most of the way, and the best five to the top."""
    models, scores = maximise(starts, patterns, cases, least_gain=1e-7 * cases.sum())
    leading = np.argsort(-scores)[:5]
    tops, scores[leading] = maximise(models[leading], patterns, cases, least_gain=1e-13 * cases.sum())
    models.shares[leading], models.rates[leading] = tops.shares, tops.rates
    return models, scores


def _condition_first(models: Mixtures) -> Mixtures:
    order = np.argsort(-models.rates.sum(2), axis=1)
    return Mixtures(np.take_along_axis(models.shares, order, 1), np.take_along_axis(models.rates, order[..., None], 1))


def _estimates(
    model: Mixtures,
    patterns: Values,
    cases: Values,
    names: Sequence[str],
    confidence: float,
    random: np.random.Generator,
) -> tuple[Estimate, list[Accuracy]]:
    def measures(models: Mixtures) -> Values:
        return np.hstack([models.shares[:, :1], models.rates[:, 0], 1 - models.rates[:, 1]]).round(9)

    drawn = random.multinomial(int(cases.sum()), cases / cases.sum(), RESAMPLES).astype(np.float64)
    starts = Mixtures(model.shares, model.rates.clip(0.02, 0.98))[[0] * RESAMPLES]
    refitted = _condition_first(maximise(starts, patterns, drawn, least_gain=1e-8 * cases.sum())[0])
    lows, highs = np.quantile(measures(refitted), [tail(confidence), 1 - tail(confidence)], axis=0)
    # At 0 or 1 every resample agrees. No interval may be narrower than if each case's class were known.
    members = (model.posterior(patterns)[0][0] * cases) @ ~np.isnan(patterns)
    estimates = []
    for value, low, high, total in zip(
        measures(model)[0], lows, highs, np.r_[cases.sum(), members.ravel()], strict=True
    ):
        known = share(round(value * math.ceil(total or 1)), math.ceil(total or 1), confidence)
        estimates.append(Estimate(float(value), float(min(low, known.low, value)), float(max(high, known.high, value))))
    count = len(names)
    return estimates[0], list(map(Accuracy, names, estimates[1 : count + 1], estimates[count + 1 :]))


def _listed(model: Mixtures, patterns: Values, cases: Values) -> list[Pattern]:
    tests = patterns.shape[1]
    every = list(product((0.0, 1.0), repeat=tests)) if tests <= ALL_PATTERNS_UP_TO else []
    rows = np.vstack([*every, patterns])
    listed = {}
    for row, count, probability in zip(
        np.nan_to_num(rows, nan=2), np.r_[np.zeros(len(every)), cases], model.posterior(rows)[0][0, 0], strict=True
    ):
        signs = "".join("-+?"[int(outcome)] for outcome in row)
        listed[signs] = Pattern(signs, int(count), round(float(probability), 9))
    return list(listed.values())


def _doubts(patterns: Values, cases: Values, fits: list[Fit], tests: list[Accuracy]) -> list[str]:
    remarks = []
    if (favoured := min(fits, key=lambda fit: fit.bic).classes) == 1:
        remarks.append(
            "BIC favours one class: the tests agree too little to show a condition. Do not use these figures."
        )
    elif favoured > 2:
        remarks.append(f"BIC favours {favoured} classes, so tests may err together, and these figures are then biased.")
    freedom = 2 ** len(tests) - 1 - fits[1].parameters
    if not freedom:
        remarks.append("Three tests leave nothing over to check that they err independently, as the model assumes.")
    elif not np.isnan(patterns).any() and cases.sum() >= 5 * 2 ** len(tests):
        deviance = 2 * (cases @ np.log(cases / cases.sum()) - fits[1].log_likelihood)
        if (p := chdtrc(freedom, deviance)) < 0.05:
            remarks.append(f"The model fits badly (likelihood ratio test, p = {p:.2g}): some tests may err together.")
    remarks += [
        f'"{test.name}" is less often positive with the condition than without. Check which way it is coded.'
        for test in tests
        if test.sensitivity.value + test.specificity.value < 0.95
    ]
    return remarks
