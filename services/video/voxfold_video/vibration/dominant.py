"""The dominant frequency of many series at once, as Frequency Images and Frequency Plots both need it."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft

from voxfold_phonation.arrays import Complexes, Floats, Ints, kernel


@dataclass(frozen=True, eq=False)
class Dominant:
    """A value for each series."""

    bins: Ints
    """In cycles a block."""
    magnitudes: Floats
    """Of the unnormalised transform."""
    means: Floats


def find_dominant(block: Floats, taper: Floats) -> Dominant:
    """The highest bin of each column of a block (frames, series), with its mean removed and under the taper."""
    tapered, means = _tapered(np.ascontiguousarray(block, np.float32), np.asarray(taper, np.float32))
    return Dominant(*_highest(rfft(tapered, axis=0)), means)


@kernel
def _tapered(block: Floats, taper: Floats) -> tuple[Floats, Floats]:
    frames, series = block.shape
    sums = np.zeros(series)
    for frame in range(frames):
        for column in range(series):
            sums[column] += block[frame, column]
    means = (sums / frames).astype(np.float32)
    tapered = np.empty_like(block)
    for frame in range(frames):
        for column in range(series):
            tapered[frame, column] = (block[frame, column] - means[column]) * taper[frame]
    return tapered, means


@kernel
def _highest(spectra: Complexes) -> tuple[Ints, Floats]:
    count, series = spectra.shape
    bins, powers = np.zeros(series, np.int32), np.zeros(series, np.float32)
    for number in range(count):
        for column in range(series):
            value = spectra[number, column]
            power = value.real * value.real + value.imag * value.imag
            bins[column] = np.int32(number) if power > powers[column] else bins[column]
            powers[column] = max(power, powers[column])
    return bins, np.sqrt(powers)
