import numpy as np
import pytest
from scipy.special import expit

from test_support import voices
from test_support.made_findings import corpus, findings
from test_support.sounds import analysed
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_classification.dysphonia.messages import from_message
from voxfold_classification.fitting_call import fit_model
from voxfold_classification.validation import held_out_verdicts, judged_by, performance
from voxfold_phonation.errors import InputError


def fitted(cases, name="test"):
    return fit_model(api.FitModelRequest(name=name, voices=cases), None)


def verdict(model, audio):
    return judged_by(model, api.LabelledVoice(audio=audio))


def test_the_true_probabilities_are_found_whatever_the_corpus_prevalence():
    model = fitted(corpus(600, 150)).model
    for hoarseness in (0, 0.5, 1):
        found = verdict(model, findings(hoarseness)).dysphonia_probability
        assert found == pytest.approx(expit(4 * (hoarseness - 0.5)), abs=0.05)
    assert (model.card.healthy, model.card.pathological, model.card.speakers) == (600, 150, 750)
    assert model.card.cross_validated.recall_low < 0.841 < model.card.cross_validated.recall_high
    assert model.card.cross_validated.calibration_slope == pytest.approx(1, abs=0.1)


def test_a_site_whose_recordings_differ_gets_a_model_that_suits_them():
    unusual = {"quality": {"bandwidth_hz": 4000, "lossy": True}, "high_noise_db": None, "background_share": 0.2}
    unusual |= {"echo_db": -2}
    response = fitted(corpus(60, 60, shift=0.7, **unusual))
    assert response.shipped.recall < 0.4 < 0.75 < response.model.card.cross_validated.recall
    assert verdict(response.model, findings(0.9, **unusual)).verdict == api.VERDICT_EUPHONIC
    assert verdict(response.model, findings(0.9, **unusual)).versions["dysphonia_model"] == response.id


def test_a_measure_that_points_the_wrong_way_is_left_out():
    cases = corpus(40, 40)
    for case in cases:
        case.audio.vowel.h1_h2_db = -5 * case.pathological
    used = {term.measure for each in from_message(fitted(cases).model).regressions for term in each.terms}
    assert "h1_h2_db" not in used
    assert "mid_hnr_db" in used


def test_no_recording_of_a_speaker_informs_their_own_verdict():
    cases = corpus(30, 30)
    cases[1].speaker = cases[0].speaker
    before = held_out_verdicts(cases)
    cases[1].audio.CopyFrom(findings(3))
    after = held_out_verdicts(cases)
    assert after[0] == before[0]
    assert after[2:] != before[2:]


def test_a_refusal_is_a_miss_and_diplophonia_is_pathological():
    names = ["DIPLOPHONIC", "DYSPHONIC", "NOT_ASSESSABLE", "EUPHONIC", "EUPHONIC", "NO_DIPLOPHONIA", "DIPLOPHONIC"]
    found = performance([api.ClassifyResponse(verdict=f"VERDICT_{name}") for name in names], np.arange(7) < 4)
    assert (found.sensitivity, found.specificity, found.unjudged_share) == pytest.approx(
        (1 / 2, 1 / 3, 2 / 7), abs=1e-4
    )


def changed(change):
    cases = corpus(25, 25)
    for case in cases:
        change(case)
    return cases


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        (corpus(19, 40), "There are 19 and 40"),
        (changed(lambda case: setattr(case, "speaker", "same")), "There are 1 and 1"),
        (changed(lambda case: case.ClearField("audio")), "a held /a/ from"),
        (changed(lambda case: case.ClearField("pathological")), "must be marked"),
        (changed(lambda case: setattr(case, "pathological", not case.pathological)), "not swapped"),
        (changed(lambda case: case.audio.versions.update(vowel=case.speaker[-1])), "different versions"),
    ],
)
def test_a_corpus_that_cannot_give_a_model_is_refused_with_the_cause(cases, cause):
    with pytest.raises(InputError, match=cause):
        fitted(cases)


@voices.needs_data
@pytest.mark.long
def test_the_shipped_model_tells_the_real_held_out_vowels_apart():
    rows = voices.of_folder("svd-vowels", held_out=True)
    responses = [judged_by(None, api.LabelledVoice(audio=analysed(row["path"].read_bytes()))) for row in rows]
    found = performance(responses, np.array([row["group"] == "pathological" for row in rows]))
    assert (found.recall >= 0.8, found.auc >= 0.9) == (True, True)
