"""The unit-pulse FIR model and its cycle marks (Aichinger 2014, section 4.2), for a glottal area waveform or audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from voxfold_audio.oscillators.candidates import RATE_HZ
from voxfold_phonation.arrays import Floats, Ints
from voxfold_phonation.resampling import resample

_LEAST_ERROR_SHARE = 1e-14  # The resolution of single-precision samples.


@dataclass(frozen=True, eq=False)
class Oscillator:
    """One pulse train and its filter, at 50 kHz.

    `marks_s` are the times of its maxima. `pulse_shape` covers the lags 1 - N / 2 to N / 2 of a period of N samples.
    """

    marks_s: Floats
    pulse_shape: Floats
    waveform: Floats


@dataclass(frozen=True, eq=False)
class UnitPulseModel:
    """`observed` is the waveform at 50 kHz without its mean. `reason` says why there are no oscillators."""

    observed: Floats
    oscillators: tuple[Oscillator, ...]
    rel_rmse_db: float | None
    reason: str | None


def unit_pulse_model(samples: Floats, rate_hz: int, frequencies_hz: Sequence[float]) -> UnitPulseModel:
    """Model one steady block as a sum of periodic oscillators; two frequencies give double cycle marks."""
    if not frequencies_hz or not all(0 < hz < min(rate_hz, RATE_HZ) / 2 for hz in frequencies_hz):
        raise ValueError("give one or more frequencies between 0 Hz and half the sampling rate")
    if not np.isfinite(samples).all():
        raise ValueError("the samples must be finite")
    # Every pulse shape would hold the mean, and their sum would count it twice.
    observed = resample(samples - samples.mean() if len(samples) else samples, rate_hz, RATE_HZ)
    periods = [even_period(hz) for hz in frequencies_hz]
    if len(observed) < 2 * max(periods):
        return UnitPulseModel(observed, (), None, "the waveform is shorter than two cycles")
    if np.ptp(samples) == 0:
        return UnitPulseModel(observed, (), None, "the waveform is constant")
    oscillators = tuple(_oscillator(observed, period) for period in periods)
    model = np.sum([oscillator.waveform for oscillator in oscillators], axis=0)
    return UnitPulseModel(observed, oscillators, rel_rmse_db(observed, model), None)


def even_period(frequency_hz: float) -> int:
    """The even number of samples at 50 kHz that holds a whole cycle (equation 4.9)."""
    return 2 * ceil(RATE_HZ / (2 * frequency_hz))


def pulse_shape(waveform: Floats, pulses: Ints, period: int) -> Floats:
    """The mean of the waveform around the pulses (equation 4.14), leaving out what falls beyond its ends."""
    positions = pulses[:, None] + np.arange(1 - period // 2, period // 2 + 1)
    inside = (positions >= 0) & (positions < len(waveform))
    shape: Floats = (waveform.take(positions, mode="clip") * inside).sum(axis=0) / np.maximum(inside.sum(axis=0), 1)
    return shape


def rel_rmse_db(observed: Floats, model: Floats) -> float:
    """The error's level against the waveform's (equation 4.18)."""
    return float(10 * np.log10(max(np.sum((observed - model) ** 2) / np.sum(observed**2), _LEAST_ERROR_SHARE)))


def _oscillator(observed: Floats, period: int) -> Oscillator:
    # With a pulse before and after the block every sample counts once, so shifting the train only rotates the shape
    # and the thesis's repeated phase compensation (equations 4.10 to 4.14) ends after one step.
    centre = period // 2 - 1
    train = np.arange(-period, len(observed) + period, period)
    train += (int(np.argmax(pulse_shape(observed, train, period))) - centre) % period
    shape = pulse_shape(observed, train, period)
    waveform = shape[(np.arange(len(observed)) - train[0] + centre) % period]
    return Oscillator(train[(train >= 0) & (train < len(observed))] / RATE_HZ, shape, waveform)
