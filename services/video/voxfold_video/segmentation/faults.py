"""Which frames are unusable, and why.

Frames are judged by the tissue beside the glottis, which looks the same all through the cycle. A judgement of the gap
itself would drop the closed phase.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from voxfold_phonation.arrays import Bools, Complexes, Floats, Ints, kernel
from voxfold_video.glottis import Fault
from voxfold_video.segmentation.camera import FROM_HALF, Pose
from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_REDUCTION, Greys
from voxfold_video.segmentation.moments import Moment
from voxfold_video.segmentation.outlines import Outlines
from voxfold_video.segmentation.regions import Region
from voxfold_video.segmentation.shadows import OPEN

# An opening smaller than this is no proof that the glottis is in sight, and is too small for its edge to be judged.
MIN_OPENING_PX = 20
# An opening vibrates when its area changes by this share within a moment.
MIN_SWING_SHARE = 0.15
# Tissue that correlates less than this with the last clear view is something else. The second holds where the
# locator sees no glottis.
MIN_LIKENESS = 0.5
MIN_UNAIDED_LIKENESS = 0.75
# Tissue that varies by less than this many greys is too plain to compare, except by its brightness.
PLAIN_GREY = 3.0
MAX_BRIGHTNESS_RATIO = 1.3
# Against the best of late, tissue has lost its contrast or its focus at these shares.
MIN_CONTRAST_SHARE = 0.25
MIN_SHARPNESS_SHARE = 0.5
# The best fades by this factor in each moment with the glottis in sight, so a lasting change becomes the norm.
FADING = 0.99
# The widest opening must be this many greys darker than the tissue, and its edge no wider than this. In a sample
# of the training frames, the extremes were 13.7 greys and 8.1 pixels.
MIN_DEPTH_GREY = 6.0
MAX_EDGE_PX = 9.5
# The tissue within this distance of an opening is its rim.
RIM_PX = 10
# An edge wider than this is blurred too, if it is also this many times the usual one, in which each opening has
# this share.
SHARP_EDGE_PX = 7.0
MAX_EDGE_RATIO = 1.6
USUAL_EDGE_SHARE = 0.3
# A fold swings about this far from the midline.
BORDER_PX = 6
# Glints come and go with the cycle, so greys are cut off at this multiple of the median.
GLINT_RATIO = 1.4
# Detail is measured over this many pixels at half size, above the scale of most noise.
DETAIL_STEP = 2


@dataclass(frozen=True, eq=False)
class _View:
    """A clear view at half size."""

    picture: Greys
    tissue: Greys
    pose: Pose
    level: float


class Inspector:
    """Judges the moments of one recording, in order."""

    def __init__(self) -> None:
        self._view: _View | None = None
        self._best_contrast = self._best_sharpness = 0.0
        self._has_vibrated = False
        self._usual_edge_px = SHARP_EDGE_PX
        self._opening_fault = Fault.NONE

    def forget_view(self) -> None:
        """The camera was lost, so the last clear view cannot be laid over a new frame."""
        self._view = None

    def faults(self, moment: Moment, outlines: Outlines, pose: Pose, region: Region | None) -> Ints:
        """`region` is given when the locator is sure of it."""
        areas_px = outlines.soft.reshape(len(outlines.soft), -1).sum(axis=1, dtype=np.uint32) / OPEN
        widest = int(areas_px.argmax())
        shut = _shut(outlines, moment.darkest.shape)
        view, opens = None, region is not None and areas_px[widest] >= MIN_OPENING_PX
        if region is not None:
            cell = CELL_PX // LOCATOR_REDUCTION
            tissue = region.cells.repeat(cell, 0).repeat(cell, 1)[: len(shut), : shut.shape[1]] * shut
            view = _View(moment.halves[widest], tissue, pose, float(moment.levels[widest]))
        faults = self._judge_tissue(moment, self._view, shut, pose, located=view is not None)
        # A dark furrow can pass for a glottis, but does not vibrate. Single frames have to be taken on trust.
        vibrates = opens and (len(areas_px) == 1 or np.ptp(areas_px) > MIN_SWING_SHARE * areas_px[widest])
        is_first = self._view is None and not self._has_vibrated
        if view is not None and faults.all() and (vibrates or is_first):
            self._view = view
            faults = self._judge_tissue(moment, view, shut, pose, located=True)
        self._has_vibrated |= bool(vibrates)
        if view is not None and faults[widest] == Fault.NONE:
            self._view = view
            if opens:
                self._judge_opening(*_with_rim(moment.frames[widest], outlines, widest))
        faults[faults == Fault.NONE] = self._opening_fault
        return faults

    def _judge_tissue(self, moment: Moment, view: _View | None, shut: Greys, pose: Pose, *, located: bool) -> Ints:
        faults = np.zeros(len(moment.frames), np.int8)
        if view is None:
            return faults + unseen(moment)
        to_now = FROM_HALF.inverse().after(pose).after(view.pose.inverse()).after(FROM_HALF).matrix()
        size = moment.darkest.shape[::-1]
        known = np.asarray(cv2.warpAffine(view.picture, to_now, size), np.uint8)
        tissue = np.asarray(cv2.warpAffine(view.tissue, to_now, size, flags=cv2.INTER_NEAREST), np.uint8)
        if 2 * np.count_nonzero(tissue) <= np.count_nonzero(view.tissue):
            return faults + Fault.OUT_OF_VIEW
        gains = moment.levels / view.level
        (grey, contrast, detail, likeness), known_grey, known_contrast = _compare(
            moment.halves, gains, known, tissue * shut
        )
        sharpness = detail / np.maximum(contrast, PLAIN_GREY)
        if self._best_contrast > 2 * PLAIN_GREY:
            faults[sharpness < MIN_SHARPNESS_SHARE * self._best_sharpness] = Fault.BLUR
            faults[contrast < MIN_CONTRAST_SHARE * self._best_contrast] = Fault.LOW_CONTRAST
        if known_contrast > PLAIN_GREY:
            unlike = likeness < (MIN_LIKENESS if located else MIN_UNAIDED_LIKENESS)
        else:
            unlike = np.abs(np.log((grey + 1) / (known_grey + 1))) > np.log(MAX_BRIGHTNESS_RATIO)
        if unlike.any():
            faults[unlike] = Fault.LOW_CONTRAST if _is_blank(moment) else Fault.HIDDEN
        elif located and len(faults) > 1:
            # The least of a moment holds for the whole cycle, which a single frame's value does not.
            self._best_contrast = max(FADING * self._best_contrast, float(contrast.min()))
            self._best_sharpness = max(FADING * self._best_sharpness, float(sharpness.min()))
        return faults

    def _judge_opening(self, crop: Greys, soft: Greys) -> None:
        """The verdict on the widest opening stands until the next one."""
        depth_grey, edge_px = _opening_quality(crop, soft)
        if depth_grey < MIN_DEPTH_GREY:
            self._opening_fault = Fault.LOW_CONTRAST
        elif edge_px > np.clip(MAX_EDGE_RATIO * self._usual_edge_px, SHARP_EDGE_PX, MAX_EDGE_PX):
            self._opening_fault = Fault.BLUR
        else:
            self._opening_fault = Fault.NONE
        share = USUAL_EDGE_SHARE if self._opening_fault == Fault.NONE else 1 - FADING
        self._usual_edge_px += share * (edge_px - self._usual_edge_px)


def unseen(moment: Moment) -> Fault:
    """The fault of a moment in which no glottis has been found."""
    return Fault.LOW_CONTRAST if _is_blank(moment) else Fault.OUT_OF_VIEW


def leaves_frame(midlines: Complexes, shape: tuple[int, ...]) -> Bools:
    """Whether the middle half of each midline is too near the frame's border for both folds to be seen."""
    points = midlines @ np.array([[0.75, 0.25], [0.25, 0.75]])
    height, width = shape
    beside = np.minimum(points.real, width - 1 - points.real) < BORDER_PX
    return np.asarray((beside | (points.imag < 0) | (points.imag > height - 1)).any(axis=1))


def _is_blank(moment: Moment) -> bool:
    return bool(moment.mean.std() < PLAIN_GREY)


def _shut(outlines: Outlines, shape: tuple[int, ...]) -> Greys:
    """At half size, 1 wherever nothing opens nearby in this moment."""
    shut = np.ones(shape, np.uint8)
    opening = cv2.dilate(outlines.soft.max(axis=0), np.ones((9, 9), np.uint8))[::LOCATOR_REDUCTION, ::LOCATOR_REDUCTION]
    top, left = outlines.top // LOCATOR_REDUCTION, outlines.left // LOCATOR_REDUCTION
    shut[top : top + opening.shape[0], left : left + opening.shape[1]] = opening == 0
    return shut


def _with_rim(frame: Greys, outlines: Outlines, index: int) -> tuple[Greys, Greys]:
    """A crop of the frame and its soft mask, wide enough for the rim of an opening that fills the outlined part."""
    soft, left = outlines.soft[index], max(outlines.left - RIM_PX, 0)
    crop = frame[outlines.top : outlines.top + len(soft), left : outlines.left + soft.shape[1] + RIM_PX]
    wide = np.zeros_like(crop)
    wide[:, outlines.left - left :][:, : soft.shape[1]] = soft
    return crop, wide


def _opening_quality(crop: Greys, soft: Greys) -> tuple[float, float]:
    """How much darker an opening is than its rim, in greys, and the width of its edge in pixels."""
    smooth = cv2.GaussianBlur(crop.astype(np.float32), (5, 5), 1.0)
    inside = (soft > 0).view(np.uint8)
    near = cv2.dilate(inside, np.ones((1, 2 * RIM_PX + 1), np.uint8))
    rows = inside.any(axis=1)
    across, down = (cv2.Sobel(smooth, -1, x, 1 - x, ksize=1, scale=0.5)[rows] for x in (1, 0))
    smooth, inside, near = smooth[rows], inside[rows], near[rows]
    depths = (smooth * near).max(axis=1) - np.where(inside, smooth, 255).min(axis=1)
    slopes = (cv2.magnitude(across, down) * near).max(axis=1)
    return float(depths.mean()), float(depths.mean() / (slopes.mean() + 1e-6))


@kernel
def _compare(frames: Greys, gains: Floats, known: Greys, tissue: Greys) -> tuple[Floats, float, float]:
    """The tissue's mean, deviation, detail and correlation with `known` in each frame; and the first two in `known`."""
    step, apart, width = DETAIL_STEP, np.uint64(DETAIL_STEP), tissue.shape[1]
    rows, columns = np.nonzero(tissue[step:-step, step:-step])
    pixels = (rows + step) * width + columns + step
    found = np.zeros((4, len(frames)))
    if len(pixels) == 0:
        return found, 0.0, 0.0
    greys = known.ravel()[pixels].astype(np.int64)
    glint = GLINT_RATIO * np.median(greys)
    greys = np.minimum(greys, int(glint))
    known_mean, known_deviation = greys.mean(), greys.std()
    for index in range(len(frames)):
        frame, most = frames[index].ravel(), int(glint * gains[index])
        total = squares = detail = products = 0
        for at in range(len(pixels)):
            pixel = np.uint64(pixels[at])
            grey = min(int(np.int64(frame[pixel])), most)
            total += grey
            squares += grey * grey
            products += grey * greys[at]
            beside = min(int(np.int64(frame[pixel - apart])), most) + min(int(np.int64(frame[pixel + apart])), most)
            detail += abs(beside - 2 * grey)
        mean = total / len(pixels)
        deviation = np.sqrt(max(squares / len(pixels) - mean * mean, 0.0))
        likeness = (products / len(pixels) - mean * known_mean) / (deviation * known_deviation + 1e-6)
        found[0, index], found[1, index], found[2, index], found[3, index] = (
            mean,
            deviation,
            detail / len(pixels),
            likeness,
        )
    return found, known_mean, known_deviation
