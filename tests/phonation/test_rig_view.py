import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxfold_phonation.rig_folds import THESIS_SHAPE, pose_of
from voxfold_phonation.rig_view import View, edge_readings_mm, read_width_mm


def arcs_of(pose, shape=THESIS_SHAPE):
    """The upper and the lower arcs: their centres, outwards from the midline and up from the shafts, and radii."""
    upper, lower = math.radians(shape.upper_angle_deg) - pose.theta_rad, pose.theta_rad
    return (
        (pose.s_mm - shape.upper_arm_mm * np.sin(upper), shape.upper_arm_mm * np.cos(upper), shape.upper_radius_mm),
        (pose.s_mm - shape.lower_arm_mm * np.sin(lower), -shape.lower_arm_mm * np.cos(lower), shape.lower_radius_mm),
    )


def projected(x_mm, z_mm, view):
    tilt = math.radians(view.tilt_deg)
    depth = view.distance_mm - x_mm * math.sin(tilt) - z_mm * math.cos(tilt)
    return (x_mm * math.cos(tilt) - z_mm * math.sin(tilt)) / depth


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.floats(0.5, 7), min_size=4, max_size=4), st.floats(-20, 20), st.floats(150, 3000))
def test_an_edge_is_the_innermost_of_the_folds_projected_points(margins_mm, tilt_deg, distance_mm):
    upper_mm, lower_mm = np.reshape(margins_mm, (2, 2, 1))
    view, turn = View(tilt_deg, distance_mm), np.linspace(0, 2 * np.pi, 20_000)
    centre_mm = view.ruler_height_mm * math.tan(math.radians(tilt_deg))
    per_mm = np.ptp(projected(centre_mm + np.array([-5e-4, 5e-4]), view.ruler_height_mm, view)) * 1000
    for side, sign in enumerate((-1, 1)):
        outlines = [
            sign * projected(sign * outward_mm[side] + rim.real, height_mm[side] + rim.imag, view)
            for outward_mm, height_mm, radius_mm in arcs_of(pose_of(upper_mm, lower_mm))
            for rim in [radius_mm * np.exp(1j * turn)]
        ]
        assert edge_readings_mm(upper_mm, lower_mm, view)[side, 0] == pytest.approx(np.min(outlines) / per_mm, abs=1e-4)
    marks_mm = np.array([-8.0, 0, 9])
    assert view.on_ruler_mm(projected(marks_mm, view.ruler_height_mm, view) / per_mm) == pytest.approx(
        marks_mm, abs=1e-6
    )


@pytest.mark.parametrize(("tilt_deg", "seen_mm"), [(0, 9), (5, 6.1928), (10, 3.0605)])
def test_a_distant_camera_reads_the_seen_width_off_a_ruler_that_is_foreshortened_too(tilt_deg, seen_mm):
    margins_mm = np.full((2, 1), 4.5 / 7.5)
    read_mm = 7.5 * read_width_mm(margins_mm, margins_mm, View(tilt_deg))
    assert read_mm * math.cos(math.radians(tilt_deg)) == pytest.approx(seen_mm, abs=1e-4)
