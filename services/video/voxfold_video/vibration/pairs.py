"""Whether two frequencies are two oscillators, and where each one lies."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from voxfold_phonation.arrays import Bools, Floats
from voxfold_video.vibration.lines import HARMONICS, Lines, folded
from voxfold_video.vibration.regions import SEGMENTS

LOWEST_HZ = 60
"""As for audio. Slower motion is the endoscope's or the pharynx's, or creak."""
SMALLEST_AMPLITUDE_PX = 0.15
"""An edge that moves less is still: flicker and noise move a segmented edge by some hundredths of a pixel."""
WEAKEST_RIVAL = 0.01
"""Power against the main oscillator's: a tenth of the amplitude over as many regions."""
WEAKEST_HARMONIC_RIVAL = 0.04
"""The same at a whole multiple. At the ends of the glottis, small regions of one oscillator can peak on a harmonic."""
LEAST_PURITY = 0.5
LEAST_HARMONIC_PURITY = 0.75
"""A region that truly runs at a multiple has nothing on the other harmonics. One with two humps a cycle has half."""
HARMONIC_TOLERANCE = 0.015
LEAST_SEPARATION = 0.6
"""Each frequency must keep to its regions: 1 if always and only there, 0 if they change places at random."""


class Asymmetry(StrEnum):
    LEFT_RIGHT = "left_right"
    ANTERIOR_POSTERIOR = "anterior_posterior"


class Region(StrEnum):
    """A fold, or a part of both. Sides are the patient's."""

    LEFT = "left"
    RIGHT = "right"
    ANTERIOR = "anterior"
    POSTERIOR = "posterior"


@dataclass(frozen=True)
class Layout:
    """Where the two oscillators of a diplophonic span lie."""

    asymmetry: Asymmetry
    f1_region: Region
    f2_region: Region


def has_rival(lines: Lines) -> Bools:
    """The steps in which two sets of regions really move, each at its own frequency."""
    own = lines.own_power
    main, rival = own.sum(axis=-1).T
    moving = (own.max(axis=-1) >= SMALLEST_AMPLITUDE_PX**2) & (lines.hz >= LOWEST_HZ)
    return np.asarray(moving.all(axis=1) & (rival >= WEAKEST_RIVAL * main))


def confirm(lines: Lines, fps: float) -> Layout | None:
    """The layout of a run of steps with a rival, or None if it is not two oscillators."""
    order = np.arange(len(lines.hz))[:, None], lines.hz.argsort(axis=1)
    low_hz, high_hz = lines.hz[order].T
    low_purity, high_purity = np.median(lines.purity[order], axis=0)
    own = lines.own_power[order]
    low, high = own.sum(axis=0) / own.sum(axis=(0, 2))[:, None]
    if min(low_purity, high_purity) < LEAST_PURITY or np.abs(high - low).sum() / 2 < LEAST_SEPARATION:
        return None
    if _is_harmonic(low_hz, high_hz, fps):
        weaker, stronger = np.sort(np.median(own.sum(axis=-1), axis=0))
        if high_purity < LEAST_HARMONIC_PURITY or weaker < WEAKEST_HARMONIC_RIVAL * stronger:
            return None
    return _layout((high - low).reshape(2, SEGMENTS))


def _is_harmonic(low_hz: Floats, high_hz: Floats, fps: float) -> bool:
    harmonics_hz = folded(np.arange(2, 2 * HARMONICS)[:, None] * low_hz, fps)
    return bool(np.median(np.abs(harmonics_hz / high_hz - 1), axis=1).min() < HARMONIC_TOLERANCE)


def _layout(surplus: Floats) -> Layout:
    """The cut that best parts the frequencies. `surplus` is the higher one's share of each region less the lower's."""
    on_left = surplus[0].sum()
    behind = surplus.sum(axis=0).cumsum()
    posterior = behind[np.abs(behind).argmax()]
    if abs(on_left) >= abs(posterior):
        sides = (Region.RIGHT, Region.LEFT) if on_left > 0 else (Region.LEFT, Region.RIGHT)
        return Layout(Asymmetry.LEFT_RIGHT, *sides)
    ends = (Region.ANTERIOR, Region.POSTERIOR) if posterior > 0 else (Region.POSTERIOR, Region.ANTERIOR)
    return Layout(Asymmetry.ANTERIOR_POSTERIOR, *ends)
