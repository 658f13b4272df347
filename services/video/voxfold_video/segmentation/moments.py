"""Moments: runs of frames in which the folds vibrate and little else changes, so that one look serves them all."""

import math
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
# No hand moves the picture this far between two frames of high-speed video, so the camera was jolted or is slow.
JOLT_PX = 1.5
# In that estimate a tile's slope counts up to this many greys, so that the folds cannot outweigh the rest.
MAX_SLOPE_GREY = 8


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
    last_tiles: Greys
    jolted: bool
    """Whether the picture jumped just before the first frame."""


def moments(frames: Greys, fps: float | None, before: Moment | None) -> list[Moment]:
    """The moments of one block of frames. `before` is the last moment of the block before."""
    halves, frame_levels = reduced(frames, LOCATOR_REDUCTION), levels(frames)
    # Two halvings are several times as fast in OpenCV as one quartering.
    tiles = reduced(reduced(halves, 2), TILE_PX // LOCATOR_REDUCTION // 2)
    jolts = _steps_px(tiles, tiles[0] if before is None else before.last_tiles) > JOLT_PX
    longest = int(np.clip(round(MOMENT_S * (fps or USUAL_FPS)), 1, MAX_FRAMES))
    found, start = [], 0
    while start < len(frames):
        left = np.append(jolts[start + 1 :], True).argmax() + 1
        stop = start + math.ceil(left / math.ceil(left / longest))
        stop = start + _steady_count(tiles[start:stop].reshape(stop - start, -1), frame_levels[start:stop])
        run = slice(start, stop)
        darkest, mean = _darkest_and_mean(halves[run])
        found.append(Moment(frames[run], halves[run], frame_levels[run], darkest, mean, tiles[stop - 1], jolts[start]))
        start = stop
    return found


@kernel
def _steps_px(tiles: Greys, before: Greys) -> Floats:
    """Roughly how far each picture is from the one before: the change in grey over the slope of grey."""
    steps_px = np.empty(len(tiles))
    width, most = tiles.shape[2], np.int32(MAX_SLOPE_GREY)
    for index in range(len(tiles)):
        old, new = (tiles[index - 1] if index else before).ravel(), tiles[index].ravel()
        squares = 0.0
        for apart in (1, width):
            behind, ahead, was, now = old[: -2 * apart], old[2 * apart :], old[apart:], new[apart:]
            # One grey a tile stands for the noise, which is all that a plain picture has.
            changes, slopes = 0, len(ahead) + 1
            for tile in range(len(ahead)):
                slope = min(max(np.int32(ahead[tile]) - np.int32(behind[tile]), -2 * most), 2 * most)
                change = min(max(np.int32(now[tile]) - np.int32(was[tile]), -most), most)
                changes += int(change * np.sign(slope))
                slopes += int(abs(slope))
            squares += (2 * TILE_PX * changes / slopes) ** 2
        steps_px[index] = np.sqrt(squares)
    return steps_px


@kernel
def _steady_count(tiles: Greys, frame_levels: Floats) -> int:
    first = tiles[0].astype(np.float32)
    allowed = np.float32(CHANGED_GREY) * first + np.float32(NOISE_GREY)
    lit = max(int(np.count_nonzero(first > 3 * NOISE_GREY)), len(first) // 10)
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
