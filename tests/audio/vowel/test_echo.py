import numpy as np
import pytest
from scipy.signal import fftconvolve

from test_support import voices
from test_support.rooms import room_response
from test_support.sounds import RATE_HZ, analysed, in_a_room, saved, vowel
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.span_pb2 import SPAN_KIND_DIPLOPHONIC
from voxfold_classification.classifying import classify
from voxfold_classification.dysphonia.fitting import HARMLESS_ECHO_DB
from voxfold_phonation.synthesis import Model

WAVERING = vowel(duration_s=2, vibrato_percent=0.8, vibrato_hz=4)


def test_the_estimate_rises_with_the_echo_although_no_decay_shows():
    found_db = [analysed(in_a_room(WAVERING, echo=each)[: len(WAVERING)] / 4).vowel.echo_db for each in (0.1, 0.3, 1)]
    assert np.diff(found_db).min() > 5
    assert found_db[1] == pytest.approx(-10, abs=5)


@pytest.mark.parametrize(
    "recipe",
    [
        {"jitter_percent": 2.5, "snr_db": 10},
        {"vibrato_percent": 3},
        {"jitter_percent": 0, "snr_db": 15},
        {"model": Model.ADDITIVE, "f2_hz": 207, "onset_s": 0.5},
    ],
    ids=["rough", "vibrato", "steady and breathy", "two close oscillators"],
)
def test_what_the_larynx_does_is_no_echo(recipe):
    assert analysed(vowel(**recipe)).vowel.echo_db < HARMLESS_ECHO_DB


def test_a_distant_microphone_leaves_out_the_measures_that_it_spoils():
    audio = analysed(fftconvolve(WAVERING, room_response(np.random.default_rng(0), 1.5, RATE_HZ)) / 20)
    assert not audio.measures.HasField("shimmer_db")
    assert "record closer" in audio.absent["measures.shimmer_db"]
    assert audio.measures.f0_hz == pytest.approx(180, rel=0.01)
    assert any("seems to echo" in remark for remark in audio.remarks)


@pytest.mark.parametrize(("length_s", "echo"), [(0.2, 0), (0.2, 1), (0.6, 1)])
def test_a_pair_is_found_in_a_strong_echo_too(length_s, echo):
    recipe = {"duration_s": 2, "vibrato_percent": 0.8, "f2_hz": 230, "onset_s": 1.2, "offset_s": 1.2 + length_s}
    audio = analysed(in_a_room(vowel(model=Model.ADDITIVE, **recipe), 0.3, echo=echo) / 4)
    assert any(span.kind == SPAN_KIND_DIPLOPHONIC for span in audio.spans)


@voices.needs_data
def test_a_room_turns_no_real_euphonic_voice_dysphonic():
    def verdict(samples):
        audio = analysed(saved(samples / np.abs(samples).max() / 2, 50_000))
        return classify(api.ClassifyRequest(audio=audio), None).verdict

    response = room_response(np.random.default_rng(0), 0.3, 50_000)
    healthy = [voices.read(row["file"])[0] for row in voices.labels("svd-vowels") if row["group"] == "healthy"][:10]
    after = [verdict(fftconvolve(each, response)) for each in healthy if verdict(each) == api.VERDICT_EUPHONIC]
    assert api.VERDICT_EUPHONIC in after
    assert set(after) <= {api.VERDICT_EUPHONIC, api.VERDICT_NO_DIPLOPHONIA}
