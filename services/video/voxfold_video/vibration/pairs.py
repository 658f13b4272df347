"""Whether two frequencies are two oscillators, and where each one lies."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from voxfold_phonation.arrays import Bools, Floats
from voxfold_video.vibration.lines import FOLDED_HARMONICS, Lines, folded
from voxfold_video.vibration.regions import LOBE_HZ, SEGMENTS, STEP_S

LOWEST_HZ = 60
"""As for audio. Slower motion is the endoscope's or the pharynx's, or creak."""
WEAKEST_RIVAL = 0.01
"""Power against the main oscillator's: a tenth of the amplitude over as many regions."""
WEAKEST_HARMONIC_RIVAL = 0.04
"""The same at a whole multiple. At the ends of the glottis, small regions of one oscillator can peak on a harmonic."""
LEAST_PURITY = 0.5
"""Most of the motion in the main oscillator's regions must be its own."""
LEAST_RIVAL_PURITY = 0.35
"""Collisions put the stronger fold's frequency, and combination tones, into the weaker fold's edge."""
GREATEST_LOW_LEAK = 0.2
"""A region that runs at a multiple has little power at the fundamental, unlike one with two humps a cycle."""
GREATEST_HIGH_LEAK = 0.6
"""Nor does the slower region have much at the multiple, unlike a tip that opens only in the larger of two cycles."""
DOUBTFUL_RIVAL = 0.25
"""A rival this strong that is not confirmed is still too strong to be dismissed."""
LEAST_SLIP_CYCLES = 1
"""Until one region has gained a whole cycle on the other, they may share a frequency while their phase drifts."""
GREATEST_WAVER, WAVER_STEPS = 0.2, 3
"""The beat frequency may change by this share in half a window. Between chaotic folds it changes at random."""
HARMONIC_TOLERANCE = 0.015
"""About three times the error of a ratio of two peaks."""
LEAST_FACING_SHARE = 0.3
"""The asymmetry is left-right if this share of the motion is where facing edges have different frequencies."""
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
    """The higher one lies opposite."""


def has_rival(lines: Lines, weakest: float = WEAKEST_RIVAL) -> Bools:
    """The steps in which two sets of regions really move, each at its own frequency."""
    main, rival = lines.own_power.sum(axis=-1).T
    moving = lines.moving & (lines.hz >= LOWEST_HZ)
    return np.asarray(moving.all(axis=1) & (rival >= weakest * main))


def in_doubt(lines: Lines) -> Bools:
    """The steps that cannot be read as one oscillator, even if they are not confirmed as two."""
    return np.asarray(has_rival(lines, DOUBTFUL_RIVAL) & (np.ptp(lines.hz, axis=1) > LOBE_HZ))


def confirm(lines: Lines, fps: float) -> Layout | None:
    """The layout of a run of steps with a rival, or None if it is not two oscillators."""
    order = np.arange(len(lines.hz))[:, None], lines.hz.argsort(axis=1)
    low_hz, high_hz = lines.hz[order].T
    beat_hz = high_hz - low_hz
    # Steps, the lower and the higher oscillator's regions, the lower and the higher frequency.
    heard = lines.members[order].astype(np.float32) @ lines.power[order].swapaxes(1, 2)
    own = lines.own_power[order]
    low, high = own.sum(axis=0) / own.sum(axis=(0, 2))[:, None]
    purity, rival_purity = np.median(lines.purity, axis=0)
    weaker, stronger = np.sort(np.median(own.sum(axis=-1), axis=0))
    distinct = (
        purity >= LEAST_PURITY
        and rival_purity >= LEAST_RIVAL_PURITY
        and np.abs(high - low).sum() / 2 >= LEAST_SEPARATION
        and beat_hz.sum() * STEP_S >= LEAST_SLIP_CYCLES
        and np.median(np.abs(beat_hz[WAVER_STEPS:] - beat_hz[:-WAVER_STEPS])) <= GREATEST_WAVER * np.median(beat_hz)
    )
    more_than_a_harmonic = (
        weaker >= WEAKEST_HARMONIC_RIVAL * stronger
        and np.median(heard[:, 1, 0] / heard[:, 1, 1]) <= GREATEST_LOW_LEAK
        and np.median(heard[:, 0, 1] / heard[:, 0, 0]) <= GREATEST_HIGH_LEAK
    )
    if distinct and (more_than_a_harmonic or not _is_harmonic(low_hz, high_hz, fps)):
        return _layout((high - low).reshape(2, SEGMENTS))
    return None


def _is_harmonic(low_hz: Floats, high_hz: Floats, fps: float) -> bool:
    harmonics_hz = folded(np.arange(2, FOLDED_HARMONICS + 1)[:, None] * low_hz, fps)
    return bool(np.median(np.abs(harmonics_hz / high_hz - 1), axis=1).min() < HARMONIC_TOLERANCE)


def _layout(surplus: Floats) -> Layout:
    """`surplus` has, for each side and segment, its share of the higher oscillator less its share of the lower."""
    facing = surplus[:, surplus[0] * surplus[1] < 0]
    if np.abs(facing).sum() >= LEAST_FACING_SHARE * np.abs(surplus).sum():
        return Layout(Asymmetry.LEFT_RIGHT, Region.RIGHT if facing[0].sum() > facing[1].sum() else Region.LEFT)
    higher_is_anterior = surplus.sum(axis=0) @ np.arange(SEGMENTS) > 0
    return Layout(Asymmetry.ANTERIOR_POSTERIOR, Region.POSTERIOR if higher_is_anterior else Region.ANTERIOR)
