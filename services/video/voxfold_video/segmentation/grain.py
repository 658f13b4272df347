"""Smoothing away a fibrescope's honeycomb, in which the outliner sees openings that are not there."""

import cv2
import numpy as np

from voxfold_video.segmentation.inputs import Greys

# Grain is what the smoothing takes away, as a share of the grey. Training videos reach about 0.06, and a coarse
# honeycomb 0.1. Smoothing stops at less grain than starts it, so that it does not come and go in one recording.
START_GRAIN = 0.075
STOP_GRAIN = 0.06
SMOOTHING_PX = 1.2


def is_grainy(frame: Greys, *, was_grainy: bool = False) -> bool:
    smooth = smoothed(frame[None])[0]
    # Weighting by grey leaves out the noise in the black around an endoscope's circle.
    weights = smooth.astype(np.float32)
    grain = (cv2.absdiff(frame, smooth) * weights).sum() / ((weights * weights).sum() + 1)
    return bool(grain > (STOP_GRAIN if was_grainy else START_GRAIN))


def smoothed(frames: Greys) -> Greys:
    return np.asarray([cv2.GaussianBlur(frame, (7, 7), SMOOTHING_PX) for frame in frames], np.uint8)
