from voxfold.research.corpora.cases import Case
from voxfold.research.corpora.validation import questions, validate
from voxfold_api.v1.corpus_pb2 import CorpusInterval, CorpusManifest
from voxfold_api.v1.recording_pb2 import Recording
from voxfold_api.v1.verdict_pb2 import ClassificationOptions


def case(label, verdict="euphonic", **features):
    recording = Recording(state="RECORDING_STATE_COMPLETED", verdict=f"VERDICT_{verdict.upper()}")
    return Case(CorpusInterval(label=label, speaker=label + verdict), None, recording, features, {}, "")


def test_a_case_without_a_verdict_on_the_question_is_a_miss_but_no_false_alarm():
    cases = [
        case("euphonic"),
        case("euphonic", "no_diplophonia"),
        case("diplophonic", "diplophonic"),
        case("diplophonic", "not_assessable"),
    ]
    report = validate(CorpusManifest(), cases, ClassificationOptions(prevalence=0.1), rule="closest", seed=0)
    two, hoarse = report.questions
    assert (two.unjudged, two.verdict.sensitivity.value, two.verdict.specificity.value) == (1, 0.5, 1)
    assert (hoarse.unjudged, hoarse.verdict.sensitivity.value, hoarse.verdict.specificity.value) == (2, 0.5, 0.5)
    assert (hoarse.when_judged.accuracy.value, hoarse.when_judged.site_prevalence) == (1, 0.1)
    assert set(report.absent) == {"diplophonia_critical", "dysphonia_critical"}


def test_the_critical_cases_are_the_severe_ones_for_diplophonia_and_the_mild_ones_for_dysphonia():
    healthy = case("euphonic", diagram_sq1_db=5, cpps_db=14)
    mild, severe = case("dysphonic", diagram_sq1_db=12, cpps_db=15), case("dysphonic", diagram_sq1_db=11.9, cpps_db=9)
    unmeasured, unknown = case("dysphonic"), case("pathological", diagram_sq1_db=3)
    asked = questions([healthy, mild, severe, unmeasured, unknown])
    assert asked["diplophonia"].without_it == [healthy, mild, severe, unmeasured]
    assert asked["diplophonia_critical"].without_it == [severe, unmeasured]
    assert asked["dysphonia_critical"].with_it == [mild]
