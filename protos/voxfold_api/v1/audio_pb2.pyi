from voxfold_api.v1 import media_pb2 as _media_pb2
from voxfold_api.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnalyseAudioRequest(_message.Message):
    __slots__ = ("audio", "speech", "options")
    AUDIO_FIELD_NUMBER: _ClassVar[int]
    SPEECH_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    audio: _media_pb2.Media
    speech: _media_pb2.Media
    options: AudioOptions
    def __init__(self, audio: _Optional[_Union[_media_pb2.Media, _Mapping]] = ..., speech: _Optional[_Union[_media_pb2.Media, _Mapping]] = ..., options: _Optional[_Union[AudioOptions, _Mapping]] = ...) -> None: ...

class AnalyseAudioResponse(_message.Message):
    __slots__ = ("audio",)
    AUDIO_FIELD_NUMBER: _ClassVar[int]
    audio: AudioAnalysis
    def __init__(self, audio: _Optional[_Union[AudioAnalysis, _Mapping]] = ...) -> None: ...

class AudioOptions(_message.Message):
    __slots__ = ("channel",)
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    channel: int
    def __init__(self, channel: _Optional[int] = ...) -> None: ...

class AudioAnalysis(_message.Message):
    __slots__ = ("duration_s", "sample_rate_hz", "channel", "spans", "diagram", "absent", "versions")
    class AbsentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class VersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATE_HZ_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    DIAGRAM_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    duration_s: float
    sample_rate_hz: int
    channel: int
    spans: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    diagram: Diagram
    absent: _containers.ScalarMap[str, str]
    versions: _containers.ScalarMap[str, str]
    def __init__(self, duration_s: _Optional[float] = ..., sample_rate_hz: _Optional[int] = ..., channel: _Optional[int] = ..., spans: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., diagram: _Optional[_Union[Diagram, _Mapping]] = ..., absent: _Optional[_Mapping[str, str]] = ..., versions: _Optional[_Mapping[str, str]] = ...) -> None: ...

class Diagram(_message.Message):
    __slots__ = ("sq1_db", "sq2_db", "probability")
    SQ1_DB_FIELD_NUMBER: _ClassVar[int]
    SQ2_DB_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    sq1_db: float
    sq2_db: float
    probability: float
    def __init__(self, sq1_db: _Optional[float] = ..., sq2_db: _Optional[float] = ..., probability: _Optional[float] = ...) -> None: ...
