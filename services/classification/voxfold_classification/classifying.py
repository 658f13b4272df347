"""The call that gives a verdict: findings in, reasons out."""

from dataclasses import replace
from functools import cache, partial

from voxfold_analysis.findings import DIGITS, read_span
from voxfold_analysis.model_file import check_options, model_id
from voxfold_api.v1 import span_pb2
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.audio_pb2 import AudioAnalysis
from voxfold_api.v1.model_pb2 import DysphoniaModel
from voxfold_api.v1.video_pb2 import VideoAnalysis
from voxfold_classification.dysphonia.doubts import doubts, is_surely_suppressed
from voxfold_classification.dysphonia.judging import Assessment, Unjudged, assess
from voxfold_classification.dysphonia.messages import (
    from_message,
    read_graded,
    read_policy,
    read_trials,
    read_voice,
    shipped,
    shipped_model,
)
from voxfold_classification.dysphonia.model import Model
from voxfold_classification.dysphonia.severity import shipped_severity
from voxfold_classification.dysphonia.trials import assess_trials
from voxfold_classification.joining import join
from voxfold_classification.reasons import Finding, heard, outside_ranges, seen
from voxfold_classification.verdict import VERSION
from voxfold_media.store import Store
from voxfold_phonation.errors import InputError

NORMAL_GRADE = 0.5
"""Raters' mean grades under this round to normal."""


def classify(request: api.ClassifyRequest, _: Store) -> api.ClassifyResponse:
    audio = _heard(request.audio) if request.HasField("audio") else None
    video = _seen(request.video) if request.HasField("video") else None
    if not (audio or video):
        raise InputError("A verdict needs the findings of the audio service, the video service or both.")
    check_options(options := request.options)
    model, used_id = model_of(options.model)
    policy, remarks = read_policy(options), []
    if options.recorder.model_id == used_id:
        # Volunteers hold no endoscope.
        policy = policy if video else replace(policy, shift=options.recorder.shift)
    elif options.HasField("recorder") and audio:
        remarks.append("The recorder was calibrated for another model, so that was not applied. Calibrate it again.")
    judged = partial(assess, model=model, policy=policy, filmed=video is not None)
    hoarseness: Assessment | Unjudged = Unjudged("That needs a recording of the sound.")
    if audio:
        by_trial = assess_trials(read_trials(request.audio), judged, several_voices=request.audio.several_voices)
        hoarseness = by_trial or judged(read_voice(request.audio))
    severity = _severity(request.audio, (model is shipped() and policy.shift) or 0, filmed=video is not None)
    if isinstance(hoarseness, Assessment) and not hoarseness.dysphonic and severity and severity.low >= NORMAL_GRADE:
        hoarseness = Unjudged("The /a/ measures as healthy, but the voice as a whole is too hoarse for that.")
    offset_s = request.alignment.offset_s if request.alignment.HasField("offset_s") else None
    if isinstance(hoarseness, Assessment) and hoarseness.dysphonic and not video:
        hoarseness = replace(
            hoarseness, reasons=[*hoarseness.reasons[:1], *outside_ranges(request.audio), *hoarseness.reasons[1:]]
        )
    joined = join(audio, video, hoarseness, offset_s=offset_s)
    refit = {"detector_refit": model_id(options.model)} if options.model.HasField("detector") else {}
    spans = [*request.audio.spans, *(span for each in request.audio.speech_files for span in each.spans)]
    return api.ClassifyResponse(
        verdict=f"VERDICT_{joined.judgement.verdict.name}",
        reasons=[*joined.judgement.reasons, *remarks],
        audio_and_video_agree=joined.agree,
        dysphonia_probability=None if joined.probability is None else round(joined.probability, DIGITS),
        diplophonia_score=max((span.score for span in spans if span.HasField("score")), default=None),
        severity=severity,
        versions={"verdict": VERSION, "dysphonia_model": used_id} | refit,
    )


def model_of(chosen: DysphoniaModel) -> tuple[Model, str]:
    """The model that judges dysphonia, and its id. A site's own may hold only a refit of the detector."""
    return (from_message(chosen), model_id(chosen)) if chosen.regressions else (shipped(), _shipped_id())


@cache
def _shipped_id() -> str:
    return model_id(shipped_model())


def _severity(audio: AudioAnalysis, shift: float, *, filmed: bool) -> api.Severity | None:
    faults = [each for each in doubts(read_voice(audio), shipped(), filmed=filmed, calibrated=True) if each.hoarser]
    found = shipped_severity().estimate(read_graded(audio, shipped(), shift), sum(each.hoarser for each in faults))
    if found is None:
        return None
    value, low, high = (round(each, 2) for each in found)
    doubt = f"It may be too high, because {', and '.join(each.cause for each in faults)}." if faults else ""
    return api.Severity(value=value, low=low, high=high, doubt=doubt)


def _heard(audio: AudioAnalysis) -> Finding:
    measured, left_out = ([read_span(span) for span in audio.spans if span.left_out == flag] for flag in (False, True))
    return heard(
        measured,
        left_out,
        [[read_span(span) for span in each.spans] for each in audio.speech_files],
        why_no_spans=audio.absent.get("spans"),
        remarks=[*audio.remarks, *audio.quality.remarks],
        is_suppressed=is_surely_suppressed(read_voice(audio), shipped()),
        is_trace=audio.egg.channel == audio.channel > 0,
        is_incomplete=audio.quality.HasField("missing_s") or bool(audio.unheard_channel),
    )


def _seen(video: VideoAnalysis) -> Finding:
    placed = [(span.end_s - span.start_s, span.f1_region) for span in video.spans if span.f1_region]
    slower = span_pb2.Region.Name(max(placed, key=lambda each: each[0])[1]) if placed else ""
    spans = [read_span(span) for span in video.spans]
    return seen(spans, slower.removeprefix("REGION_").lower(), video.frames, video.unusable_frames, video.absent)
