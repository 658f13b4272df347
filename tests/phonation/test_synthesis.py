import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from voxfold_phonation.synthesis import Model, Voice, synthesise


def level_db(samples, frequency_hz, rate_hz=16_000):
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * rate_hz))
    return 20 * np.log10(spectrum[round(4 * frequency_hz) - 8 : round(4 * frequency_hz) + 9].max())


def render(**recipe):
    return synthesise(Voice(**{"duration_s": 1, "jitter_percent": 0, "snr_db": 60, **recipe}), rate_hz=16_000)


def test_praat_finds_the_stated_pitch_and_about_the_stated_jitter():
    sound = parselmouth.Sound(render(f1_hz=130, jitter_percent=1, duration_s=2).samples.astype(float), 16_000)
    pulses = call(sound, "To PointProcess (periodic, cc)", 75, 600)
    assert call(sound.to_pitch_cc(), "Get mean", 0, 0, "Hertz") == pytest.approx(130, rel=0.003)
    assert 100 * call(pulses, "Get jitter (local)", 0, 0, 0.0001, 0.02, 1.3) == pytest.approx(1, rel=0.25)


def test_the_second_oscillator_has_the_stated_level_and_lasts_the_stated_time():
    voice = render(model=Model.ADDITIVE, f2_hz=233, second_db=-6, onset_s=0.4, offset_s=0.8)
    inside = slice(7000, 12_000)
    assert 20 * np.log10(voice.second[inside].std() / voice.first[inside].std()) == pytest.approx(-6, abs=0.3)
    assert not voice.second[:6000].any()
    assert not voice.second[13_200:].any()
    assert [(span.start_s, span.kind) for span in voice.spans] == [
        (0, "regular"),
        (0.4, "diplophonic"),
        (0.8, "regular"),
    ]


@pytest.mark.parametrize(
    ("recipe", "line_hz"),
    [
        ({"model": Model.ADDITIVE, "f2_hz": 233}, 180 + 233),
        ({"model": Model.MODULATIVE, "f2_hz": 220}, 140),
        ({"model": Model.SUBHARMONIC, "divisor": 2}, 270),
        ({"model": Model.SUBHARMONIC, "divisor": 3}, 240),
    ],
)
def test_each_model_adds_its_own_lines(recipe, line_hz):
    assert level_db(render(**recipe).samples, line_hz) > level_db(render().samples, line_hz) + 30


def test_only_the_seed_changes_the_samples():
    first, again, other = (synthesise(Voice(duration_s=0.2), seed=seed).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"model": Model.ADDITIVE}, "needs a second frequency"),
        ({"f2_hz": 200}, "takes no second frequency"),
        ({"f1_hz": float("nan")}, "frequencies must be"),
        ({"onset_s": 3}, "onset must come before"),
        ({"duration_s": 1e6}, "duration must be"),
    ],
)
def test_an_impossible_recipe_says_what_is_wrong(recipe, message):
    with pytest.raises(ValueError, match=message):
        Voice(**recipe)
