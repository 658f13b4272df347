"""The process behind a slot: it imports services, and answers its parent's calls one at a time.

Standard output is a socket to the parent. Calls arrive pickled, and `None` asks for the warm-up. Each answer is an
`Outcome` behind a `HEADER`; the first one says that the imports are done. Notices of compiling may come before any.
"""

import gc
import importlib
import logging
import os
import pickle
import socket
import struct
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress

from google.protobuf.message_factory import GetMessageClass

from voxfold_api.v1 import job_pb2
from voxfold_phonation import NOTICES
from voxfold_runtime.blobs import Store
from voxfold_runtime.errors import InputError
from voxfold_runtime.outcomes import failed
from voxfold_runtime.service import Service

HEADER = struct.Struct("!?Q")
"""Whether a notice follows, rather than an answer, and its length."""


class _Parent(logging.Handler):
    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self._connection = connection
        self._sending = threading.Lock()

    def answer(self, outcome: job_pb2.Outcome) -> None:
        self._send(False, outcome.SerializeToString())

    def emit(self, record: logging.LogRecord) -> None:
        self._send(True, record.getMessage().encode(errors="backslashreplace"))

    def _send(self, is_notice: bool, data: bytes) -> None:
        with self._sending:
            self._connection.sendall(HEADER.pack(is_notice, len(data)) + data)


def _handle(services: Sequence[Service], method_name: str, request: bytes, store: Store) -> bytes:
    service_name, _, name = method_name.rpartition(".")
    (service,) = (service for service in services if service.descriptor.full_name == service_name)
    message = GetMessageClass(service.descriptor.methods_by_name[name].input_type).FromString(request)
    return service.handlers[name](message, store).SerializeToString()


def outcome_of(services: Sequence[Service], method_name: str, request: bytes, store: Store) -> job_pb2.Outcome:
    started = time.perf_counter()
    vars(store).pop("outage", None)  # One that the parent met is no concern of this call.
    try:
        outcome = job_pb2.Outcome(response=_handle(services, method_name, request, store))
    except InputError as error:
        outcome = failed(job_pb2.FAILURE_KIND_INPUT, str(error))
    except Exception as error:
        reason = f"The analysis stopped with an internal error ({type(error).__name__}). Please report it."
        outcome = failed(job_pb2.FAILURE_KIND_FAULT, reason, traceback.format_exc())
    if store.outage:  # Whatever the handler made of it, it has not seen the whole file.
        outcome = failed(job_pb2.FAILURE_KIND_FAULT, store.outage)
        outcome.failure.is_outage = True
    outcome.duration_s = round(time.perf_counter() - started, 4)
    return outcome


def main(modules: Sequence[str]) -> None:
    connection = socket.socket(fileno=os.dup(1))
    os.dup2(2, 1)  # Whatever a library prints must not reach the socket.
    calls, parent = connection.makefile("rb"), _Parent(connection)
    logging.getLogger(NOTICES).addHandler(parent)
    # Modules are never garbage, and searching them for it would cost a tenth of the start and of each report.
    gc.disable()
    services: list[Service] = [importlib.import_module(module).SERVICE for module in modules]
    gc.freeze()
    gc.enable()
    parent.answer(job_pb2.Outcome())
    while calls.peek():
        if (call := pickle.load(calls)) is not None:
            parent.answer(outcome_of(services, *call))
            continue
        for service in services:
            service.warm_up()
        parent.answer(job_pb2.Outcome())


if __name__ == "__main__":
    with suppress(ConnectionError):  # The parent has ended.
        main(sys.argv[1:])
