"""Small pictures of the folds that stand still while the camera moves."""

import numpy as np

from voxfold_phonation.arrays import Complexes, kernel
from voxfold_video.segmentation.inputs import Greys

PICTURE_SHAPE = (64, 32)
# A picture is this many midlines high, and no less than this, so that a small chink does not fill it.
HEIGHT_IN_MIDLINES = 1.25
MIN_HEIGHT_PX = 48


def pictures(frames: Greys, midlines: Complexes, *, mirrored: bool) -> Greys:
    """Shape (frames, *PICTURE_SHAPE), with each midline down the middle from its first point to its last."""
    height, width = PICTURE_SHAPE
    span = midlines[:, 1] - midlines[:, 0]
    down = span * np.maximum(HEIGHT_IN_MIDLINES, MIN_HEIGHT_PX / np.abs(span)) / height
    across = down * (1j if mirrored else -1j)
    corner = midlines.mean(axis=1) - across * (width - 1) / 2 - down * (height - 1) / 2
    return _sampled(frames, corner, across, down)


@kernel
def _sampled(frames: Greys, corners: Complexes, across: Complexes, down: Complexes) -> Greys:
    """Bilinear samples in 16-bit fixed point. One call for all frames leaves the GIL to the decoder."""
    count, height, width = frames.shape
    out = np.empty((count, PICTURE_SHAPE[0], PICTURE_SHAPE[1]), np.uint8)
    last_x, last_y = max((width - 1 << 16) - 1, 0), max((height - 1 << 16) - 1, 0)
    beside, below = np.uint64(min(width - 1, 1)), np.uint64(width * min(height - 1, 1))
    for index in range(count):
        frame = frames[index].ravel()
        step_x, step_y = int(across[index].real * 65536), int(across[index].imag * 65536)
        for row in range(PICTURE_SHAPE[0]):
            start = (corners[index] + row * down[index]) * 65536
            start_x, start_y = int(start.real), int(start.imag)
            for column in range(PICTURE_SHAPE[1]):
                x = min(max(start_x + column * step_x, 0), last_x)
                y = min(max(start_y + column * step_y, 0), last_y)
                at, right, lower = np.uint64((y >> 16) * width + (x >> 16)), x & 65535, y & 65535
                above = frame[at] * (65536 - right) + frame[at + beside] * right
                under = frame[at + below] * (65536 - right) + frame[at + below + beside] * right
                out[index, row, column] = (above * (65536 - lower) + under * lower + (1 << 31)) >> 32
    return out
