"""How a held vowel's sound lies and moves in eight bands. None of it needs a pitch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from voxfold_analysis.measures import BAND_EDGES_HZ, BAND_STATISTICS
from voxfold_audio.recording.spectra import decibels
from voxfold_audio.vowel.frames import Frames
from voxfold_phonation.arrays import Floats

FILTERS, TOP_HZ = 40, 7600
"""Triangles at equal steps of the mel scale. Each statistic is taken in each, and then averaged over a band."""
LEAST_DB = 1e-3
VOICE_BANDS = 6
"""Those that every recording holds. Levels are taken against their sum."""


def filter_levels_db(frames: Frames) -> Floats:
    """Of shape (the whole sound and its aperiodic part, frames, FILTERS)."""
    places = _place(frames.whole.bins_hz[frames.whole.bins_hz < TOP_HZ])
    filters = np.maximum(1 - np.abs(places[:, None] - np.arange(1, FILTERS + 1)), 0).astype(np.float32)
    return decibels(np.stack([each.power[:, : len(places)] @ filters for each in (frames.whole, frames.aperiodic)]))


def band_statistics(pieces_db: Sequence[Floats], bandwidth_hz: float) -> dict[str, tuple[float, ...]]:
    """Each of BAND_STATISTICS, for the bands that the recording holds. Medians keep an onset from counting."""
    whole_db, noise_db = np.concatenate(pieces_db, axis=1)
    changes_db = np.abs(np.concatenate([np.diff(each[0], axis=0) for each in pieces_db]))
    deviations_db = np.abs(np.concatenate([each[0] - np.median(each[0], axis=0) for each in pieces_db]))
    edges = np.rint(_place(np.array(BAND_EDGES_HZ))).astype(int).clip(0, FILTERS)
    count = max(VOICE_BANDS, sum(edge_hz <= bandwidth_hz + 200 for edge_hz in BAND_EDGES_HZ[1:]))
    bands = [slice(*each) for each in pairwise(edges[: count + 1])]
    levels_db, harmonic_db = whole_db.mean(axis=0), whole_db - noise_db
    levels_db -= decibels(np.sum(10 ** (levels_db[: edges[VOICE_BANDS]] / 10)))
    found = {
        "level_db": levels_db,
        "deviation_db": np.median(deviations_db, axis=0),
        "change_db": np.median(changes_db, axis=0),
        "hnr_db": harmonic_db.mean(axis=0),
        "hnr_deviation_db": harmonic_db.std(axis=0),
    }
    return {
        name: tuple(_mean(found[name][band], geometric=measure.logarithmic) for band in bands)
        for name, measure in BAND_STATISTICS.items()
    }


def _mean(values: Floats, *, geometric: bool) -> float:
    return float(np.exp(np.log(values + LEAST_DB).mean()) if geometric else values.mean())


def _place(frequencies_hz: Floats) -> Floats:
    return np.asarray(np.log1p(frequencies_hz / 700) / np.log1p(TOP_HZ / 700) * (FILTERS + 1))
