from voxfold_api.v1 import model_pb2 as _model_pb2
from voxfold_api.v1 import statistics_pb2 as _statistics_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CorpusManifest(_message.Message):
    __slots__ = ("id", "shortest_s", "ignored", "intervals")
    ID_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_S_FIELD_NUMBER: _ClassVar[int]
    IGNORED_FIELD_NUMBER: _ClassVar[int]
    INTERVALS_FIELD_NUMBER: _ClassVar[int]
    id: str
    shortest_s: float
    ignored: _containers.RepeatedScalarFieldContainer[str]
    intervals: _containers.RepeatedCompositeFieldContainer[CorpusInterval]
    def __init__(self, id: _Optional[str] = ..., shortest_s: _Optional[float] = ..., ignored: _Optional[_Iterable[str]] = ..., intervals: _Optional[_Iterable[_Union[CorpusInterval, _Mapping]]] = ...) -> None: ...

class CorpusInterval(_message.Message):
    __slots__ = ("audio", "channel", "speaker", "start_s", "end_s", "label", "exclusions", "video")
    AUDIO_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_FIELD_NUMBER: _ClassVar[int]
    SPEAKER_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIONS_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    audio: CorpusFile
    channel: int
    speaker: str
    start_s: float
    end_s: float
    label: str
    exclusions: _containers.RepeatedScalarFieldContainer[str]
    video: CorpusVideo
    def __init__(self, audio: _Optional[_Union[CorpusFile, _Mapping]] = ..., channel: _Optional[int] = ..., speaker: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., label: _Optional[str] = ..., exclusions: _Optional[_Iterable[str]] = ..., video: _Optional[_Union[CorpusVideo, _Mapping]] = ...) -> None: ...

class CorpusFile(_message.Message):
    __slots__ = ("sha256", "bytes")
    SHA256_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    sha256: str
    bytes: int
    def __init__(self, sha256: _Optional[str] = ..., bytes: _Optional[int] = ...) -> None: ...

class CorpusVideo(_message.Message):
    __slots__ = ("file", "offset_s", "fps")
    FILE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_S_FIELD_NUMBER: _ClassVar[int]
    FPS_FIELD_NUMBER: _ClassVar[int]
    file: CorpusFile
    offset_s: float
    fps: float
    def __init__(self, file: _Optional[_Union[CorpusFile, _Mapping]] = ..., offset_s: _Optional[float] = ..., fps: _Optional[float] = ...) -> None: ...

class ValidationReport(_message.Message):
    __slots__ = ("corpus_id", "versions", "settings", "cases", "speakers", "exclusions", "verdicts", "questions", "absent", "refitted", "remarks")
    class VersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class SettingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class ExclusionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class AbsentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CORPUS_ID_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    SPEAKERS_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIONS_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    REFITTED_FIELD_NUMBER: _ClassVar[int]
    REMARKS_FIELD_NUMBER: _ClassVar[int]
    corpus_id: str
    versions: _containers.ScalarMap[str, str]
    settings: _containers.ScalarMap[str, str]
    cases: int
    speakers: int
    exclusions: _containers.ScalarMap[str, int]
    verdicts: _containers.RepeatedCompositeFieldContainer[VerdictCounts]
    questions: _containers.RepeatedCompositeFieldContainer[ValidationQuestion]
    absent: _containers.ScalarMap[str, str]
    refitted: RefittedModel
    remarks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, corpus_id: _Optional[str] = ..., versions: _Optional[_Mapping[str, str]] = ..., settings: _Optional[_Mapping[str, str]] = ..., cases: _Optional[int] = ..., speakers: _Optional[int] = ..., exclusions: _Optional[_Mapping[str, int]] = ..., verdicts: _Optional[_Iterable[_Union[VerdictCounts, _Mapping]]] = ..., questions: _Optional[_Iterable[_Union[ValidationQuestion, _Mapping]]] = ..., absent: _Optional[_Mapping[str, str]] = ..., refitted: _Optional[_Union[RefittedModel, _Mapping]] = ..., remarks: _Optional[_Iterable[str]] = ...) -> None: ...

class VerdictCounts(_message.Message):
    __slots__ = ("label", "verdicts")
    class VerdictsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    LABEL_FIELD_NUMBER: _ClassVar[int]
    VERDICTS_FIELD_NUMBER: _ClassVar[int]
    label: str
    verdicts: _containers.ScalarMap[str, int]
    def __init__(self, label: _Optional[str] = ..., verdicts: _Optional[_Mapping[str, int]] = ...) -> None: ...

class ValidationQuestion(_message.Message):
    __slots__ = ("name", "verdict", "unjudged", "comparison", "diagram", "when_judged", "roc")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    UNJUDGED_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    DIAGRAM_FIELD_NUMBER: _ClassVar[int]
    WHEN_JUDGED_FIELD_NUMBER: _ClassVar[int]
    ROC_FIELD_NUMBER: _ClassVar[int]
    name: str
    verdict: _statistics_pb2.DiagnosticTable
    unjudged: int
    comparison: _statistics_pb2.CompareFeaturesResponse
    diagram: _statistics_pb2.FitLogisticResponse
    when_judged: _statistics_pb2.DiagnosticTable
    roc: _statistics_pb2.AnalyseRocResponse
    def __init__(self, name: _Optional[str] = ..., verdict: _Optional[_Union[_statistics_pb2.DiagnosticTable, _Mapping]] = ..., unjudged: _Optional[int] = ..., comparison: _Optional[_Union[_statistics_pb2.CompareFeaturesResponse, _Mapping]] = ..., diagram: _Optional[_Union[_statistics_pb2.FitLogisticResponse, _Mapping]] = ..., when_judged: _Optional[_Union[_statistics_pb2.DiagnosticTable, _Mapping]] = ..., roc: _Optional[_Union[_statistics_pb2.AnalyseRocResponse, _Mapping]] = ...) -> None: ...

class RefittedModel(_message.Message):
    __slots__ = ("id", "card", "shipped", "detector")
    ID_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    SHIPPED_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    id: str
    card: _model_pb2.ModelCard
    shipped: _model_pb2.ModelPerformance
    detector: RefittedDetector
    def __init__(self, id: _Optional[str] = ..., card: _Optional[_Union[_model_pb2.ModelCard, _Mapping]] = ..., shipped: _Optional[_Union[_model_pb2.ModelPerformance, _Mapping]] = ..., detector: _Optional[_Union[RefittedDetector, _Mapping]] = ...) -> None: ...

class RefittedDetector(_message.Message):
    __slots__ = ("cross_validated", "shipped")
    CROSS_VALIDATED_FIELD_NUMBER: _ClassVar[int]
    SHIPPED_FIELD_NUMBER: _ClassVar[int]
    cross_validated: _statistics_pb2.DiagnosticTable
    shipped: _statistics_pb2.DiagnosticTable
    def __init__(self, cross_validated: _Optional[_Union[_statistics_pb2.DiagnosticTable, _Mapping]] = ..., shipped: _Optional[_Union[_statistics_pb2.DiagnosticTable, _Mapping]] = ...) -> None: ...
