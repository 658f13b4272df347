"""Spectra averaged along the frequency tracks of a run of frames."""

import numpy as np

from voxfold_audio.spans.spectra import LINE_REACH_HZ, STEP_S, TOP_HZ, Frames
from voxfold_phonation.arrays import Bools, Floats, Ints

AVERAGED_FRAMES = 24
NOISE_HEIGHT_DB = 4.0


class Run:
    """The spectra of evenly spread frames of a run. A track has a frequency for every frame of the run."""

    def __init__(self, frames: Frames, start: int, length: int) -> None:
        self.duration_s = length * STEP_S
        self._picked = np.linspace(0, length - 1, min(length, AVERAGED_FRAMES)).round().astype(np.intp)
        self._frames, self._start = frames, start
        self._spectra = frames.spectra(start + self._picked)

    def periodicity(self, track_hz: Floats) -> float:
        """About the share of the power that repeats at a track's period, from one cycle to the next."""
        return float(np.median(self._frames.periodicity(self._start + self._picked, track_hz[self._picked])))

    def levels_db(self, track_hz: Floats, multiples: Floats | Ints) -> Floats:
        """The mean level of some multiples of a track."""
        return np.asarray(self._spectra.at(np.outer(track_hz[self._picked], multiples))[0].mean(axis=0))

    def heights_db(self, track_hz: Floats, multiples: Ints) -> Floats:
        """Their mean height above the floor."""
        return np.asarray(self._spectra.at(np.outer(track_hz[self._picked], multiples))[1].mean(axis=0))

    def own_heights_db(self, lines_hz: Floats, other_hz: Floats) -> Floats:
        """The mean height above the floor of lines of shape (frames, lines).

        Frames in which another series has a partial on the line count as noise.
        """
        lines_hz, own = self._own(lines_hz, other_hz)
        return np.asarray(np.where(own, self._spectra.at(lines_hz)[1], NOISE_HEIGHT_DB).mean(axis=0))

    def own_power_db(self, lines_hz: Floats, other_hz: Floats) -> float:
        """The power of those lines that another series does not share, against that of the other series."""
        lines_hz, own = self._own(lines_hz, other_hz)
        others_hz = np.outer(other_hz[self._picked], np.arange(1, lines_hz.shape[1] + 1))
        power = (10 ** (self._spectra.at(lines_hz)[0] / 10) * own).sum(axis=1)
        others = (10 ** (self._spectra.at(others_hz)[0] / 10) * (others_hz < TOP_HZ)).sum(axis=1)
        return float(10 * np.log10(np.median(power / others) + 1e-12))

    def _own(self, lines_hz: Floats, other_hz: Floats) -> tuple[Floats, Bools]:
        lines_hz, other_hz = lines_hz[self._picked], other_hz[self._picked, None]
        nearest_hz = np.maximum(np.rint(lines_hz / other_hz), 1) * other_hz
        return lines_hz, (np.abs(lines_hz - nearest_hz) > LINE_REACH_HZ) & (lines_hz < TOP_HZ)
