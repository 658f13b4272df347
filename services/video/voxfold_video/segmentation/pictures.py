"""Small pictures of the folds that stand still while the camera moves."""

import numpy as np

from voxfold_phonation.arrays import Complexes, Floats, kernel
from voxfold_video.segmentation.inputs import Greys

PICTURE_SHAPE = (64, 32)
# A picture is this many midlines high, and no less than this, so that a small chink does not fill it.
HEIGHT_IN_MIDLINES = 1.25
MIN_HEIGHT_PX = 48
# A strip across the middle eighth of the midline has a pixel for each of the frame's, and this many rows and columns.
STRIP_SHAPE = (16, 14)
STRIP_SHARE = 1 / 8


def pictures(frames: Greys, midlines: Complexes, *, mirrored: bool) -> Greys:
    """Shape (frames, *PICTURE_SHAPE), with each midline down the middle from its first point to its last."""
    span = midlines[:, 1] - midlines[:, 0]
    down = span * np.maximum(HEIGHT_IN_MIDLINES, MIN_HEIGHT_PX / np.abs(span)) / PICTURE_SHAPE[0]
    return _sampled(frames, midlines.mean(axis=1), down * (1j if mirrored else -1j), down, *PICTURE_SHAPE)


def profiles(frames: Greys, midlines: Complexes) -> Floats:
    """Shape (frames, the strip's columns): the grey across the glottis, midway along it."""
    span = midlines[:, 1] - midlines[:, 0]
    across, down = 1j * span / np.abs(span), span * STRIP_SHARE / STRIP_SHAPE[0]
    return np.asarray(_sampled(frames, midlines.mean(axis=1), across, down, *STRIP_SHAPE).mean(1, np.float32))


@kernel
def _sampled(frames: Greys, middles: Complexes, across: Complexes, down: Complexes, high: int, wide: int) -> Greys:
    """Bilinear samples. Finding, fetching and blending are apart, so that the first and the last are vectorised."""
    (count, height, width), size, single = frames.shape, high * wide, np.float32
    rows, columns = np.empty(size, single), np.empty(size, single)
    for row in range(high):
        for column in range(wide):
            rows[row * wide + column], columns[row * wide + column] = row - (high - 1) / 2, column - (wide - 1) / 2
    last_x, last_y = single(max(width - 1.001, 0)), single(max(height - 1.001, 0))
    beside, below = np.uint32(min(width - 1, 1)), np.uint32(width * min(height - 1, 1))
    places, shares, greys = np.empty(size, np.uint32), np.empty((2, size), single), np.empty((4, size), np.uint8)
    out = np.empty((count, size), np.uint8)
    for index in range(count):
        frame = frames[index].ravel()
        middle, right, lower = np.complex64(middles[index]), np.complex64(across[index]), np.complex64(down[index])
        for at in range(size):
            x = min(max(middle.real + columns[at] * right.real + rows[at] * lower.real, single(0)), last_x)
            y = min(max(middle.imag + columns[at] * right.imag + rows[at] * lower.imag, single(0)), last_y)
            shares[0, at], shares[1, at] = x - np.floor(x), y - np.floor(y)
            places[at] = np.int32(np.floor(y) * single(width) + np.floor(x))
        for at in range(size):
            place = places[at]
            greys[0, at], greys[1, at] = frame[place], frame[place + beside]
            greys[2, at], greys[3, at] = frame[place + below], frame[place + below + beside]
        for at in range(size):
            above = single(greys[0, at]) + shares[0, at] * (single(greys[1, at]) - single(greys[0, at]))
            under = single(greys[2, at]) + shares[0, at] * (single(greys[3, at]) - single(greys[2, at]))
            out[index, at] = np.int32(above + shares[1, at] * (under - above) + single(0.5))
    return out.reshape(count, high, wide)
