"""Spans and cycle marks as a Praat TextGrid."""

from collections.abc import Iterable, Mapping, Sequence

from praatio.utilities.textgrid_io import getTextgridAsStr

from voxfold_api.v1 import span_pb2
from voxfold_api.v1.recording_pb2 import RECORDING_STATE_COMPLETED, Recording


def kind_name(span: span_pb2.Span) -> str:
    return span_pb2.SpanKind.Name(span.kind).removeprefix("SPAN_KIND_").lower()


def recording_textgrid(recording: Recording) -> bytes | None:
    if recording.state != RECORDING_STATE_COMPLETED or not recording.audio.duration_s:
        return None
    return textgrid(recording.audio.duration_s, recording.audio.spans, {})


def textgrid(duration_s: float, spans: Sequence[span_pb2.Span], marks_s: Mapping[str, Iterable[float]]) -> bytes:
    """Interval tiers of the spans' kinds and frequencies, and a point tier for each row of marks, by its name."""
    labels = {
        "kind": [kind_name(span) for span in spans],
        "f1_hz": [f"{span.f1_hz:.1f}" if span.f1_hz else "" for span in spans],
        "f2_hz": [f"{span.f2_hz:.1f}" if span.f2_hz else "" for span in spans],
    }
    times_s = [(span.start_s, min(span.end_s, duration_s)) for span in spans]
    tiers: list[tuple[str, str, list[tuple[object, ...]]]] = [
        ("IntervalTier", name, [(*edges_s, text) for edges_s, text in zip(times_s, texts, strict=True)])
        for name, texts in labels.items()
    ]
    tiers += [("TextTier", name, [(time_s, "") for time_s in row_s]) for name, row_s in marks_s.items()]
    extent = {"xmin": 0, "xmax": duration_s}
    grid = {"tiers": [{"class": kind, "name": name, "entries": entries, **extent} for kind, name, entries in tiers]}
    return str(getTextgridAsStr(grid | extent, "long_textgrid", includeBlankSpaces=True)).encode()
