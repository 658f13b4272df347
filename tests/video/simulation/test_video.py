import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import periodogram

from voxfold_video.simulation.recipe import EXAMPLES, Axis, Recipe
from voxfold_video.simulation.video import Simulation

STEADY = {"jitter_percent": 0, "duration_s": 0.2}


def strongest_hz(values, rate_hz=4000):
    frequencies_hz, power = periodogram(values, rate_hz, "hann", 4 * len(values))
    return frequencies_hz[power.argmax()]


@pytest.mark.parametrize(
    ("axis", "expected_hz"), [(Axis.LEFT_RIGHT, [180, 180, 250, 250]), (Axis.ANTERIOR_POSTERIOR, [250, 180, 250, 180])]
)
def test_each_part_runs_at_its_own_frequency(axis, expected_hz):
    glottis = Simulation(Recipe(axis=axis, f2_hz=250, **STEADY)).glottis()
    found_hz = [strongest_hz(edge[:, place]) for edge in (glottis.left_px, glottis.right_px) for place in (64, 192)]
    assert found_hz == pytest.approx(expected_hz, abs=1)


@pytest.mark.parametrize("lag_deg", [0, 40, 80])
def test_the_lag_between_upper_and_lower_margins_shortens_the_open_phase_by_itself(lag_deg):
    recipe = Recipe(axis=Axis.SUPERIOR_INFERIOR, phase_deg=lag_deg, vertical_phase_deg=0, gap=0, f1_hz=173, **STEADY)
    open_share = np.mean(sum(Simulation(recipe).glottis().areas_px) > 0.01)
    assert open_share == pytest.approx(0.5 - lag_deg / 360, abs=0.01)


def test_upper_and_lower_margins_at_different_frequencies_make_unequal_cycles():
    area = sum(Simulation(Recipe(axis=Axis.SUPERIOR_INFERIOR, f1_hz=200, f2_hz=300, **STEADY)).glottis().areas_px)
    assert area[40:] == pytest.approx(area[:-40], abs=0.1)
    assert np.abs(area[20:] - area[:-20]).max() > area.max() / 3


def test_the_folds_are_in_step_outside_the_diplophonic_span():
    simulation = Simulation(Recipe(f2_hz=247, onset_s=0.1, offset_s=0.3))
    glottis = simulation.glottis()
    apart_px = np.abs(glottis.left_px - glottis.right_px).max(axis=1)
    assert max(apart_px[:400].max(), apart_px[1330:].max()) < 0.01 < 3 < apart_px[400:1200].max()
    assert [(span.kind, span.end_s, span.f1_hz, span.f2_hz) for span in simulation.spans()] == [
        ("regular", 0.1, 180, None),
        ("diplophonic", 0.3, 180, 247),
        ("regular", 0.5, 180, None),
    ]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    axis=st.sampled_from(Axis),
    f2_hz=st.none() | st.floats(200, 600),
    phase_deg=st.floats(-180, 180),
    gap=st.floats(0, 2),
    amplitude_ratio=st.floats(0.1, 1),
)
def test_the_folds_never_overlap(**recipe):
    glottis = Simulation(Recipe(duration_s=0.05, **recipe)).glottis()
    assert (glottis.left_px + glottis.right_px).min() > -1e-5


def test_the_dark_gap_has_the_true_area_with_the_left_fold_on_the_right():
    recipe = Recipe(f2_hz=260, gap=1.2, vertical_phase_deg=0, duration_s=0.05, size_px=192, tilt_deg=0, drift_px=0)
    simulation = Simulation(recipe)
    dark = np.concatenate(list(simulation.blocks()))[:, 64:128, 82:110] < 80
    left_px, right_px = simulation.glottis().areas_px
    assert np.abs(dark[..., 14:].sum(axis=(1, 2)) - left_px).mean() < 0.1 * left_px.mean()
    assert np.abs(dark[..., :14].sum(axis=(1, 2)) - right_px).mean() < 0.1 * right_px.mean()


def test_the_same_seed_gives_the_same_frames_and_another_seed_others():
    recipe = Recipe(duration_s=0.05, fps=1000, size_px=128)
    first, again, other = (np.concatenate(list(Simulation(recipe, seed=seed).blocks())) for seed in (1, 1, 2))
    assert (first.shape, first.dtype) == ((50, 128, 128), np.uint8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_sound_holds_both_frequencies_and_keeps_time_with_the_area():
    simulation = Simulation(EXAMPLES["two-folds"])
    samples = simulation.sound(16_000)
    frequencies_hz, power = periodogram(samples[4000:], 16_000, "hann")
    lines = [power[np.abs(frequencies_hz - hz) < 4].max() for hz in (190, 245, 218)]
    assert (len(samples), np.abs(samples).max()) == (8000, pytest.approx(0.5))
    assert min(lines[:2]) > 30 * lines[2]
    slope = np.gradient(sum(simulation.glottis().areas_px))
    matches = [np.dot(slope[100:-100], np.roll(samples[::4], -lag)[100:-100]) for lag in range(-50, 51)]
    assert 0 <= np.argmax(matches) - 50 <= 4


def test_folds_that_never_part_make_no_sound():
    with pytest.raises(ValueError, match="makes no sound"):
        Simulation(Recipe(phase_deg=180, gap=0, **STEADY)).sound()


@pytest.mark.parametrize(
    ("recipe", "rule"),
    [
        ({"f1_hz": math.nan}, "frequencies must be"),
        ({"f2_hz": 180}, "must differ"),
        ({"f2_hz": 200, "amplitude_ratio": 0}, "a still part"),
        ({"onset_s": 0.3, "offset_s": 0.2}, "the onset must come before"),
        ({"fps": 25}, "capture rate"),
        ({"size_px": 255}, "even number"),
        ({"drift_px": -1}, "drift"),
    ],
)
def test_a_recipe_that_cannot_be_made_is_refused(recipe, rule):
    with pytest.raises(ValueError, match=rule):
        Recipe(**recipe)
