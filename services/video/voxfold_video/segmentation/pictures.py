"""Small pictures of the folds that stand still while the camera moves."""

import cv2
import numpy as np

from voxfold_phonation.arrays import Complexes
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
    columns = np.stack([across, down, corner], axis=1)
    out = np.empty((len(frames), height, width), np.uint8)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, matrix, picture in zip(frames, np.stack([columns.real, columns.imag], axis=1), out, strict=True):
        cv2.warpAffine(frame, matrix, (width, height), picture, flags, cv2.BORDER_REPLICATE)
    return out
