"""Exact f0 and harmonics-to-noise ratio of frames whose f0 is roughly known (Boersma 1993, cross-correlation form)."""

from dataclasses import dataclass

import numpy as np

from voxfold_audio.measures.correlation import (
    PEAK_REACH,
    correlate,
    highest_peak,
    load_frame,
    peak_amplitude,
    polynomial_peak,
)
from voxfold_phonation.arrays import Floats, Ints, kernel

# Praat's standard settings for "To Harmonicity (cc)". The window and the longest lag are one period of the floor.
STEP_S = 0.01
FLOOR_HZ = 75.0
SILENCE_THRESHOLD = 0.1

# How far a frame's period may lie from the guess, and a multiple's peak from that multiple of the period.
PERIOD_TOLERANCE = 0.08
MULTIPLE_TOLERANCE = 0.03
# Sums in float32 resolve no ratio beyond 60 dB.
LEAST_NOISE_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class Harmonicity:
    """The frames in which a period was found."""

    times_s: Floats
    f0_hz: Floats
    period_correlation: Floats
    """The correlation one period later."""
    hnr_db: Floats
    """From the best correlation at any multiple of the period; only of the frames that are not close to silence."""


def frame_times(duration_s: float, window_s: float = 2 / FLOOR_HZ) -> Floats:
    """The middles of as many frames as fit, STEP_S apart and centred in the duration."""
    count = max(int(np.floor((duration_s - window_s) / STEP_S)) + 1, 0)
    return duration_s / 2 + (np.arange(count) - (count - 1) / 2) * STEP_S


def ratio_db(correlation: Floats) -> Floats:
    """The harmonics-to-noise ratio that a correlation stands for (Aichinger 2014, eq. 5.4)."""
    harmonic = np.clip(correlation, LEAST_NOISE_SHARE, 1 - LEAST_NOISE_SHARE)
    return np.asarray(10 * np.log10(harmonic / (1 - harmonic)))


def harmonicity(samples: Floats, rate_hz: int, times_s: Floats, guess_hz: Floats) -> Harmonicity:
    """Measure an `oversampled` waveform at `times_s`, searching only near the periods of `guess_hz`."""
    periods = rate_hz / np.asarray(guess_hz, np.float64)
    # A voice below the floor gets a window that holds its whole period.
    widths = np.maximum(2 * (int(rate_hz / FLOOR_HZ) // 2 - 1), periods * (1 + PERIOD_TOLERANCE) + 1).astype(np.int64)
    starts = np.floor(times_s * rate_hz - 0.5 - np.maximum(widths, rate_hz / FLOOR_HZ)).astype(np.int64)
    found = np.zeros((len(times_s), 4))
    frame = np.empty(2 * widths.max(initial=0) + PEAK_REACH + 1, np.float32)
    _measure_frames(samples, starts, widths, periods, frame, np.empty(len(frame)), found)
    periodic = found[:, 1] > 0
    period, first, best, peak = found[periodic].T
    # As in Praat, a quiet frame counts only if its correlation beats the strength of silence.
    sounding = best > 2 - peak / (SILENCE_THRESHOLD * peak_amplitude(samples))
    return Harmonicity(times_s[periodic], rate_hz / period, first, ratio_db(best[sounding]))


@kernel
def _measure_frames(
    samples: Floats, starts: Ints, widths: Ints, periods: Floats, buffer: Floats, scratch: Floats, found: Floats
) -> None:
    """Fill each row of `found` with the period, its correlation, the best multiple's, and the peak amplitude."""
    for row in range(len(starts)):
        width, period = widths[row], periods[row]
        frame = buffer[: 2 * width + PEAK_REACH + 1]
        found[row, 3] = load_frame(samples, starts[row], frame)
        expected, slack = period, PERIOD_TOLERANCE * period + 1
        while expected - slack < width:
            first = max(int(expected - slack) - PEAK_REACH, 0)
            values = scratch[: min(int(expected + slack) + 1, width) + PEAK_REACH + 1 - first]
            correlate(frame[:width], frame[first:], values)
            index = highest_peak(values, PEAK_REACH)
            if index >= 0:
                position, height = polynomial_peak(values, index)
                # Interpolation can overshoot; such a value is reflected around 1.
                height = min(height, 1 / height) if height > 0 else 0.0
                if found[row, 0] == 0:
                    period = first + position
                    found[row, 0], found[row, 1] = period, height
                found[row, 2] = max(found[row, 2], height)
                expected = first + position
            elif found[row, 0] == 0:
                break
            expected, slack = expected + period, MULTIPLE_TOLERANCE * period + 2
