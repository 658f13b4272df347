import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict

from test_support import voices
from test_support.sounds import RATE_HZ, analysed, noise, saved, speech, vowel, whisper
from voxfold_analysis.findings import span_messages
from voxfold_api.v1 import audio_pb2 as api
from voxfold_api.v1.span_pb2 import SPAN_KIND_DIPLOPHONIC, SPAN_KIND_SUBHARMONIC
from voxfold_api.v1.verdict_pb2 import VERDICT_DIPLOPHONIC, ClassifyRequest
from voxfold_classification.classifying import classify
from voxfold_phonation.spans import Span, SpanKind
from voxfold_phonation.synthesis import Model

VOICE = vowel(duration_s=2) + noise(2, 1e-4)
PAUSE = noise(1, 1e-4)
BEEP = (0.9 * np.sin(2 * np.pi * 440 * np.arange(RATE_HZ // 2) / RATE_HZ)).astype(np.float32)


def assert_measured_alike(found, expected):
    assert found.f0_hz == pytest.approx(expected.f0_hz, rel=0.002)
    assert found.jitter_percent == pytest.approx(expected.jitter_percent, rel=0.05)
    assert found.shimmer_db == pytest.approx(expected.shimmer_db, rel=0.12)
    assert found.hnr_db == pytest.approx(expected.hnr_db, abs=0.3)
    assert found.cpps_db == pytest.approx(expected.cpps_db, abs=0.2)


@pytest.mark.parametrize(
    "parts",
    [
        (PAUSE, VOICE, PAUSE),
        (0 * PAUSE, VOICE, 0 * PAUSE),
        (VOICE, PAUSE, VOICE),
        (speech(110) / 2, PAUSE, VOICE),
        (vowel(f1_hz=110) / 2, PAUSE, VOICE),
        (BEEP, PAUSE, VOICE),
    ],
    ids=["pauses", "digital silence", "two takes", "the examiner speaks first", "the examiner shows how", "a beep"],
)
def test_only_the_vowel_is_measured(parts):
    assert_measured_alike(analysed(np.concatenate(parts)).measures, analysed(VOICE).measures)


def test_a_short_vowel_is_not_pooled_with_the_examiners_words():
    found = analysed(np.concatenate([speech(110) / 2, PAUSE, vowel(duration_s=0.6)]))
    assert found.measures.f0_hz == pytest.approx(180, rel=0.005)
    assert [span.left_out for span in found.spans][-2:] == [True, False]


def test_a_second_oscillator_is_found_in_a_soft_take_after_a_loud_one():
    found = analysed(np.concatenate([VOICE, PAUSE, vowel(model=Model.ADDITIVE, f2_hz=230) / 20, PAUSE]))
    assert classify(ClassifyRequest(audio=found), None).verdict == VERDICT_DIPLOPHONIC


def test_cycle_measures_come_from_the_regular_part_of_a_voice_that_doubles_its_period():
    found = analysed(vowel(model=Model.SUBHARMONIC, second_db=-8, duration_s=2, onset_s=1))
    assert found.spans[1].kind == SPAN_KIND_SUBHARMONIC
    assert found.measures.f0_hz == pytest.approx(180, rel=0.005)
    assert found.measures.shimmer_db < 0.4
    assert found.measures.subharmonic_share == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    "samples", [VOICE, vowel(model=Model.ADDITIVE, f2_hz=230), vowel(f1_hz=900), whisper(1), 0 * PAUSE, VOICE[:0]]
)
def test_every_value_is_a_number_or_has_a_reason(samples):
    found = analysed(samples)
    for group in ("measures", "vowel", "diagram"):
        values = MessageToDict(getattr(found, group), preserving_proto_field_name=True)
        assert np.isfinite(list(values.pop("bands", {}).values())).all()
        for field in (each for each in getattr(found, group).DESCRIPTOR.fields if not each.message_type):
            assert (field.name in values) != (f"{group}.{field.name}" in found.absent)
        assert np.isfinite(list(values.values())).all()


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (0 * PAUSE, "silent"),
        (VOICE[:2400], "only 100 ms"),
        (whisper(2), "whisper"),
        (np.concatenate([PAUSE, BEEP, PAUSE]), "pure tone"),
        (np.pad(whisper(0.3) * np.linspace(3, 0, 7200), RATE_HZ), "cough"),
    ],
)
def test_a_recording_without_phonation_names_the_cause(samples, cause):
    found = analysed(samples)
    assert not found.spans
    assert cause in found.absent["spans"]


def test_a_vowel_and_speech_give_the_same_avqi_from_one_file_or_two():
    words = speech() + noise(len(speech()) / RATE_HZ, 3e-4)  # The hiss gives it the band that the AVQI needs.
    together, apart = analysed(np.concatenate([words, PAUSE, VOICE])), analysed(VOICE, speech=words)
    assert (together.task, apart.task) == (api.TASK_VOWEL_AND_SPEECH, api.TASK_VOWEL)
    assert together.avqi.index == pytest.approx(apart.avqi.index, abs=0.25)
    assert apart.avqi.HasField("index")


@pytest.mark.parametrize(
    ("audio", "other", "cause"),
    [
        (VOICE, None, "needs both"),
        (speech(), None, "needs both"),
        (VOICE, VOICE, "must hold connected speech"),
        (np.concatenate([speech(110), PAUSE, VOICE]), None, "someone else's"),
    ],
)
def test_there_is_no_avqi_without_one_speakers_vowel_and_speech(audio, other, cause):
    found = analysed(audio, speech=other)
    assert not found.HasField("avqi")
    assert cause in found.absent["avqi"]


def test_a_second_oscillator_is_found_in_one_syllable_of_speech():
    syllable = vowel(model=Model.ADDITIVE, f2_hz=230, duration_s=0.3)
    found = analysed(np.concatenate([speech(syllables=4), syllable, PAUSE[:2400], speech(syllables=4)]))
    (span,) = (span for span in found.spans if span.kind == SPAN_KIND_DIPLOPHONIC)
    assert found.task == api.TASK_SPEECH
    assert (span.start_s, span.end_s) == pytest.approx((1.4, 1.7), abs=0.05)


def test_half_an_hour_of_spans_fits_a_brokers_message():
    track_hz = np.linspace(200, 210, 12)
    spans = [Span(n / 4, n / 4 + 0.24, SpanKind.DIPLOPHONIC, track_hz, 1.3 * track_hz) for n in range(4 * 1800)]
    assert api.AudioAnalysis(spans=span_messages(spans)).ByteSize() < 600_000


@voices.needs_data
def test_real_sentences_are_speech_and_give_an_avqi_with_a_real_vowel():
    vowels = {row["speaker"]: row["file"] for row in voices.labels("svd-vowels")}
    rows = [row for row in voices.labels("svd-sentences") if row["group"] == "healthy"][:6]
    for row in rows:
        found = analysed(voices.path(row["file"]).read_bytes())
        assert found.task == api.TASK_SPEECH
        assert SPAN_KIND_DIPLOPHONIC not in [span.kind for span in found.spans]
    (spoken, rate_hz), (held, _) = voices.read(rows[0]["file"]), voices.read(vowels[rows[0]["speaker"]])
    assert -2 < analysed(saved(np.concatenate([spoken, np.zeros(rate_hz), held, held]), rate_hz)).avqi.index < 6
