"""The classification service: requests in, responses out."""

import numpy as np

from voxfold_api.v1 import classification_pb2 as api
from voxfold_api.v1 import span_pb2
from voxfold_classification.verdict import VERSION, judge
from voxfold_phonation.spans import Span, SpanKind
from voxfold_runtime.blobs import Store
from voxfold_runtime.errors import InputError
from voxfold_runtime.service import Service

KINDS = {span_pb2.SpanKind.Value(f"SPAN_KIND_{kind.name}"): kind for kind in SpanKind}
FREQUENCIES = {SpanKind.REGULAR: 1, SpanKind.SUBHARMONIC: 2, SpanKind.DIPLOPHONIC: 2, SpanKind.IRREGULAR: 0}


def classify(request: api.ClassifyRequest, _: Store) -> api.ClassifyResponse:
    audio = request.audio
    measured, left_out = ([_span(span) for span in audio.spans if span.left_out == flag] for flag in (False, True))
    judgement = judge(measured, left_out=left_out, why_no_spans=audio.absent.get("spans"))
    return api.ClassifyResponse(
        verdict=f"VERDICT_{judgement.verdict.name}",
        reasons=[*judgement.reasons, *audio.remarks, *audio.quality.remarks],
        versions={"verdict": VERSION},
    )


def _span(message: span_pb2.Span) -> Span:
    kind = KINDS.get(message.kind)
    frequencies_hz = (message.f1_hz, message.f2_hz)[: FREQUENCIES[kind]] if kind else ()
    if kind is None or not all(0 < value < np.inf for value in (message.end_s - message.start_s, *frequencies_hz)):
        raise InputError("Each span needs a kind, an end after its start, and the frequencies of its kind.")
    return Span(message.start_s, message.end_s, kind, *(np.array([hz]) for hz in frequencies_hz))


SERVICE = Service(api.DESCRIPTOR.services_by_name["ClassificationService"], {"Classify": classify})
