import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxfold.services import MODULES
from voxfold_api.v1 import audio_pb2, classification_pb2, job_pb2, recording_pb2
from voxfold_gateway import graph
from voxfold_runtime.outcomes import failed

RESPONSES = {
    "audio": audio_pb2.AnalyseAudioResponse(audio=audio_pb2.AudioAnalysis(duration_s=1)),
    "classification": classification_pb2.ClassifyResponse(verdict=classification_pb2.VERDICT_NO_DIPLOPHONIA),
}
FAILURES = [job_pb2.FAILURE_KIND_INPUT, job_pb2.FAILURE_KIND_DEADLINE, job_pb2.FAILURE_KIND_FAULT]


def run(outcome_of):
    recording = graph.new_recording("r", [recording_pb2.Part(name="audio")], recording_pb2.AnalysisSettings())
    jobs = graph.send_ready_steps(recording)
    while jobs:
        step = jobs.pop().id.step
        jobs += graph.advance(recording, step, outcome_of(step))
    return recording


@pytest.mark.parametrize("step", graph.GRAPH.values(), ids=graph.GRAPH)
def test_each_step_has_a_service_and_each_field_of_its_response_has_a_place_in_the_recording(step):
    assert step.service in MODULES
    for field in step.method.output_type.fields:
        assert recording_pb2.Recording.DESCRIPTOR.fields_by_name[field.name].type == field.type


@settings(derandomize=True, deadline=None)
@given(st.data())
def test_any_run_ends_within_its_attempts_and_has_a_verdict_only_if_every_step_completed(data):
    def outcome_of(step):
        kind = data.draw(st.sampled_from([None, *FAILURES]))
        return failed(kind, "Why.") if kind else job_pb2.Outcome(response=RESPONSES[step].SerializeToString())

    recording = run(outcome_of)
    completed = all(step.state == recording_pb2.STEP_STATE_COMPLETED for step in recording.steps)
    assert graph.is_finished(recording)
    assert (graph.verdict_name(recording), recording.error) == (
        ("no_diplophonia", "") if completed else ("failed", "Why.")
    )
    assert bool(recording.verdict) == completed
    assert all(step.attempts <= graph.MAX_ATTEMPTS for step in recording.steps)


def test_a_classification_with_no_verdict_is_a_failure():
    recording = run(lambda _: job_pb2.Outcome(response=b""))
    assert recording.state == recording_pb2.RECORDING_STATE_FAILED
    assert "no verdict" in recording.error
