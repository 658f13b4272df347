"""Moments: runs of frames in which the folds vibrate and little else changes, so that one look serves them all."""

from dataclasses import dataclass

import numpy as np

from voxfold_phonation.arrays import Floats, kernel
from voxfold_video.segmentation.inputs import LOCATOR_REDUCTION, Greys, levels, reduced

# Long enough to hold most of a low voice's cycle, and short beside the 100 ms of a hand's tremor.
MOMENT_S = 0.008
# Without a capture rate, the commonest is assumed. Slower video changes more between frames, which ends its moments.
USUAL_FPS = 4000.0
MAX_FRAMES = 128
# A moment ends when this share of the lit tiles have changed by this share of their grey, and by more than noise. The
# folds cover fewer tiles than that.
CHANGED_TILES = 0.25
CHANGED_GREY = 0.08
NOISE_GREY = 3.0
TILE_PX = 8


@dataclass(frozen=True, eq=False)
class Moment:
    frames: Greys
    halves: Greys
    """The frames at half size."""
    levels: Floats
    darkest: Greys
    """Each pixel's least grey at half size, which shows the glottis at its widest."""
    mean: Floats
    """At half size too."""


def moments(frames: Greys, fps: float | None) -> list[Moment]:
    halves, frame_levels = reduced(frames, LOCATOR_REDUCTION), levels(frames)
    # Two halvings are several times as fast in OpenCV as one quartering.
    tiles = reduced(reduced(halves, 2), TILE_PX // LOCATOR_REDUCTION // 2).reshape(len(frames), -1)
    longest = int(np.clip(round(MOMENT_S * (fps or USUAL_FPS)), 1, MAX_FRAMES))
    found, start = [], 0
    while start < len(frames):
        left = len(frames) - start
        stop = start + -(-left // -(-left // longest))
        run = slice(start, start + _steady_count(tiles[start:stop], frame_levels[start:stop]))
        found.append(Moment(frames[run], halves[run], frame_levels[run], *_darkest_and_mean(halves[run])))
        start = run.stop
    return found


@kernel
def _steady_count(tiles: Greys, frame_levels: Floats) -> int:
    first = tiles[0].astype(np.float32)
    allowed = np.float32(CHANGED_GREY) * first + np.float32(NOISE_GREY)
    lit = max(np.count_nonzero(first > 3 * NOISE_GREY), len(first) // 10)
    for index in range(1, len(tiles)):
        gain = frame_levels[0] / frame_levels[index]
        changed = 0
        for tile in range(len(first)):
            changed += abs(gain * tiles[index, tile] - first[tile]) > allowed[tile]
        if changed > CHANGED_TILES * lit or not 0.5 < gain < 2:
            return index
    return len(tiles)


@kernel
def _darkest_and_mean(frames: Greys) -> tuple[Greys, Floats]:
    darkest, total = frames[0].copy(), np.zeros(frames[0].shape, np.uint16)
    flat_darkest, flat_total = darkest.ravel(), total.ravel()
    for index in range(len(frames)):
        frame = frames[index].ravel()
        for pixel in range(len(frame)):
            flat_darkest[pixel] = min(flat_darkest[pixel], frame[pixel])
            flat_total[pixel] += frame[pixel]
    return darkest, total.astype(np.float32) / np.float32(len(frames))
