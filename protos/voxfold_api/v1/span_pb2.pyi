from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SpanKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPAN_KIND_UNSPECIFIED: _ClassVar[SpanKind]
    SPAN_KIND_REGULAR: _ClassVar[SpanKind]
    SPAN_KIND_SUBHARMONIC: _ClassVar[SpanKind]
    SPAN_KIND_DIPLOPHONIC: _ClassVar[SpanKind]
    SPAN_KIND_IRREGULAR: _ClassVar[SpanKind]

class Asymmetry(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ASYMMETRY_UNSPECIFIED: _ClassVar[Asymmetry]
    ASYMMETRY_LEFT_RIGHT: _ClassVar[Asymmetry]
    ASYMMETRY_ANTERIOR_POSTERIOR: _ClassVar[Asymmetry]

class Region(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REGION_UNSPECIFIED: _ClassVar[Region]
    REGION_LEFT: _ClassVar[Region]
    REGION_RIGHT: _ClassVar[Region]
    REGION_ANTERIOR: _ClassVar[Region]
    REGION_POSTERIOR: _ClassVar[Region]
SPAN_KIND_UNSPECIFIED: SpanKind
SPAN_KIND_REGULAR: SpanKind
SPAN_KIND_SUBHARMONIC: SpanKind
SPAN_KIND_DIPLOPHONIC: SpanKind
SPAN_KIND_IRREGULAR: SpanKind
ASYMMETRY_UNSPECIFIED: Asymmetry
ASYMMETRY_LEFT_RIGHT: Asymmetry
ASYMMETRY_ANTERIOR_POSTERIOR: Asymmetry
REGION_UNSPECIFIED: Region
REGION_LEFT: Region
REGION_RIGHT: Region
REGION_ANTERIOR: Region
REGION_POSTERIOR: Region

class Span(_message.Message):
    __slots__ = ("start_s", "end_s", "kind", "f1_hz", "f2_hz", "f1_track_hz", "f2_track_hz", "left_out", "asymmetry", "f1_region", "score")
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    F1_HZ_FIELD_NUMBER: _ClassVar[int]
    F2_HZ_FIELD_NUMBER: _ClassVar[int]
    F1_TRACK_HZ_FIELD_NUMBER: _ClassVar[int]
    F2_TRACK_HZ_FIELD_NUMBER: _ClassVar[int]
    LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    ASYMMETRY_FIELD_NUMBER: _ClassVar[int]
    F1_REGION_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    start_s: float
    end_s: float
    kind: SpanKind
    f1_hz: float
    f2_hz: float
    f1_track_hz: _containers.RepeatedScalarFieldContainer[float]
    f2_track_hz: _containers.RepeatedScalarFieldContainer[float]
    left_out: bool
    asymmetry: Asymmetry
    f1_region: Region
    score: float
    def __init__(self, start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., kind: _Optional[_Union[SpanKind, str]] = ..., f1_hz: _Optional[float] = ..., f2_hz: _Optional[float] = ..., f1_track_hz: _Optional[_Iterable[float]] = ..., f2_track_hz: _Optional[_Iterable[float]] = ..., left_out: _Optional[bool] = ..., asymmetry: _Optional[_Union[Asymmetry, str]] = ..., f1_region: _Optional[_Union[Region, str]] = ..., score: _Optional[float] = ...) -> None: ...

class DetectorOptions(_message.Message):
    __slots__ = ("threshold", "refit")
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    REFIT_FIELD_NUMBER: _ClassVar[int]
    threshold: float
    refit: DetectorRefit
    def __init__(self, threshold: _Optional[float] = ..., refit: _Optional[_Union[DetectorRefit, _Mapping]] = ...) -> None: ...

class DetectorRefit(_message.Message):
    __slots__ = ("spans_version", "intercept", "weights")
    SPANS_VERSION_FIELD_NUMBER: _ClassVar[int]
    INTERCEPT_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    spans_version: str
    intercept: float
    weights: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, spans_version: _Optional[str] = ..., intercept: _Optional[float] = ..., weights: _Optional[_Iterable[float]] = ...) -> None: ...
