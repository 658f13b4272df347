"""The best one- and two-oscillator models of each block (section 4.3.2, equations 4.23 to 4.37).

No waveform is resynthesised. The polynomial of equation 4.34 is a Fourier series, so its product with the block is a
sum over the block's spectrum, and its product with another candidate is a sum of Dirichlet kernels. These products give
the error of every model.
"""

from functools import cache

import numpy as np

from voxfold_audio.oscillators.candidates import (
    BLOCK,
    GRID,
    HIGHEST_STEP,
    MIDDLE,
    MOST_CANDIDATES,
    STEPS_PER_HZ,
    coarse_spectra,
    find_candidates,
    spectrum_at,
)
from voxfold_phonation.arrays import Complexes, Floats, Ints, kernel

PARTIALS = 10  # Section 4.3.2.
# Errors are differences of single-precision energies, which cannot resolve a better fit than this.
BEST_QUALITY_DB = 50.0


def best_models(blocks: Floats) -> tuple[Floats, Floats]:
    """Synthesis qualities and frequencies of 60 ms blocks at 50 kHz, a row for each block.

    The qualities are SQ1 and SQ2 in dB. The frequencies are the single oscillator's, then the pair's, in Hz. A
    frequency of 0 marks a model for which the block has too few candidates.
    """
    spectra = coarse_spectra(blocks)
    steps = find_candidates(blocks, spectra)
    series = np.zeros((len(blocks), MOST_CANDIDATES, PARTIALS + 1), np.complex128)
    _fit_series(blocks, steps, np.empty(BLOCK, np.float32), np.empty((3, PARTIALS + 1)), series)
    gains = np.full((len(blocks), 2), -np.inf)
    chosen = np.zeros((len(blocks), 3), np.int64)
    _select(spectra, steps, series, _dirichlet(), np.empty(MOST_CANDIDATES), gains, chosen)
    energies = np.einsum("ij,ij->i", blocks, blocks)[:, None]
    errors = 1 - np.divide(gains, energies, out=np.zeros_like(gains), where=chosen[:, :2] > 0)
    return -10 * np.log10(np.maximum(errors, 10 ** (-BEST_QUALITY_DB / 10))), chosen / STEPS_PER_HZ


@cache
def _dirichlet() -> Floats:
    """The sum over a block of a cosine that peaks at its middle, for each sum or difference of two partials."""
    cycles = np.arange(2 * PARTIALS * HIGHEST_STEP + 1) / GRID
    return (BLOCK * np.sinc(BLOCK * cycles) / np.sinc(cycles)).astype(np.float32)


@kernel
def _fit_series(blocks: Floats, steps: Ints, shape: Floats, state: Floats, series: Complexes) -> None:
    """Each candidate's partials c, such that its waveform is the real part of sum(c[p] exp(i p w (n - MIDDLE)))."""
    feedback, last, before = state[0], state[1], state[2]
    for block in range(len(blocks)):
        for candidate in range(MOST_CANDIDATES):
            step = steps[block, candidate]
            if step == 0:
                break
            half = (GRID + 2 * step - 1) // (2 * step)  # Equation 4.23.
            pulses = _sum_pulses(blocks[block], 2 * half, shape)
            omega = 2 * np.pi * step / GRID
            # Equations 4.28 and 4.29 by Goertzel's recurrence, which ends at the lag `half`.
            for p in range(PARTIALS + 1):
                feedback[p] = 2 * np.cos(p * omega)
                last[p] = before[p] = 0.0
            for lag in range(0, 2 * half, 2):
                even, odd = shape[lag], shape[lag + 1]
                for p in range(PARTIALS + 1):
                    before[p] = even + feedback[p] * last[p] - before[p]
                    last[p] = odd + feedback[p] * before[p] - last[p]
            back = complex(np.cos(omega), -np.sin(omega))
            onward = complex(np.cos(omega * (MIDDLE - half)), np.sin(omega * (MIDDLE - half)))
            delay, scale = 1 + 0j, complex(1 / (half * pulses))
            for p in range(PARTIALS + 1):
                series[block, candidate, p] = (last[p] - delay * before[p]) * scale
                delay *= back
                scale *= onward
            series[block, candidate, 0] *= 0.5


@kernel
def _sum_pulses(block: Floats, period: int, shape: Floats) -> int:
    """Equation 4.25 before its division: fill `shape` from the lag 1 - period / 2 on, and count the pulses."""
    for lag in range(period):
        shape[lag] = 0
    pulses = (BLOCK + period - 1) // period
    for pulse in range(pulses):
        start = pulse * period + 1 - period // 2
        source, target = block[max(start, 0) : start + period], shape[max(-start, 0) :]
        for lag in range(len(source)):
            target[lag] += source[lag]
    return pulses


@kernel
def _select(
    spectra: Complexes, steps: Ints, series: Complexes, dirichlet: Floats, alone: Floats, gains: Floats, chosen: Ints
) -> None:
    """Keep the candidate and the pair that take the most energy out of each block."""
    for block in range(len(spectra)):
        for high in range(MOST_CANDIDATES):
            step, partials = steps[block, high], series[block, high]
            if step == 0:
                break
            gain = -_product(step, partials, step, partials, dirichlet)
            for p in range(PARTIALS + 1):
                gain += 2 * (partials[p] * spectrum_at(spectra[block], p * step).conjugate()).real
            alone[high] = gain
            if gain > gains[block, 0]:
                gains[block, 0], chosen[block, 0] = gain, step
            for low in range(high):
                shared = _product(steps[block, low], series[block, low], step, partials, dirichlet)
                gain = alone[low] + alone[high] - 2 * shared
                if gain > gains[block, 1]:
                    gains[block, 1], chosen[block, 1], chosen[block, 2] = gain, steps[block, low], step


@kernel
def _product(step_a: int, a: Complexes, step_b: int, b: Complexes, dirichlet: Floats) -> float:
    """The inner product of two candidates' waveforms."""
    total = 0.0
    for p in range(PARTIALS + 1):
        for q in range(PARTIALS + 1):
            cosines, sines = a[p].real * b[q].real, a[p].imag * b[q].imag
            total += (cosines + sines) * dirichlet[abs(p * step_a - q * step_b)]
            total += (cosines - sines) * dirichlet[p * step_a + q * step_b]
    return total / 2
