"""The HTTP API. Every route on `guarded` needs a token."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.routing import iter_route_contexts
from starlette.requests import ClientDisconnect

from voxfold_api.v1.gateway_pb2 import ListRecordingsResponse
from voxfold_api.v1.recording_pb2 import AnalysisSettings, Recording
from voxfold_gateway import graph, http_live, http_models, http_operations, http_tokens, http_uploads, http_views
from voxfold_gateway.audit import http_audit
from voxfold_gateway.clinic import application
from voxfold_gateway.clinic.single_sign_on import Provider
from voxfold_gateway.custody import http_custody
from voxfold_gateway.gateway import Gateway
from voxfold_gateway.hospital import http_hospital
from voxfold_gateway.http_calls import (
    PRIVATE,
    Analysis,
    Authenticated,
    RecordingId,
    Wait,
    caller_of,
    gateway_of,
    json_of,
    json_response,
    read_body,
    taking,
)
from voxfold_gateway.intake import invalid
from voxfold_gateway.openapi import OF_UPLOADS, document
from voxfold_gateway.roles import Caller
from voxfold_gateway.upload_form import FORM_SCHEMA, MAX_TEXT_BYTES, form_pieces, parse_settings
from voxfold_runtime.errors import Code, OutageError, RefusalError
from voxfold_runtime.message_json import to_json

MODULES = (
    http_audit,
    http_custody,
    http_hospital,
    http_live,
    http_models,
    http_operations,
    http_tokens,
    http_uploads,
    http_views,
)
BYTES = "application/octet-stream"
RETRY = {"Retry-After": "1"}
ADVICE = {Code.UNAUTHENTICATED: {"WWW-Authenticate": "Bearer"}, Code.RESOURCE_EXHAUSTED: RETRY, Code.UNAVAILABLE: RETRY}
_STATES = {"status": {"enum": ["ready", "not ready"]}, "waiting_for": {"type": "array", "items": {"type": "string"}}}
READINESS = {"content": {"application/json": {"schema": {"type": "object", "properties": _STATES}}}}

operations = APIRouter(tags=["operations"])
guarded = APIRouter(dependencies=[Depends(caller_of)], tags=["recordings"])


@operations.get("/healthz")
async def alive() -> dict[str, str]:
    """Answers while the gateway runs. Needs no token."""
    return {"status": "alive"}


@operations.get("/readyz", responses={200: READINESS, 503: {"description": "Not ready", **READINESS}})
async def ready(request: Request) -> Response:
    """200 once the broker, the database and the store answer, and every service has a worker. Needs no token."""
    if waiting_for := await gateway_of(request).waiting_for():
        return JSONResponse({"status": "not ready", "waiting_for": waiting_for}, Code.UNAVAILABLE.value)
    return JSONResponse({"status": "ready"})


@guarded.get("/openapi.json", include_in_schema=False)
async def openapi(request: Request) -> Any:
    return document(request.app)


@guarded.post(
    "/v1/recordings",
    status_code=201,
    responses={
        201: json_of(Recording),
        200: {"description": "A repeated idempotency key", **json_of(Recording)},
        **OF_UPLOADS,
    },
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": FORM_SCHEMA}}}},
)
async def upload_recording(
    request: Request, caller: Authenticated, wait: Wait = 0, idempotency_key: Annotated[str, Header()] = ""
) -> Response:
    """Store a recording and start its analysis."""
    gateway = gateway_of(request)
    pieces = form_pieces(request.headers.get("content-type", ""), request.stream(), idempotency_key)
    uploaded = await gateway.upload(caller, pieces, int(request.headers.get("content-length", 0)))
    response = json_response(
        await _settled(gateway, caller, uploaded.recording, wait), 201 if uploaded.created else 200
    )
    response.headers["Location"] = f"/v1/recordings/{uploaded.recording.id}"
    return response


@guarded.get("/v1/recordings", responses={200: json_of(ListRecordingsResponse)})
async def list_recordings(
    request: Request, caller: Authenticated, page_size: Annotated[int, Query(ge=0)] = 0, page_token: str = ""
) -> Response:
    """Recordings without their findings, the newest first: 50 to a page, or up to 500."""
    return json_response(await gateway_of(request).page(caller, page_size, page_token))


@guarded.get("/v1/recordings/{id}", responses={200: json_of(Recording)})
async def get_recording(
    request: Request,
    caller: Authenticated,
    recording_id: RecordingId,
    wait: Wait = 0,
    analysis: Analysis = 0,
) -> Response:
    """A recording with its result."""
    gateway = gateway_of(request)
    return json_response(await _settled(gateway, caller, await gateway.get(caller, recording_id, analysis), wait))


@guarded.get("/v1/recordings/{id}/glottis", response_class=Response, responses={200: {"content": {BYTES: {}}}})
async def get_glottis(
    request: Request, caller: Authenticated, recording_id: RecordingId, analysis: Analysis = 0
) -> Response:
    """A video's edge trajectories, waveforms, kymograms and frequency images, as a NumPy .npz file."""
    file = await gateway_of(request).open_glottis(caller, recording_id, analysis)

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(partial(file.read, 2**20), b"")

    return StreamingResponse(chunks(), media_type=BYTES, headers=PRIVATE)


@guarded.get(
    "/v1/recordings/{id}/watch", response_class=Response, responses={200: {"content": {"text/event-stream": {}}}}
)
async def watch_recording(request: Request, caller: Authenticated, recording_id: RecordingId) -> Response:
    """Server-sent events: the recording now and at each change, until it is completed or failed."""
    gateway = gateway_of(request)
    await gateway.get(caller, recording_id)  # A refusal must come before the stream's own status.

    async def events() -> AsyncIterator[str]:
        with suppress(RefusalError):  # The stream ends, and the client learns why when it connects again.
            async with aclosing(gateway.watch(caller, recording_id)) as recordings:
                async for recording in recordings:
                    yield f"data: {to_json(recording)}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream", headers=PRIVATE)


@guarded.post(
    "/v1/recordings/{id}/reanalyse",
    responses={200: json_of(Recording)},
    openapi_extra=taking(AnalysisSettings),
)
async def reanalyse_recording(
    request: Request, caller: Authenticated, recording_id: RecordingId, wait: Wait = 0
) -> Response:
    """Analyse the stored media again, with new settings if the body has any. The earlier result is kept."""
    body = await read_body(request, MAX_TEXT_BYTES)
    gateway = gateway_of(request)
    recording = await gateway.reanalyse(caller, recording_id, parse_settings(body) if body else None)
    return json_response(await _settled(gateway, caller, recording, wait))


async def _settled(gateway: Gateway, caller: Caller, recording: Recording, wait_s: float) -> Recording:
    """The recording once it is finished, or as it stands after `wait_s`."""
    if wait_s and not graph.is_finished(recording):
        with suppress(TimeoutError, OutageError):  # An upload that is stored must not look as if it had failed.
            async with asyncio.timeout(wait_s), aclosing(gateway.watch(caller, recording.id)) as changes:
                async for changed in changes:
                    recording = changed
    return recording


def _refusal(error: Exception) -> RefusalError:
    if isinstance(error, RequestValidationError):
        return invalid(" ".join(f"The parameter '{each['loc'][-1]}': {each['msg']}." for each in error.errors()))
    return error if isinstance(error, RefusalError) else invalid("The request was broken off.")


async def _refuse_method(request: Request, _: Exception) -> Response:
    """Starlette would name only the methods of a path's first route."""
    known = list(iter_route_contexts(request.app.routes))
    template = getattr(request.scope.get("route"), "path", "")
    routes = [each for each in known if each.path == request.url.path] or [
        each for each in known if each.path == template
    ]
    allowed = ", ".join(sorted({method for each in routes for method in each.methods or ()})) or "GET, HEAD"
    return JSONResponse({"detail": f"This address takes {allowed}."}, 405, {"Allow": allowed})


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = _refusal(error)
    await gateway_of(request).refused(refusal, f"{request.method} {getattr(request.scope.get('route'), 'path', '')}")
    status = refusal.status if isinstance(refusal, http_uploads.TusError) else refusal.code.value
    tus = http_uploads.SPEAKS_TUS if request.url.path.startswith(http_uploads.PATH) else {}
    return JSONResponse({"detail": str(refusal)}, status, ADVICE.get(refusal.code, {}) | tus)


def http_app(gateway: Gateway, provider: Provider | None = None) -> FastAPI:
    # FastAPI's own documentation routes would need no token, and would load scripts from another host.
    app = FastAPI(
        title="voxfold",
        version=graph.VERSION,
        openapi_url=None,
        exception_handlers={
            RefusalError: _refuse,
            ClientDisconnect: _refuse,
            RequestValidationError: _refuse,
            405: _refuse_method,
        },
    )
    app.state.gateway = gateway
    app.state.provider = provider
    app.include_router(guarded)
    for module in MODULES:
        app.include_router(module.router)
    app.include_router(operations)
    application.install(app)
    return app
