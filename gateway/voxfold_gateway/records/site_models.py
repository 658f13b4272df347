"""Each site's models of dysphonia in the database. Each function is one transaction's work."""

import json
import time
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from voxfold_analysis.model_file import check_model, check_options, model_id, without_card
from voxfold_api.v1.gateway_pb2 import Calibration, SiteModels
from voxfold_api.v1.model_pb2 import DysphoniaModel, RecorderCalibration
from voxfold_api.v1.verdict_pb2 import ClassificationOptions
from voxfold_gateway.records.roles import OPERATOR, Caller
from voxfold_gateway.records.trail import Action, note
from voxfold_gateway.storage.tables import activations, calibrations, models, recorders
from voxfold_runtime.refusals import Code, RefusalError, invalid, refusing_bad_input

SHIPPED = "shipped"
"""Stands for the model that comes with the classification service. No id looks like it."""
MAX_MODELS, MAX_DEVICE_LENGTH = 200, 256
LISTED_ACTIVATIONS = 100

_HISTORY = select(activations).where(activations.c.site == bindparam("site")).order_by(activations.c.position.desc())
_ACTIVE = _HISTORY.where(activations.c.rolled_back_at.is_(None)).limit(1)
_MODEL = select(models.c.model).where(models.c.site == bindparam("site"), models.c.id == bindparam("id"))
_CALIBRATION = select(calibrations.c.prevalence, calibrations.c.threshold, calibrations.c.diplophonia_threshold).where(
    calibrations.c.site == bindparam("site")
)

_RECORDER = select(recorders.c.calibration).where(
    recorders.c.site == bindparam("site"), recorders.c.device == bindparam("device")
)


def options(connection: Connection, site: str, device: str | None = None) -> ClassificationOptions:
    """How the site's next analysis is to be judged, if `device` has recorded it."""
    chosen = ClassificationOptions(**_calibration(connection, site))
    if calibration := connection.scalar(_RECORDER, {"site": site, "device": device}):
        chosen.recorder.ParseFromString(calibration)
    if (active := _active_id(connection, site)) != SHIPPED:
        stored = connection.execute(_MODEL, {"site": site, "id": active}).scalar_one()
        chosen.model.CopyFrom(without_card(DysphoniaModel.FromString(stored)))
    return chosen


def overview(connection: Connection, site: str) -> SiteModels:
    found = SiteModels(active=_active_id(connection, site), calibration=_calibration(connection, site))
    for row in connection.execute(select(models).filter_by(site=site).order_by(models.c.added_at)):
        found.models.add(id=row.id, model=DysphoniaModel.FromString(row.model), added_at=_time(row.added_at))
    for row in connection.execute(_HISTORY.limit(LISTED_ACTIVATIONS), {"site": site}):
        found.activations.add(
            id=row.model_id,
            activated_at=_time(row.activated_at),
            activated_by=row.activated_by,
            rolled_back_at=row.rolled_back_at and _time(row.rolled_back_at),
            rolled_back_by=row.rolled_back_by,
        )
    for row in connection.execute(select(recorders).filter_by(site=site).order_by(recorders.c.device)):
        found.recorders.add(
            calibration=RecorderCalibration.FromString(row.calibration), calibrated_at=_time(row.calibrated_at)
        )
    return found


def add(connection: Connection, admin: Caller, model: DysphoniaModel) -> str:
    """Give the model's id. One that is stored already keeps its first card."""
    with refusing_bad_input():
        check_model(model)
    key = {"site": admin.site, "id": model_id(model)}
    if connection.scalar(_MODEL, key) is None:
        if connection.execute(select(func.count()).where(models.c.site == admin.site)).scalar_one() >= MAX_MODELS:
            raise RefusalError(Code.OUT_OF_RANGE, f"A site can store {MAX_MODELS} models, and this one has as many.")
        kept = without_card(model)
        kept.card.CopyFrom(model.card)
        kept.DiscardUnknownFields()
        connection.execute(insert(models), {**key, "model": kept.SerializeToString(), "added_at": time.time()})
        note(connection, admin, Action.MODEL, f"added {key['id']}")
    return key["id"]


def activate(connection: Connection, admin: Caller, wanted_id: str) -> SiteModels:
    site = admin.site
    if wanted_id != SHIPPED and connection.scalar(_MODEL, {"site": site, "id": wanted_id}) is None:
        raise RefusalError(Code.NOT_FOUND, "This site has no model with that id. Its list of models has the ids.")
    if wanted_id != _active_id(connection, site):
        row = {"site": site, "model_id": wanted_id, "activated_at": time.time(), "activated_by": _token_id(admin)}
        connection.execute(insert(activations), row)
        note(connection, admin, Action.MODEL, f"activated {wanted_id}")
    return overview(connection, site)


def roll_back(connection: Connection, admin: Caller, active_id: str | None) -> SiteModels:
    """Return to the model that was active before. If `active_id` is given, it must be the active one's."""
    if (active := _active(connection, admin.site)) is None:
        raise RefusalError(Code.ABORTED, "There is no activation to undo: the site uses the shipped model.")
    if active_id not in (None, active.model_id):
        raise RefusalError(Code.ABORTED, f"Only the active model can be rolled back, which is {active.model_id}.")
    undone = {"rolled_back_at": time.time(), "rolled_back_by": _token_id(admin)}
    connection.execute(update(activations).where(activations.c.position == active.position), undone)
    note(connection, admin, Action.MODEL, f"rolled back {active.model_id}")
    return overview(connection, admin.site)


def calibrate(connection: Connection, admin: Caller, calibration: Calibration) -> SiteModels:
    values = {field.name: value for field, value in calibration.ListFields()}
    with refusing_bad_input():
        check_options(ClassificationOptions(**values))
    connection.execute(delete(calibrations).filter_by(site=admin.site))
    connection.execute(insert(calibrations), {"site": admin.site, **values})
    note(connection, admin, Action.MODEL, f"calibrated {json.dumps(values)}")
    return overview(connection, admin.site)


def check_device(device: str) -> None:
    """Uploads that name no recorder may come from any, so they cannot share a calibration."""
    if not 0 < len(device) <= MAX_DEVICE_LENGTH or not device.isprintable():
        raise invalid(f"Name the recorder as its uploads do, with 1 to {MAX_DEVICE_LENGTH} printable characters.")


def set_recorder(
    connection: Connection, admin: Caller, device: str, calibration: RecorderCalibration | None
) -> SiteModels:
    """None takes the recorder's calibration away."""
    check_device(device)
    removed = connection.execute(delete(recorders).filter_by(site=admin.site, device=device)).rowcount
    if calibration:
        row = {"calibration": calibration.SerializeToString(), "calibrated_at": time.time()}
        connection.execute(insert(recorders), {"site": admin.site, "device": device, **row})
    elif not removed:
        raise RefusalError(Code.NOT_FOUND, "This site has no calibration of that recorder.")
    shift = f"shift {calibration.shift:g}" if calibration else "removed"
    note(connection, admin, Action.MODEL, f"calibrated the recorder {json.dumps(device)}: {shift}")
    return overview(connection, admin.site)


def _token_id(admin: Caller) -> str | None:
    return None if admin.token_id == OPERATOR else admin.token_id


def _active(connection: Connection, site: str) -> Row[*tuple[Any, ...]] | None:
    return connection.execute(_ACTIVE, {"site": site}).first()


def _active_id(connection: Connection, site: str) -> str:
    return str(active.model_id) if (active := _active(connection, site)) else SHIPPED


def _calibration(connection: Connection, site: str) -> dict[str, Any]:
    return dict(connection.execute(_CALIBRATION, {"site": site}).mappings().first() or {})


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
