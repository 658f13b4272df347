"""The rig's rigid folds: where their shafts must be to show the model's margins.

Lengths are the rig's own, `FoldShape.scale` times life size. Arrays have the left and the right fold on their first
axis. A margin is the distance from the midline of an arc's innermost point.
"""

import math
from dataclasses import astuple, dataclass

import numpy as np

from voxfold_phonation.arrays import Floats

HOLD_GAP_MM = 1.0
"""What the thesis's rig keeps between its folds while the model's folds are in contact."""


@dataclass(frozen=True)
class FoldShape:
    """Two circular arcs joined by their common tangent: the medial part of Scherer's M5 fold (thesis figure 3.6)."""

    scale: float = 7.5
    lower_arm_mm: float = 15.11
    """From the shaft straight down to the lower arc's centre."""
    lower_radius_mm: float = 22.23
    upper_arm_mm: float = 17.07
    upper_radius_mm: float = 14.29
    upper_angle_deg: float = 27.71
    """How far the upper arm leans from the vertical towards the midline."""

    def __post_init__(self) -> None:
        *sizes, angle_deg = astuple(self)
        if not (all(0 < size < math.inf for size in sizes) and 0 <= angle_deg < 90):
            raise ValueError("the scale, arms and radii must be above 0, and upper_angle_deg from 0 to under 90")

    @property
    def span_mm(self) -> float:
        """The distance between the two centres."""
        return math.hypot(*self._between_centres_mm)

    @property
    def lean_rad(self) -> float:
        """The turn at which the two centres are above each other."""
        return math.atan2(*self._between_centres_mm)

    @property
    def _between_centres_mm(self) -> tuple[float, float]:
        angle = math.radians(self.upper_angle_deg)
        return self.upper_arm_mm * math.sin(angle), self.lower_arm_mm + self.upper_arm_mm * math.cos(angle)


THESIS_SHAPE = FoldShape()


@dataclass(frozen=True, eq=False)
class Pose:
    """Each shaft's distance from the midline, and its turn, which is positive where the glottis diverges upwards."""

    s_mm: Floats
    theta_rad: Floats


def pose_of(upper_mm: Floats, lower_mm: Floats, shape: FoldShape = THESIS_SHAPE) -> Pose:
    """Invert equation 3.1 of the thesis, whose two rows are exchanged there. NaN where no turn gives the margins."""
    with np.errstate(invalid="ignore"):
        sine = (upper_mm + shape.upper_radius_mm - lower_mm - shape.lower_radius_mm) / shape.span_mm
        theta_rad = shape.lean_rad + np.arcsin(sine)
    return Pose(lower_mm + shape.lower_radius_mm + shape.lower_arm_mm * np.sin(theta_rad), theta_rad)


def margins_of(pose: Pose, shape: FoldShape = THESIS_SHAPE) -> tuple[Floats, Floats]:
    """The upper and the lower margins."""
    upper_rad = math.radians(shape.upper_angle_deg) - pose.theta_rad
    return (
        pose.s_mm - shape.upper_arm_mm * np.sin(upper_rad) - shape.upper_radius_mm,
        pose.s_mm - shape.lower_arm_mm * np.sin(pose.theta_rad) - shape.lower_radius_mm,
    )


def gap_mm(upper_mm: Floats, lower_mm: Floats) -> Floats:
    """The gap seen from straight above, negative in contact. No two points of the folds are closer than this."""
    left, right = np.minimum(upper_mm, lower_mm)
    return np.asarray(left + right)


def hold_apart(upper_mm: Floats, lower_mm: Floats, hold_mm: float = HOLD_GAP_MM) -> tuple[Floats, Floats]:
    """Slide both folds outwards by as much as keeps `hold_mm` between them. Their turns go on following the model."""
    shift_mm = np.maximum(0, hold_mm - gap_mm(upper_mm, lower_mm)) / 2
    return upper_mm + shift_mm, lower_mm + shift_mm
