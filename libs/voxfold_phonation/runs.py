"""Where runs of frames begin and end."""

import numpy as np

from voxfold_phonation.arrays import Bools, Floats


def runs(mask: Bools) -> list[tuple[int, int]]:
    """Start and end of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def jumps(tracks_hz: Floats, limit: float) -> Bools:
    """For each row after the first, whether a track steps by more than `limit` in log frequency, or starts or ends."""
    steps: Floats = np.abs(np.diff(np.log(np.maximum(tracks_hz, 1)), axis=0)).max(axis=1)
    return steps > limit
