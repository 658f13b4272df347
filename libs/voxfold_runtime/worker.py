"""The process of any service: the same slots answer jobs from the broker and direct gRPC calls."""

import asyncio
import logging
from functools import partial

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from prometheus_client import Counter, Histogram

from voxfold_api.v1 import job_pb2
from voxfold_runtime.bearer import is_credential
from voxfold_runtime.bus import MAX_DELIVERIES, Bus, connect
from voxfold_runtime.errors import Code, RefusalError
from voxfold_runtime.grpc_server import serve_grpc
from voxfold_runtime.metrics import BUCKETS_S, serve_metrics
from voxfold_runtime.outcomes import failed
from voxfold_runtime.settings import Settings
from voxfold_runtime.slots import Slots

CODES = {
    job_pb2.FAILURE_KIND_INPUT: Code.INVALID_ARGUMENT,
    job_pb2.FAILURE_KIND_DEADLINE: Code.DEADLINE_EXCEEDED,
    job_pb2.FAILURE_KIND_FAULT: Code.INTERNAL,
}

CALLS = Counter("voxfold_calls", "Calls of handlers, by how they ended", ["method", "outcome"])
DURATION = Histogram("voxfold_call_seconds", "Time spent in handlers", ["method"], buckets=BUCKETS_S)

log = logging.getLogger(__name__)


async def run_worker(name: str, module: str, descriptor: ServiceDescriptor, settings: Settings) -> None:
    """Serve the `SERVICE` of `module` until cancelled. Only the slots import the module."""
    slots = Slots([module], count=settings.slots, deadline_s=settings.step_deadline_s, tell=log.info)
    async with slots.running(), connect(settings) as bus:
        worker = _Worker(slots, bus, settings)
        handlers = {method.name: partial(worker.answer_call, method) for method in descriptor.methods}
        server = serve_grpc(settings, descriptor, handlers, authenticate=worker.authenticate, is_ready=worker.is_ready)
        async with server as grpc_port, asyncio.TaskGroup() as group:
            with serve_metrics(settings) as metrics_port:
                await slots.ready.wait()
                await bus.announce_ready(name)
                log.info("Ready", extra={"grpc_port": grpc_port, "metrics_port": metrics_port})
                for _ in range(slots.count):
                    group.create_task(bus.consume_jobs(name, worker.do_job))
                await asyncio.Future()


class _Worker:
    def __init__(self, slots: Slots, bus: Bus, settings: Settings) -> None:
        self._slots = slots
        self._bus = bus
        self._blobs = settings.blobs
        self._secret = settings.credential("secret")

    async def is_ready(self) -> bool:
        return self._slots.ready.is_set() and self._bus.is_connected

    async def authenticate(self, token: str) -> None:
        if not is_credential(token, self._secret):
            raise RefusalError(Code.UNAUTHENTICATED, "Send the suite's secret as 'authorization: Bearer SECRET'.")

    async def answer_call(self, method: MethodDescriptor, _: None, request: Message) -> Message:
        outcome = await self._run(method.full_name, request.SerializeToString(), {})
        if outcome.HasField("failure"):
            raise RefusalError(CODES[outcome.failure.kind], outcome.failure.reason)
        return GetMessageClass(method.output_type).FromString(outcome.response)

    async def do_job(self, job: job_pb2.Job, deliveries: int) -> None:
        if deliveries > MAX_DELIVERIES:
            reason = "The worker stopped each time that it took this recording. Check its log and its memory limit."
            outcome = failed(job_pb2.FAILURE_KIND_FAULT, reason)
        else:
            about = {"recording_id": job.id.recording_id, "step": job.id.step, "attempt": job.id.attempt}
            outcome = await self._run(job.method, job.request, about)
        if outcome.ByteSize() > self._bus.max_bytes:
            reason = "The findings are too large for the broker. Split the recording."
            outcome = failed(job_pb2.FAILURE_KIND_INPUT, reason)
        await self._bus.publish_result(job_pb2.JobResult(id=job.id, outcome=outcome))

    async def _run(self, method: str, request: bytes, about: dict[str, object]) -> job_pb2.Outcome:
        outcome = await self._slots.call(method, request, self._blobs)
        if outcome.HasField("failure"):
            ending = job_pb2.FailureKind.Name(outcome.failure.kind).removeprefix("FAILURE_KIND_").lower()
            log.warning(
                "Call failed", extra={**about, "reason": outcome.failure.reason, "detail": outcome.failure.detail}
            )
        else:
            ending = "completed"
            DURATION.labels(method).observe(outcome.duration_s)
            log.info("Call completed", extra={**about, "duration_s": outcome.duration_s})
        CALLS.labels(method, ending).inc()
        return outcome
