"""The best path through the frames' candidates, by dynamic programming."""

import numpy as np

from voxfold_audio.spans.candidates import F1, F2, IMPOSSIBLE, SCORE, SLOTS
from voxfold_phonation.arrays import Floats, kernel

GLIDE_COST = 12.0
"""For each unit of the natural logarithm of frequency."""
BREAK_COST = 2.5
"""The most that one oscillator's change of frequency costs."""
SWITCH_COST = 2.0
"""For an oscillator that starts or stops."""


@kernel
def best_path(found: Floats) -> Floats:
    """One candidate for each frame, such that their scores less the costs of their changes are greatest."""
    came_from = np.zeros((len(found), SLOTS), np.uint8)
    # Row 0 is the last frame's and row 1 this frame's: each slot's best total, and its log frequencies or 0.
    totals, logs = np.zeros((2, SLOTS)), np.zeros((2, SLOTS, 2))
    for frame in range(len(found)):
        last, now = frame % 2, 1 - frame % 2
        for slot in range(SLOTS):
            candidate = found[frame, slot]
            totals[now, slot] = -np.inf
            if candidate[SCORE] == IMPOSSIBLE:
                continue
            low, high = np.log(max(candidate[F1], 1.0)), np.log(max(candidate[F2], 1.0))
            logs[now, slot, 0], logs[now, slot, 1] = low, high
            for before in range(SLOTS):
                total = totals[last, before] + candidate[SCORE]
                if total > totals[now, slot] and frame:
                    total -= _change_cost(logs[last, before, 0], logs[last, before, 1], low, high)
                if total > totals[now, slot]:
                    totals[now, slot], came_from[frame, slot] = total, before
    path = np.empty((len(found), found.shape[2]), np.float32)
    slot = 0
    for other in range(SLOTS):
        if totals[len(found) % 2, other] > totals[len(found) % 2, slot]:
            slot = other
    for frame in range(len(found) - 1, -1, -1):
        for field in range(found.shape[2]):
            path[frame, field] = found[frame, slot, field]
        slot = int(came_from[frame, slot])
    return path


@kernel
def _change_cost(low_before: float, high_before: float, low: float, high: float) -> float:
    if low == 0 or low_before == 0:
        return 0.0 if low == low_before else SWITCH_COST
    if (high == 0) == (high_before == 0):
        return min(GLIDE_COST * abs(low - low_before), BREAK_COST) + min(
            GLIDE_COST * abs(high - high_before), BREAK_COST
        )
    carried_on = min(abs(low - low_before), abs(high - low_before), abs(low - high_before))
    return SWITCH_COST + min(GLIDE_COST * carried_on, BREAK_COST)
