"""Finding mains hum, and telling it from a voice that happens to lie on a multiple of the mains frequency."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxfold_audio.spans.detector import find_spans
from voxfold_audio.spans.spectra import RATE_HZ
from voxfold_phonation.arrays import Floats

MAINS_HZ = (50, 60)
DRIFTS_HZ = np.linspace(-0.2, 0.2, 81)
TOP_HZ = 1000
PIECE_S = 5.0
"""The mains keeps its phase for about this long, so longer recordings are searched in pieces."""
WINDOW_S, STEP_S = 0.2, 0.05
FLANK_HZ = 2 / WINDOW_S
FEWEST_FRAMES = 4
STEADY = 0.3
"""In half of the frames or more, a line of hum differs from its usual amplitude and phase by less than this share."""
ABOVE_FLANKS = 4.0
FAINTEST_DB = -40.0
"""Against the recording. Fainter hum changes the shimmer of a healthy voice by less than a tenth of a decibel."""
LEFT_OVER = 0.01
"""Sound with less than this share of the lines' power is what their subtraction left over, and no voice."""
SAME_LINE = 0.015
"""A line this close to a partial of the voice stays: to remove the partial would do more harm than the hum does."""
QUIETEST_VOICE_DB = -50.0
"""Against full scale. A lone machine-steady sound below this is hum, whatever its lines."""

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
    if not (numbers <= 2).any():
        return []
    turns = np.outer(np.arange(len(lines)) * STEP_S, numbers)
    lines = lines[:, numbers - 1] * np.exp(-2j * np.pi * turns * mains_hz)
    # The low lines give the drift, as a voice's partial may pose as a high one. Each frame votes with its phase
    # alone, so that the frames in which the voice covers a line cannot outvote the rest.
    low = numbers <= 3
    votes = np.exp(1j * (np.angle(lines[:, low]) - 2 * np.pi * turns[:, low] * DRIFTS_HZ[:, None, None]))
    drift_hz = float(DRIFTS_HZ[np.argmax((np.abs(votes.mean(axis=1)) ** 4).sum(axis=1))])
    lines *= np.exp(-2j * np.pi * turns * drift_hz)
    usual = np.median(lines.real, axis=0) + 1j * np.median(lines.imag, axis=0)
    steady = np.median(np.abs(lines - usual), axis=0) < STEADY * np.abs(usual)
    usual *= np.exp(-1j * np.pi * numbers * drift_hz * WINDOW_S)  # The drift turns the phase within the window too.
    found = [
        Line(mains_hz, number, number * (mains_hz + drift_hz), amplitude, start_s, start_s + len(piece) / RATE_HZ)
        for number, amplitude in zip(numbers[steady].tolist(), usual[steady].tolist(), strict=True)
    ]
    # Hum holds the mains frequency itself, or twice it from a rectifier.
    return found if found and found[0].number <= 2 else []


def _not_the_voice(piece: Floats, lines: list[Line]) -> list[Line]:
    """Those lines that are not partials of the voice."""
    rest = piece.copy()
    subtract(rest, RATE_HZ, lines, lines[0].start_s)
    power = _power(lines)
    from_mains = lines[0].number == 1 and lines[0].power > max(line.power for line in lines) / 4
    voices_hz = [
        hz
        for span in find_spans(rest, RATE_HZ)
        for hz in (span.f1_hz, span.f2_hz)
        if hz
        and span.duration_s > WINDOW_S
        and rest[round(span.start_s * RATE_HZ) : round(span.end_s * RATE_HZ)].var() > LEFT_OVER * power
    ]
    if not voices_hz and not from_mains and power > max(rest.var(), 10 ** (QUIETEST_VOICE_DB / 10)):
        return [line for line in lines if line.number == 1]  # The lines are the sound: a very steady voice.

    def is_partial(line: Line, voice_hz: float) -> bool:
        return abs(line.frequency_hz / max(round(line.frequency_hz / voice_hz), 1) / voice_hz - 1) < SAME_LINE

    return [line for line in lines if line.number == 1 or not any(is_partial(line, hz) for hz in voices_hz)]
