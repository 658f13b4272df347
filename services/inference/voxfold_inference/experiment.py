"""The thesis's inverse problem: a width waveform of a larynx that is known but for a_ct and Psub (section 3.3.2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from scipy.optimize import least_squares

from voxfold_phonation.arrays import Floats
from voxfold_phonation.body_cover.motion import Motion, solve
from voxfold_phonation.body_cover.rules import MAX_PRESSURE_PA, Phonation

NOISE_MM = 0.12
VARIANCE_PER_DOWNSAMPLING = 0.094842
BOUNDS = np.array([[0, 0], [1, MAX_PRESSURE_PA]], float)
"""The flat prior's lower and upper ends."""
UNITS = np.array([0.001, 10])
"""Changes of a_ct and Psub that count alike, as in the thesis's differences."""
DIFFERENCE = UNITS / 100
SCAN_ACT = np.linspace(0, 1, 51)
SCAN_PSUB_PA = np.geomspace(300, 6000, 9)
SCAN_S = 0.015
"""Two cycles or so. Over more of them the likelihood has a maximum for every whole number of cycles that it slips."""
STARTS = 4
FEWEST_FRAMES = 8


def thesis_noise_mm(spatial_downsampling: float = 1) -> float:
    return NOISE_MM * math.sqrt(1 + VARIANCE_PER_DOWNSAMPLING * (spatial_downsampling - 1))


def with_parameters(known: Phonation, parameters: Floats) -> Phonation:
    act, psub_pa = parameters.tolist()
    return replace(known, act=act, psub_pa=max(psub_pa, known.psup_pa))


@dataclass(frozen=True, eq=False)
class Experiment:
    """Widths at rising times, with independent Gaussian noise. Parameters are arrays of a_ct and Psub."""

    times_s: Floats
    width_mm: Floats
    known: Phonation
    """Its own a_ct and Psub play no part."""
    noise_mm: float = NOISE_MM
    start: Floats | None = None
    """The state at time 0, or else rest."""
    view: Callable[[Motion], Floats] = attrgetter("width_mm")
    """What the camera measures of a motion."""

    def __post_init__(self) -> None:
        if len(self.times_s) != len(self.width_mm) or len(self.times_s) < FEWEST_FRAMES:
            raise ValueError(f"it needs a width for each time, and at least {FEWEST_FRAMES} of them")
        if not (np.isfinite(self.width_mm).all() and 0 < self.noise_mm < math.inf):
            raise ValueError("the widths must be finite, and the noise positive")

    def misfits(self, parameters: Floats, frames: int | None = None) -> Floats:
        """The model less the measurement, in standard deviations, over the first `frames`."""
        motion = solve(with_parameters(self.known, parameters), self.times_s[:frames], start=self.start)
        return np.asarray((self.view(motion) - self.width_mm[:frames]) / self.noise_mm)

    def log_likelihood(self, parameters: Floats) -> float:
        misfits = self.misfits(parameters)
        return float(-(misfits @ misfits + len(misfits) * math.log(2 * math.pi * self.noise_mm**2)) / 2)

    def jacobian(self, parameters: Floats, frames: int | None = None) -> Floats:
        """Of the misfits, by central differences."""
        columns = []
        for change in np.diag(DIFFERENCE):
            below, above = np.clip([parameters - change, parameters + change], *BOUNDS)
            columns.append((self.misfits(above, frames) - self.misfits(below, frames)) / np.sum(above - below))
        return np.column_stack(columns)

    def most_probable(self, near: Floats | None = None) -> Floats:
        """The maximum a posteriori. Without a guess, the best fits of the first cycles are followed to the end."""
        elapsed_s = self.times_s - self.times_s[0]
        doublings = max(math.ceil(math.log2(max(elapsed_s[-1], SCAN_S) / SCAN_S)), 0)
        ends = np.searchsorted(elapsed_s, SCAN_S * 2.0 ** np.arange(doublings + 1), "right").clip(FEWEST_FRAMES)
        bounds = (BOUNDS[0], BOUNDS[1])
        guesses: list[Floats] = self._scan(ends[0]) if near is None else [np.clip(near, *BOUNDS)]
        for frames in np.unique(ends):
            fits = [
                least_squares(self.misfits, guess, self.jacobian, bounds, x_scale=UNITS, ftol=1e-7, args=(frames,))
                for guess in guesses
            ]
            guesses = []
            for fit in sorted(fits, key=attrgetter("cost")):
                if all((np.abs(fit.x - other) > UNITS).any() for other in guesses):
                    guesses.append(fit.x)
        return guesses[0]

    def _scan(self, frames: int) -> list[Floats]:
        """The best local maxima along a_ct."""
        nodes = np.stack(np.meshgrid(SCAN_ACT, SCAN_PSUB_PA, indexing="ij"), axis=-1)
        costs = np.array([[np.square(self.misfits(node, frames)).sum() for node in row] for row in nodes])
        profile = np.pad(costs.min(axis=1), 1, constant_values=np.inf)
        dips = np.flatnonzero((profile[1:-1] <= profile[:-2]) & (profile[1:-1] <= profile[2:]))
        return [nodes[row, costs[row].argmin()] for row in sorted(dips, key=lambda row: profile[row + 1])[:STARTS]]
