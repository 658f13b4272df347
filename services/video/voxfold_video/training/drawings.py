"""Drawn examples. Clinical frames all show a larynx, so these teach what is none, and what a model larynx is like."""

import cv2
import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import Greys
from voxfold_video.training.examples import Example

SIDE_PX = 256


def no_larynx(random: np.random.Generator) -> Example:
    """Clouds, noise, stripes, boxes, discs, writing, bars or patches."""
    picture = _clouds(random, random.choice([0.02, 0.2, 0.6]))
    kind = random.integers(8)
    if kind == 0:
        y, x = np.mgrid[:SIDE_PX, :SIDE_PX]
        angle = random.choice([0, random.uniform(0, np.pi)])
        waves = np.sin((x * np.cos(angle) + y * np.sin(angle)) / random.uniform(1, 15))
        picture *= 1 + random.uniform(0.3, 0.9) * np.tanh(waves * random.uniform(1, 8))
    frame = _grey(picture)
    for _ in range(random.integers(1, 12)):
        x0, y0, width, height = (int(value) for value in random.integers((0, 0, 40, 20), (230, 230, 150, 60)))
        grey = int(random.integers(256))
        if kind == 1:
            cv2.rectangle(frame, (x0, y0, width, height), grey, cv2.FILLED)
        elif kind == 2:
            cv2.circle(frame, (x0, y0), height, grey, cv2.FILLED)
        elif kind == 3:
            text = "".join(map(chr, random.integers(48, 123, 8)))
            cv2.putText(frame, text, (x0 - 60, y0), cv2.FONT_HERSHEY_SIMPLEX, height / 40, grey, 2)
        elif kind == 4:
            frame[:, x0 : x0 + int(random.integers(2, 60))] = grey
        elif kind == 5:
            patch = np.s_[y0 : y0 + width, x0 : x0 + 2 * height]
            frame[patch] = _grey(_clouds(random, 0.1) * random.uniform(0.5, 1.6))[patch]
    frame = _grey(frame + random.normal(0, random.choice([1, 4, 25, 90], p=[0.45, 0.3, 0.1, 0.15]), frame.shape))
    return Example(frame, np.zeros_like(frame), np.zeros_like(frame))


def covered(example: Example, random: np.random.Generator) -> Example:
    """A clinical frame with other tissue over its folds."""
    side = int(random.integers(35, 70))
    softness = int(random.choice((1, 7, 15)))
    cover = cv2.blur(cv2.dilate(example.region, np.ones((side, side), np.uint8)), (softness, softness)) / np.float32(
        255
    )
    _, _, width, height = cv2.boundingRect(cover.astype(np.bool_).view(np.uint8))
    axis = int(random.integers(2))
    other = np.roll(example.frame, random.choice((-1, 1)) * (height, width)[axis], axis)
    frame = _grey(np.asarray(example.frame * (1 - cover) + other * cover, np.float32))
    return Example(frame, np.zeros_like(frame), np.zeros_like(frame))


def model_larynx(random: np.random.Generator) -> Example:
    """A dark spindle between plain folds, as a silicone model or a simulation shows it."""
    y, x = np.mgrid[:SIDE_PX, :SIDE_PX] - SIDE_PX / 2
    along = np.clip(y / random.uniform(25, 75), -1, 1)
    outline = (1 - along**2) ** random.uniform(0.5, 1.2)
    reach_px = random.uniform(3, 14)

    phases = random.uniform(0, 2 * np.pi) + np.array([0, random.normal(0, 1)])[:, None, None]
    phases = phases + random.normal(0, 1) * along
    rest = random.uniform(0.2, 0.6)
    # The lower margins lead the upper ones. While the folds close, the wall between them shows, and is no gap.
    upper_px, lower_px = (
        reach_px * outline * (rest + (1 - rest) * np.sin(phases + lead)) for lead in (0, random.uniform(0, 1.4))
    )

    def between(left_px: Floats, right_px: Floats) -> Floats:
        return np.asarray(np.clip(np.minimum(x + 0.5, right_px) - np.maximum(x - 0.5, -left_px), 0, 1))

    gap = between(*np.minimum(upper_px, lower_px))
    folds = np.exp(-(((x / random.uniform(20, 50)) ** 2 + (y / random.uniform(60, 110)) ** 2) ** 2))
    tissue = _clouds(random, random.choice([0.01, 0.08, 0.2])) * (1 + random.choice([0, 0.3, 0.8]) * folds)
    surface = tissue * (1 - random.uniform(0, 0.45) * between(*upper_px))
    picture = surface + (tissue * random.uniform(0.03, 0.3) - surface) * gap
    frame = _grey(np.asarray(cv2.GaussianBlur(picture, (5, 5), random.uniform(0.2, 0.9)), np.float32))
    return Example(frame, _grey(255 * gap), _grey(255 * between(reach_px * outline, reach_px * outline)))


def _clouds(random: np.random.Generator, contrast: float) -> Floats:
    coarse = random.normal(0, contrast, (int(2 ** random.uniform(2, 5.5)),) * 2)
    return random.uniform(60, 150) * np.exp(cv2.resize(coarse, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC))


def _grey(picture: Floats) -> Greys:
    return np.clip(np.rint(picture), 0, 255).astype(np.uint8)
