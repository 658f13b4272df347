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
    smaller = np.empty((count, -(-height // factor), -(-width // factor)), np.uint8)
    for frame, out in zip(frames, smaller, strict=True):
        if height % factor or width % factor:
            frame = cv2.copyMakeBorder(frame, 0, -height % factor, 0, -width % factor, cv2.BORDER_REPLICATE)
        cv2.resize(frame, out.shape[::-1], out, interpolation=cv2.INTER_AREA)
    return smaller


@kernel
def levels(frames: Greys) -> Floats:
    """Each frame's mean grey, weighted by grey so that the black around an endoscope's circle does not count."""
    found = np.empty(len(frames), np.float32)
    for index in range(len(frames)):
        total, squares = 1, 1
        for y in range(0, frames.shape[1], LEVEL_STEP_PX):
            row = frames[index, y]
            for x in range(len(row)):
                grey = np.int32(row[x])
                total += grey
                squares += grey * grey
        found[index] = squares / total
    return found


def log_light(light: Floats) -> Floats:
    """A network's input, from grey over the frame's level. In logarithms an edge looks the same in any light."""
    return np.log(light + np.float32(BLACK)) + np.float32(0.5)


def network_input(frames: Greys, frame_levels: Floats, top: int, left: int, height: int, width: int) -> Floats:
    """Shape (frames, 1, height, width). The part that lies outside the frame is black."""
    tables = log_light(np.arange(256, dtype=np.float32) / frame_levels[:, None])
    return _look_up(frames, tables, top, left, height, width)


@kernel
def _look_up(frames: Greys, tables: Floats, top: int, left: int, height: int, width: int) -> Floats:
    out = np.empty((len(frames), 1, height, width), np.float32)
    first, last = max(left, 0), min(left + width, frames.shape[2])
    for index in range(len(frames)):
        table = tables[index]
        out[index] = table[0]
        for y in range(max(top, 0), min(top + height, frames.shape[1])):
            source, target = frames[index, y, first:last], out[index, 0, y - top, first - left :]
            for x in range(len(source)):
                target[x] = table[source[x]]
    return out
