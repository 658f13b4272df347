"""How much of a vowel's noise the room and the recorder could have made."""

from collections.abc import Mapping

import numpy as np

from voxfold_audio.recording.quality import BACKGROUND_QUANTILE
from voxfold_audio.recording.spectra import Band, Spectra

LOW_BANDS = ((75, 150), (150, 300), (300, 500))
HIGH_BANDS = ((2000, 3400), (3600, 5000), (5000, 7000), (7000, 10_000), (10_000, 14_000), (14_000, 19_000))
USABLE_SHARE = 0.9
"""Of the bandwidth; the filter's slope lies above it."""
MID_BAND = (500, 1500)
UNSHAPED_DB, MURMUR_DB = 2.0, 5.0
"""The formants of /a/ make its noise densest in MID_BAND. In real voices it is hardly ever denser just below by the
first figure. A murmur of talk or traffic is taken to be denser there by the second."""


def background_share(band: Band, noise_db: Mapping[Band, float], pauses: Spectra, bandwidth_hz: float) -> float | None:
    """From 0 to 1, or None if nothing shows it.

    `noise_db` has the vowel's aperiodic level in `band`, LOW_BANDS and HIGH_BANDS, and `pauses` holds frames without
    phonation. A trimmed recording has none, so the background is also estimated from the vowel itself. Breath noise is
    shaped by the formants, while hiss and rumble are close to a straight line against log frequency. The estimate is
    the lowest such line between a band below and a band above, unless the noise lacks the formants' shape altogether.
    """
    above = [each for each in HIGH_BANDS if band[1] <= each[0] and each[1] <= USABLE_SHARE * bandwidth_hz]
    lines_db = [_between(band, low, high, noise_db) for low in LOW_BANDS for high in above]
    estimates_db = [min(lines_db)] if lines_db else []
    if len(pauses.power):
        estimates_db.append(float(np.quantile(pauses.level_db(band), BACKGROUND_QUANTILE)))
    elif band == MID_BAND:
        level_db = noise_db[LOW_BANDS[-1]] + 10 * np.log10(np.ptp(band) / np.ptp(LOW_BANDS[-1]))
        if level_db > noise_db[band] + UNSHAPED_DB:
            estimates_db.append(float(level_db) - MURMUR_DB)
    return min(10 ** ((max(estimates_db) - noise_db[band]) / 10), 1.0) if estimates_db else None


def _between(band: Band, low: Band, high: Band, levels_db: Mapping[Band, float]) -> float:
    """The level in `band` of a noise whose density runs straight from `low` to `high`."""
    bands = np.array([band, low, high])
    octaves, widths_db = np.log2(bands).mean(axis=1), 10 * np.log10(bands[:, 1] - bands[:, 0])
    densities_db = np.array([levels_db[low], levels_db[high]]) - widths_db[1:]
    return float(np.interp(octaves[0], octaves[1:], densities_db) + widths_db[0])
