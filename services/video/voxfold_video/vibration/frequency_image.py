"""Frequency Images and the Frequency Image Bimodality (Aichinger 2014, section 3.2)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxfold_phonation.arrays import Bools, Floats
from voxfold_video.vibration.dominant import find_dominant

PUBLISHED_FRAMES = 128
BLOCK_S = PUBLISHED_FRAMES / 4000
KAISER_BETA = 0.5
HIGH_PASS_HZ = 70


@dataclass(frozen=True, eq=False)
class FrequencyImage:
    """One block. Magnitudes are scaled to a block of 128 frames, so the published thresholds hold at every rate."""

    start_s: float
    end_s: float
    bins: NDArray[np.uint16]
    """Each pixel's dominant frequency, in cycles a block (eq. 3.2)."""
    magnitudes: Floats
    """Eq. 3.3."""
    fib: float
    """The greatest magnitude outside the main mode (eq. 3.5). Adjacent bins are one mode."""
    fib_without_harmonics: float
    """The same, when multiples of the main frequency, which the mucosal wave causes, belong to the main mode."""

    def frequencies_hz(self, threshold: float = 0) -> "np.ma.MaskedArray[tuple[int, ...], np.dtype[np.float64]]":
        """The image of eq. 3.4, masked where a pixel is slower than 70 Hz or weaker than the threshold."""
        hz = self.bins / (self.end_s - self.start_s)
        return np.ma.masked_array(hz, (hz < HIGH_PASS_HZ) | (self.magnitudes < threshold))


class FrequencyImages:
    """Takes pictures as they come, and keeps the image of each block of usable ones."""

    def __init__(self, fps: float) -> None:
        self.images: list[FrequencyImage] = []
        self._fps = fps
        self._block = np.empty((round(BLOCK_S * fps), 0, 0), np.float32)
        self._taper = np.kaiser(len(self._block), KAISER_BETA)
        self._frames = self._filled = 0

    def add(self, pictures: NDArray[np.uint8], usable: Bools) -> None:
        length = len(self._block)
        if pictures.shape[1:] != self._block.shape[1:]:
            self._block, self._filled = np.empty((length, *pictures.shape[1:]), np.float32), 0
        start = 0
        while start < len(pictures):
            end = min(start + length - self._filled, len(pictures))
            if usable[start:end].all():
                self._block[self._filled : self._filled + end - start] = pictures[start:end]
                self._filled += end - start
            else:
                end, self._filled = start + int(np.flatnonzero(~usable[start:end])[-1]) + 1, 0
            if self._filled == length:
                self.images.append(_image(self._block, self._taper, self._frames + end - length, self._fps))
                self._filled = 0
            start = end
        self._frames += len(pictures)


def _image(block: Floats, taper: Floats, first_frame: int, fps: float) -> FrequencyImage:
    length, *shape = block.shape
    dominant = find_dominant(block.reshape(length, -1), taper)
    # Dividing by the mean afterwards is the same as eq. 3.1. A pixel that is always black has no magnitude.
    magnitudes = dominant.magnitudes * (PUBLISHED_FRAMES / length) / np.maximum(dominant.means, 1e-9)
    strongest = np.zeros(length // 2 + 1, np.float32)
    np.maximum.at(strongest, dominant.bins, magnitudes)
    numbers = np.arange(len(strongest))
    strongest[numbers * fps / length < HIGH_PASS_HZ] = 0
    main = max(int(strongest.argmax()), 1)
    # The main frequency is known to half a bin, so its nth multiple is known to n halves.
    multiples = np.maximum(np.rint(numbers / main), 1)
    other, foreign = np.abs(numbers - main) > 1, np.abs(numbers - multiples * main) > (multiples + 1) / 2
    fib, without_harmonics = (float(strongest.max(where=kept, initial=0)) for kept in (other, foreign))
    start_s, bins = first_frame / fps, dominant.bins.astype(np.uint16).reshape(shape)
    return FrequencyImage(start_s, start_s + length / fps, bins, magnitudes.reshape(shape), fib, without_harmonics)
