"""What the broker is owed. Rows are written in the transaction that causes them, and sent after it commits."""

import time
import uuid
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, distinct, func, insert, select, update

from voxfold_api.v1.job_pb2 import Job, JobId
from voxfold_api.v1.recording_pb2 import Recording, RecordingEvent
from voxfold_gateway.tables import sent_steps, unsent_events

CHECK_AFTER_S = 5
"""How often the broker is asked whether it still holds a job."""
BATCH = 100

_KEY = [column.name for column in sent_steps.primary_key]
_IS_JOB = [sent_steps.c[name] == bindparam(f"job_{name}") for name in _KEY]
_CLAIM = delete(sent_steps).where(*_IS_JOB)
_AWAITED = select(sent_steps.c.step).where(*_IS_JOB)
_PENDING = select(func.count(distinct(sent_steps.c.recording_id)))
_OLDEST_EVENTS = select(unsent_events).order_by(unsent_events.c.position).limit(BATCH)


def _naming(job: JobId) -> dict[str, object]:
    return {f"job_{name}": getattr(job, name) for name in _KEY}


def add_jobs(connection: Connection, site: str, jobs: Sequence[Job]) -> None:
    for job in jobs:
        key = {name: getattr(job.id, name) for name in _KEY}
        connection.execute(insert(sent_steps), {**key, "site": site, "check_at": time.time() + CHECK_AFTER_S})


def claim(connection: Connection, job: JobId) -> bool:
    """The compare-and-set: true for the first result of an awaited attempt, and for no other."""
    return bool(connection.execute(_CLAIM, _naming(job)).rowcount)


def is_awaited(connection: Connection, job: JobId) -> bool:
    return connection.execute(_AWAITED, _naming(job)).first() is not None


def drop_jobs(connection: Connection, recording_id: str) -> None:
    connection.execute(delete(sent_steps).where(sent_steps.c.recording_id == recording_id))


def take_jobs_to_check(connection: Connection) -> list[JobId]:
    now = time.time()
    due = select(*sent_steps.primary_key).where(sent_steps.c.check_at <= now).order_by(sent_steps.c.check_at)
    jobs = [JobId(**row) for row in connection.execute(due.limit(BATCH)).mappings()]
    if jobs:
        postpone = update(sent_steps).where(*_IS_JOB).values(check_at=now + CHECK_AFTER_S)
        connection.execute(postpone, [_naming(job) for job in jobs])
    return jobs


def count_pending(connection: Connection, site: str | None = None) -> int:
    """The recordings that await a result, of one site or of all."""
    return connection.execute(_PENDING.where(sent_steps.c.site == site) if site else _PENDING).scalar_one()


def add_event(connection: Connection, kind: str, recording: Recording) -> None:
    event = RecordingEvent(
        id=uuid.uuid4().hex,
        kind=kind,
        site=recording.site,
        recording_id=recording.id,
        analysis=recording.analysis,
        verdict=recording.verdict,
    )
    event.time.GetCurrentTime()
    connection.execute(insert(unsent_events), {"event": event.SerializeToString()})


def oldest_events(connection: Connection) -> dict[int, RecordingEvent]:
    """By their position in the outbox, in order."""
    return {row.position: RecordingEvent.FromString(row.event) for row in connection.execute(_OLDEST_EVENTS)}


def drop_events(connection: Connection, positions: Sequence[int]) -> None:
    connection.execute(delete(unsent_events).where(unsent_events.c.position.in_(positions)))
