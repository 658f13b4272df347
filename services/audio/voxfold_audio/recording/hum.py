"""Finding mains hum, and telling it from a voice that happens to lie on a multiple of the mains frequency."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from voxfold_phonation.arrays import Complexes, Floats

from voxfold_audio.spans.detector import find_spans
from voxfold_audio.spans.spectra import RATE_HZ

MAINS_HZ = (50, 60)
DRIFTS_HZ = np.linspace(-0.2, 0.2, 21)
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
    levels = np.median(np.abs(lines), axis=0)
    clear = (levels**2 / 2 > faintest) & (levels > ABOVE_FLANKS * np.median(np.abs(below) + np.abs(above), axis=0) / 2)
    if not clear[:2].any():  # Hum holds the mains frequency itself, or twice it from a rectifier.
        return []
    numbers = np.flatnonzero(clear) + 1
    times_s = np.arange(len(lines))[:, None] * STEP_S

    def turned_back(drift_hz: float) -> Complexes:
        return np.asarray(lines[:, clear] * np.exp(-2j * np.pi * times_s * numbers * (mains_hz + drift_hz)))

    # Each frame votes with its phase alone, so that frames in which the voice covers a line cannot outvote the rest.
    drift_hz = max(DRIFTS_HZ, key=lambda hz: np.abs(np.exp(1j * np.angle(turned_back(hz))).mean(axis=0)).sum())
    turned = turned_back(drift_hz)
    usual = np.median(turned.real, axis=0) + 1j * np.median(turned.imag, axis=0)
    steady = np.median(np.abs(turned - usual), axis=0) < STEADY * np.abs(usual)
    usual *= np.exp(-1j * np.pi * numbers * drift_hz * WINDOW_S)  # The drift turns the phase within the window too.
    found = [
        Line(mains_hz, number, number * (mains_hz + drift_hz), amplitude, start_s, start_s + len(piece) / RATE_HZ)
        for number, amplitude in zip(numbers[steady].tolist(), usual[steady].tolist(), strict=True)
    ]
    return found if _power([line for line in found if line.number <= 2]) > 0.01 * _power(found) else []


def _not_the_voice(piece: Floats, lines: list[Line]) -> list[Line]:
    """Those lines that are not partials of the voice."""
    rest = piece.copy()
    subtract(rest, RATE_HZ, lines, lines[0].start_s)
    spans = find_spans(rest, RATE_HZ)
    voices_hz = [hz for span in spans for hz in (span.f1_hz, span.f2_hz) if hz and span.duration_s > WINDOW_S]
    strongest = max(line.power for line in lines)
    from_mains = lines[0].number == 1 and lines[0].power > strongest / 4
    if rest.var() < 0.1 * piece.var() and not from_mains and _power(lines) > 10 ** (QUIETEST_VOICE_DB / 10):
        return [line for line in lines if line.number == 1]  # The lines are the sound: a very steady voice.

    def is_partial(line: Line, voice_hz: float) -> bool:
        return abs(line.frequency_hz / max(round(line.frequency_hz / voice_hz), 1) / voice_hz - 1) < 0.01

    return [line for line in lines if line.number == 1 or not any(is_partial(line, hz) for hz in voices_hz)]
