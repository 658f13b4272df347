"""Cutting the phonation that spans mark out of a waveform."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from voxfold_audio.measures.harmonicity import SILENCE_THRESHOLD
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span

# Longer phonation is measured in pieces, which bounds the memory.
LONGEST_PIECE_S = 10.0
# Spans closer than this touch.
TOUCHING_S = 0.001
# A span's ends are found in frames, so they can reach a few frames into the silence around it.
EDGE_S = 0.1
# A shorter lull is part of a cycle.
SHORTEST_SILENCE_S = 0.002


def unbroken(spans: Sequence[Span], pause_s: float) -> list[list[Span]]:
    """The spans, which must be in order of time, parted at each pause of `pause_s` or more."""
    runs: list[list[Span]] = []
    for span in spans:
        if runs and span.start_s - runs[-1][-1].end_s < pause_s:
            runs[-1].append(span)
        else:
            runs.append([span])
    return runs


def stretches(spans: Sequence[Span]) -> list[tuple[float, float]]:
    """Start and end of each run of touching spans."""
    return [(run[0].start_s, run[-1].end_s) for run in unbroken(spans, TOUCHING_S)]


def pieces(samples: Floats, rate_hz: int, start_s: float, end_s: float) -> Iterator[tuple[float, Floats]]:
    """The interval without its silent ends, as views of equal, bounded length, each after the time of its start."""
    start = max(round(start_s * rate_hz), 0)
    sound, edge = samples[start : round(end_s * rate_hz)], round(EDGE_S * rate_hz)
    if not sound.any():
        return
    first, end = _silent_samples(sound[:edge], rate_hz), len(sound) - _silent_samples(sound[::-1][:edge], rate_hz)
    count = math.ceil((end - first) / (LONGEST_PIECE_S * rate_hz))
    for left, right in pairwise(np.linspace(first, end, count + 1).astype(int).tolist()):
        yield (start + left) / rate_hz, sound[left:right]


def _silent_samples(edge: Floats, rate_hz: int) -> int:
    level = np.abs(edge)
    count = int(np.argmax(level > SILENCE_THRESHOLD * level.max())) if level.any() else len(edge)
    return count if count >= SHORTEST_SILENCE_S * rate_hz else 0
