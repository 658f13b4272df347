import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxfold_video.vibration.frequency_image import FrequencyImages


def literal_image(block, fps):
    """Equations 3.1 to 3.5, pixel by pixel and threshold by threshold."""
    length = len(block)
    turns = np.exp(-2j * np.pi * np.outer(np.arange(length // 2 + 1), np.arange(length)) / length)
    bins, magnitudes = np.zeros(block.shape[1:], int), np.zeros(block.shape[1:])
    for y, x in np.ndindex(bins.shape):
        series = block[:, y, x].astype(float)
        spectrum = np.abs(turns @ ((series / series.mean() - 1) * np.kaiser(length, 0.5)))
        bins[y, x], magnitudes[y, x] = spectrum.argmax(), spectrum.max()
    fast = bins * fps / length >= 70
    main = bins[fast][magnitudes[fast].argmax()]
    for threshold in [0, *np.sort(magnitudes[fast])]:
        if (np.abs(bins[fast & (magnitudes > threshold)] - main) <= 1).all():
            return bins, magnitudes, threshold
    raise AssertionError("the highest threshold leaves no pixel")


def flickering(frequencies_hz, depths, frames=128, fps=4000):
    """A row of pixels, each with its own frequency."""
    waves = np.sin(2 * np.pi * np.outer(np.arange(frames) / fps, frequencies_hz))
    return np.rint(120 * (1 + np.array(depths) * waves)).astype(np.uint8)[:, None]


def images_of(pictures, fps=4000, usable=None, at_once=1000):
    collector = FrequencyImages(fps)
    usable = np.ones(len(pictures), bool) if usable is None else usable
    for start in range(0, len(pictures), at_once):
        collector.add(pictures[start : start + at_once], usable[start : start + at_once])
    return collector.images


@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), at_once=st.integers(1, 300))
def test_images_and_fib_are_the_literal_ones_however_the_pictures_arrive(seed, at_once):
    random = np.random.default_rng(seed)
    pictures = flickering(random.uniform(20, 900, 20), random.uniform(0, 0.8, 20), 300).reshape(300, 4, 5)
    images = images_of(pictures, at_once=at_once)
    assert [(image.start_s, image.end_s) for image in images] == [(0, 0.032), (0.032, 0.064)]
    for image, block in zip(images, (pictures[:128], pictures[128:256]), strict=True):
        bins, magnitudes, fib = literal_image(block, 4000)
        assert np.array_equal(image.bins, bins)
        assert image.magnitudes == pytest.approx(magnitudes, rel=1e-4)
        assert image.fib == pytest.approx(fib, rel=1e-4)


@pytest.mark.parametrize("fps", [1000, 2000, 4000, 6250, 20_000])
def test_fib_is_on_the_published_scale_at_every_rate(fps):
    (image,) = images_of(flickering([187.5, 312.5], [0.8, 0.2], round(0.032 * fps), fps), fps)
    assert image.fib == pytest.approx(0.2 * 128 / 2, rel=0.04)


def test_adjacent_bins_and_slow_changes_are_no_second_mode():
    (image,) = images_of(flickering([200, 206, 31], [0.8, 0.7, 0.9]))
    assert image.bins.tolist() == [[6, 7, 1]]
    assert image.fib == 0
    assert image.frequencies_hz().tolist() == [[187.5, 218.75, None]]
    assert image.frequencies_hz(threshold=100).count() == 0


def test_a_harmonic_raises_fib_but_not_fib_without_harmonics():
    (image,) = images_of(flickering([200, 400, 600, 281.25], [0.8, 0.4, 0.4, 0.1]))
    assert image.fib > 20
    assert image.fib_without_harmonics == pytest.approx(6.4, rel=0.04)


def test_blocks_start_again_after_an_unusable_frame():
    images = images_of(flickering([200], [0.5], 400), usable=np.arange(400) != 99, at_once=64)
    assert [image.start_s * 4000 for image in images] == pytest.approx([100, 228])


def test_black_pixels_have_no_magnitude():
    (image,) = images_of(np.zeros((128, 2, 2), np.uint8))
    assert (image.fib, image.magnitudes.max()) == (0, 0)
