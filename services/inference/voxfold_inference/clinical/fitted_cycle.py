"""The measured cycle and the model's, on the same phases, for a plot."""

from dataclasses import dataclass

import numpy as np

from voxfold_inference.clinical.cycles import PHASES
from voxfold_inference.clinical.likelihood import Stated
from voxfold_inference.clinical.mean_cycle import MeanCycle, series
from voxfold_inference.clinical.phase import Phased
from voxfold_inference.clinical.sampler import Samples
from voxfold_phonation.arrays import Floats

DRAWS = 100
PLACES = np.arange(PHASES) / PHASES - 0.5
"""In cycles from the fundamental's peak."""


@dataclass(frozen=True, eq=False)
class FittedCycle:
    """Widths at PLACES: in mm, or without a scale in the recording's unit, with the model's cycles scaled to it."""

    measured: Floats
    fitted: Floats
    """Shape (3, places): the 5 %, 50 % and 95 % quantiles over the posterior."""
    floor: float


def fitted_cycle(stretch: Phased, measured: MeanCycle, samples: Samples, stated: Stated) -> FittedCycle:
    # The series is smooth, and the means of what it leaves put back the corners.
    bins = np.round((stretch.cycles + 0.5) * PHASES).astype(np.intp) % PHASES
    left = np.bincount(bins, stretch.width - series(measured.harmonics, stretch.cycles), PHASES)
    mean = series(measured.harmonics, PLACES) + left / np.bincount(bins, minlength=PHASES).clip(1)

    drawn = np.searchsorted(np.cumsum(samples.weights.sum(axis=1)), (np.arange(DRAWS) + 0.5) / DRAWS)
    widths_mm, phases = samples.fits.width_mm[drawn], np.arange(PHASES) / PHASES
    fundamentals = widths_mm @ np.exp(-2j * np.pi * phases) / PHASES
    peaks = -np.angle(fundamentals) / (2 * np.pi)
    aligned = np.array(
        [np.interp(PLACES + peak, phases, each, period=1) for peak, each in zip(peaks, widths_mm, strict=True)]
    )
    scale = stated.mm_per_unit or 1
    if stated.mm_per_unit is None:
        aligned *= np.abs(measured.harmonics[1] / fundamentals)[:, None]
    if stated.is_shade:
        aligned -= aligned.min(axis=1, keepdims=True)
    floor = scale * stated.floor
    return FittedCycle(floor + scale * mean, floor + np.quantile(aligned, (0.05, 0.5, 0.95), axis=0), floor)
