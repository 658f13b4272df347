import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxfold_audio.oscillators.unit_pulse import unit_pulse_model


def glottal_area(frequency_hz, first_peak_s, rate_hz=4_000, duration_s=0.1265):
    """Pulses with a closed phase, as long as the thesis's examples, and the times of their peaks."""
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    area = np.maximum(np.cos(2 * np.pi * frequency_hz * (times_s - first_peak_s)), 0) ** 2
    return area.astype(np.float32), np.arange(first_peak_s, duration_s, 1 / frequency_hz)


def test_marks_fall_on_the_peaks_of_one_oscillator():
    area, peaks_s = glottal_area(200, 0.0013)
    model = unit_pulse_model(area, 4_000, [200])
    assert model.oscillators[0].marks_s == pytest.approx(peaks_s, abs=5e-5)
    assert model.rel_rmse_db < -25


def test_two_oscillators_get_double_marks_and_a_smaller_error_than_one():
    low, low_peaks_s = glottal_area(50_000 / 234, 0.002)
    high, high_peaks_s = glottal_area(50_000 / 124, 0.001)
    area = 3 + low + 0.4 * high
    frequencies_hz = [213.7, 403.3]
    both = unit_pulse_model(area, 4_000, frequencies_hz)
    assert both.oscillators[0].marks_s == pytest.approx(low_peaks_s, abs=1e-4)
    assert both.oscillators[1].marks_s == pytest.approx(high_peaks_s, abs=1e-4)
    assert both.rel_rmse_db < unit_pulse_model(area, 4_000, frequencies_hz[:1]).rel_rmse_db - 10


def test_the_error_of_a_periodic_waveform_in_noise_is_the_noises_share():
    area, _ = glottal_area(250, 0.001, rate_hz=50_000, duration_s=0.5)
    noise = np.random.default_rng(0).normal(0, area.std() / 3, len(area))
    assert unit_pulse_model(area + noise, 50_000, [250]).rel_rmse_db == pytest.approx(-10, abs=0.2)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), frequency_hz=st.floats(60, 700), length=st.integers(1_700, 4_000))
def test_phase_compensation_centres_any_pulse_and_the_waveform_is_its_convolution(seed, frequency_hz, length):
    samples = np.random.default_rng(seed).normal(size=length).astype(np.float32)
    model = unit_pulse_model(samples, 50_000, [frequency_hz])
    (oscillator,) = model.oscillators
    period, marks = len(oscillator.pulse_shape), np.rint(oscillator.marks_s * 50_000).astype(int)
    assert period % 2 == 0
    assert 0 <= period - 50_000 / frequency_hz < 2
    assert np.argmax(oscillator.pulse_shape) == period // 2 - 1
    train = np.zeros(length)
    train[marks] = 1
    convolved = np.convolve(train, oscillator.pulse_shape)[period // 2 - 1 :]
    np.testing.assert_allclose(oscillator.waveform[marks[0] : marks[-1]], convolved[marks[0] : marks[-1]], atol=1e-6)
    assert model.rel_rmse_db <= 0


@pytest.mark.parametrize(
    ("samples", "reason"),
    [(np.full(400, 0.1, np.float32), "constant"), (np.arange(30.0), "two cycles"), (np.empty(0), "two cycles")],
)
def test_a_waveform_without_cycles_has_no_model_and_a_reason(samples, reason):
    model = unit_pulse_model(samples, 4_000, [200])
    assert (model.oscillators, model.rel_rmse_db) == ((), None)
    assert reason in model.reason


@pytest.mark.parametrize("frequencies_hz", [[], [0], [200, -1], [2_000], [np.nan]])
def test_impossible_frequencies_are_refused(frequencies_hz):
    with pytest.raises(ValueError, match="frequencies"):
        unit_pulse_model(glottal_area(200, 0)[0], 4_000, frequencies_hz)
