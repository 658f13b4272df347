"""A hidden oscillator, which has no partials of its own but modulates the other (Aichinger 2014, section 2.3).

It puts a line on each side of every partial, all at one distance. Sound cannot tell which side its frequency is on, so
the second frequency is taken to be the nearest line above the fundamental.
"""

import numpy as np
from scipy.ndimage import median_filter

from voxfold_audio.spans.spectra import Frames
from voxfold_audio.spans.subharmonics import TOP_HZ
from voxfold_phonation.arrays import Floats

DISTANCES = np.linspace(0, 0.5, 101)
"""From a partial, as shares of the fundamental."""
FEWEST_PARTIALS, MOST_PARTIALS = 3, 8
FAINTEST_DB = 40.0
LASTING_FRAMES = 15
PROMINENCE_DB = 13.0
"""Of the lines over the valleys on both sides. In real healthy voices, those that are not locked reach 7 dB."""
WEAKEST_DB = -13.5
"""Of all the lines against all the partials. An amplitude that swings by a third gives this."""
HIGHEST_DB = -6.0
"""Of a line against its partial, where the amplitude swings to zero. Past this, the track is not the carrier's."""
LOCKED_DIVISORS = (2, 3, 4)
LOCK_REACH_HZ, LOCK_REACH = 5.0, 0.02
"""Lines this near to such a fraction of the fundamental may be its subharmonics."""
BLOCK_FRAMES = 100


def sideband_hz(frames: Frames, start: int, carrier_hz: Floats, divisor: Floats) -> Floats:
    """The second frequency in each frame of a run, or 0. `divisor` is that of the frame's subharmonics, or 1."""
    outlines = [
        _outlines(frames, start + at, carrier_hz[at : at + BLOCK_FRAMES])
        for at in range(0, len(carrier_hz), BLOCK_FRAMES)
    ]
    levels_db, strengths_db = np.concatenate(outlines, axis=1)
    levels_db = _lasting(levels_db)
    valleys_db = np.minimum.accumulate(levels_db, axis=1), np.minimum.accumulate(levels_db[:, ::-1], axis=1)[:, ::-1]
    prominences_db = levels_db - np.maximum(*valleys_db)
    best = np.arange(len(carrier_hz)), prominences_db.argmax(axis=1)
    distances = DISTANCES[best[1]]
    divisors = np.stack(np.broadcast_arrays(*LOCKED_DIVISORS, divisor))
    from_lock = np.abs(distances - np.rint(distances * divisors) / divisors).min(axis=0)
    found = (
        (prominences_db[best] >= PROMINENCE_DB)
        & (levels_db[best] <= HIGHEST_DB)
        & (median_filter(strengths_db[best], LASTING_FRAMES, mode="mirror") >= WEAKEST_DB)
        & (from_lock > np.maximum(LOCK_REACH_HZ / carrier_hz, LOCK_REACH))
    )
    return np.where(found, carrier_hz * (1 + distances), 0)


def _lasting(levels_db: Floats) -> Floats:
    """Each column's running median. The columns are laid end to end, as SciPy is far quicker in one dimension."""
    reach = LASTING_FRAMES // 2
    padded = np.pad(levels_db.T, ((0, 0), (reach, reach)), "reflect")
    return np.asarray(median_filter(padded.ravel(), LASTING_FRAMES).reshape(padded.shape)[:, reach:-reach].T)


def _outlines(frames: Frames, start: int, carrier_hz: Floats) -> Floats:
    """The mean level and the total power at each distance, against the partials'. Shaped (2, frames, distances)."""
    count = np.clip(TOP_HZ // carrier_hz.max(), FEWEST_PARTIALS, MOST_PARTIALS)
    multiples = np.arange(1, count + 1)[:, None, None] + np.outer((-1, 1), DISTANCES)
    spectra = frames.spectra(slice(start, start + len(carrier_hz)))
    levels_db = spectra.at(np.outer(carrier_hz, multiples))[0].reshape(-1, *multiples.shape)
    partials_db = levels_db[:, :, :1, :1]
    weights = np.exp(partials_db / 30)
    mean_db = (np.maximum(levels_db - partials_db, -FAINTEST_DB) * weights).sum(axis=(1, 2)) / (
        2 * weights.sum(axis=(1, 2))
    )
    power = (10 ** (levels_db / 10)).sum(axis=(1, 2))
    return np.stack([mean_db, 10 * np.log10(2 * power / power[:, :1])])
