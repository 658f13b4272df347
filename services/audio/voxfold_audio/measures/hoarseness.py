"""The two coordinates of the Göttingen Hoarseness Diagram (Michaelis et al. 1998, after Aichinger 2014, 5.1)."""

import math

import numpy as np

from voxfold_audio.measures.perturbation import Cycles, quotient_percent

# The Göttingen program gives no value for less phonation (Aichinger 2014, section 5.1.2).
SHORTEST_S = 0.52
PERIOD_QUOTIENT_CYCLES = 3
ENERGY_QUOTIENT_CYCLES = 15
# Keeps the logarithms finite for an exactly periodic signal; far below any voice.
_SMALLEST = 1e-6


def irregularity(cycles: Cycles) -> float | None:
    """The horizontal coordinate, or None if there are too few cycles."""
    jitter = quotient_percent(cycles.periods_s, PERIOD_QUOTIENT_CYCLES)
    shimmer = quotient_percent(cycles.energies, ENERGY_QUOTIENT_CYCLES)
    if jitter is None or shimmer is None or np.nansum(cycles.periods_s) < SHORTEST_S:
        return None
    return irregularity_feature(float(np.nanmean(cycles.matches)), jitter, shimmer)


def irregularity_feature(mean_match: float, period_quotient_percent: float, energy_quotient_percent: float) -> float:
    """Eq. 5.1, with logarithms to base 10."""
    mismatch, jitter, shimmer = (
        math.log10(max(value, _SMALLEST))
        for value in (1 - mean_match, period_quotient_percent, energy_quotient_percent)
    )
    return 5 + ((mismatch + 1.614) / 0.574 + (jitter + 0.374) / 0.645 + (shimmer - 0.757) / 0.368) / math.sqrt(3)


def noise_feature(gne_3_khz: float) -> float:
    """The vertical coordinate, eq. 5.3."""
    return 1.5 + (0.695 - gne_3_khz) / 0.242
