"""Findings that several services send or take, to and from their messages."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf.message import Message

from voxfold_api.v1 import span_pb2
from voxfold_phonation.arrays import Floats
from voxfold_phonation.errors import InputError
from voxfold_phonation.spans import Span, SpanKind

DIGITS = 4
MOST_TRACK_POINTS = 15_000
"""Five minutes of audio at full resolution. Longer phonation gets coarser tracks, which keeps a result small."""
KINDS = {span_pb2.SpanKind.Value(f"SPAN_KIND_{kind.name}"): kind for kind in SpanKind}
FREQUENCIES = {SpanKind.REGULAR: 1, SpanKind.SUBHARMONIC: 2, SpanKind.DIPLOPHONIC: 2, SpanKind.IRREGULAR: 0}


def span_messages(spans: Sequence[Span]) -> list[span_pb2.Span]:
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
            score=span.score and round(span.score, DIGITS),
        )
        for span in spans
    ]


def read_span(message: span_pb2.Span) -> Span:
    """The span, with its mean frequencies as its tracks unless the message has those."""
    kind = KINDS.get(message.kind)
    means_hz = (message.f1_hz, message.f2_hz)[: FREQUENCIES[kind]] if kind else ()
    tracks_hz = [
        np.array(track or [hz]) for hz, track in zip(means_hz, (message.f1_track_hz, message.f2_track_hz), strict=False)
    ]
    values = np.concatenate([[message.end_s - message.start_s], *tracks_hz])
    if kind is None or not ((values > 0) & (values < np.inf)).all():
        raise InputError("Each span needs a kind, an end after its start, and the frequencies of its kind.")
    return Span(message.start_s, message.end_s, kind, *tracks_hz, score=stated(message, "score"))


def numbers(result: object, *names: str) -> dict[str, float]:
    """The named attributes that are not None, rounded."""
    values = {name: getattr(result, name) for name in names}
    return {name: round(float(value), DIGITS) for name, value in values.items() if value is not None}


def stated(message: Message, name: str) -> Any:
    """The field, or None if it is absent."""
    return getattr(message, name) if message.HasField(name) else None
