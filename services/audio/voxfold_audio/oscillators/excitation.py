"""From waveforms to the cochlea's excitation patterns, a millisecond at a time.

The ear and its filters are those of Moore, Glasberg and Baer (1997) as revised for ANSI S3.4-2007, and the running
spectrum is that of Glasberg and Moore (2002). docs/oscillator-models.md says where each constant was checked.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft, rfftfreq
from scipy.interpolate import pchip_interpolate
from scipy.signal import firwin2, get_window, oaconvolve

from voxfold_phonation.arrays import Floats

RATE_HZ = 32_000
HOP = 32
FILTER_STEP_CAM = 0.25
CENTRES_HZ = (10 ** (np.arange(1.75, 39.1, FILTER_STEP_CAM) / 21.366) - 1) / 0.004368

# Hz: the gain in dB from a frontal free field to the eardrum, and through the middle ear.
_EAR_DB = {
    20: (0, -39.6), 25: (0, -32), 31.5: (0, -25.85), 40: (0, -21.4), 50: (0, -18.5), 63: (0, -15.9), 80: (0, -14.1),
    100: (0, -12.4), 125: (0.1, -11), 160: (0.3, -9.6), 200: (0.5, -8.3), 250: (0.9, -7.4), 315: (1.4, -6.2),
    400: (1.6, -4.8), 500: (1.7, -3.8), 630: (2.5, -3.3), 750: (2.7, -2.9), 800: (2.6, -2.6), 1000: (2.6, -2.6),
    1250: (3.2, -4.5), 1500: (5.2, -5.4), 1600: (6.6, -6.1), 2000: (12, -8.5), 2500: (16.8, -10.4), 3000: (15.3, -7.3),
    3150: (15.2, -7), 4000: (14.2, -6.6), 5000: (10.7, -7), 6000: (7.1, -9.2), 6300: (6.4, -10.2), 8000: (1.8, -12.2),
    9000: (-0.9, -10.8), 10000: (-1.6, -10.1), 11200: (1.9, -12.7), 12500: (4.9, -15), 14000: (2, -18.2),
    15000: (-2, -23.8), 16000: (2.5, -32.3),
}  # fmt: skip
_EAR_TAPS = 4_097
# Each Hann window's length in samples, and the band in Hz that it serves.
_BANDS_HZ = {2048: (20, 80), 1024: (80, 500), 512: (500, 1250), 256: (1250, 2540), 128: (2540, 4050), 64: (4050, 15000)}
# Short windows widen a tone, which makes it louder. The authors' program offsets that by giving back only this much
# of the 4.26 dB that a Hann window takes.
_HANN_CORRECTION_DB = 3.32
# A filter's lower skirt flattens with the level per ERB, from its shape at the reference level.
_REFERENCE_DB = 51
_FLATTENING_PER_DB = 0.35
_FLATTEST_SLOPE = 0.1
_DEEPEST_SKIRT = 50  # Nepers. Nothing beyond it is audible, and smaller numbers are slow to compute with.
_LEAST_POWER = 1e-10

MARGIN = _EAR_TAPS // 2 + max(_BANDS_HZ) // 2


def excitations(pressures: Floats) -> Floats:
    """Each source's excitation, by frame, source and filter, through the filters that all of them shape together.

    `pressures` has a row for each source at 32 kHz, in units of 20 micropascals. The frames are HOP apart and keep
    MARGIN from both ends.
    """
    frequencies_hz, powers = _running_spectra(oaconvolve(pressures, _ear_filter()[None], "valid", axes=1))
    own_filters = _roex(_slope(frequencies_hz) * np.abs(frequencies_hz[:, None] / frequencies_hz - 1))
    levels_db = 10 * np.log10(powers.sum(axis=1) @ own_filters + _LEAST_POWER)
    flattening = _FLATTENING_PER_DB * (levels_db - _REFERENCE_DB) / _slope(np.array(1000.0))
    offsets = (frequencies_hz[:, None] / CENTRES_HZ - 1).astype(np.float32)
    slopes = _slope(CENTRES_HZ).astype(np.float32) * (1 - flattening.astype(np.float32)[:, :, None] * (offsets < 0))
    return powers @ _roex(np.maximum(slopes, _FLATTEST_SLOPE) * np.abs(offsets))


def _slope(centres_hz: Floats) -> Floats:
    """The parameter p of the auditory filter at the reference level: four times its centre over its ERB."""
    return 4 * centres_hz / (24.673 * (0.004368 * centres_hz + 1))


def _roex(distances: Floats) -> Floats:
    """The rounded exponential, of the slope times the relative distance from the centre."""
    distances = np.minimum(distances, _DEEPEST_SKIRT)
    return (1 + distances) * np.exp(-distances)


@cache
def _ear_filter() -> Floats:
    grid_hz = np.linspace(0, RATE_HZ / 2, _EAR_TAPS)
    gains_db = pchip_interpolate(list(_EAR_DB), np.sum(list(_EAR_DB.values()), axis=1), grid_hz.clip(min(_EAR_DB)))
    return firwin2(_EAR_TAPS, grid_hz, 10 ** (gains_db / 20) * (grid_hz >= min(_EAR_DB)), fs=RATE_HZ).astype(np.float32)


def _running_spectra(pressures: Floats) -> tuple[Floats, Floats]:
    """The components' frequencies, and their powers by frame, source and component."""
    frequencies_hz, powers = [], []
    for length, (low_hz, high_hz) in _BANDS_HZ.items():
        skip = (max(_BANDS_HZ) - length) // 2
        frames = sliding_window_view(pressures[:, skip : pressures.shape[1] - skip], length, axis=1)[:, ::HOP]
        # Twice the window's length samples its power spectrum fully.
        bins_hz, width_hz = rfftfreq(2 * length, 1 / RATE_HZ), RATE_HZ / (2 * length)
        shares = (np.minimum(bins_hz + width_hz / 2, high_hz) - np.maximum(bins_hz - width_hz / 2, low_hz)) / width_hz
        spectra = rfft(frames * get_window("hann", length).astype(np.float32), 2 * length)[..., shares > 0]
        scale = shares[shares > 0] * 10 ** (_HANN_CORRECTION_DB / 10) / length**2
        frequencies_hz.append(bins_hz[shares > 0])
        powers.append(np.abs(spectra) ** 2 * scale.astype(np.float32))
    return np.concatenate(frequencies_hz), np.concatenate(powers, axis=2).swapaxes(0, 1)
