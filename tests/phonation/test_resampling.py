import numpy as np
import pytest

from voxfold_phonation.resampling import resample


def tone(frequency_hz, rate_hz):
    return np.sin(2 * np.pi * frequency_hz * np.arange(rate_hz // 2) / rate_hz)


@pytest.mark.parametrize(("rate_hz", "target_hz"), [(44_100, 5000), (8000, 50_000), (48_000, 10_000), (11_025, 12_000)])
def test_a_tone_keeps_its_level_and_its_phase(rate_hz, target_hz):
    expected = tone(440, target_hz)
    assert resample(tone(440, rate_hz), rate_hz, target_hz)[200:2000] == pytest.approx(expected[200:2000], abs=2e-3)


def test_what_the_new_rate_cannot_hold_does_not_fold_back():
    assert np.abs(resample(tone(4000, 44_100), 44_100, 5000)[100:-100]).max() < 1e-3
