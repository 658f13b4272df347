"""How closely a measure follows ratings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from voxfold_classification.statistics import cases
from voxfold_classification.statistics.cases import Indices, Values
from voxfold_classification.statistics.estimates import CONFIDENCE, Estimate, normal_margin, tail
from voxfold_phonation.errors import InputError

RESAMPLES = 1000
FEWEST_SPEAKERS = 5


@dataclass(frozen=True)
class Correlation:
    cases: int
    unmeasured: int
    """Rated cases that lack the measure."""
    spearman: Estimate | None
    """This and the next are None with under FEWEST_SPEAKERS, or if the measure or the rating is constant."""
    pearson: Estimate | None


def correlate(
    values: ArrayLike,
    ratings: ArrayLike,
    *,
    speakers: ArrayLike | None = None,
    confidence: float = CONFIDENCE,
    seed: int = 0,
) -> Correlation:
    """Spearman's and Pearson's coefficients over the cases that have both numbers. All have the shape (cases,).

    An interval is the wider of two: a percentile bootstrap of whole speakers, and Fisher's for so many speakers.

    >>> correlate([1, 2, 3, 4, 9], [0, 1, 1.5, 2, 3]).spearman.value
    1.0
    """
    rated = cases.as_values(ratings)
    measured, speaker = cases.as_values(values, len(rated)), cases.speaker_numbers(speakers, len(rated))
    if rated.ndim + measured.ndim != 2:
        raise InputError("Give one value and one rating for each case.")
    known = ~np.isnan(rated) & ~np.isnan(measured)
    pairs, speaker = np.stack([measured[known], rated[known]]), cases.speaker_numbers(speaker[known], known.sum())
    counts, voices = (int(known.sum()), int((~np.isnan(rated) & ~known).sum())), speaker.max(initial=-1) + 1
    shares = [tail(confidence), 1 - tail(confidence)]
    if voices < FEWEST_SPEAKERS or not np.ptp(pairs, axis=1).all():
        return Correlation(*counts, None, None)
    levels = [np.unique(each, return_inverse=True)[1] for each in pairs]
    pairs = pairs / np.abs(pairs).max(axis=1, keepdims=True)

    def both(weights: Values) -> tuple[float, float]:
        return _pearson(np.stack([_ranks(each, weights) for each in levels]), weights), _pearson(pairs, weights)

    random = np.random.default_rng(seed)
    draws = (np.bincount(random.integers(voices, size=voices), minlength=voices) for _ in range(RESAMPLES))
    drawn = np.nanquantile([both(times[speaker].astype(float)) for times in draws], shares, axis=0).T
    margin, found = normal_margin(confidence) / np.sqrt(voices - 3), []
    for value, (low, high) in zip(both(np.ones(len(speaker))), drawn, strict=True):
        least, most = np.tanh(np.arctanh(np.clip(value, -0.999999, 0.999999)) + np.array([-margin, margin]))
        found.append(Estimate(value, float(min(low, least, value)), float(max(high, most, value))))
    return Correlation(*counts, *found)


def _ranks(level: Indices, weights: Values) -> Values:
    """Mid-ranks where each case is there so many times. A resample then needs no sorting."""
    at_level = np.bincount(level, weights)
    return np.asarray((at_level.cumsum() - at_level / 2)[level], np.float64)


def _pearson(pairs: Values, weights: Values) -> float:
    centred = pairs - (pairs @ weights / weights.sum())[:, None]
    (first, shared), (_, second) = (centred * weights) @ centred.T
    return round(float(shared / np.sqrt(first * second)), 12) if min(first, second) > 1e-20 else np.nan
