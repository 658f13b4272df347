"""What the networks see of a frame, in training and in use."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from voxfold_phonation.arrays import Floats, kernel

Greys = NDArray[np.uint8]

# High-speed cameras give up to about 512 x 256 pixels. Larger frames show the same larynx larger, so they are reduced.
MAX_PIXELS = 400 * 400
# The locator sees the frame at half size, and answers for square cells of this many pixels.
LOCATOR_REDUCTION = 2
CELL_PX = 8
# The height and width of each network's input are multiples of these, its coarsest strides.
LOCATOR_GRID = (32, 32)
OUTLINER_GRID = (16, 8)
# The outliner answers for patches of this height and width.
OUTLINER_PATCH = (4, 2)
# The logarithm flattens below this share of the frame's level, where there is only noise.
BLACK = 0.04
LEVEL_STEP_PX = 4


def reduction(shape: tuple[int, ...]) -> int:
    """The whole factor by which frames of this shape are reduced."""
    return math.ceil(math.sqrt(shape[-2] * shape[-1] / MAX_PIXELS))


def reduced(frames: Greys, factor: int) -> Greys:
    """The mean of each square of `factor` pixels. The last row and column are repeated to fill their squares."""
    if factor == 1:
        return np.ascontiguousarray(frames)
    count, height, width = frames.shape
    if height % factor or width % factor:
        frames = np.pad(frames, ((0, 0), (0, -height % factor), (0, -width % factor)), "edge")
    height, width = frames.shape[1] // factor, frames.shape[2] // factor
    stacked = cv2.resize(frames.reshape(-1, factor * width), (width, count * height), interpolation=cv2.INTER_AREA)
    return np.asarray(stacked, np.uint8).reshape(count, height, width)


@kernel
def levels(frames: Greys) -> Floats:
    """Each frame's mean grey, weighted by grey so that the black around an endoscope's circle does not count."""
    found = np.empty(len(frames), np.float32)
    for index in range(len(frames)):
        total, squares = 1, 1
        for y in range(0, frames.shape[1], LEVEL_STEP_PX):
            row = frames[index, y]
            for x in range(len(row)):
                grey = int(np.int32(row[x]))
                total += grey
                squares += grey * grey
        found[index] = squares / total
    return found


def log_light(light: Floats) -> Floats:
    """A network's input, from grey over the frame's level. In logarithms an edge looks the same in any light."""
    return np.asarray(np.log(light + np.float32(BLACK)) + np.float32(0.5))


def network_input(frames: Greys, frame_levels: Floats, top: int, left: int, height: int, width: int) -> Floats:
    """A crop whose corner is in the frame, of shape (frames, 1, height, width). Beyond the frame it is black."""
    tables = log_light(np.arange(256, dtype=np.float32) / frame_levels[:, None])
    return _look_up(frames, tables, top, left, height, width)


@kernel
def _look_up(frames: Greys, tables: Floats, top: int, left: int, height: int, width: int) -> Floats:
    out = np.empty((len(frames), 1, height, width), np.float32)
    rows, columns = min(height, frames.shape[1] - top), min(width, frames.shape[2] - left)
    for index in range(len(frames)):
        for y in range(height):
            filled = columns if y < rows else 0
            # Unsigned indices spare numba its test for negative ones.
            for x in range(filled):
                out[index, 0, y, x] = tables[index, frames[index, np.uint64(top + y), np.uint64(left + x)]]
            for x in range(width - filled):
                out[index, 0, y, np.uint64(filled + x)] = tables[index, 0]
    return out
