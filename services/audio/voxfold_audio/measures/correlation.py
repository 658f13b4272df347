"""Normalised cross-correlation and its peaks between samples, on which every cycle-based measure rests."""

import math

import numpy as np

from voxfold_phonation.arrays import Floats, kernel
from voxfold_phonation.resampling import resample

# From this rate up, a voice's correlation is smooth enough for a polynomial to follow it between samples.
SMOOTH_RATE_HZ = 22_050
# Lags on each side of a peak that `polynomial_peak` reads.
PEAK_REACH = 4

_STEPS_PER_LAG = 8
_NODES = np.arange(-PEAK_REACH, PEAK_REACH + 1.0)
# Row i evaluates the polynomial through the nodes at the i-th step from -1 to 1. A short sinc filter would not do:
# an HNR of 40 dB rests on the fifth decimal of the correlation, and the filter's ripple is larger than that.
_LAGRANGE = np.ascontiguousarray(
    np.vander(np.linspace(-1, 1, 2 * _STEPS_PER_LAG + 1), len(_NODES)) @ np.linalg.inv(np.vander(_NODES))
)


def frozen(samples: Floats) -> Floats:
    """A contiguous, read-only float32 view, so that each kernel is compiled for one array type only."""
    view = np.ascontiguousarray(samples, np.float32).view()
    view.flags.writeable = False
    return view


def oversampled(samples: Floats, rate_hz: int) -> tuple[Floats, int]:
    """The waveform, `frozen`, at the first multiple of its rate that reaches SMOOTH_RATE_HZ; and that rate."""
    target_hz = rate_hz * math.ceil(SMOOTH_RATE_HZ / rate_hz)
    return frozen(resample(samples, rate_hz, target_hz)), target_hz


def peak_amplitude(samples: Floats) -> float:
    """The largest absolute sample, found without a copy of the waveform."""
    return float(max(samples.max(initial=0), -samples.min(initial=0)))


@kernel
def load_frame(samples: Floats, start: int, frame: Floats) -> float:
    """Fill `frame` from sample `start`, less its mean and with zeros outside the waveform.

    Returns the largest absolute value in the frame's middle half.
    """
    first, end = max(start, 0), min(start + len(frame), len(samples))
    source, target = samples[first:end], frame[first - start :]
    total = np.float32(0)
    for i in range(len(source)):
        total += source[i]
    mean = np.float32(total / max(len(source), 1))
    for i in range(len(frame)):
        frame[i] = 0
    for i in range(len(source)):
        target[i] = source[i] - mean
    middle = frame[len(frame) // 4 : len(frame) - len(frame) // 4]
    peak = np.float32(0)
    for i in range(len(middle)):
        peak = max(peak, abs(middle[i]))
    return float(peak)


@kernel
def correlate(template: Floats, signal: Floats, out: Floats) -> None:
    """Set `out[k]` to the cosine between `template` and the equally long part of `signal` that starts at k."""
    width, count = len(template), len(out)
    template_energy, energy = np.float32(0), np.float32(0)
    for i in range(width):
        template_energy += template[i] * template[i]
        energy += signal[i] * signal[i]
    # Four lags a pass share the loads of the template; the last pass repeats a lag rather than overrun.
    for k in range(0, count, 4):
        k1, k2, k3 = min(k + 1, count - 1), min(k + 2, count - 1), min(k + 3, count - 1)
        s0, s1, s2, s3 = signal[k:], signal[k1:], signal[k2:], signal[k3:]
        p0 = p1 = p2 = p3 = np.float32(0)
        for i in range(width):
            p0 += template[i] * s0[i]
            p1 += template[i] * s1[i]
            p2 += template[i] * s2[i]
            p3 += template[i] * s3[i]
        out[k], out[k1], out[k2], out[k3] = p0, p1, p2, p3
    running = np.float64(energy)
    largest = running
    for k in range(count):
        # What is left of a running sum once a sound has passed out of the window is rounding error.
        audible = running > 1e-5 * largest and template_energy > 0
        out[k] = out[k] / math.sqrt(running * template_energy) if audible else 0.0
        if k + 1 < count:
            running += np.float64(signal[k + width]) ** 2 - np.float64(signal[k]) ** 2
            largest = max(largest, running)


@kernel
def highest_peak(values: Floats, margin: int) -> int:
    """The index of the highest local maximum at least `margin` from both ends, or -1 if there is none."""
    best = -1
    for k in range(margin, len(values) - margin):
        if values[k] > values[k - 1] and values[k] >= values[k + 1] and (best < 0 or values[k] > values[best]):
            best = k
    return best


@kernel
def parabolic_peak(before: float, at: float, after: float) -> tuple[float, float]:
    """Offset from the middle point, and height, of the top of the parabola through three points."""
    slope, bend = 0.5 * (after - before), 2 * at - before - after
    offset = slope / bend if bend > 0 else 0.0
    return offset, at + 0.5 * slope * offset


@kernel
def polynomial_peak(values: Floats, index: int) -> tuple[float, float]:
    """Position and height of the local maximum at `index`, from the polynomial through its neighbours."""
    near = values[index - PEAK_REACH :]
    best, before, at, after, previous = 0, 0.0, -np.inf, 0.0, 0.0
    for step in range(2 * _STEPS_PER_LAG + 1):
        value = 0.0
        for node in range(2 * PEAK_REACH + 1):
            value += _LAGRANGE[step, node] * near[node]
        if step == best + 1:
            after = value
        if value > at and 0 < step < 2 * _STEPS_PER_LAG:
            best, before, at = step, previous, value
        previous = value
    offset, height = parabolic_peak(before, at, after)
    return index - 1 + (best + offset) / _STEPS_PER_LAG, height
