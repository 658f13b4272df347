"""The HTTP routes for a site's models of dysphonia."""

import io
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from voxfold_analysis.model_file import MAX_BYTES, REFIT
from voxfold_api.v1.gateway_pb2 import AddModelResponse, Calibration, SetRecorderRequest, SiteModels
from voxfold_api.v1.model_pb2 import DysphoniaModel
from voxfold_gateway.entrypoints.http import calls
from voxfold_gateway.entrypoints.http.calls import Admin, Person, gateway_of, json_response
from voxfold_gateway.entrypoints.http.openapi import json_of, refusals, taking
from voxfold_gateway.features.recorders import set_recorder
from voxfold_media.text_file import read_text
from voxfold_runtime.refusals import Code, refusing_bad_input

ModelId = Annotated[str, Path(alias="id", description='A stored model\'s id, or "shipped".')]

router = APIRouter(tags=["models"])


@router.get("/v1/models", responses={200: json_of(SiteModels)})
async def list_models(request: Request, caller: Person) -> Response:
    """The site's models with their cards, the active one, its calibration and the history of activations."""
    return json_response(await gateway_of(request).models(caller))


@router.post(
    "/v1/models",
    responses={200: json_of(AddModelResponse), **refusals(Code.OUT_OF_RANGE)},
    openapi_extra=taking(DysphoniaModel),
)
async def add_model(request: Request, caller: Admin) -> Response:
    """Store a model file, without activating it. For admins."""
    with refusing_bad_input():
        body = await calls.read_body(request, MAX_BYTES)
        text = read_text(io.BytesIO(body), max_bytes=MAX_BYTES, save_as="JSON (UTF-8)")
    model = calls.parse_json(text, DysphoniaModel(), f"This is not a model file. {REFIT}")
    return json_response(AddModelResponse(id=await gateway_of(request).add_model(caller, model)))


@router.post("/v1/models/{id}/activate", responses={200: json_of(SiteModels)})
async def activate_model(request: Request, caller: Admin, model_id: ModelId) -> Response:
    """Judge the site's next analyses by this model. For admins."""
    return json_response(await gateway_of(request).activate_model(caller, model_id))


@router.post("/v1/models/{id}/rollback", responses={200: json_of(SiteModels)})
async def roll_back_model(request: Request, caller: Admin, model_id: ModelId) -> Response:
    """Undo the activation of this model, which must be the active one. For admins."""
    return json_response(await gateway_of(request).roll_back_model(caller, model_id))


@router.put("/v1/calibration", responses={200: json_of(SiteModels)}, openapi_extra=taking(Calibration))
async def set_calibration(request: Request, caller: Admin) -> Response:
    """Set the site's prevalence and thresholds. One that is left out returns to its default. For admins."""
    return json_response(await gateway_of(request).calibrate(caller, await calls.parse_body(request, Calibration())))


@router.put(
    "/v1/recorders",
    responses={200: json_of(SiteModels), **refusals(Code.NOT_FOUND)},
    openapi_extra=taking(SetRecorderRequest),
)
async def calibrate_recorder(request: Request, caller: Admin) -> Response:
    """Calibrate a recorder from healthy volunteers' recordings or, with none, take its calibration away. For admins."""
    wanted = await calls.parse_body(request, SetRecorderRequest())
    return json_response(await set_recorder(gateway_of(request), caller, wanted))
