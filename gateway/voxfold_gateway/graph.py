"""The analysis graph, and the rules that move a recording through it.

Everything here is a plain function of a `Recording`. The gateway calls it inside database transactions, and the local
command calls it in memory.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from voxfold_api.v1 import audio_pb2, classification_pb2, job_pb2
from voxfold_api.v1 import recording_pb2 as api
from voxfold_api.v1.media_pb2 import Media

PARTS = ("audio", "speech")
REQUIRED_PART = "audio"
MAX_ATTEMPTS = 3
VERSION = version("voxfold")


@dataclass(frozen=True)
class Step:
    service: str
    method: MethodDescriptor
    after: tuple[str, ...]
    request: Callable[[api.Recording, Mapping[str, Media]], Message]
    """Builds the method's request from the findings so far and the recording's media, by part."""


GRAPH = {
    "audio": Step(
        service="audio",
        method=audio_pb2.DESCRIPTOR.services_by_name["AudioService"].methods_by_name["AnalyseAudio"],
        after=(),
        request=lambda recording, media: audio_pb2.AnalyseAudioRequest(
            audio=media["audio"], speech=media.get("speech"), options=recording.settings.audio
        ),
    ),
    "classification": Step(
        service="classification",
        method=classification_pb2.DESCRIPTOR.services_by_name["ClassificationService"].methods_by_name["Classify"],
        after=("audio",),
        request=lambda recording, _: classification_pb2.ClassifyRequest(audio=recording.audio),
    ),
}
SERVICES = {step.service: step.method.containing_service for step in GRAPH.values()}


def media_key(recording_id: str, part: str) -> str:
    return f"{recording_id}.{part}"


def new_recording(recording_id: str, parts: Sequence[api.Part], settings: api.AnalysisSettings) -> api.Recording:
    """A recording on which no step has run."""
    ordered = sorted(parts, key=lambda part: PARTS.index(part.name))
    recording = api.Recording(
        id=recording_id,
        file=ordered[0].file,
        state=api.RECORDING_STATE_PENDING,
        versions={"voxfold": VERSION},
        settings=settings,
        parts=ordered,
        steps=[api.Step(name=name, state=api.STEP_STATE_WAITING) for name in GRAPH],
        analysis=1,
    )
    recording.settings.audio.SetInParent()
    recording.created_at.GetCurrentTime()
    return recording


def send_ready_steps(recording: api.Recording) -> list[job_pb2.Job]:
    """Mark as sent each step that waits for nothing more, and give their jobs."""
    completed = {step.name for step in recording.steps if step.state == api.STEP_STATE_COMPLETED}
    jobs = []
    for step in recording.steps:
        if step.state == api.STEP_STATE_WAITING and completed.issuperset(GRAPH[step.name].after):
            step.state = api.STEP_STATE_SENT
            step.attempts += 1
            jobs.append(job_for(recording, step.name))
    return jobs


def job_for(recording: api.Recording, name: str) -> job_pb2.Job:
    """The job of a step's latest attempt."""
    media = {part.name: Media(key=media_key(recording.id, part.name)) for part in recording.parts}
    attempt = _progress(recording, name).attempts
    return job_pb2.Job(
        id=job_pb2.JobId(recording_id=recording.id, analysis=recording.analysis, step=name, attempt=attempt),
        method=GRAPH[name].method.full_name,
        request=GRAPH[name].request(recording, media).SerializeToString(),
    )


def advance(recording: api.Recording, name: str, outcome: job_pb2.Outcome) -> list[job_pb2.Job]:
    """Take in the outcome of a sent step, and give the jobs that follow from it."""
    step = _progress(recording, name)
    if outcome.HasField("response"):
        step.state = api.STEP_STATE_COMPLETED
        step.duration_s = outcome.duration_s
        response = GetMessageClass(GRAPH[name].method.output_type).FromString(outcome.response)
        recording.MergeFrom(api.Recording(**{field.name: value for field, value in response.ListFields()}))
        if all(step.state == api.STEP_STATE_COMPLETED for step in recording.steps):
            _complete(recording)
    elif outcome.failure.kind == job_pb2.FAILURE_KIND_FAULT and step.attempts < MAX_ATTEMPTS:
        step.state = api.STEP_STATE_WAITING
    else:
        step.state = api.STEP_STATE_FAILED
        step.reason = outcome.failure.reason
        fail(recording, outcome.failure.reason)
    return send_ready_steps(recording)


def fail(recording: api.Recording, reason: str) -> None:
    """End the analysis with no verdict."""
    for step in recording.steps:
        if step.state in (api.STEP_STATE_WAITING, api.STEP_STATE_SENT):
            step.state = api.STEP_STATE_SKIPPED
            step.reason = "The recording failed before this step finished."
    recording.state = api.RECORDING_STATE_FAILED
    recording.error = reason
    recording.ClearField("verdict")
    recording.ClearField("reasons")
    recording.finished_at.GetCurrentTime()


def is_finished(recording: api.Recording) -> bool:
    return recording.state != api.RECORDING_STATE_PENDING


def verdict_name(recording: api.Recording) -> str:
    """The verdict of a finished recording as a word, such as "no_diplophonia", or else "failed"."""
    if recording.state == api.RECORDING_STATE_FAILED:
        return "failed"
    return classification_pb2.Verdict.Name(recording.verdict).removeprefix("VERDICT_").lower()


def _complete(recording: api.Recording) -> None:
    if recording.verdict == classification_pb2.VERDICT_UNSPECIFIED:
        fail(recording, "The analysis gave no verdict. Please report it.")
    else:
        recording.state = api.RECORDING_STATE_COMPLETED
        recording.finished_at.GetCurrentTime()


def _progress(recording: api.Recording, name: str) -> api.Step:
    return next(step for step in recording.steps if step.name == name)
