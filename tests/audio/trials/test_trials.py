import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from test_support import voices
from test_support.sounds import RATE_HZ, analysed, in_a_row, noise, saved, speech, vibrato_cents, vowel, with_course
from voxfold_api.v1 import audio_pb2 as api
from voxfold_api.v1.verdict_pb2 import ClassifyRequest, Verdict
from voxfold_audio.recording.egg import measure_egg
from voxfold_audio.recording.sound import prepare
from voxfold_classification.classifying import classify
from voxfold_phonation.errors import InputError
from voxfold_phonation.synthesis import Model

HEALTHY = vowel(duration_s=2)
HOARSE = vowel(seed=1, f1_hz=205, jitter_percent=2.5, snr_db=10)
ALONG = np.linspace(0, 1, len(HEALTHY))
GLIDE = with_course(HEALTHY, 900 * (ALONG - 0.5))
needs_cases = pytest.mark.skipif(not (voices.DATA and voices.case("").is_dir()), reason="needs the folder of cases")


def tasks(audio):
    return [api.TrialTask.Name(trial.task).removeprefix("TRIAL_TASK_").lower() for trial in audio.trials]


def judged(audio):
    response = classify(ClassifyRequest(audio=audio), None)
    return Verdict.Name(response.verdict).removeprefix("VERDICT_").lower(), " ".join(response.reasons)


def test_each_trial_is_named_and_only_the_a_is_in_the_measures():
    found = analysed(in_a_row(HEALTHY, vowel(vowel="i", f1_hz=260), GLIDE, speech()))
    assert tasks(found) == ["a", "other_vowel", "glide", "speech"]
    assert [(trial.counted, bool(trial.reason)) for trial in found.trials[:3]] == [(True, False), *[(False, True)] * 2]
    assert (found.trials[0].start_s, found.trials[0].end_s) == pytest.approx((0.6, 2.6), abs=0.08)
    assert (found.measures.f0_hz, found.trials[1].measures.f0_hz) == pytest.approx((180, 260), rel=0.01)
    assert judged(found)[0] == "euphonic"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("pause_s", "gain"), [(0.8, 1), (0.2, 1), (0, 1), (0.8, 0.05)])
def test_a_healthy_vowel_does_not_clear_a_hoarse_one(order, pause_s, gain):
    found = analysed(in_a_row(*[HEALTHY, gain * HOARSE][::order], pause_s=pause_s))
    verdict, reasons = judged(found)
    assert (tasks(found), verdict) == (["a", "a"], "dysphonic")
    assert "two people" in reasons
    assert found.measures.f0_hz == pytest.approx(205, rel=0.01)
    assert [trial.counted for trial in found.trials] == [False, True][::order]


def test_a_clearly_hoarse_i_counts_against_a_healthy_a():
    found = analysed(in_a_row(HEALTHY, vowel(vowel="i", jitter_percent=4, snr_db=3)))
    verdict, reasons = judged(found)
    assert (verdict != "euphonic", "other vowel from 3.2" in reasons) == (True, True)


def test_a_vowel_said_three_times_keeps_its_verdict_and_measures():
    once, thrice = analysed(HEALTHY), analysed(in_a_row(HEALTHY, HEALTHY, HEALTHY))
    assert (tasks(thrice), judged(thrice)[0], thrice.several_voices) == (["a"] * 3, "euphonic", False)
    assert thrice.measures.cpps_db == pytest.approx(once.measures.cpps_db, abs=0.3)


@voices.needs_data
def test_a_short_pause_belongs_to_neither_trial():
    first, second = (voices.read(f"svd-vowels/{name}-a_n.flac")[0] for name in (1, 19))
    one, other = analysed(saved(in_a_row(first, second, pause_s=0.25, rate_hz=50_000), 50_000)).trials
    assert other.start_s - one.end_s == pytest.approx(0.25, abs=0.07)


def test_a_pitchless_attempt_is_an_a_and_has_a_cpps():
    found = analysed(in_a_row(speech(110) / 2, vowel(jitter_percent=10, snr_db=-20)))
    assert (tasks(found), judged(found)[0]) == (["speech", "a"], "dysphonic")
    assert found.measures.cpps_db < 6


def test_sound_without_any_pitch_is_judged_only_if_the_user_calls_it_an_a():
    sound = in_a_row(vowel(snr_db=-50))
    verdict, reasons = judged(analysed(sound))
    assert (verdict, "whisper" in reasons) == ("not_assessable", True)
    assert judged(analysed(sound, task="TRIAL_TASK_A"))[0] == "dysphonic"


@pytest.mark.parametrize(("cents", "rate_hz"), [(45, 4.5), (70, 5.5), (110, 6.8)])
def test_a_vibrato_is_measured_and_is_neither_hoarseness_nor_all_clear(cents, rate_hz):
    found = analysed(with_course(HEALTHY, vibrato_cents(len(HEALTHY), RATE_HZ, cents, rate_hz)))
    verdict, reasons = judged(found)
    assert (found.tremor.extent_cents, found.tremor.rate_hz) == pytest.approx((cents, rate_hz), rel=0.1)
    assert (tasks(found), verdict, "tremor" in reasons) == (["a"], "no_diplophonia", True)


def test_a_vibrato_does_not_hide_hoarseness():
    assert judged(analysed(with_course(HOARSE, vibrato_cents(len(HOARSE), RATE_HZ))))[0] == "dysphonic"


def test_a_tremor_of_level_alone_is_reported():
    found = analysed(HEALTHY * 10 ** (3 * np.sin(2 * np.pi * 5 * 2 * ALONG) / 20) / 2)
    assert (found.tremor.extent_db, found.tremor.rate_hz) == pytest.approx((3, 5), rel=0.1)
    assert judged(found)[0] != "euphonic"


@pytest.mark.parametrize(("cents", "task"), [(250, "a"), (-400, "a"), (900, "glide"), (-1200, "glide")])
def test_a_moving_pitch_is_no_hoarseness(cents, task):
    found = analysed(with_course(HEALTHY, cents * (ALONG - 0.5)))
    assert (tasks(found), judged(found)[0]) == ([task], "no_diplophonia")


def test_the_users_times_choose_the_sound_and_stay_those_of_the_file():
    found = analysed(in_a_row(vowel(model=Model.ADDITIVE, f2_hz=230), HEALTHY), start_s=2.1)
    assert (tasks(found), judged(found)[0]) == (["a"], "euphonic")
    assert found.spans[0].start_s == pytest.approx(2.4, abs=0.08)


def test_the_user_leaves_out_includes_and_relabels():
    sound, first, second = in_a_row(HEALTHY, HOARSE), {"start_s": 0.5, "end_s": 2.7}, {"start_s": 3.1, "end_s": 4.5}
    left_out = analysed(sound, trials=[first, second | {"counted": False}])
    assert (judged(left_out)[0], left_out.trials[1].left_out, len(left_out.spans)) == ("euphonic", True, 1)
    assert 182 < analysed(sound, trials=[first | {"counted": True}, second]).measures.f0_hz < 200
    assert tasks(analysed(sound, trials=[first | {"task": "TRIAL_TASK_SPEECH"}, second])) == ["speech", "a"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start_s": 5}, "after the recording's end"),
        ({"start_s": 1, "end_s": 0.5}, "before the end"),
        ({"trials": [{"start_s": 0, "end_s": 1}, {"start_s": 0.5, "end_s": 2}]}, "overlap"),
        ({"end_s": float("nan")}, "before the end"),
    ],
)
def test_impossible_times_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        analysed(HEALTHY, **options)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from([HEALTHY[:9000], HOARSE, speech(syllables=3), GLIDE, noise(0.3, 0.02)]), min_size=1, max_size=3
    ),
    st.sampled_from([0, 0.05, 0.5]),
    st.none() | st.floats(0.01, 3),
    st.sampled_from([None, *api.TrialTask.keys()[1:]]),
)
def test_trials_are_in_order_and_every_span_lies_in_them(sounds, pause_s, end_s, task):
    found = analysed(in_a_row(*sounds, pause_s=pause_s), end_s=end_s, task=task)
    times_s = [time_s for trial in found.trials for time_s in (trial.start_s, trial.end_s)]
    assert (np.diff(times_s) > -0.002).all()
    assert all(trial.counted != bool(trial.reason) for trial in found.trials)
    for span in found.spans:
        inside_s = sum(max(min(span.end_s, each.end_s) - max(span.start_s, each.start_s), 0) for each in found.trials)
        assert inside_s == pytest.approx(span.end_s - span.start_s, abs=0.025)
    assert judged(found)[1]


@pytest.mark.parametrize("polarity", [1, -1])
@pytest.mark.parametrize("share", [0.35, 0.6])
def test_the_contact_quotient_is_that_of_a_made_trace_at_either_polarity(share, polarity):
    times_s = np.arange(RATE_HZ) / RATE_HZ
    phases = (143 * times_s + 0.3 * np.sin(9 * times_s)) % 1
    trace = np.interp(phases, [0, 0.04, 0.1, (share - 0.015) / 0.75], [0, 1, 1, 0]) + 0.5 * times_s
    egg = measure_egg(prepare(0.3 * polarity * trace + noise(1, 1e-4), RATE_HZ), [(0, 1)])
    assert (egg.f0_hz, egg.contact_quotient) == pytest.approx((143, share), rel=0.06)


@voices.needs_data
@pytest.mark.parametrize("order", [1, -1])
def test_a_real_trace_is_named_beside_its_voice_and_alone(order):
    channels, rate_hz = voices.read("../egg/10-u_n.flac")
    both, alone = analysed(saved(channels[:, ::order], rate_hz)), analysed(saved(channels[:, 1], rate_hz))
    assert (both.channel, both.egg.channel, tasks(both)) == (*(1, 2)[::order], ["other_vowel"])
    assert both.egg.f0_hz == pytest.approx(both.measures.f0_hz, rel=0.01)
    assert (tasks(alone), alone.measures.ListFields(), judged(alone)[0]) == (["egg"], [], "not_assessable")
    assert 0.3 < alone.egg.contact_quotient == pytest.approx(both.egg.contact_quotient, abs=0.02)


@voices.needs_data
def test_real_attempts_at_a_are_kept_apart_from_i_scales_and_speech():
    rough, scales, weak = (
        analysed(voices.path(f"pvqd/{name}.flac").read_bytes())
        for name in ("Roughness_sample09_f_v_level3", "Roughness_sample01_f_v_level1", "Asthenia_sample09_m_v_level3")
    )
    assert (tasks(rough), "measures as dysphonic" in judged(rough)[1]) == (["a", "other_vowel"], True)
    assert (tasks(scales), round(scales.measures.f0_hz)) == (["a", "other_vowel", *["glide"] * 3], 224)
    # The first attempt sinks by a fifth, which is a glide's range.
    assert (tasks(weak), weak.HasField("avqi")) == (["glide", "a", "a"], False)


@voices.needs_data
def test_a_noise_like_voice_is_not_called_mains_hum():
    found = analysed(voices.path("../glides/491-a_lhl.flac").read_bytes())
    assert "but no voice" not in judged(found)[1]
    assert found.measures.HasField("cpps_db")


@needs_cases
def test_the_cases_get_their_right_results():
    def case(name):
        return analysed(voices.case(f"{name}.flac").read_bytes())

    for name in ("examiner-then-patient-1", "examiner-then-patient-2", "good-then-bad-trial"):
        assert (tasks(found := case(name)), judged(found)[0]) == (["a", "a"], "dysphonic")
    assert "someone else's" in case("only-the-examiner-speaks").absent["avqi"]
    assert (judged(sung := case("vibrato"))[0], round(sung.tremor.extent_cents, -1)) == ("no_diplophonia", 70)
    assert not any("echo" in remark for remark in sung.remarks)
    assert (child := case("child")).measures.cpps_db > 10
    assert "outside the usual search range" in child.doubtful["measures.cpps_db"]
    assert tasks(case("egg-only")) == ["egg"]


BREATH = vowel(seed=2, snr_db=-50, duration_s=0.7)


@pytest.mark.parametrize(
    ("other", "verdicts"),
    [
        (BREATH / 40, {"euphonic"}),
        (BREATH / 7, {"euphonic", "no_diplophonia"}),
        (HOARSE[: RATE_HZ // 2] * np.logspace(0, -0.8, RATE_HZ // 2), {"no_diplophonia"}),
        (HOARSE[5000:13_000], {"no_diplophonia"}),
    ],
    ids=["a faint breath", "a loud breath", "a cleared throat", "too short an attempt"],
)
def test_what_may_be_no_vowel_never_makes_a_voice_dysphonic(other, verdicts):
    assert judged(analysed(in_a_row(other, HEALTHY)))[0] in verdicts


def test_a_vowel_in_the_other_microphones_channel_is_not_passed_over():
    left, right = in_a_row(HEALTHY, 0 * HOARSE), in_a_row(0 * HEALTHY, HOARSE)
    verdict, reasons = judged(analysed(np.column_stack([left, right])))
    assert (verdict != "euphonic", "State the patient's channel" in reasons) == (True, True)
    assert judged(analysed(np.column_stack([left, left / 2 + noise(len(left) / RATE_HZ, 1e-4)])))[0] == "euphonic"


def test_a_speech_file_of_quite_another_voice_gives_no_avqi():
    found = analysed(vowel(f1_hz=230), speech=speech(100))
    assert ("someone else's" in found.absent["avqi"], "another person's" in judged(found)[1]) == (True, True)


@voices.needs_data
def test_breath_on_the_microphone_does_not_make_a_voice_a_trace():
    for row in voices.labels("svd-vowels")[:12]:
        samples, rate_hz = voices.read(row["file"])
        wind = samples.std() * np.sin(2 * np.pi * 9 * np.arange(len(samples)) / rate_hz)
        assert "egg" not in tasks(analysed(saved((samples + wind) / 2, rate_hz)))
