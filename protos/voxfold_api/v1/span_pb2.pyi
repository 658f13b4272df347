from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SpanKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPAN_KIND_UNSPECIFIED: _ClassVar[SpanKind]
    SPAN_KIND_REGULAR: _ClassVar[SpanKind]
    SPAN_KIND_SUBHARMONIC: _ClassVar[SpanKind]
    SPAN_KIND_DIPLOPHONIC: _ClassVar[SpanKind]
    SPAN_KIND_IRREGULAR: _ClassVar[SpanKind]
SPAN_KIND_UNSPECIFIED: SpanKind
SPAN_KIND_REGULAR: SpanKind
SPAN_KIND_SUBHARMONIC: SpanKind
SPAN_KIND_DIPLOPHONIC: SpanKind
SPAN_KIND_IRREGULAR: SpanKind

class Span(_message.Message):
    __slots__ = ("start_s", "end_s", "kind", "f1_hz", "f2_hz", "f1_track_hz", "f2_track_hz")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    F1_HZ_FIELD_NUMBER: _ClassVar[int]
    F2_HZ_FIELD_NUMBER: _ClassVar[int]
    F1_TRACK_HZ_FIELD_NUMBER: _ClassVar[int]
    F2_TRACK_HZ_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    kind: SpanKind
    f1_hz: float
    f2_hz: float
    f1_track_hz: _containers.RepeatedScalarFieldContainer[float]
    f2_track_hz: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., kind: _Optional[_Union[SpanKind, str]] = ..., f1_hz: _Optional[float] = ..., f2_hz: _Optional[float] = ..., f1_track_hz: _Optional[_Iterable[float]] = ..., f2_track_hz: _Optional[_Iterable[float]] = ...) -> None: ...
