"""The loudness that a sound keeps in each auditory filter beside a masker (Moore, Glasberg and Baer 1997).

docs/oscillator-models.md says where each constant was checked.
"""

import numpy as np

from voxfold_audio.oscillators.excitation import CENTRES_HZ
from voxfold_phonation.arrays import Floats

_C_SONE_PER_CAM = 0.046871
# Hz: the excitation at the threshold of hearing, and K, the ratio of signal to masker at the masked threshold.
_THRESHOLD_DB = {
    50: 28.18, 63: 23.9, 80: 19.2, 100: 15.68, 125: 12.67, 160: 10.09, 200: 8.08, 250: 6.3, 315: 5.3, 400: 4.5,
    500: 3.73,
}  # fmt: skip
_K_DB = {50: 13.5, 70: 8.7, 100: 4.9, 140: 2.4, 200: 0.4, 300: -1.1, 500: -2.3, 1000: -3.0}
# The cochlea's low-level gain G, in dB: the constant A and the exponent alpha.
_A_BY_GAIN_DB = {-24.545: 8.852, -19.783: 7.653, -16.211: 7.0, -11.239: 6.107, -7.383: 5.553, -3.629: 5.103, 0: 4.721}
_ALPHA_BY_GAIN_DB = {-25: 0.26692, -20: 0.25016, -15: 0.23679, -10: 0.22228, -5: 0.21055, 0: 0.2}
_RECOVERY_EXPONENT = 0.3
_FADING_EXPONENT = 1.5


def _at_centres(table: dict[int, float]) -> Floats:
    values: Floats = np.interp(np.log(CENTRES_HZ), np.log(list(table)), list(table.values()))
    return values


_THRESHOLD = 10 ** (_at_centres(_THRESHOLD_DB) / 10)
_K = 10 ** (_at_centres(_K_DB) / 10)
_G = _THRESHOLD.min() / _THRESHOLD
_A = np.interp(10 * np.log10(_G), list(_A_BY_GAIN_DB), list(_A_BY_GAIN_DB.values()))
_ALPHA = np.interp(10 * np.log10(_G), list(_ALPHA_BY_GAIN_DB), list(_ALPHA_BY_GAIN_DB.values()))


def specific_loudness(signal: Floats, masker: Floats) -> Floats:
    """Sone per Cam in one ear (equations 17 and 18), from excitations whose last axis is the filter."""
    masked_threshold = _K * masker + _THRESHOLD
    total, at_threshold = _compress(signal + masker), _compress(masked_threshold + masker)
    masker_alone, just_audible = _compress(masker), _compress(_THRESHOLD)
    recovery = (masked_threshold / np.maximum(signal, masked_threshold)) ** _RECOVERY_EXPONENT
    fading = (2 * signal / (signal + masked_threshold)) ** _FADING_EXPONENT
    above = total - (at_threshold - just_audible) * recovery
    below = fading * just_audible * (total - masker_alone) / (at_threshold - masker_alone)
    return np.where(signal >= masked_threshold, above, below)


def _compress(excitation: Floats) -> Floats:
    compressed: Floats = _C_SONE_PER_CAM * ((_G * excitation + _A) ** _ALPHA - _A**_ALPHA)
    return compressed
