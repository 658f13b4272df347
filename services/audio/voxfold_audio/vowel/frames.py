"""Short spectra of phonation, each compared with the spectrum one period later."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from voxfold_audio.recording.quality import FRAME_S
from voxfold_audio.recording.spectra import Spectra, bins_in, decibels, transform
from voxfold_phonation.arrays import Complexes, Floats

STEP_S = 0.02
LONGEST_PERIOD_S = 0.02
STAND_IN_HZ = 200.0
"""Sets the delay in a frame without a pitch, where any delay shows the whole sound as aperiodic."""
MATCHED_HZ = (60, 3400)
"""The band in which the period is refined, and which every recording holds."""
SHIFTS_S = np.linspace(-3e-4, 3e-4, 25)
"""How far the period may lie from the detector's. A step is a twelfth of a cycle at the top of MATCHED_HZ."""
PARTIAL_REACH = 0.3
"""A partial's level is that of all within this share of f0 around it."""


@dataclass(frozen=True, eq=False)
class Frames:
    whole: Spectra
    aperiodic: Spectra
    """The part that does not come again one period later."""
    f0_hz: Floats
    """NaN where the frame has no pitch."""

    def partial_db(self, number: int) -> Floats:
        bins = bins_in(self.whole.bins_hz, MATCHED_HZ)
        near = np.abs(self.whole.bins_hz[bins] / self.f0_hz[:, None] - number) < PARTIAL_REACH
        return decibels((self.whole.power[:, bins] * near).sum(axis=1))


def frame_times_s(duration_s: float) -> Floats:
    """The middles of the frames that fit, with room for the delay."""
    margin_s = (FRAME_S + LONGEST_PERIOD_S) / 2 + 0.001
    return np.arange(margin_s, duration_s - margin_s, STEP_S)


def compare_periods(samples: Floats, rate_hz: int, times_s: Floats, guess_hz: Floats) -> Frames:
    """The frames at `frame_times_s`. `guess_hz` is each one's rough pitch, or NaN."""
    length = round(FRAME_S * rate_hz)
    delays = np.rint(rate_hz * np.minimum(1 / np.nan_to_num(guess_hz, nan=STAND_IN_HZ), LONGEST_PERIOD_S)).astype(int)
    starts = np.rint(times_s * rate_hz).astype(int) - (length + delays) // 2
    windows = sliding_window_view(np.asarray(samples, np.float32), length)
    first, second = transform(windows[starts]), transform(windows[starts + delays])
    bins_hz = fft.rfftfreq(length, 1 / rate_hz)
    matched = bins_in(bins_hz, MATCHED_HZ)
    radians = 2 * np.pi * bins_hz
    shifts_s = _best_shifts_s(second[:, matched] * first[:, matched].conj(), radians[matched])
    phases = np.outer(shifts_s, radians).astype(np.float32)
    second *= np.cos(phases) + 1j * np.sin(phases)
    power, later = np.abs(first) ** 2, np.abs(second) ** 2
    # A swell or a fade is no noise.
    gains = np.sqrt((power[:, matched].sum(axis=1) + 1e-30) / (later[:, matched].sum(axis=1) + 1e-30))
    aperiodic = np.abs(first - np.minimum(gains, 10)[:, None] * second) ** 2 / 2
    f0_hz = np.where(np.isnan(guess_hz), np.nan, 1 / (delays / rate_hz + shifts_s))
    return Frames(Spectra(bins_hz, (power + later) / 2), Spectra(bins_hz, aperiodic), f0_hz)


def changes(values: Floats, frames: int, *, order: int = 1) -> Floats:
    """The sizes of the differences between values that lie so many frames apart, or of those differences' own."""
    for _ in range(order):
        values = values[frames:] - values[:-frames]
    return np.asarray(np.abs(values).ravel())


def _best_shifts_s(cross: Complexes, radians: Floats) -> Floats:
    """The further delay at which each cross spectrum's correlation peaks: the best of a grid, then Newton's step."""
    best_s = SHIFTS_S[(cross @ np.exp(1j * np.outer(radians, SHIFTS_S)).astype(np.complex64)).real.argmax(axis=1)]
    turned = cross * np.exp(1j * np.outer(best_s, radians))
    step_s = SHIFTS_S[1] - SHIFTS_S[0]
    overshoot_s = turned.imag @ radians / np.maximum(turned.real @ radians**2, 1e-30)
    return np.asarray(best_s - np.clip(overshoot_s, -step_s, step_s))
