"""What a service hands to the runtime: its handlers, as plain functions from request to response."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from voxfold_runtime.blobs import Store

Handler = Callable[[Any, Store], Message]


@dataclass(frozen=True)
class Service:
    """A service's whole behaviour. Jobs, gRPC calls and the local command all reach the same handlers."""

    descriptor: ServiceDescriptor
    handlers: Mapping[str, Handler]
    """One for each method of the descriptor, by the method's name."""
    warm_up: Callable[[], None] = lambda: None
    """Compiles or loads whatever the first request would otherwise wait for."""
