"""Frequency tracks: the network's best candidates joined in time, and then set on the spectrum's lines."""

import numpy as np

from voxfold_audio.spans.features import MIDDLE_WINDOW, RATE_HZ, WINDOWS, Frames, hz_of
from voxfold_audio.spans.network import BLOCK_FRAMES, FIRST_BIN
from voxfold_phonation.arrays import Floats, kernel

GLIDE_COST, BREAK_COST = 0.3, 14.0
"""Against the network's log probabilities: for each candidate that a track moves by, and the most for any step."""
BIN_HZ = RATE_HZ / WINDOWS[MIDDLE_WINDOW]
TOP_HZ = 2000
LINE_REACH_HZ = 14.0
"""Lines closer than this merge in the middle window's main lobe."""
PITCH_REACH = 0.012
"""How far a partial may lie from where the network puts it, as a share of its frequency."""


def tracks_hz(logits: Floats, weights: Floats) -> Floats:
    """Of shape (frames, heads), from logits of shape (frames, heads, candidates) and each frame's weight by head."""
    heads = (_best_path(np.ascontiguousarray(logits[:, n]), weights[:, n].copy()) for n in range(logits.shape[1]))
    return hz_of(FIRST_BIN + np.stack(list(heads), axis=1))


def refine(frames: Frames, both_hz: Floats) -> None:
    """Move each frame's one or two fundamentals to where their partials lie. 0 stands for none."""
    for start in range(0, frames.count, BLOCK_FRAMES):
        if both_hz[block := slice(start, start + BLOCK_FRAMES)].any():
            _onto_lines(frames.power(block, MIDDLE_WINDOW), both_hz[block])


@kernel
def _best_path(logits: Floats, weights: Floats) -> Floats:
    """By dynamic programming. A place lies between candidates, at the centre of the probability around the best."""
    frames, count = logits.shape
    totals, came_from = np.zeros(count), np.empty((frames, count), np.int16)
    for frame in range(frames):
        source, best = came_from[frame], 0
        for i in range(count):
            source[i], best = i, i if totals[i] > totals[best] else best
        after_break = totals[best] - BREAK_COST
        for i in range(1, count):
            if totals[i - 1] - GLIDE_COST > totals[i]:
                totals[i], source[i] = totals[i - 1] - GLIDE_COST, source[i - 1]
        for i in range(count - 2, -1, -1):
            if totals[i + 1] - GLIDE_COST > totals[i]:
                totals[i], source[i] = totals[i + 1] - GLIDE_COST, source[i + 1]
        for i in range(count):
            if after_break > totals[i]:
                totals[i], source[i] = after_break, best
            totals[i] += weights[frame] * logits[frame, i]
    places, at = np.empty(frames), 0
    for i in range(count):
        at = i if totals[i] > totals[at] else at
    for frame in range(frames - 1, -1, -1):
        moment = mass = 0.0
        for i in range(max(at - 2, 0), min(at + 3, count)):
            share = np.exp(np.float64(logits[frame, i] - logits[frame, at]))
            moment, mass = moment + share * i, mass + share
        places[frame], at = moment / mass, came_from[frame, at]
    return places


@kernel
def _onto_lines(power: Floats, both_hz: Floats) -> None:
    """The least-squares fundamental of the peaks that a series does not share, each weighted by its amplitude."""
    for frame in range(len(power)):
        row, guesses_hz = power[frame], (both_hz[frame, 0], both_hz[frame, 1])
        for side in range(2):
            own_hz, other_hz = guesses_hz[side], guesses_hz[1 - side]
            moment = inertia = 0.0
            for number in range(1, int(TOP_HZ / own_hz) + 1 if own_hz else 0):
                partial_hz = number * own_hz
                if other_hz and abs(partial_hz - max(np.rint(partial_hz / other_hz), 1) * other_hz) < LINE_REACH_HZ:
                    continue
                reach_hz = PITCH_REACH * partial_hz
                first = peak = int((partial_hz - reach_hz) / BIN_HZ + 0.5)
                for i in range(first, int((partial_hz + reach_hz) / BIN_HZ + 0.5) + 1):
                    peak = i if row[i] > row[peak] else peak
                left = np.log((row[peak] + 1e-30) / (row[peak - 1] + 1e-30))
                right = np.log((row[peak] + 1e-30) / (row[peak + 1] + 1e-30))
                if left > 0 and right > 0:
                    peak_hz = (peak + 0.5 * (left - right) / (left + right)) * BIN_HZ
                    if abs(peak_hz - partial_hz) < reach_hz:
                        moment += np.sqrt(row[peak]) * peak_hz
                        inertia += np.sqrt(row[peak]) * number
            if inertia:
                both_hz[frame, side] = moment / inertia
