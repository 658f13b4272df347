"""What each step's spectra hold: the main oscillator, a rival in other regions, and any further line."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from voxfold_phonation.arrays import Bools, Floats, Ints
from voxfold_video.vibration.regions import LOBE_HZ, SEGMENTS, Spectra

SEARCH_FROM_HZ = 40
"""Lower than any frequency that is reported, so that the harmonics of a very low voice do not pass for voices."""
SAME_SHARE, SAME_HZ = 0.02, 3.0
"""Two peaks belong to one oscillator if they differ by less than this share, or by less than these hertz."""
WANDER = 0.04
"""A harmonic is widened by this share of its frequency each way, for vibrato and glides within the window."""
HARMONICS = 4
"""Above these, the motion of an edge is mostly noise."""
SMALLEST_AMPLITUDE_PX = 0.15
"""An edge that moves less is still: flicker and noise move a segmented edge by some hundredths of a pixel."""
LEAST_PROMINENCE = 10
"""A line less than 10 dB above the median of the spectrum is noise."""
NOISE_PEAK = 6
"""The highest peak of noise is about this many times its median."""
SOURCE_RATIO = 4
"""A frequency comes from one fold if it has twice the amplitude there."""
LEAST_OWN_SHARE = 0.25
"""Of the strongest line that a fold takes from the other. With less power of its own, it is no oscillator."""
FOLDED_HARMONICS = 8
"""This many are sought where the capture rate folds them back."""


@dataclass(frozen=True, eq=False)
class Lines:
    """A row for each step. Where there is an axis of two, it holds the main oscillator and then its rival."""

    hz: Floats
    """Shape (steps, 2). An oscillator is the regions whose spectra peak together. 0 where there is no rival."""
    power: Floats
    """Shape (steps, 2, regions): every region's power at the two frequencies."""
    members: Bools
    """Shape (steps, 2, regions): whose spectra peak there."""
    purity: Floats
    """Shape (steps, 2): the share of its regions' motion, noise aside, that lies on the oscillator's own harmonics."""
    prominence: Floats
    """Shape (steps, 2): the line's power over the noise in its regions."""
    further_hz: Floats
    """The strongest line of all regions together that is no harmonic of the main oscillator."""
    further_level: Floats
    """Its power beyond what noise reaches, against the strongest line's."""

    def __getitem__(self, steps: slice | Ints) -> "Lines":
        return Lines(*(getattr(self, field.name)[steps] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Lines"]) -> "Lines":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def own_power(self) -> Floats:
        """`power`, but 0 outside the oscillator's regions."""
        return np.asarray(self.power * self.members)

    @property
    def moving(self) -> Bools:
        """Shape (steps, 2): whether the line is motion, and not noise."""
        large = self.own_power.max(axis=-1) >= SMALLEST_AMPLITUDE_PX**2
        return np.asarray(large & (self.prominence >= LEAST_PROMINENCE))


def find_lines(spectra: Spectra, fps: float) -> Lines:
    power, grid_hz = spectra.power, spectra.frequencies_hz
    power[..., grid_hz < SEARCH_FROM_HZ - spectra.bin_hz] = 0
    # At half the capture rate a harmonic meets its own alias, and together they can reach twice its amplitude.
    power[..., grid_hz > fps / 2 - LOBE_HZ] /= 4
    peaks_hz, heights = _peaks(power, spectra.bin_hz)
    main_hz, main = _heaviest_group(peaks_hz, heights)
    driven, own_hz, own_heights = _driven(power, main_hz, spectra.bin_hz, fps)
    peaks_hz, heights, main = np.where(driven, own_hz, peaks_hz), np.where(driven, own_heights, heights), main & ~driven
    rival_hz, rival = _heaviest_group(peaks_hz, heights * ~main)
    hz, members = np.stack([main_hz, rival_hz], axis=1), np.stack([main, rival], axis=1)

    combs = _combs(hz, grid_hz, fps)
    # What a fold takes from the other does not make its own motion less pure.
    taken = driven[..., None] & (combs[:, :1] & ~combs[:, 1:])
    own = members.astype(np.float32) @ (power * ~taken)
    band = grid_hz < (HARMONICS + 0.5) * hz.max(axis=1)[:, None, None]
    own_floor = _floor(own)
    band &= grid_hz >= SEARCH_FROM_HZ
    pure, whole = (((own - own_floor) * part).sum(axis=-1) for part in (combs & band, band))
    purity = np.clip(pure / np.maximum(whole, 1e-12), 0, 1)
    prominence = own.max(axis=-1) / own_floor[..., 0]

    total = power.sum(axis=1)
    further_bins = (total * (_summits(total) & ~combs[:, 0] & band[:, 0])).argmax(axis=-1)
    further_hz = _interpolated(total, further_bins) * spectra.bin_hz
    steps = np.arange(len(power))
    line_power = power[steps[:, None], :, np.rint(hz / spectra.bin_hz).astype(int)]
    further_level = (total[steps, further_bins] - NOISE_PEAK * _floor(total)[:, 0]) / np.maximum(
        total.max(axis=-1), 1e-12
    )
    return Lines(hz, line_power, members, purity, prominence, further_hz, further_level)


def _driven(power: Floats, main_hz: Floats, bin_hz: float, fps: float) -> tuple[Bools, Floats, Floats]:
    """The regions that only take the main frequency from the fold opposite; and each region's own peak, off its comb.

    Collisions and the air can shake a weak fold harder than it moves by itself. Each frequency is then far stronger on
    the side that it comes from, whereas a subharmonic of one oscillator is strongest where its fundamental is.
    """
    grid_hz = np.arange(power.shape[-1]) * bin_hz
    own_hz, heights = _peaks(power, bin_hz, _summits(power) & ~_combs(main_hz[:, None], grid_hz, fps))
    facing = np.roll(power, SEGMENTS, axis=1)

    def at(spectra: Floats, hz: Floats) -> Floats:
        return np.take_along_axis(spectra, np.rint(hz / bin_hz).astype(int)[..., None], axis=-1)[..., 0]

    forced = at(power, main_hz[:, None])
    driven = (heights >= LEAST_OWN_SHARE * power.max(axis=-1)) & (own_hz >= SEARCH_FROM_HZ)
    driven &= (at(facing, main_hz[:, None]) > SOURCE_RATIO * forced) & (heights > SOURCE_RATIO * at(facing, own_hz))
    return driven, own_hz, heights


def _floor(power: Floats) -> Floats:
    """The noise of segmentation, which is new in every frame and so is the same in every bin."""
    middle = power.shape[-1] // 2
    return np.maximum(np.partition(power, middle)[..., middle : middle + 1], 1e-12)


def folded(hz: Floats, fps: float) -> Floats:
    """Where a frequency appears in a recording at this rate."""
    return np.asarray(np.abs(hz - fps * np.rint(hz / fps)))


def _peaks(power: Floats, bin_hz: float, among: Bools | None = None) -> tuple[Floats, Floats]:
    allowed = power if among is None else power * among
    bins = allowed.argmax(axis=-1)
    return _interpolated(power, bins) * bin_hz, np.take_along_axis(allowed, bins[..., None], axis=-1)[..., 0]


def _summits(power: Floats) -> Bools:
    summits = np.zeros(power.shape, bool)
    summits[..., 1:-1] = (power[..., 1:-1] > power[..., :-2]) & (power[..., 1:-1] >= power[..., 2:])
    return summits


def _interpolated(power: Floats, bins: Ints) -> Floats:
    """The summit of a parabola through the logarithms at each bin and its neighbours."""
    around = np.clip(bins[..., None] + np.arange(-1, 2), 0, power.shape[-1] - 1)
    before, at, after = np.moveaxis(np.log(np.take_along_axis(power, around, axis=-1) + 1e-20), -1, 0)
    shift = np.clip(0.5 * (after - before) / np.maximum(2 * at - before - after, 1e-6), -0.5, 0.5)
    return np.asarray(np.clip(bins + shift, 0, power.shape[-1] - 1))


def _heaviest_group(peaks_hz: Floats, heights: Floats) -> tuple[Floats, Bools]:
    """The frequency at which the most power peaks, and the regions that peak there."""
    reach_hz = np.maximum(SAME_SHARE * peaks_hz, SAME_HZ)
    near = (np.abs(peaks_hz[:, :, None] - peaks_hz[:, None]) < reach_hz[:, :, None]) & (heights[:, None] > 0)
    centres = ((near * heights[:, None]).sum(axis=-1) * (heights > 0) + heights).argmax(axis=-1)
    members = near[np.arange(len(near)), centres]
    weights = heights * members
    return (peaks_hz * weights).sum(axis=-1) / np.maximum(weights.sum(axis=-1), 1e-30), members


def _combs(hz: Floats, grid_hz: Floats, fps: float) -> Bools:
    """Shape (*hz.shape, bins): the bins on each frequency's harmonics, the aliased ones included."""
    combs = np.zeros((*hz.shape, len(grid_hz)), bool)
    for number in range(1, FOLDED_HARMONICS + 1):
        true_hz = number * hz[..., None]
        # A weak, high harmonic must not hide a line of its own beneath it, so it is not widened.
        reach_hz = np.maximum(LOBE_HZ, WANDER * true_hz) if number <= HARMONICS else LOBE_HZ / 3
        combs |= np.abs(grid_hz - folded(true_hz, fps)) < reach_hz
    return combs
