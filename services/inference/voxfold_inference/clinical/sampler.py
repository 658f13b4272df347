"""Weighted samples of the posterior: the table, and more larynges where the table is thin.

This is adaptive importance sampling. Every larynx is weighted against the sum of all the proposals' densities, the
table's included, so that none is wasted.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from voxfold_inference.clinical.cycles import Cycles, steady_cycles
from voxfold_inference.clinical.likelihood import Fits, Likelihood
from voxfold_inference.clinical.prior import ACT, ATA, BODY, DIMENSIONS, GAP, MUCOSA, PSUB, SIZE, TENSION, males
from voxfold_inference.clinical.table import DRAWS, table
from voxfold_phonation.arrays import Floats

ENOUGH = 200
"""The effective sample size at which sampling stops."""
ROUNDS = 4
DRAWS_A_ROUND = 550
CENTRES = 40
TEMPERED_SIZE = 25
FREEDOM = 5
KERNEL_SHARE = 0.3
"""Of the samples' covariance."""
NEGLIGIBLE_CHI_SQUARE = 40
"""Above the best one."""
USUAL_CHI_SQUARE = 3
"""The best larynx of nineteen in twenty of the model's own voices is below it."""
HEAVIEST = 0.025
"""The largest share of the posterior that one larynx may have."""
MOST_SIDE_CAPPING = 10
"""For the tension it loses no more than this factor, or equal folds that do not fit at all would hide a weak one."""
FIRST_VIEWS, VIEWS = 8, 32
"""The cameras for a first look at the table, and for the larynges that pass it."""
MOST_FROM_TABLE = 4000
SMOOTH = [ACT, ATA, GAP, PSUB, TENSION, MUCOSA, BODY]


@dataclass(frozen=True, eq=False)
class Samples:
    points: Floats
    fits: Fits
    weights: Floats
    """Shape (larynges, 2), as the likelihoods. They sum to 1."""
    tension_weights: Floats

    @property
    def effective_size(self) -> float:
        return _effective_size(self.weights.sum(axis=1))


@dataclass(frozen=True, eq=False)
class _Proposal:
    """Student-t kernels among larynges of one size."""

    centres: Floats
    root: Floats
    male: bool
    draws: int

    def draw(self, random: np.random.Generator) -> Floats:
        points = random.random((self.draws, DIMENSIONS))
        steps = random.standard_normal((self.draws, len(SMOOTH))) @ self.root.T
        steps /= np.sqrt(random.chisquare(FREEDOM, (self.draws, 1)) / FREEDOM)
        points[:, SMOOTH] = self.centres[random.integers(len(self.centres), size=self.draws)] + steps
        points[:, SIZE] = (points[:, SIZE] + (not self.male)) / 2
        return np.asarray(points[((points >= 0) & (points <= 1)).all(axis=1)])

    def density(self, points: Floats) -> Floats:
        """Times the number of draws."""
        whiten, order = np.linalg.inv(self.root).T, len(SMOOTH)
        places, centres = points[:, SMOOTH] @ whiten, self.centres @ whiten
        squares = (places**2).sum(axis=1)[:, None] - 2 * places @ centres.T + (centres**2).sum(axis=1)
        log_peak = gammaln((FREEDOM + order) / 2) - gammaln(FREEDOM / 2) - order / 2 * math.log(FREEDOM * math.pi)
        kernels = (1 + squares / FREEDOM) ** (-(FREEDOM + order) / 2) * math.exp(log_peak) / np.diag(self.root).prod()
        return np.asarray(2 * self.draws * kernels.mean(axis=1) * (males(points) == self.male))


def sample(likelihood: Likelihood, random: np.random.Generator, *, hopeless: float) -> Samples | None:
    """None if no larynx is near. No more are tried once the best chi-square is `hopeless`."""
    near = slice(*np.searchsorted(table().f0_hz, likelihood.f0_range_hz))
    cycles = Cycles(*(values[near] for values in table()))
    glance = likelihood(cycles, FIRST_VIEWS).chi_square
    best = np.argsort(glance)[:MOST_FROM_TABLE]
    best = np.sort(best[glance[best] < glance.min(initial=np.inf) + NEGLIGIBLE_CHI_SQUARE])
    points, fits = cycles.points[best], likelihood(Cycles(*(values[best] for values in cycles)), VIEWS)
    if not fits.likelihoods.any():
        return None
    proposals: list[_Proposal] = []
    density = np.full(len(points), float(DRAWS))
    for _ in range(ROUNDS):
        likelihoods = _allowing_for_misfit(fits).sum(axis=1)
        if _effective_size(likelihoods / density) >= ENOUGH or fits.chi_square.min() > hopeless:
            break
        fresh = _proposals(points, likelihoods, density, random)
        proposals += fresh
        cycles = steady_cycles(np.vstack([proposal.draw(random) for proposal in fresh]))
        density = np.append(
            density + sum(proposal.density(points) for proposal in fresh),
            DRAWS + sum(proposal.density(cycles.points) for proposal in proposals),
        )
        points = np.vstack([points, cycles.points])
        fits = Fits(*map(np.concatenate, zip(fits, likelihood(cycles, VIEWS), strict=True)))
    weights = _allowing_for_misfit(fits) / density[:, None]
    return Samples(points, fits, _capped(weights), _capped(weights, MOST_SIDE_CAPPING))


def _allowing_for_misfit(fits: Fits) -> Floats:
    """If even the best larynx fits poorly, the model errs by more than was allowed, and the variances grow to match."""
    return np.asarray(fits.likelihoods ** (USUAL_CHI_SQUARE / max(fits.chi_square.min(), USUAL_CHI_SQUARE)))


def _capped(weights: Floats, most: float = math.inf) -> Floats:
    """Where few larynges fit, the next best ones count as much. That widens an interval which would be too narrow."""
    each = weights.sum(axis=1)
    ranked = np.sort(each[each > 0])[::-1]
    cap = ranked[np.argmax(ranked <= HEAVIEST * (np.cumsum(ranked[::-1])[::-1] + np.arange(len(ranked)) * ranked))]
    cap = cap if len(ranked) >= 1 / HEAVIEST else ranked[-1]
    cap = max(cap, ranked[0] / most)
    weights = weights * (cap / np.maximum(each, cap))[:, None]
    return np.asarray(weights / weights.sum())


def _proposals(points: Floats, likelihoods: Floats, density: Floats, random: np.random.Generator) -> list[_Proposal]:
    """Around the samples, under a likelihood that is flattened until enough of them count."""
    for power in 0.7 ** np.arange(12):
        weights = likelihoods**power / density
        if _effective_size(weights) >= TEMPERED_SIZE:
            break
    proposals = []
    for male in (True, False):
        own = weights * (males(points) == male) / weights.sum()
        if draws := round(DRAWS_A_ROUND * own.sum()):
            smooth = points[:, SMOOTH]
            # A few samples may lie in a plane, and the kernels must not.
            covariance = np.cov(smooth.T, aweights=own, ddof=0) + np.eye(len(SMOOTH)) * 0.1 / _effective_size(own) ** 2
            centres = random.choice(smooth, CENTRES, p=own / own.sum())
            proposals.append(_Proposal(centres, np.linalg.cholesky(KERNEL_SHARE * covariance), male, draws))
    return proposals


def _effective_size(weights: Floats) -> float:
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))
