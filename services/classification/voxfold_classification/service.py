"""The classification service: messages in, messages out."""

from voxfold_api.v1 import classification_pb2 as api
from voxfold_api.v1 import span_pb2
from voxfold_runtime.service import OpenMedia, Service


def classify(request: api.ClassifyRequest, _: OpenMedia) -> api.ClassifyResponse:
    kinds = {span.kind for span in request.audio.spans}
    if not kinds:
        return api.ClassifyResponse(verdict=api.VERDICT_NOT_ASSESSABLE, reasons=["No phonation was found."])
    if span_pb2.SPAN_KIND_DIPLOPHONIC in kinds:
        return api.ClassifyResponse(verdict=api.VERDICT_DIPLOPHONIC, reasons=["Two oscillators sound at once."])
    return api.ClassifyResponse(verdict=api.VERDICT_NO_DIPLOPHONIA, reasons=["No second oscillator was found."])


SERVICE = Service(api.DESCRIPTOR.services_by_name["ClassificationService"], {"Classify": classify})
