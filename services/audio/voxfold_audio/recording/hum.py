"""Finding mains hum, and telling it from a voice that happens to lie on a multiple of the mains frequency."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import fft

from voxfold_audio.spans.detector import find_spans
from voxfold_audio.spans.features import RATE_HZ
from voxfold_phonation.arrays import Complexes, Floats, Ints

MAINS_HZ = (50, 60)
DRIFTS_HZ = np.linspace(-0.6, 0.6, 241)
"""A grid stays within a tenth of this, and a generator within it."""
FURTHEST_BINS = 1.3
TOP_HZ = 1000
PIECE_S = 5.0
"""The mains keeps its phase for about this long, so longer recordings are searched in pieces."""
WINDOW_S, STEP_S = 0.2, 0.05
FLANK_HZ = 2 / WINDOW_S
FEWEST_FRAMES = 4
STEADY = 0.3
"""In half of the frames or more, a line of hum differs from its usual amplitude and phase by less than this share."""
WANDER, NOISE_ALLOWANCE, SURE_LINES = 0.03, 2.5, 5
"""Unless the mains itself is there, one of its first lines differs by less than this share, and this many times the
noise beside it. The steadiest voice wanders further."""
LOWEST_FORMANT_HZ = 400
ABOVE_FLANKS = 4.0
FAINTEST_DB = -40.0
"""Against the recording. Fainter hum changes the shimmer of a healthy voice by less than a tenth of a decibel."""
LEFT_OVER = 0.01
"""Sound with less than this share of the lines' power is what their subtraction left over, and no voice."""
SAME_BEAT_HZ = 1.0
SAME_LINE = 0.015
"""A line this close to a partial of the voice stays: to remove the partial would do more harm than the hum does."""
QUIETEST_VOICE_DB = -50.0
"""Against full scale. A lone machine-steady sound below this is hum, whatever its lines."""

_VOTE_LENGTH = 2048
_WINDOW, _STEP = round(WINDOW_S * RATE_HZ), round(STEP_S * RATE_HZ)


@dataclass(frozen=True)
class Line:
    """A sinusoid that lasts from `start_s` to `end_s`, with its phase at `start_s`."""

    mains_hz: int
    number: int
    frequency_hz: float
    amplitude: complex
    start_s: float
    end_s: float

    @property
    def power(self) -> float:
        return abs(self.amplitude) ** 2 / 2


def find_hum(narrow: Floats) -> list[Line]:
    """The lines of hum in a waveform at the span detector's rate."""
    edges = np.linspace(0, len(narrow), math.ceil(len(narrow) / RATE_HZ / PIECE_S) + 1).astype(int).tolist()
    faintest = float(narrow @ narrow) / max(len(narrow), 1) * 10 ** (FAINTEST_DB / 10)
    found = []
    for start, end in pairwise(edges):
        piece = narrow[start:end]
        options = [_steady_lines(piece, start / RATE_HZ, mains_hz, faintest) for mains_hz in MAINS_HZ]
        if lines := max(options, key=_power):
            found += _not_the_voice(piece, lines)
    return found


def subtract(samples: Floats, rate_hz: int, lines: list[Line], start_s: float = 0) -> None:
    """Take lines out, in place, of a waveform that begins at `start_s`."""
    for line in lines:
        first = round((line.start_s - start_s) * rate_hz)
        part = samples[first : round((line.end_s - start_s) * rate_hz)]
        times_s = start_s - line.start_s + (first + np.arange(len(part))) / rate_hz
        turns = line.frequency_hz * times_s + np.angle(line.amplitude) / (2 * np.pi)
        part -= abs(line.amplitude) * np.cos((2 * np.pi * (turns - np.rint(turns))).astype(np.float32))


def _power(lines: list[Line]) -> float:
    return sum(line.power for line in lines)


@cache
def _demodulator(mains_hz: int) -> Floats:
    """The matrix that takes a frame to the amplitudes at the multiples of the mains, then below and above them."""
    frequencies_hz = (np.arange(mains_hz, TOP_HZ, mains_hz) + FLANK_HZ * np.array([[0], [-1], [1]])).ravel()
    window = np.hanning(_WINDOW)[:, None]
    waves = 2 * window / window.sum() * np.exp(-2j * np.pi * np.outer(np.arange(_WINDOW) / RATE_HZ, frequencies_hz))
    return np.asarray(waves, np.complex64).view(np.float32)


def _steady_lines(piece: Floats, start_s: float, mains_hz: int, faintest: float) -> list[Line]:
    if len(piece) < _WINDOW + (FEWEST_FRAMES - 1) * _STEP:
        return []
    amplitudes = (sliding_window_view(piece, _WINDOW)[::_STEP].copy() @ _demodulator(mains_hz)).view(np.complex64)
    lines, below, above = np.split(amplitudes, 3, axis=1)
    levels, flanks = np.median([abs(lines), np.minimum(abs(below), abs(above))], axis=1)
    numbers = 1 + np.flatnonzero((levels**2 / 2 > faintest) & (levels > ABOVE_FLANKS * flanks))
    # A steady voice near a multiple of the mains may win the first vote.
    for _ in range(2):
        if not len(numbers):
            break
        drift_hz, found = _steady_at_one_drift(lines[:, numbers - 1], flanks[numbers - 1], numbers, mains_hz)
        if _looks_like_hum(found, mains_hz):
            end_s = start_s + len(piece) / RATE_HZ
            return [Line(mains_hz, k, k * (mains_hz + drift_hz), each, start_s, end_s) for k, each in found.items()]
        numbers = numbers[~np.isin(numbers, list(found))] if found else numbers[:0]
    return []


def _looks_like_hum(amplitudes: dict[int, complex], mains_hz: int) -> bool:
    """Whether the lines hold the mains itself, a transformer's odd multiples, or a rectifier's buzz with no formant."""
    lacks_octave = math.gcd(*amplitudes) == 1 and 2 * min(amplitudes) not in amplitudes
    if 1 in amplitudes or {3, 5} <= amplitudes.keys() or lacks_octave:
        return True
    return 2 in amplitudes and mains_hz * max(amplitudes, key=lambda k: abs(amplitudes[k])) < LOWEST_FORMANT_HZ


def _steady_at_one_drift(
    lines: Complexes, noise: Floats, numbers: Ints, mains_hz: int
) -> tuple[float, dict[int, complex]]:
    """The mains' offset from its nominal frequency, and the amplitudes of the lines that keep step with it."""
    turns = np.outer(np.arange(len(lines)) * STEP_S, numbers)
    lines = lines * np.exp(-2j * np.pi * turns * mains_hz)
    # Each frame votes with its phase alone, so that the frames in which the voice covers a line cannot outvote the
    # rest. Low lines count most, as some partial of any steady voice fits a high one.
    coherence = np.abs(fft(np.exp(1j * np.angle(lines)), _VOTE_LENGTH, axis=0)) / len(lines)
    rows = np.rint(np.outer(DRIFTS_HZ, numbers) * STEP_S * _VOTE_LENGTH).astype(np.intp) % _VOTE_LENGTH
    drift_hz = float(DRIFTS_HZ[np.argmax((np.take_along_axis(coherence, rows, 0) ** 4 / numbers).sum(axis=1))])
    lines *= np.exp(-2j * np.pi * turns * drift_hz)
    usual = np.median(lines.real, axis=0) + 1j * np.median(lines.imag, axis=0)
    bins = numbers * drift_hz * WINDOW_S
    deviations = np.median(np.abs(lines - usual), axis=0)
    steady = (deviations < STEADY * np.abs(usual)) & (np.abs(bins) < FURTHEST_BINS)
    sure = (numbers == 1) | ((numbers <= SURE_LINES) & (deviations < WANDER * np.abs(usual) + NOISE_ALLOWANCE * noise))
    steady &= (steady & sure).any()
    # The Hann window turns and weakens a line that is off its centre.
    response = np.exp(1j * np.pi * bins) * (np.sinc(bins) + (np.sinc(bins - 1) + np.sinc(bins + 1)) / 2)
    return drift_hz, dict(zip(numbers[steady].tolist(), (usual[steady] / response[steady]).tolist(), strict=True))


def _not_the_voice(piece: Floats, lines: list[Line]) -> list[Line]:
    """Those lines that are not partials of the voice."""
    rest = piece.copy()
    subtract(rest, RATE_HZ, lines, lines[0].start_s)
    power = _power(lines)
    only_odd = len(lines) > 1 and all(line.number % 2 for line in lines)  # A voice has its second partial.
    from_mains = only_odd or (lines[0].number == 1 and lines[0].power > max(line.power for line in lines) / 4)
    spans = [
        span
        for span in find_spans(rest, RATE_HZ)
        if span.duration_s > WINDOW_S
        and rest[round(span.start_s * RATE_HZ) : round(span.end_s * RATE_HZ)].var() > LEFT_OVER * power
    ]
    voices_hz = [hz for span in spans for hz in (span.f1_hz, span.f2_hz) if hz]
    beats_hz = [abs(span.f2_hz - span.f1_hz) for span in spans if span.f1_hz and span.f2_hz]
    if lines[0].number == 1 and any(abs(hz - lines[0].frequency_hz) < SAME_BEAT_HZ for hz in beats_hz):
        return []  # The difference tone of two oscillators, or a subharmonic.
    buzz_under_voice = voices_hz and lines[0].number <= 2
    if not buzz_under_voice and not from_mains and power > max(rest.var(), 10 ** (QUIETEST_VOICE_DB / 10)):
        return [line for line in lines if line.number == 1]  # The lines are the sound: a very steady voice.

    def is_partial(line: Line, voice_hz: float) -> bool:
        return abs(line.frequency_hz / max(round(line.frequency_hz / voice_hz), 1) / voice_hz - 1) < SAME_LINE

    return [line for line in lines if line.number == 1 or not any(is_partial(line, hz) for hz in voices_hz)]
