"""Where a waveform vibrates, and how far through its cycle each frame is."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from voxfold_inference.clinical.refusal import UnfitError
from voxfold_phonation.arrays import Floats
from voxfold_phonation.runs import runs

LOWEST_HZ = 50
WINDOW_CYCLES, NOISY_WINDOW_CYCLES = 4, 16
"""The phase is followed over the first, and over up to the second where the noise needs it."""
PHASE_NOISE = 0.05
"""In radians: how much white noise may move the phase before the window grows."""
FRAMES_A_CYCLE = 32
"""Faster cameras' frames are averaged, down to between this and twice as many."""
FEWEST_FRAMES_A_CYCLE = 4.5
FEWEST_CYCLES = 10
MOST_CYCLES = 1000
"""The model's own error is far larger than the noise that is left by then."""
VOICED_SHARE = 0.4
"""Of the usual amplitude."""
PRESENT_SHARE = 0.85
"""Of the frames in a window. More gaps than that bend the phase."""
SPECTRUM_S = 0.25


@dataclass(frozen=True, eq=False)
class Phased:
    """Frames of one stretch of vibration. Missing frames are left out."""

    times_s: Floats
    cycles: Floats
    """The phase, which is whole where the fundamental peaks."""
    amplitude: Floats
    width: Floats
    centre: Floats | None
    fps: float
    window_cycles: float

    def between(self, first_cycle: float, last_cycle: float) -> "Phased":
        part = slice(*np.searchsorted(self.cycles, (first_cycle, last_cycle)))
        arrays = {name: value[part] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    @property
    def count(self) -> float:
        return float(self.cycles[-1] - self.cycles[0])

    @property
    def f0_hz(self) -> float:
        return self.count / float(self.times_s[-1] - self.times_s[0])


def phased(width: Floats, centre: Floats | None, fps: float, floor: float = 0) -> Phased:
    """The longest stretch that vibrates. A missing frame is NaN. What happens below a `floor` moves no phase."""
    if not (present := np.isfinite(width)).any() or np.ptp(width[present]) == 0:
        raise UnfitError("The width never changes, so there is no vibration to explain.")
    f0_hz = _strongest_hz(_bridged(width), fps)
    step = max(int(fps / f0_hz / FRAMES_A_CYCLE), 1)
    times_s = _averaged(np.arange(len(width)) / fps, step)
    width, centre, fps = _averaged(width, step), None if centre is None else _averaged(centre, step), fps / step
    if len(width) / fps * f0_hz < FEWEST_CYCLES:
        raise too_few_cycles(len(width) / fps * f0_hz)

    whole, present = _bridged(width).clip(floor or -np.inf), np.isfinite(width)
    window_cycles = _window_cycles(whole, fps / f0_hz)
    window = np.hanning(2 * round(window_cycles * fps / f0_hz / 2) + 1)
    swing, cycles = whole - smoothed(whole, window), f0_hz * times_s
    for _ in range(2):  # The second pass follows a pitch that has moved away from the spectrum's peak.
        analytic = smoothed(swing * np.exp(-2j * np.pi * cycles), window)
        cycles = cycles + np.unwrap(np.angle(analytic)) / (2 * np.pi)
    amplitude = 2 * np.abs(analytic)
    # The level that half of the energy exceeds, which silence does not lower.
    ranked = np.sort(amplitude)
    usual = ranked[np.searchsorted(energy := np.cumsum(ranked**2), energy[-1] / 2)]
    voiced, filmed = amplitude > VOICED_SHARE * usual, smoothed(present.astype(float), window) > PRESENT_SHARE
    start, end = max(runs(voiced & filmed), key=lambda run: run[1] - run[0], default=(0, 0))
    if (count := (end - start) / fps * f0_hz) < FEWEST_CYCLES:
        if filmed.mean() < 0.5:
            raise UnfitError("Too many frames are missing to follow the cycles. Keep the closed ones, with width 0.")
        raise irregular() if voiced.sum() / fps * f0_hz > 2 * FEWEST_CYCLES else too_few_cycles(count)
    # Half a window at each end has seen past the stretch.
    margin = max(len(window) // 2, round((count - MOST_CYCLES) / 2 * fps / f0_hz))
    kept = start + margin + np.flatnonzero(present[start + margin : end - margin])
    cycles = np.maximum.accumulate(cycles[kept])
    centre = None if centre is None else centre[kept]
    return Phased(times_s[kept], cycles, amplitude[kept], width[kept], centre, fps, window_cycles)


def _window_cycles(width: Floats, frames_a_cycle: float) -> float:
    """No more than an eighth of the cycles, so that noise alone cannot pass for a rhythm."""
    power = np.abs(fft.rfft(width - width.mean())) ** 2
    orders = np.arange(len(power)) * frames_a_cycle / len(width)
    white, fundamental = np.median(power) / np.log(2), power[np.abs(orders - 1) < 0.25].sum()
    count = len(width) / frames_a_cycle
    # Under a Hann window of n cycles, the phase has a variance of 0.75 white count / (n fundamental).
    needed = 0.75 * white * count / (fundamental * PHASE_NOISE**2 + np.finfo(float).tiny)
    return max(min(float(needed), NOISY_WINDOW_CYCLES, count / 8), WINDOW_CYCLES)


def too_few_cycles(count: float) -> UnfitError:
    return UnfitError(f"There are too few cycles: {int(count)} in a row, where {FEWEST_CYCLES} are needed.")


def irregular() -> UnfitError:
    return UnfitError("The vibration is irregular or diplophonic, and the model is fitted only to one regular cycle.")


def smoothed(values: np.ndarray, window: Floats) -> np.ndarray:
    """A moving weighted mean, which near the ends is over what there is."""
    size, half = fft.next_fast_len(len(values) + len(window)), len(window) // 2
    sums = fft.ifft(fft.fft(values, size) * fft.fft(window, size))[half : half + len(values)]
    running, places = np.cumsum(np.append(0, window)), np.arange(len(values)) + half + 1
    weights = running[places.clip(None, len(window))] - running[(places - len(values)).clip(0)]
    return np.asarray((sums if np.iscomplexobj(values) else sums.real) / weights)


def _strongest_hz(width: Floats, fps: float) -> float:
    if fps < FEWEST_FRAMES_A_CYCLE * LOWEST_HZ:
        raise UnfitError(f"{fps:.3g} frames a second are too few to follow vocal folds. Are the times in seconds?")
    length = min(len(width), round(SPECTRUM_S * fps))
    pieces = np.lib.stride_tricks.sliding_window_view(width, length)[:: max(length // 2, 1)]
    size = fft.next_fast_len(4 * length if len(pieces) < 100 else length, real=True)
    power = np.zeros(size // 2 + 1)
    for piece in pieces:
        power += np.abs(fft.rfft((piece - piece.mean()) * np.hanning(length), size)) ** 2
    frequencies_hz = fft.rfftfreq(size, 1 / fps)
    f0_hz = float(frequencies_hz[np.where(frequencies_hz >= LOWEST_HZ, power, -1).argmax()])
    if len(width) / fps * f0_hz >= FEWEST_CYCLES and fps / f0_hz < FEWEST_FRAMES_A_CYCLE:
        raise UnfitError(
            f"The width is noise, or the camera is too slow: its strongest rhythm has {fps / f0_hz:.1f} frames a "
            f"cycle, and a cycle's shape needs {FEWEST_FRAMES_A_CYCLE}."
        )
    return max(f0_hz, LOWEST_HZ)


def _bridged(width: Floats) -> Floats:
    present = np.flatnonzero(np.isfinite(width))
    if len(present) in (0, len(width)):
        return np.nan_to_num(width)
    return np.interp(np.arange(len(width)), present, width[present])


def _averaged(values: Floats, step: int) -> Floats:
    """Over the frames that are there."""
    groups = values[: len(values) // step * step].reshape(-1, step)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(groups, axis=1) / np.isfinite(groups).sum(axis=1))
