from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from test_support import voices
from test_support.mixtures import mix
from test_support.sounds import RATE_HZ, in_a_room, noise, vowel, whisper
from voxfold_audio.spans.detector import find_spans
from voxfold_phonation.synthesis import Model

quick = settings(max_examples=25, deadline=None, derandomize=True)


def of_kind(kind, samples, rate_hz=RATE_HZ):
    return [span for span in find_spans(samples, rate_hz) if span.kind == kind]


@pytest.mark.parametrize("f1_hz", [62, 65, 100, 150, 260, 390, 600, 780, 1100])
@pytest.mark.parametrize("sound", ["a", "i"])
def test_one_voice_from_bass_to_soprano_is_one_regular_span_in_the_right_octave(f1_hz, sound):
    (span,) = find_spans(vowel(f1_hz=f1_hz, vowel=sound), RATE_HZ)
    assert span.kind == "regular"
    assert span.f1_hz == pytest.approx(f1_hz, rel=0.005)
    assert span.duration_s > 1.15


@quick
@given(st.floats(85, 330), st.floats(1.12, 1.44) | st.floats(1.56, 1.86), st.floats(-8, 0))
def test_a_second_oscillator_is_found_with_its_times_and_both_frequencies(f1_hz, ratio, second_db):
    samples = vowel(
        model=Model.ADDITIVE, f1_hz=f1_hz, f2_hz=f1_hz * ratio, second_db=second_db, onset_s=0.3, offset_s=0.9
    )
    (span,) = of_kind("diplophonic", samples)
    assert (span.start_s, span.end_s) == pytest.approx((0.3, 0.9), abs=0.05)
    assert (span.f1_hz, span.f2_hz) == pytest.approx((f1_hz, f1_hz * ratio), rel=0.01)


@pytest.mark.parametrize("ratio", [3 / 2, 4 / 3, 5 / 4])
def test_locked_oscillators_with_their_own_partials_are_diplophonic(ratio):
    (span,) = find_spans(vowel(model=Model.ADDITIVE, f1_hz=190, f2_hz=190 * ratio, combination_db=-20), RATE_HZ)
    assert span.kind == "diplophonic"
    assert span.f2_hz == pytest.approx(190 * ratio, rel=0.01)


def test_a_childs_two_oscillators_are_found():
    (span,) = find_spans(vowel(model=Model.ADDITIVE, f1_hz=750, f2_hz=950), RATE_HZ)
    assert (span.f1_hz, span.f2_hz) == pytest.approx((750, 950), rel=0.01)


def test_a_series_that_is_weaker_than_its_noise_is_not_regular():
    assert not of_kind("regular", vowel(snr_db=-10))


def test_deep_modulation_at_the_beat_frequency_is_diplophonic():
    assert sum(span.duration_s for span in of_kind("diplophonic", vowel(model=Model.MODULATIVE, f2_hz=230))) > 1


@pytest.mark.parametrize(("f1_hz", "f2_hz", "sound"), [(244, 351, "a"), (250, 211, "e"), (329, 265, "u")])
def test_a_hidden_oscillator_shows_in_its_sidebands(f1_hz, f2_hz, sound):
    recipe = {"f1_hz": f1_hz, "f2_hz": f2_hz, "vowel": sound, "second_db": -7, "onset_s": 0.5}
    (span,) = of_kind("diplophonic", vowel(model=Model.MODULATIVE, **recipe))
    distance_hz = abs(f2_hz - round(f2_hz / f1_hz) * f1_hz)
    assert (span.f1_hz, span.f2_hz) == pytest.approx((f1_hz, f1_hz + distance_hz), rel=0.01)
    assert (span.start_s, span.end_s) == pytest.approx((0.5, 1.2), abs=0.07)


@pytest.mark.parametrize(("f2_hz", "depth_db"), [(351, -26), (244 * 4 / 3, -7), (244 * 3 / 2, -7)])
def test_shallow_or_locked_modulation_is_no_second_oscillator(f2_hz, depth_db):
    assert not of_kind("diplophonic", vowel(model=Model.MODULATIVE, f1_hz=244, f2_hz=f2_hz, second_db=depth_db))


@pytest.mark.parametrize(("duration_s", "found"), [(0.08, 0), (0.15, 1)])
def test_a_second_oscillator_must_last(duration_s, found):
    samples = vowel(model=Model.ADDITIVE, f2_hz=230, onset_s=0.5, offset_s=0.5 + duration_s)
    assert len(of_kind("diplophonic", samples)) == found


@pytest.mark.parametrize("divisor", [2, 3])
@pytest.mark.parametrize("depth_db", [-14, -5])
def test_subharmonics_are_their_own_kind_and_leave_the_main_fundamental(divisor, depth_db):
    samples = vowel(model=Model.SUBHARMONIC, f1_hz=200, divisor=divisor, second_db=depth_db, onset_s=0.5)
    regular, subharmonic = find_spans(samples, RATE_HZ)
    assert (regular.kind, subharmonic.kind) == ("regular", "subharmonic")
    assert subharmonic.start_s == pytest.approx(0.5, abs=0.06)
    assert (subharmonic.f1_hz, subharmonic.f2_hz) == pytest.approx((200, 200 / divisor), rel=0.01)


@quick
@given(st.floats(80, 600), st.floats(0, 7), st.floats(4, 9), st.floats(0, 2), st.floats(8, 40))
def test_vibrato_jitter_and_breath_are_never_a_second_oscillator(f1_hz, vibrato, vibrato_hz, jitter, snr_db):
    samples = vowel(f1_hz=f1_hz, vibrato_percent=vibrato, vibrato_hz=vibrato_hz, jitter_percent=jitter, snr_db=snr_db)
    assert not of_kind("diplophonic", samples)


@pytest.mark.parametrize("room", [np.asarray, in_a_room])
@pytest.mark.parametrize("after_hz", [140, 235, 330])
def test_a_pitch_break_is_two_regular_spans(room, after_hz):
    samples = room(np.concatenate([vowel(duration_s=0.6), vowel(f1_hz=after_hz, duration_s=0.6)]))
    assert not of_kind("diplophonic", samples)
    assert [span.f1_hz for span in of_kind("regular", samples)] == pytest.approx([180, after_hz], rel=0.01)


@pytest.mark.parametrize("f1_hz", [95, 135, 215])
def test_a_telephone_that_takes_away_the_fundamental_changes_nothing(f1_hz):
    samples = sosfilt(butter(4, 300, "highpass", fs=RATE_HZ, output="sos"), vowel(f1_hz=f1_hz))
    (span,) = find_spans(samples, RATE_HZ)
    assert (span.kind, span.f1_hz) == ("regular", pytest.approx(f1_hz, rel=0.01))


def test_the_whine_of_a_machine_is_no_oscillator():
    voice = vowel(vibrato_percent=0.5)
    whine = voice.std() * np.sin(2 * np.pi * 233 * np.arange(len(voice)) / RATE_HZ)
    (span,) = find_spans(voice + whine, RATE_HZ)
    assert (span.kind, span.f1_hz) == ("regular", pytest.approx(180, rel=0.01))


def test_takes_are_found_within_two_steps_and_pauses_are_left_out():
    samples = np.concatenate([noise(1, 1e-3), vowel(), noise(0.5, 1e-3), vowel(f1_hz=150) / 2, noise(1, 1e-3)])
    edges_s = [edge_s for span in find_spans(samples, RATE_HZ) for edge_s in (span.start_s, span.end_s)]
    assert edges_s == pytest.approx([1, 2.2, 2.7, 3.9], abs=0.04)


def test_noise_in_the_middle_of_a_vowel_is_irregular_phonation():
    spans = find_spans(np.concatenate([vowel(), whisper(0.5), vowel()]), RATE_HZ)
    assert [span.kind for span in spans] == ["regular", "irregular", "regular"]


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(RATE_HZ), noise(2, 0.1), whisper(2), vowel()[:2000]])
def test_silence_noise_a_whisper_and_a_moment_hold_no_phonation(samples):
    assert find_spans(samples, RATE_HZ) == []


@quick
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 12_000), st.floats(0, 1)), min_size=1, max_size=6))
def test_spans_are_ordered_and_have_the_tracks_of_their_kind(parts):
    kinds = [
        vowel(),
        vowel(model=Model.ADDITIVE, f2_hz=230),
        vowel(model=Model.SUBHARMONIC),
        whisper(1),
        vowel(f1_hz=95),
    ]
    samples = np.concatenate([gain * kinds[kind][:length] for kind, length, gain in parts])
    spans = find_spans(samples, RATE_HZ)
    assert all(before.end_s <= after.start_s for before, after in pairwise(spans))
    for span in spans:
        assert 0 <= span.start_s < span.end_s <= len(samples) / RATE_HZ
        assert (span.f1_hz is None) == (span.kind == "irregular")
        assert (span.f2_hz is None) == (span.kind in ("regular", "irregular"))
        assert (span.f1_track_hz > 0).all()
        assert (span.f2_track_hz > 0).all()


@voices.needs_data
@pytest.mark.parametrize(("number", "end_s", "pair_hz"), [(138, 0.9, (215, 265)), (2237, 1.03, (195, 235))])
def test_real_two_oscillator_voices_are_found(number, end_s, pair_hz):
    (span,) = of_kind("diplophonic", *voices.read(f"svd-vowels/{number}-a_n.flac"))
    assert (span.start_s, span.end_s) == pytest.approx((0, end_s), abs=0.06)
    assert (span.f1_hz, span.f2_hz) == pytest.approx(pair_hz, rel=0.04)


@voices.needs_data
def test_real_subharmonic_voices_are_subharmonic_and_not_diplophonic():
    for row in voices.labels("svd-vowels"):
        if row["model_label"] == "subharmonic":
            kinds = {span.kind for span in find_spans(*voices.read(row["file"]))}
            assert kinds - {"regular"} == {"subharmonic"}, row["file"]


@voices.needs_data
def test_real_healthy_vowels_are_clear_until_a_shifted_copy_is_added():
    random = np.random.default_rng(0)
    sounds = [voices.read(row["file"]) for row in voices.labels("svd-vowels") if row["group"] == "healthy"]
    assert not any(of_kind("diplophonic", *sound) for sound in sounds)
    assert np.mean([bool(of_kind("diplophonic", mix(*sound, random).samples, sound[1])) for sound in sounds]) >= 0.97
