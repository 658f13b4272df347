"""The analysis graph, and the rules that move a recording through it.

Everything here is a plain function of a `Recording`. The gateway calls it inside database transactions, and the local
command calls it in memory.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import cast

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from voxfold_api.v1 import (
    audio_pb2,
    classification_pb2,
    inference_pb2,
    job_pb2,
    span_pb2,
    verdict_pb2,
    video_pb2,
    views_pb2,
)
from voxfold_api.v1 import recording_pb2 as api
from voxfold_api.v1.media_pb2 import Media
from voxfold_api.v1.rig_run_pb2 import InferRigRunRequest, MeasureRigRunRequest

RIG_RUN = "rig_run"
"""The part that holds the truth of a run of the rig. A recording with it is no patient's, and has other steps."""
PARTS = ("video", "audio", "speech", "sidecar", RIG_RUN)
MAIN_PARTS = PARTS[:2]
"""A recording has one of these, or both."""
GLOTTIS = "glottis"
"""The arrays that the video or rig_video step leaves in the blob store."""
MAX_ATTEMPTS = 3
VERSION = version("voxfold")
DONE = (api.STEP_STATE_COMPLETED, api.STEP_STATE_SKIPPED)

Files = Mapping[str, Media]
"""A recording's media by part, and its GLOTTIS."""


@dataclass(frozen=True)
class Step:
    service: str
    method: MethodDescriptor
    after: tuple[str, ...]
    request: Callable[[api.Recording, Files], Message | str]
    """Builds the method's request from the findings so far, or says why the step does not apply."""
    for_rig: bool = False


def _audio(recording: api.Recording, files: Files) -> Message | str:
    if "audio" not in files:
        return "The recording has no audio file."
    return audio_pb2.AnalyseAudioRequest(
        audio=files["audio"], speech=files.get("speech"), options=recording.settings.audio
    )


def _video(recording: api.Recording, files: Files) -> Message | str:
    if "video" not in files:
        return "The recording has no video."
    return video_pb2.AnalyseVideoRequest(
        video=files["video"],
        sidecar=files.get("sidecar"),
        options=recording.settings.video,
        glottis_key=files[GLOTTIS].key,
    )


def _camera_audio(recording: api.Recording, files: Files) -> Message | str:
    if "audio" in files:
        return "The audio file is analysed instead."
    if not recording.video.has_sound:
        return "The video has no sound track that runs in real time."
    return _audio(recording, {**files, "audio": files["video"]})


def _area(recording: api.Recording, files: Files) -> Message | str:
    if not recording.video.spans:
        return "There is no video with spans of vibration."
    return audio_pb2.ModelAreaRequest(
        glottis=files[GLOTTIS],
        spans=recording.video.spans,
        audio=files.get("audio"),
        channel=recording.audio.channel,
        camera=files["video"] if recording.video.has_sound else None,
    )


def _inference(recording: api.Recording, files: Files) -> Message | str:
    if not (regular := [span for span in recording.video.spans if span.kind == span_pb2.SPAN_KIND_REGULAR]):
        return "There is no video with a regular span, and the model is fitted only to one regular cycle."
    longest = max(regular, key=lambda span: span.end_s - span.start_s)
    return inference_pb2.InferFoldsRequest(glottis=files[GLOTTIS], span=longest, options=recording.settings.inference)


def _classification(recording: api.Recording, _: Files) -> Message:
    findings = {name: getattr(recording, name) for name in ("audio", "video") if recording.HasField(name)}
    return verdict_pb2.ClassifyRequest(
        **findings, alignment=recording.area.alignment, options=recording.settings.classification
    )


def _rig_video(recording: api.Recording, files: Files) -> Message:
    video = recording.settings.video
    return MeasureRigRunRequest(
        video=files["video"],
        run=files[RIG_RUN],
        sidecar=files.get("sidecar"),
        options=recording.settings.rig,
        fps=video.fps if video.HasField("fps") else None,
        widths_key=files[GLOTTIS].key,
    )


def _rig_inference(recording: api.Recording, files: Files) -> Message:
    rig = recording.rig
    return InferRigRunRequest(
        run=rig.truth, widths=files[GLOTTIS], options=recording.settings.rig, px_per_mm=rig.video.px_per_mm
    )


_AUDIO = audio_pb2.DESCRIPTOR.services_by_name["AudioService"].methods_by_name
_VIDEO = video_pb2.DESCRIPTOR.services_by_name["VideoService"].methods_by_name
_INFERENCE = inference_pb2.DESCRIPTOR.services_by_name["InferenceService"].methods_by_name
_CLASSIFICATION = classification_pb2.DESCRIPTOR.services_by_name["ClassificationService"].methods_by_name

GRAPH = {
    "audio": Step("audio", _AUDIO["AnalyseAudio"], (), _audio),
    "video": Step("video", _VIDEO["AnalyseVideo"], (), _video),
    "camera_audio": Step("audio", _AUDIO["AnalyseAudio"], ("video",), _camera_audio),
    "area": Step("audio", _AUDIO["ModelArea"], ("audio", "video"), _area),
    "inference": Step("inference", _INFERENCE["InferFolds"], ("video",), _inference),
    "classification": Step(
        "classification", _CLASSIFICATION["Classify"], ("camera_audio", "area", "inference"), _classification
    ),
    "rig_video": Step("video", _VIDEO["MeasureRigRun"], (), _rig_video, for_rig=True),
    "rig_inference": Step("inference", _INFERENCE["InferRigRun"], ("rig_video",), _rig_inference, for_rig=True),
}
"""Each step comes after those that it waits for."""
SERVICES = {step.service: step.method.containing_service for step in GRAPH.values()}
DESCRIPTORS = {**SERVICES, "views": views_pb2.DESCRIPTOR.services_by_name["ViewService"]}
"""Also of the service that has no step."""


def media_key(recording_id: str, part: str) -> str:
    return f"{recording_id}.{part}"


def glottis_key(recording: api.Recording) -> str:
    return media_key(recording.id, f"{recording.analysis}.{GLOTTIS}")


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
        analysis=1,
    )
    names = [name for name, step in GRAPH.items() if step.for_rig == is_rig_run(recording)]
    recording.steps.extend(api.Step(name=name, state=api.STEP_STATE_WAITING) for name in names)
    recording.settings.audio.SetInParent()
    recording.created_at.GetCurrentTime()
    return recording


def send_ready_steps(recording: api.Recording) -> list[job_pb2.Job]:
    """Skip or mark as sent each step that waits for nothing more, and give the jobs."""
    jobs = []
    for step in recording.steps:
        waits = any(_progress(recording, name).state not in DONE for name in GRAPH[step.name].after)
        if step.state != api.STEP_STATE_WAITING or waits:
            continue
        if isinstance(request := _request(recording, step.name), str):
            step.state, step.reason = api.STEP_STATE_SKIPPED, request
        else:
            step.state = api.STEP_STATE_SENT
            step.attempts += 1
            jobs.append(job_for(recording, step.name))
    return jobs


def job_for(recording: api.Recording, name: str) -> job_pb2.Job:
    """The job of a sent step's latest attempt."""
    attempt = _progress(recording, name).attempts
    return job_pb2.Job(
        id=job_pb2.JobId(recording_id=recording.id, analysis=recording.analysis, step=name, attempt=attempt),
        method=GRAPH[name].method.full_name,
        request=cast(Message, _request(recording, name)).SerializeToString(),
    )


def advance(recording: api.Recording, name: str, outcome: job_pb2.Outcome) -> list[job_pb2.Job]:
    """Take in the outcome of a sent step, and give the jobs that follow from it."""
    step = _progress(recording, name)
    if outcome.HasField("response"):
        step.state = api.STEP_STATE_COMPLETED
        step.duration_s = outcome.duration_s
        response = GetMessageClass(GRAPH[name].method.output_type).FromString(outcome.response)
        recording.MergeFrom(api.Recording(**{field.name: value for field, value in response.ListFields()}))
    elif outcome.failure.kind == job_pb2.FAILURE_KIND_FAULT and step.attempts < MAX_ATTEMPTS:
        step.state = api.STEP_STATE_WAITING
    else:
        step.state = api.STEP_STATE_FAILED
        step.reason = outcome.failure.reason
        fail(recording, outcome.failure.reason)
    jobs = send_ready_steps(recording)
    if all(step.state in DONE for step in recording.steps):
        _complete(recording)
    return jobs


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


def is_rig_run(recording: api.Recording) -> bool:
    return any(part.name == RIG_RUN for part in recording.parts)


def has_arrays(recording: api.Recording) -> bool:
    """Whether a step has left the GLOTTIS in the blob store."""
    return recording.HasField("video") or recording.HasField("rig")


def verdict_name(recording: api.Recording) -> str:
    """The verdict of a finished recording as a word, such as "no_diplophonia", or else "failed" or "rig_run"."""
    if recording.state == api.RECORDING_STATE_FAILED:
        return "failed"
    if is_rig_run(recording):
        return RIG_RUN
    return verdict_word(recording.verdict)


def verdict_word(verdict: int) -> str:
    return verdict_pb2.Verdict.Name(verdict).removeprefix("VERDICT_").lower()


def _complete(recording: api.Recording) -> None:
    if recording.verdict == verdict_pb2.VERDICT_UNSPECIFIED and not is_rig_run(recording):
        fail(recording, "The analysis gave no verdict. Please report it.")
    else:
        recording.state = api.RECORDING_STATE_COMPLETED
        recording.finished_at.GetCurrentTime()


def _request(recording: api.Recording, name: str) -> Message | str:
    files = {part.name: Media(key=media_key(recording.id, part.name)) for part in recording.parts}
    return GRAPH[name].request(recording, {**files, GLOTTIS: Media(key=glottis_key(recording))})


def _progress(recording: api.Recording, name: str) -> api.Step:
    return next(step for step in recording.steps if step.name == name)
