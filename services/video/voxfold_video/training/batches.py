"""Batches of examples, each seen through another camera: turned, stretched, lit, blurred and noisy."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import CELL_PX, LOCATOR_REDUCTION, Greys, log_light
from voxfold_video.training import drawings
from voxfold_video.training.examples import Example

Batches = Iterator[tuple[Floats, Floats]]
"""Inputs and targets, both of shape (examples, 1, height, width)."""

OUTLINER_BATCH = 48
OUTLINER_SHAPE = (96, 48)
LOCATOR_BATCH = 24
LOCATOR_SHAPE = (256, 192)
DRAWINGS = 200
# Frames of one video are much alike, so a video counts by this power of its number of frames.
VIDEO_WEIGHT_POWER = 0.5
# The locator's target reaches this far beyond the region, so that a thin glottis fills its cells.
REGION_MARGIN_PX = 6


def outliner_batches(videos: Sequence[Sequence[Example]], random: np.random.Generator) -> Batches:
    """Crops around the glottis, and their masks."""
    pool, chances = _pool(videos, random, model_share=0.03, no_larynx_share=0.0)
    noise = random.standard_normal(1 << 20, np.float32)
    while True:
        chosen = [pool[index] for index in random.choice(len(pool), OUTLINER_BATCH, p=chances)]
        crops, masks = [], []
        for example in chosen:
            view = _view(example, OUTLINER_SHAPE, (18, 10), random)
            crops.append(_warped(example.frame, view, OUTLINER_SHAPE) / np.float32(example.level))
            masks.append(_warped(example.mask, view, OUTLINER_SHAPE))
        yield _filmed(crops, noise, random), np.stack(masks)[:, None] / np.float32(255)


def locator_batches(videos: Sequence[Sequence[Example]], random: np.random.Generator) -> Batches:
    """Most of a frame at half size, and the cells of its region."""
    pool, chances = _pool(videos, random, model_share=0.04, no_larynx_share=0.1)
    noise = random.standard_normal(1 << 20, np.float32)
    margin = np.ones((2 * REGION_MARGIN_PX + 1,) * 2, np.uint8)
    while True:
        pictures, cells = [], []
        for index in random.choice(len(pool), LOCATOR_BATCH, p=chances):
            example = pool[index]
            view = _view(example, LOCATOR_SHAPE, (140, 100), random)
            picture = _shrunk(_warped(example.frame, view, LOCATOR_SHAPE), LOCATOR_REDUCTION)
            pictures.append(picture / np.float32(example.level))
            cells.append(_shrunk(np.asarray(cv2.dilate(_warped(example.region, view, LOCATOR_SHAPE), margin)), CELL_PX))
        yield _filmed(pictures, noise, random), np.stack(cells)[:, None] / np.float32(255)


def _pool(
    videos: Sequence[Sequence[Example]], random: np.random.Generator, *, model_share: float, no_larynx_share: float
) -> tuple[list[Example], Floats]:
    """The examples whose glottis has a known place, then drawn ones, with the chance of each."""
    placed = [[example for example in video if example.region.any()] for video in videos]
    pool = [example for video in placed for example in video]
    weights = np.array([len(video) ** (VIDEO_WEIGHT_POWER - 1) for video in placed for _ in video])
    chances = list(weights / weights.sum() * (1 - model_share - no_larynx_share))
    count = min(DRAWINGS, len(pool))
    for draw, share in (drawings.model_larynx, model_share), (drawings.no_larynx, no_larynx_share):
        if share:
            pool += [draw(random) for _ in range(count)]
            chances += [share / count] * count
    return pool, np.array(chances)


def _view(
    example: Example, shape: tuple[int, int], off_centre_px: tuple[int, int], random: np.random.Generator
) -> Floats:
    """A random affine map from the frame to a picture of `shape` that looks at some part of the region."""
    left, top, width, height = example.box if example.box[2] else (0, 0, *example.frame.shape[::-1])
    aim = np.array([left + width * random.uniform(0.3, 0.7), top + height * random.uniform(0.2, 0.8)])
    linear = np.diag([random.choice((-1.0, 1.0)), -1.0 if random.random() < 0.12 else 1.0])
    # Some views keep the camera's own pixels, which are sharper than any that are interpolated.
    if random.random() > 0.2:
        angle = random.normal(0, 0.25)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        stretch = np.diag(np.exp(random.uniform(-0.4, 0.45) + random.uniform((-0.3, -0.15), (0.2, 0.15))))
        linear = turn @ stretch @ linear
    target = (np.array(shape) / 2 + random.triangular(-1, 0, 1, 2) * off_centre_px)[::-1]
    return np.column_stack([linear, np.rint(target - linear @ aim)])


def _warped(image: Greys, view: Floats, shape: tuple[int, int]) -> Greys:
    return np.asarray(cv2.warpAffine(image, view, shape[::-1]))


def _shrunk(image: Greys, factor: int) -> Greys:
    return np.asarray(cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA))


def _filmed(lights: list[Floats], noise: Floats, random: np.random.Generator) -> Floats:
    """Network inputs with another focus, gamma, lighting, glare, haze and noise."""
    for light in lights:
        if random.random() < 0.2:
            cv2.GaussianBlur(light, (7, 7), random.uniform(0.5, 1.5), light)
    batch = np.stack(lights)
    count, height, width = batch.shape

    def each(low: float, high: float) -> Floats:
        return random.uniform(low, high, (count, 1, 1)).astype(np.float32)

    lighting = np.stack(
        [cv2.resize(field, (width, height)) for field in random.normal(0, 0.15, (count, 4, 3)).astype("f")]
    )
    batch = np.exp(np.log(batch + np.float32(1e-4)) * np.exp(each(-0.35, 0.3)) + lighting + each(-0.5, 0.5))
    mean = batch.mean(axis=(1, 2), keepdims=True)
    batch = np.minimum(batch, mean * np.exp(each(0.4, 4))) + mean * 0.4 * each(0, 1) ** 4
    start = random.integers(len(noise) - batch.size)
    batch += noise[start : start + batch.size].reshape(batch.shape) * (mean * 0.1 * each(0, 1) ** 3)
    return log_light(np.maximum(batch, 0))[:, None]
