"""Calibrating a recorder from the stored recordings of healthy volunteers."""

from sqlalchemy import Connection

from voxfold_api.v1.gateway_pb2 import SetRecorderRequest, SiteModels
from voxfold_api.v1.recording_pb2 import RECORDING_STATE_COMPLETED
from voxfold_api.v1.verdict_pb2 import CalibrateRecorderRequest, CalibrateRecorderResponse
from voxfold_gateway.features.gateway import Gateway
from voxfold_gateway.features.service_calls import call_service
from voxfold_gateway.records import recordings, site_models
from voxfold_gateway.records.roles import Caller, Role
from voxfold_gateway.records.trail import RESULT
from voxfold_runtime.refusals import invalid

MAX_RECORDINGS = 300


async def set_recorder(gateway: Gateway, caller: Caller, request: SetRecorderRequest) -> SiteModels:
    admin = caller.require(Role.ADMIN)
    site_models.check_device(request.device)
    if not request.recording_ids:
        return await gateway.database.run(site_models.set_recorder, admin, request.device, None)
    if len(request.recording_ids) > MAX_RECORDINGS:
        raise invalid(f"A calibration takes up to {MAX_RECORDINGS} recordings.")
    volunteers = await gateway.database.run(_volunteers, admin, request)
    found = await call_service(gateway.settings, volunteers, CalibrateRecorderResponse)
    return await gateway.database.run(site_models.set_recorder, admin, request.device, found.calibration)


def _volunteers(connection: Connection, admin: Caller, request: SetRecorderRequest) -> CalibrateRecorderRequest:
    """A patient's recordings count as one volunteer, and so do copies of one file. The service learns no name."""
    model = site_models.options(connection, admin.site).model
    speakers: dict[bytes | str, int] = {}
    found = CalibrateRecorderRequest(device=request.device, model=model if model.regressions else None)
    for recording_id in dict.fromkeys(request.recording_ids):
        recording = recordings.show(connection, admin, recording_id, 0, RESULT)
        if (recording.site, recording.device) != (admin.site, request.device):
            raise invalid(f"{recording.file} comes from another recorder or site. Choose only this recorder's.")
        if recording.state != RECORDING_STATE_COMPLETED or recording.HasField("video"):
            raise invalid(f"{recording.file} has no finished analysis of sound alone. Leave it out.")
        who = recording.patient.SerializeToString() or recording.parts[0].sha256
        recording.audio.ClearField("spans")
        found.voices.add(speaker=str(speakers.setdefault(who, len(speakers))), audio=recording.audio)
    return found
