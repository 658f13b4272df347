import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from test_support.made_findings import CLEAN, HOARSE, IRREGULAR, MILD, REGULAR, SLIGHT, findings
from test_support.sounds import RATE_HZ, analysed, coded, coloured_noise, speech, vowel, whisper
from voxfold_analysis.measures import BAND_STATISTICS, MODELLED, VOWEL
from voxfold_analysis.model_file import model_id
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.audio_pb2 import BandStatistics, HeldVowel, VoiceMeasures
from voxfold_api.v1.model_pb2 import VowelMeasure
from voxfold_classification.classifying import classify
from voxfold_classification.dysphonia.messages import shipped_model
from voxfold_phonation.errors import InputError

EUPHONIC, DYSPHONIC, UNJUDGED = api.VERDICT_EUPHONIC, api.VERDICT_DYSPHONIC, api.VERDICT_NO_DIPLOPHONIA
TWO = REGULAR | {"kind": "SPAN_KIND_DIPLOPHONIC", "f2_hz": 260}
NO_PITCH = dict.fromkeys(("f0_hz", "flutter_cents", "wander_cents", "h1_h2_db", "echo_db")) | {
    "spans": [IRREGULAR],
    "mid_hnr_db": 0,
}


def judged(audio, video=None, **options):
    """As from a calibrated recorder, which has no borderline."""
    options = {"recorder": {"model_id": model_id(shipped_model())}, **options}
    return classify(api.ClassifyRequest(audio=audio, video=video, options=options), None)


def test_a_dysphonic_result_names_its_model_what_drove_it_and_only_measures_that_the_report_marks():
    audio = findings(0.3, mid_hnr_db=6)
    audio.measures.MergeFrom(VoiceMeasures(cpps_db=9.14, hnr_db=25, jitter_percent=2))
    audio.doubtful["measures.jitter_percent"] = "Doubtful."
    response = judged(audio)
    assert response.verdict == DYSPHONIC
    assert f"is {response.dysphonia_probability:.2f} at a prevalence of 50%" in response.reasons[0]
    assert "most by noise in the voice" in response.reasons[0]
    assert response.reasons[1] == "Outside the healthy range: Cepstral peak, CPPS 9.1 dB (healthy 12.9 or more)."
    assert response.versions["dysphonia_model"] == model_id(shipped_model())
    audio.quality.lossy = True
    assert "healthy range" not in " ".join(judged(audio).reasons)


def test_hoarse_speech_of_the_same_speaker_counts():
    def with_speech(cpps_db, own=True):
        audio = findings(0.5)
        audio.trials.add(end_s=5, task="TRIAL_TASK_SPEECH", own_speech=own, measures={"cpps_db": cpps_db})
        return judged(audio).verdict

    assert (with_speech(16), with_speech(6)) == (EUPHONIC, DYSPHONIC)
    assert with_speech(6, own=False) == with_speech(16, own=False)


@settings(derandomize=True, deadline=None)
@given(st.floats(-1, 2), st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_prevalence_follows_bayes_rule_and_the_threshold_decides(hoarseness, prevalence, threshold):
    even = judged(findings(hoarseness)).dysphonia_probability
    response = judged(findings(hoarseness), prevalence=prevalence, threshold=threshold)
    assert response.dysphonia_probability == pytest.approx(expit(logit(even) + logit(prevalence)), abs=0.01)
    if abs(response.dysphonia_probability - threshold) > 1e-4:
        assert response.verdict == (DYSPHONIC if response.dysphonia_probability > threshold else EUPHONIC)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(VOWEL)), st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_a_worse_measure_never_lowers_the_probability_and_none_is_certain_alone(name, one, other):
    better, worse = sorted((one, other), reverse=not VOWEL[name].rises)
    low, high = (judged(findings(0, **{name: value})).dysphonia_probability for value in (better, worse))
    assert 0 < low <= high < 0.98


@pytest.mark.parametrize(
    ("changes", "cause", "verdicts"),
    [
        ({}, "", (EUPHONIC, EUPHONIC, DYSPHONIC, DYSPHONIC)),
        ({"high_noise_db": None}, "", (EUPHONIC, EUPHONIC, DYSPHONIC, DYSPHONIC)),
        ({"quality": {"bandwidth_hz": 4000}}, "narrow-band", (UNJUDGED, UNJUDGED, UNJUDGED, DYSPHONIC)),
        ({"quality": {"lossy": True, "kilobits_per_s": 96}}, "with loss", (EUPHONIC, EUPHONIC, UNJUDGED, DYSPHONIC)),
        ({"quality": {"lossy": True, "kilobits_per_s": 12}}, "12 kbit/s", (EUPHONIC, EUPHONIC, UNJUDGED, UNJUDGED)),
        ({"quality": {"clipped_share": 0.1}}, "clipped", (EUPHONIC, EUPHONIC, UNJUDGED, DYSPHONIC)),
        ({"background_share": 0.2}, "20% of", (EUPHONIC, EUPHONIC, UNJUDGED, DYSPHONIC)),
        ({"background_share": 0.6}, "60% of", (EUPHONIC, EUPHONIC, UNJUDGED, UNJUDGED)),
        ({"echo_db": -2}, "within 10 cm", (EUPHONIC, UNJUDGED, UNJUDGED, DYSPHONIC)),
        ({"f0_hz": 400}, "400 Hz", (EUPHONIC, UNJUDGED, UNJUDGED, DYSPHONIC)),
    ],
)
def test_outside_the_scope_only_what_the_fault_cannot_explain_is_judged(changes, cause, verdicts):
    responses = [judged(findings(hoarseness, **changes)) for hoarseness in (CLEAN, SLIGHT, MILD, HOARSE)]
    assert tuple(response.verdict for response in responses) == verdicts
    for response in responses:
        assert response.HasField("dysphonia_probability") == (response.verdict != UNJUDGED)
        assert response.verdict != UNJUDGED or cause in response.reasons[0]


def test_a_voice_too_irregular_to_count_oscillators_is_dysphonic_unless_noise_may_be_the_cause():
    response = judged(findings(HOARSE, **NO_PITCH))
    assert response.verdict == DYSPHONIC
    assert "second oscillator could hide" in response.reasons[0]
    drowned = judged(findings(HOARSE, background_share=0.2, **NO_PITCH))
    assert drowned.verdict == api.VERDICT_NOT_ASSESSABLE
    assert "quieter place" in drowned.reasons[-1]


@pytest.mark.parametrize(
    ("audio", "video", "verdict", "agree"),
    [
        (findings(HOARSE, spans=[TWO]), None, api.VERDICT_DIPLOPHONIC, None),
        (findings(CLEAN), {"spans": [TWO]}, api.VERDICT_DIPLOPHONIC, False),
        (findings(CLEAN), {"spans": [REGULAR]}, EUPHONIC, True),
        (findings(SLIGHT), {"spans": [REGULAR]}, UNJUDGED, True),
        (findings(CLEAN), {"spans": [IRREGULAR]}, UNJUDGED, None),
        (findings(HOARSE, **NO_PITCH), {"spans": [REGULAR]}, DYSPHONIC, None),
        (findings(CLEAN, spans=[TWO | {"kind": "SPAN_KIND_SUBHARMONIC", "f2_hz": 100}]), None, UNJUDGED, None),
        (findings(CLEAN, spans=[IRREGULAR]), None, api.VERDICT_NOT_ASSESSABLE, None),
        (None, {"spans": [REGULAR]}, UNJUDGED, None),
    ],
)
def test_the_spans_of_either_source_overrule_the_model(audio, video, verdict, agree):
    response = judged(audio, video)
    assert response.verdict == verdict
    assert (response.audio_and_video_agree if response.HasField("audio_and_video_agree") else None) is agree


def test_a_model_of_other_measures_gives_no_verdict():
    audio = findings(HOARSE)
    audio.versions["vowel"] = "0"
    assert judged(audio).verdict == UNJUDGED
    assert "fitted again" in judged(audio).reasons[0]


@pytest.mark.parametrize(
    ("audio", "options", "cause"),
    [
        (findings(0, flutter_cents=np.nan), {}, "finite"),
        (findings(0), {"prevalence": 30}, "such as 0.3"),
        (findings(0), {"threshold": 0}, "threshold must"),
        (findings(0), {"recorder": {"shift": np.nan}}, "Calibrate the recorder again"),
        (findings(0), {"model": {"name": "empty"}}, "incomplete"),
    ],
)
def test_faulty_numbers_are_refused(audio, options, cause):
    with pytest.raises(InputError, match=cause):
        judged(audio, **options)


ROUGH = vowel(jitter_percent=2.5, snr_db=10)


@pytest.mark.parametrize(
    ("sound", "verdicts"),
    [
        (vowel(), {EUPHONIC}),
        (ROUGH, {DYSPHONIC}),
        (vowel(jitter_percent=6, snr_db=3), {DYSPHONIC}),
        (coded(ROUGH, "mp4", "aac"), {DYSPHONIC}),
        (coded(ROUGH, "ogg", "libopus", bit_rate=12_000), {UNJUDGED}),
        (vowel() + vowel().std() / 2 * coloured_noise(len(ROUGH), RATE_HZ, 1), {EUPHONIC, UNJUDGED}),
        (vowel(vowel="i", snr_db=15), {UNJUDGED}),
        (speech(), {UNJUDGED}),
        (whisper(1), {api.VERDICT_NOT_ASSESSABLE}),
    ],
    ids=["clean", "rough", "irregular", "AAC", "a voice message", "a noisy room", "/i/", "speech", "a whisper"],
)
def test_synthetic_sounds_from_the_file_to_the_verdict(sound, verdicts):
    assert judged(analysed(sound)).verdict in verdicts


def test_the_measures_are_the_same_in_the_model_file_and_the_findings():
    assert {f"VOWEL_MEASURE_{name.upper().partition('.')[0]}" for name in MODELLED} == set(VowelMeasure.keys()[1:])
    assert list(BAND_STATISTICS) == list(BandStatistics.DESCRIPTOR.fields_by_name)
    assert VOWEL.keys() < set(HeldVowel.DESCRIPTOR.fields_by_name)


def test_screening_does_not_load_the_libraries_for_fitting():
    check = (
        "import sys, voxfold_classification.service; sys.exit(bool({'sklearn', 'statsmodels'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
