"""What a service hands to the runtime: its handlers, as plain functions from request to response."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, BinaryIO

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from voxfold_api.v1.media_pb2 import Media

OpenMedia = Callable[[Media], AbstractContextManager[BinaryIO]]
"""Opens a request's media as a seekable binary file."""

Handler = Callable[[Any, OpenMedia], Message]


@dataclass(frozen=True)
class Service:
    """A service's whole behaviour. Jobs, gRPC calls and the local command all reach the same handlers."""

    descriptor: ServiceDescriptor
    handlers: Mapping[str, Handler]
    """One for each method of the descriptor, by the method's name."""
    warm_up: Callable[[], None] = lambda: None
    """Compiles or loads whatever the first request would otherwise wait for."""
