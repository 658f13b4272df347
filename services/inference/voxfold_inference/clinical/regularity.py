"""Whether one cycle repeats, under the noise."""

import math

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter

from voxfold_inference.clinical.mean_cycle import all_harmonics, series
from voxfold_inference.clinical.phase import FEWEST_FRAMES_A_CYCLE, Phased, irregular, smoothed
from voxfold_inference.clinical.refusal import UnfitError

MOST_SCATTER = 0.2
"""The root mean square of what neither the cycle nor white noise explains, over the cycle's own."""
MOST_LINE = 0.02
"""The amplitude of a second rhythm, over the fundamental's."""
LINE_OVER_FLOOR = 25
NEAREST_LINE = 0.08
"""In fundamentals from a harmonic. Nearer lines are tremor."""
MOST_NOISE = 2
"""Over the cycle's root mean square. Past it the phase is mostly noise."""
MOST_WAVER = 0.2
MOST_GLIDE = 0.05
"""Standard deviations of the logarithms of amplitude and frequency."""
MOST_JITTER = 0.028
"""The same for the change of frequency from two cycles to the next two. Periods that scatter by 6 % reach it."""
GAIN_CYCLES = 24
"""Slower changes of the amplitude and the mean are drift."""
BAND = 3.5
"""In fundamentals."""
FINER = 4
PART_CYCLES = 30
"""A shorter part of an irregular voice may be regular by chance."""


def regular_part(stretch: Phased) -> Phased:
    """The whole stretch, or else a part of a half, a quarter and so on that is regular."""
    if (fault := _fault(stretch)) is None:
        return stretch
    length = stretch.count / 2
    while length >= PART_CYCLES:
        for first in np.arange(stretch.cycles[0], stretch.cycles[-1] - length * 0.99, length / 3):
            part = stretch.between(first, first + length)
            if len(part.cycles) > 2 * length and _fault(part) is None:
                return part
        length /= 2
    raise fault


def _fault(stretch: Phased) -> UnfitError | None:
    if stretch.count < 1 or stretch.fps / stretch.f0_hz < FEWEST_FRAMES_A_CYCLE:
        return irregular()
    noise, scatter, line = _leftovers(stretch)
    marks_s = np.interp(np.arange(stretch.cycles[0], stretch.cycles[-1], 2), stretch.cycles, stretch.times_s)
    if not noise <= MOST_NOISE:
        return UnfitError("No regular vibration stands out from the noise.")
    if scatter > MOST_SCATTER:
        return irregular()
    if line > MOST_LINE:
        return UnfitError(
            "The vibration has a second rhythm, so the voice is diplophonic or subharmonic. "
            "The model is fitted only to one regular cycle."
        )
    # White noise alone makes the amplitude waver by this variance, and the periods by a fortieth of it.
    from_noise = noise**2 * 1.5 / (stretch.window_cycles * stretch.fps / stretch.f0_hz)
    periods = np.log(np.diff(marks_s))
    if len(periods) < 2 or np.log(stretch.amplitude).var() - from_noise > MOST_WAVER**2:
        return irregular()
    if np.diff(periods).var() - from_noise / 40 > MOST_JITTER**2:
        return irregular()
    if periods.std() > MOST_GLIDE:
        return UnfitError("The pitch moves too far for one setting of the muscles to explain it.")
    return None


def _leftovers(stretch: Phased) -> tuple[float, float, float]:
    """What the mean cycle leaves, relative to it: white noise, the rest in the voice's band, and its strongest line."""
    harmonics = all_harmonics(stretch)  # One that is folded back would pass for a second rhythm.
    frames_a_cycle = stretch.fps / stretch.f0_hz
    swing = series(harmonics, stretch.cycles) - harmonics[0].real
    window = np.hanning(2 * round(GAIN_CYCLES * frames_a_cycle / 2) + 1)
    centred = stretch.width - smoothed(stretch.width - swing, window)
    residual = centred - swing * smoothed(centred * swing, window) / smoothed(swing**2, window)

    # On a grid that is even in phase, a rhythm that is locked to the cycle stays one line while the pitch wanders.
    places = np.round((stretch.cycles - stretch.cycles[0]) * FINER * frames_a_cycle).astype(np.intp)
    size = fft.next_fast_len(2 * (int(places[-1]) + 1), real=True)
    taper = np.hanning(len(residual)) ** 0.25
    power = np.abs(fft.rfft(np.bincount(places, residual * taper), size)[: size // (2 * FINER)]) ** 2
    white = float(np.median(power)) / math.log(2)
    orders = np.arange(len(power)) * FINER * frames_a_cycle / size
    band, orders = power[orders < BAND], orders[orders < BAND]
    nearby = median_filter(band, 2 * round(max(0.3 * stretch.count, 15)) + 1, mode="mirror") / math.log(2)
    is_line = (band > LINE_OVER_FLOOR * np.maximum(nearby, white)) & (np.abs(orders - orders.round()) > NEAREST_LINE)
    level = swing.var() * (taper @ taper)
    return (
        math.sqrt(white / level),
        math.sqrt(max(np.sum(band - white) / len(power), 0) / level),
        math.sqrt(band[is_line].max(initial=0)) / taper.sum() / abs(harmonics[1]),
    )
