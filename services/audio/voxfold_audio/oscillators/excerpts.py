"""Resampling part of a long waveform."""

from fractions import Fraction
from math import ceil

from voxfold_phonation.arrays import Floats
from voxfold_phonation.resampling import resample

_LOBES = 10


def resampled_length(samples: Floats, rate_hz: int, target_hz: int) -> int:
    """How many samples the whole waveform has at `target_hz`."""
    return -(-len(samples) * target_hz // rate_hz)


def resampled_excerpt(samples: Floats, rate_hz: int, target_hz: int, start: int, end: int) -> Floats:
    """`resample(samples, rate_hz, target_hz)[start:end]`, at the cost of that part alone."""
    up, down = Fraction(target_hz, rate_hz).as_integer_ratio()
    reach = ceil(_LOBES * max(1, up / down))
    # The two sampling grids meet once in every `up` new samples, and an excerpt must begin at such a meeting.
    meetings = max(start - reach, 0) // up
    source = samples[meetings * down : (end + reach) * down // up + 1]
    return resample(source, rate_hz, target_hz, lobes=_LOBES)[start - meetings * up : end - meetings * up]
