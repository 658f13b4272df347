"""The audio service's results as messages."""

import io
import math
from dataclasses import asdict

import numpy as np
import soundfile

from voxfold_api.v1 import audio_pb2 as api
from voxfold_api.v1 import span_pb2
from voxfold_audio.analysis import VERSIONS, Analysis
from voxfold_audio.measures.voice import MEASURE_NAMES
from voxfold_audio.oscillators.loudness import Loudness
from voxfold_audio.recording.sound import Sound
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span

DIGITS = 4
MOST_TRACK_POINTS = 15_000
"""Five minutes at full resolution. Longer phonation gets coarser tracks, so that a result fits a broker's message."""
DIAGRAM_NAMES = ("sq1_db", "sq2_db", "probability")
QUALITY_NAMES = ("clipped_share", "snr_db", "hum_db", "bandwidth_hz")


def analysis_message(sound: Sound, analysis: Analysis) -> api.AudioAnalysis:
    diagram, quality = analysis.diagram, sound.quality
    absent = analysis.absent | {f"measures.{name}": reason for name, reason in analysis.measures.absent.items()}
    if diagram.reason:
        reason = f"{diagram.reason[0].upper()}{diagram.reason[1:]}."
        absent |= {f"diagram.{name}": reason for name in DIAGRAM_NAMES if getattr(diagram, name) is None}
    message = api.AudioAnalysis(
        duration_s=round(sound.duration_s, DIGITS),
        task=analysis.task and f"TASK_{analysis.task.name}",
        spans=span_messages(sound.spans),
        diagram=_numbers(diagram, *DIAGRAM_NAMES),
        measures=_numbers(analysis.measures, *MEASURE_NAMES),
        avqi=_numbers(analysis.avqi, "index", *asdict(analysis.avqi)) if analysis.avqi else None,
        quality=_numbers(quality, *QUALITY_NAMES),
        remarks=analysis.remarks,
        absent=absent,
        versions=VERSIONS,
    )
    measured = set(analysis.measured)
    for span, each in zip(sound.spans, message.spans, strict=True):
        each.left_out = span not in measured
    message.quality.MergeFrom(api.AudioQuality(hum_hz=quality.hum_hz, lossy=quality.lossy, remarks=quality.remarks))
    return message


def span_messages(spans: list[Span]) -> list[span_pb2.Span]:
    coarser = sum(len(span.f1_track_hz) for span in spans) / MOST_TRACK_POINTS

    def track(track_hz: Floats) -> list[float]:
        if coarser > 1 and len(track_hz):
            points = math.ceil(len(track_hz) / coarser)
            track_hz = track_hz[((np.arange(points) + 0.5) * len(track_hz) / points).astype(np.intp)]
        return list(np.round(track_hz, 1).tolist())

    return [
        span_pb2.Span(
            start_s=round(span.start_s, DIGITS),
            end_s=round(span.end_s, DIGITS),
            kind=f"SPAN_KIND_{span.kind.name}",
            f1_hz=span.f1_hz and round(span.f1_hz, 1),
            f2_hz=span.f2_hz and round(span.f2_hz, 1),
            f1_track_hz=track(span.f1_track_hz),
            f2_track_hz=track(span.f2_track_hz),
        )
        for span in spans
    ]


def loudness_message(loudness: Loudness) -> api.Loudness | None:
    if loudness.masked_sone is None:
        return None
    first, second, residual = np.round(loudness.masked_sone, DIGITS).tolist()
    return api.Loudness(
        times_s=np.round(loudness.times_s, DIGITS).tolist(),
        first_sone=first,
        second_sone=second,
        residual_sone=residual,
        full_scale_db_spl=loudness.full_scale_db_spl,
        calibrated=loudness.calibrated,
    )


def wav(samples: Floats, rate_hz: int) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, samples, rate_hz, subtype="FLOAT", format="WAV")
    return file.getvalue()


def _numbers(result: object, *names: str) -> dict[str, float]:
    values = {name: getattr(result, name) for name in names}
    return {name: round(float(value), DIGITS) for name, value in values.items() if value is not None}
