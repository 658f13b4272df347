"""Camera motion, from corners of the tissue around the folds (Shi and Tomasi 1994; Lucas and Kanade 1981).

A point is the complex number x + iy, in pixels. A shift, turn and zoom is then a multiplication and an addition.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_REDUCTION, Greys

# The sizes here are in pixels of a frame at half size.
CORNERS = 40
CORNER_SPACING = 6
WINDOW = (11, 11)
PYRAMID_LEVELS = 2
# Corners lie beyond the region, which vibrates, and within this many cells of it, where tissue moves with the folds.
NEAR_CELLS = 7
# Texture is grey over its local mean, which the lighting does not change. Darker places than this share of the
# frame's mean are the endoscope's rim, which moves with the camera.
TEXTURE_GAIN = 300
SHADING_WINDOW = (15, 15)
RIM_SHARE = 0.15
# A fit counts when this many corners, and this share of them, land within this distance of it.
MIN_AGREEING = 6
MIN_AGREEING_SHARE = 0.4
MAX_MISS = 0.7
# One key picture serves until only this share of its corners agree, since each change of key adds to the drift.
RENEW_SHARE = 0.65


@dataclass(frozen=True)
class Pose:
    """Maps a point of the scene to the frame: `turn * point + shift`."""

    turn: complex = 1
    shift: complex = 0

    def __call__(self, point: complex) -> complex:
        return self.turn * point + self.shift

    def after(self, other: "Pose") -> "Pose":
        return Pose(self.turn * other.turn, self(other.shift))

    def inverse(self) -> "Pose":
        return Pose(1 / self.turn, -self.shift / self.turn)

    def matrix(self) -> Floats:
        """As OpenCV's warps take it."""
        turn, shift = self.turn, self.shift
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float64)


def enlargement(factor: int) -> Pose:
    """From a reduced picture's pixels to the frame's, with whole numbers at the centres of pixels."""
    return Pose(factor, (factor - 1) / 2 * (1 + 1j))


FROM_HALF = enlargement(LOCATOR_REDUCTION)


class Camera:
    """Follows the scene through mean pictures at half size. `cells` is the region of the glottis in each."""

    def __init__(self, mean: Floats, cells: Greys, pose: Pose) -> None:
        self.pose = pose
        self.renew(mean, cells)

    def renew(self, mean: Floats, cells: Greys) -> None:
        """Take this picture as the key, at the present pose."""
        self._key, self._key_pose, self.stale = _texture(mean), self.pose, False
        near = cv2.dilate(cells, np.ones((2 * NEAR_CELLS + 1,) * 2, np.uint8)) - cells
        cell = CELL_PX // LOCATOR_REDUCTION
        allowed = near.repeat(cell, 0).repeat(cell, 1)[: mean.shape[0], : mean.shape[1]]
        lit = (mean > RIM_SHARE * mean.mean()).view(np.uint8)
        allowed = allowed * cv2.erode(lit, np.ones(WINDOW, np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        self._corners = cv2.goodFeaturesToTrack(self._key, CORNERS, 0.001, CORNER_SPACING, mask=allowed, blockSize=7)

    def track(self, mean: Floats) -> bool:
        """Update the pose, or keep it and return False when the picture does not show the key's scene."""
        self.stale = True
        if self._corners is None or len(self._corners) < MIN_AGREEING:
            return False
        expected = FROM_HALF.inverse().after(self.pose).after(self._key_pose.inverse()).after(FROM_HALF)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._key,
            _texture(mean),
            self._corners,
            cv2.transform(self._corners, expected.matrix()),
            winSize=WINDOW,
            maxLevel=PYRAMID_LEVELS,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        kept = found.ravel() == 1
        if kept.sum() < MIN_AGREEING:
            return False
        fit, agreeing = cv2.estimateAffinePartial2D(
            self._corners[kept], moved[kept], ransacReprojThreshold=MAX_MISS, maxIters=100
        )
        if fit is None or agreeing.sum() < max(MIN_AGREEING, MIN_AGREEING_SHARE * len(kept)):
            return False
        motion = Pose(complex(*fit[:, 0]), complex(*fit[:, 2]))
        self.pose = FROM_HALF.after(motion).after(FROM_HALF.inverse()).after(self._key_pose)
        self.stale = bool(agreeing.sum() < RENEW_SHARE * len(kept))
        return True


def _texture(mean: Floats) -> Greys:
    # The blur removes a fibrescope's honeycomb, which also moves with the camera.
    smooth = cv2.GaussianBlur(mean, (5, 5), 1.0) + np.float32(2)
    ratio = smooth / cv2.blur(smooth, SHADING_WINDOW)
    return np.asarray(cv2.addWeighted(ratio, TEXTURE_GAIN, ratio, 0, 128 - TEXTURE_GAIN, dtype=cv2.CV_8U))
