from voxfold_api.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DetectSpansRequest(_message.Message):
    __slots__ = ("samples", "sample_rate_hz", "loudest_db", "detector")
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    LOUDEST_DB_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    samples: bytes
    sample_rate_hz: int
    loudest_db: float
    detector: _span_pb2.DetectorOptions
    def __init__(self, samples: _Optional[bytes] = ..., sample_rate_hz: _Optional[int] = ..., loudest_db: _Optional[float] = ..., detector: _Optional[_Union[_span_pb2.DetectorOptions, _Mapping]] = ...) -> None: ...

class DetectSpansResponse(_message.Message):
    __slots__ = ("spans", "loudest_db")
    SPANS_FIELD_NUMBER: _ClassVar[int]
    LOUDEST_DB_FIELD_NUMBER: _ClassVar[int]
    spans: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    loudest_db: float
    def __init__(self, spans: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., loudest_db: _Optional[float] = ...) -> None: ...
