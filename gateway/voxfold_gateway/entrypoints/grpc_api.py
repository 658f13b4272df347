"""GatewayService's handlers."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial

from voxfold_api.v1 import gateway_pb2 as api
from voxfold_gateway.features.gateway import Gateway
from voxfold_gateway.features.live.stream import stream_take
from voxfold_gateway.features.recorders import set_recorder
from voxfold_gateway.features.uploads.intake import Pieces
from voxfold_gateway.records.roles import Caller
from voxfold_runtime.grpc_server import RpcHandler
from voxfold_runtime.refusals import invalid

DESCRIPTOR = api.DESCRIPTOR.services_by_name["GatewayService"]


def grpc_handlers(gateway: Gateway) -> dict[str, RpcHandler]:
    async def upload(
        caller: Caller, requests: AsyncIterator[api.UploadRecordingRequest]
    ) -> api.UploadRecordingResponse:
        return await gateway.upload(caller, _pieces(requests))

    async def get(caller: Caller, request: api.GetRecordingRequest) -> api.GetRecordingResponse:
        return api.GetRecordingResponse(recording=await gateway.get(caller, request.id, request.analysis))

    async def page(caller: Caller, request: api.ListRecordingsRequest) -> api.ListRecordingsResponse:
        return await gateway.page(caller.at(request.site or caller.site), request.page_size, request.page_token)

    async def watch(caller: Caller, request: api.WatchRecordingRequest) -> AsyncIterator[api.WatchRecordingResponse]:
        async with aclosing(gateway.watch(caller, request.id)) as recordings:
            async for recording in recordings:
                yield api.WatchRecordingResponse(recording=recording)

    async def reanalyse(caller: Caller, request: api.ReanalyseRecordingRequest) -> api.ReanalyseRecordingResponse:
        settings = request.settings if request.HasField("settings") else None
        return api.ReanalyseRecordingResponse(recording=await gateway.reanalyse(caller, request.id, settings))

    async def list_models(caller: Caller, _: api.ListModelsRequest) -> api.ListModelsResponse:
        return api.ListModelsResponse(site=await gateway.models(caller))

    async def add_model(caller: Caller, request: api.AddModelRequest) -> api.AddModelResponse:
        return api.AddModelResponse(id=await gateway.add_model(caller, request.model))

    async def activate(caller: Caller, request: api.ActivateModelRequest) -> api.ActivateModelResponse:
        return api.ActivateModelResponse(site=await gateway.activate_model(caller, request.id))

    async def roll_back(caller: Caller, request: api.RollBackModelRequest) -> api.RollBackModelResponse:
        return api.RollBackModelResponse(site=await gateway.roll_back_model(caller, request.id))

    async def calibrate(caller: Caller, request: api.SetCalibrationRequest) -> api.SetCalibrationResponse:
        return api.SetCalibrationResponse(site=await gateway.calibrate(caller, request.calibration))

    async def recorder(caller: Caller, request: api.SetRecorderRequest) -> api.SetRecorderResponse:
        return api.SetRecorderResponse(site=await set_recorder(gateway, caller, request))

    return {
        "UploadRecording": upload,
        "StreamRecording": partial(stream_take, gateway),
        "GetRecording": get,
        "ListRecordings": page,
        "WatchRecording": watch,
        "ReanalyseRecording": reanalyse,
        "ListModels": list_models,
        "AddModel": add_model,
        "ActivateModel": activate,
        "RollBackModel": roll_back,
        "SetCalibration": calibrate,
        "SetRecorder": recorder,
    }


async def _pieces(requests: AsyncIterator[api.UploadRecordingRequest]) -> Pieces:
    first = await anext(requests, None)
    if first is None or not first.HasField("header"):
        raise invalid("An upload starts with its header.")
    # A stream that its client abandons can look complete, so only a checksum shows that nothing is missing.
    if not all(part.sha256 for part in first.header.parts):
        raise invalid("Each part in the header needs its SHA-256 checksum.")
    yield first.header
    async for request in requests:
        if not request.HasField("chunk"):
            raise invalid("Only chunks may follow the header.")
        yield request.chunk
