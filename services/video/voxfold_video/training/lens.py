"""Examples as other cameras would have seen other larynges, since a hundred videos are few to learn from."""

from collections.abc import Sequence

import cv2
import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_video.segmentation.inputs import Greys, log_light
from voxfold_video.training.examples import Example

# Shares of the pictures. Those that keep the camera's own pixels are sharper than any that are interpolated.
OWN_PIXELS, UPSIDE_DOWN, BLURRED, FIBRES, GLINTS = 0.15, 0.12, 0.15, 0.1, 0.2
BEND_PX = 2.5
BEND_SPACING_PX = 28
NOISE_SAMPLES = 1 << 20


class Lens:
    """Takes pictures of `shape`, aimed at most `off_centre_px` (rows, columns) from an example's region."""

    def __init__(self, shape: tuple[int, int], off_centre_px: tuple[int, int], random: np.random.Generator) -> None:
        self._shape, self._off_centre_px, self._random = shape, off_centre_px, random
        self._pixels = np.indices(shape, np.float32)[::-1].copy()
        self._noise = random.standard_normal(NOISE_SAMPLES, np.float32)

    def look(self, example: Example, target: Greys) -> tuple[Greys, Greys]:
        """The frame and its target, mirrored, turned, stretched and bent alike."""
        random, pixels = self._random, self._pixels
        left, top, width, height = example.box if example.box[2] else (0, 0, *example.frame.shape[::-1])
        aim = np.array([left + width * random.uniform(0.3, 0.7), top + height * random.uniform(0.2, 0.8)])
        linear = np.diag([1.0 - 2 * random.integers(2), -1.0 if random.random() < UPSIDE_DOWN else 1.0])
        if random.random() > OWN_PIXELS:
            angle = random.normal(0, 0.25)
            turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            linear *= np.exp(random.uniform(-0.45, 0.4) + random.uniform((-0.2, -0.15), (0.3, 0.15)))
            linear = linear @ turn
            knots = random.normal(0, BEND_PX, (2, *(side // BEND_SPACING_PX + 1 for side in self._shape)))
            pixels = pixels + np.stack([cv2.resize(part, self._shape[::-1]) for part in knots.astype(np.float32)])
        centre = (np.array(self._shape) / 2 + random.triangular(-1, 0, 1, 2) * self._off_centre_px)[::-1]
        rows = np.column_stack([linear, np.rint(aim - linear @ centre)])
        x, y = (cv2.addWeighted(pixels[0], by_x, pixels[1], by_y, shift) for by_x, by_y, shift in rows)
        frame, target = (
            np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR), np.uint8) for image in (example.frame, target)
        )
        return frame, target

    def film(self, lights: Sequence[Floats]) -> Floats:
        """Network inputs from greys over their levels, with another gamma, lighting, glare, haze and noise."""
        batch = np.stack([self._with_flaws(light) for light in lights])
        count, height, width = batch.shape

        def each(low: float, high: float) -> Floats:
            return self._random.uniform(low, high, (count, 1, 1)).astype(np.float32)

        fields = self._random.normal(0, 0.15, (count, 5, 4)).astype(np.float32)
        lighting = np.stack([cv2.resize(field, (width, height)) for field in fields])
        batch = np.exp(np.log(batch + np.float32(1e-4)) * np.exp(each(-0.3, 0.3)) + lighting + each(-0.5, 0.5))
        mean = batch.mean(axis=(1, 2), keepdims=True)
        batch = np.minimum(batch, mean * np.exp(each(0.4, 4))) + mean * 0.3 * each(0, 1) ** 4
        start = self._random.integers(NOISE_SAMPLES - batch.size)
        batch += self._noise[start : start + batch.size].reshape(batch.shape) * (mean * 0.1 * each(0, 1) ** 3)
        return log_light(np.maximum(batch, 0))[:, None]

    def _with_flaws(self, light: Floats) -> Floats:
        """Sometimes glints on the wet tissue, poor focus, or a fibrescope's honeycomb."""
        random, (height, width) = self._random, light.shape
        if random.random() < GLINTS:
            spots = np.zeros_like(light)
            spots[random.integers(height, size=6), random.integers(width, size=6)] = random.uniform(2, 20, 6)
            light = light * (
                1 + cv2.GaussianBlur(spots, (9, 9), random.uniform(0.7, 1.5), None, random.uniform(0.7, 2))
            )
        if random.random() < BLURRED:
            light = np.asarray(cv2.GaussianBlur(light, (7, 7), random.uniform(0.5, 1.4)))
        if random.random() < FIBRES:
            angles = random.uniform(0, np.pi) + np.arange(3) * np.pi / 3
            waves = 2 * np.pi / random.uniform(2, 5) * np.stack([np.cos(angles), np.sin(angles)])
            phases = self._pixels[:, :height, :width].reshape(2, -1).T @ waves.astype(np.float32)
            depths = random.uniform(0, 0.22, 3).astype(np.float32)
            light = light * (1 + (np.cos(phases) @ depths).reshape(light.shape))
        return light
