"""Each kernel against its slow, obvious twin."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates
from scipy.special import expit

from voxfold_video.glottis import POSITIONS
from voxfold_video.segmentation import faults, inputs, moments, outlines, pictures
from voxfold_video.segmentation.edges import edges

quick = settings(max_examples=20, deadline=None, derandomize=True)
shapes = st.tuples(st.integers(1, 4), st.integers(1, 40), st.integers(1, 40))


def greys(shape):
    return np.random.default_rng(shape).integers(256, size=shape, dtype=np.uint8)


@quick
@given(shapes, st.integers(1, 4))
def test_a_reduced_pixel_is_the_mean_of_its_square(shape, factor):
    frames = greys(shape)
    small = inputs.reduced(frames, factor)
    y, x = (np.minimum(np.arange(new * factor), old - 1) for new, old in zip(small.shape[1:], shape[1:], strict=True))
    squares = frames[:, y][:, :, x].reshape(shape[0], -(-shape[1] // factor), factor, -1, factor)
    assert small == pytest.approx(squares.mean(axis=(2, 4)), abs=0.51)


@quick
@given(shapes, st.floats(0, 0.99), st.floats(0, 0.99))
def test_a_networks_input_is_the_log_of_grey_over_the_level(shape, down, across):
    frames, top, left = greys(shape), int(down * shape[1]), int(across * shape[2])
    rows = frames[:, :: inputs.LEVEL_STEP_PX].astype(float)
    levels = (1 + (rows**2).sum(axis=(1, 2))) / (1 + rows.sum(axis=(1, 2)))
    crops = np.pad(frames, ((0, 0), (0, 16), (0, 8)))[:, top : top + 16, left : left + 8]
    found = inputs.network_input(frames, inputs.levels(frames), top, left, 16, 8)
    assert found[:, 0] == pytest.approx(inputs.log_light(crops / levels[:, None, None]), abs=1e-5)


@quick
@given(shapes)
def test_a_moment_has_the_least_and_the_mean_grey_of_its_frames(shape):
    darkest, mean = moments._darkest_and_mean(greys(shape))
    assert (darkest == greys(shape).min(axis=0)).all()
    assert mean == pytest.approx(greys(shape).mean(axis=0))


@quick
@given(st.integers(1, 19), st.floats(0, 1))
def test_a_moment_ends_when_enough_tiles_change(at, share):
    tiles = np.full((20, 100), 100, np.uint8)
    tiles[at:, : int(100 * share)] = 130
    expected = at if int(100 * share) > 100 * moments.CHANGED_TILES else 20
    assert moments._steady_count(tiles, np.ones(20, np.float32)) == expected


@quick
@given(shapes)
def test_the_step_between_pictures_is_their_change_over_their_slope(shape):
    tiles, most = greys((shape[0] + 1, *shape[1:])) // 8, moments.MAX_SLOPE_GREY
    flat, squares = tiles.reshape(len(tiles), -1).astype(int), 0
    for apart in 1, shape[2]:
        slopes = np.clip(flat[:-1, 2 * apart :] - flat[:-1, : -2 * apart], -2 * most, 2 * most)
        changes = np.clip(np.diff(flat, axis=0)[:, apart:-apart], -most, most)
        squares += ((changes * np.sign(slopes)).sum(axis=1) / ((np.abs(slopes) + 1).sum(axis=1) + 1)) ** 2
    assert moments._steps_px(tiles[1:], tiles[0]) == pytest.approx(2 * moments.TILE_PX * np.sqrt(squares))


@quick
@given(shapes)
def test_a_soft_mask_is_the_stretched_probability_inside_the_region(shape):
    (count, height, width), (rows, columns) = shape, inputs.OUTLINER_PATCH
    logits, inside = greys((count, 40, 40)).astype(np.float32) / 25 - 5, greys(shape[1:]) % 2
    patches = np.stack([logits[:, y::rows, x::columns] for y in range(rows) for x in range(columns)], axis=1)
    shares = np.clip((expit(logits[:, :height, :width]) - outlines.DOUBT) / (1 - 2 * outlines.DOUBT), 0, 1)
    soft = outlines._woven(outlines._shares(patches), inside)
    assert soft == pytest.approx(outlines.OPEN * shares * inside, abs=0.51)


@quick
@given(shapes, st.complex_numbers(max_magnitude=20), st.complex_numbers(max_magnitude=2))
def test_pictures_are_bilinear_samples(shape, middle, step):
    frames, each = greys(shape), np.ones(shape[0], complex)
    rows, columns = np.indices((9, 6))
    points = middle + step * (columns - 2.5 + 1j * (rows - 4))
    expected = [map_coordinates(frame, [points.imag, points.real], float, 1, "nearest") for frame in frames]
    found = pictures._sampled(frames, middle * each, step * each, 1j * step * each, 9, 6)
    assert found == pytest.approx(np.array(expected), abs=1)


def test_the_tissues_statistics_are_numpys():
    frames, known, tissue = greys((3, 20, 30)), greys((20, 30)), np.zeros((20, 30), np.uint8)
    tissue[4:15, 5:20] = 1
    most = int(faults.GLINT_RATIO * np.median(known[4:15, 5:20]))
    found, *known_found = faults._compare(frames, np.ones(3, np.float32), known, tissue)
    known = np.minimum(known[4:15, 5:20], most).ravel()
    assert known_found == pytest.approx([known.mean(), known.std()])
    for frame, statistics in zip(np.minimum(frames, most).astype(float), found.T, strict=True):
        part = frame[4:15, 5:20]
        bend = sum(np.roll(frame, step, 1) - frame for step in (-faults.DETAIL_STEP, faults.DETAIL_STEP))[4:15, 5:20]
        expected = part.mean(), part.std(), np.abs(bend).mean(), np.corrcoef(part.ravel(), known)[0, 1]
        assert statistics == pytest.approx(expected)


@quick
@given(st.floats(-0.6, 0.6), st.floats(-2, 6), st.floats(1, 8))
def test_the_edges_of_a_finely_drawn_gap_are_where_they_were_drawn(tilt, right_px, width_px):
    start, down = 50.3 + 20.6j, 1j * np.exp(1j * tilt)
    y, x = (np.indices((800, 800)) + 0.5) / 8 - 0.5
    across = ((x + 1j * y - start) / (-1j * down)).real
    gap = ((across < right_px) & (across > right_px - width_px)).reshape(100, 8, 100, 8).mean(axis=(1, 3))
    soft = np.rint(outlines.OPEN * gap).astype(np.uint8)[None, 6:, 4:]
    right, left = edges(outlines.Outlines(soft.copy(), 6, 4), np.array([[start, start + 50 * down]]))
    assert right == pytest.approx(np.full((1, POSITIONS), right_px), abs=0.3)
    assert left == pytest.approx(np.full((1, POSITIONS), width_px - right_px), abs=0.3)
