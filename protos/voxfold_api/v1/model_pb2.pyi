from voxfold_api.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class VowelMeasure(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VOWEL_MEASURE_UNSPECIFIED: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_MID_HNR_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_FLUTTER_CENTS: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_WANDER_CENTS: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_H1_H2_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_HIGH_NOISE_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_BAND_LEVEL_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_BAND_DEVIATION_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_BAND_CHANGE_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_BAND_HNR_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_BAND_HNR_DEVIATION_DB: _ClassVar[VowelMeasure]
    VOWEL_MEASURE_SPEECH_CPPS_DB: _ClassVar[VowelMeasure]
VOWEL_MEASURE_UNSPECIFIED: VowelMeasure
VOWEL_MEASURE_MID_HNR_DB: VowelMeasure
VOWEL_MEASURE_FLUTTER_CENTS: VowelMeasure
VOWEL_MEASURE_WANDER_CENTS: VowelMeasure
VOWEL_MEASURE_H1_H2_DB: VowelMeasure
VOWEL_MEASURE_HIGH_NOISE_DB: VowelMeasure
VOWEL_MEASURE_BAND_LEVEL_DB: VowelMeasure
VOWEL_MEASURE_BAND_DEVIATION_DB: VowelMeasure
VOWEL_MEASURE_BAND_CHANGE_DB: VowelMeasure
VOWEL_MEASURE_BAND_HNR_DB: VowelMeasure
VOWEL_MEASURE_BAND_HNR_DEVIATION_DB: VowelMeasure
VOWEL_MEASURE_SPEECH_CPPS_DB: VowelMeasure

class DysphoniaModel(_message.Message):
    __slots__ = ("name", "vowel_version", "regressions", "scope", "card", "speech", "suppressed", "unfamiliar", "detector")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VOWEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    REGRESSIONS_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    CARD_FIELD_NUMBER: _ClassVar[int]
    SPEECH_FIELD_NUMBER: _ClassVar[int]
    SUPPRESSED_FIELD_NUMBER: _ClassVar[int]
    UNFAMILIAR_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_FIELD_NUMBER: _ClassVar[int]
    name: str
    vowel_version: str
    regressions: _containers.RepeatedCompositeFieldContainer[VowelRegression]
    scope: ModelScope
    card: ModelCard
    speech: VowelRegression
    suppressed: VowelRegression
    unfamiliar: VowelRegression
    detector: _span_pb2.DetectorRefit
    def __init__(self, name: _Optional[str] = ..., vowel_version: _Optional[str] = ..., regressions: _Optional[_Iterable[_Union[VowelRegression, _Mapping]]] = ..., scope: _Optional[_Union[ModelScope, _Mapping]] = ..., card: _Optional[_Union[ModelCard, _Mapping]] = ..., speech: _Optional[_Union[VowelRegression, _Mapping]] = ..., suppressed: _Optional[_Union[VowelRegression, _Mapping]] = ..., unfamiliar: _Optional[_Union[VowelRegression, _Mapping]] = ..., detector: _Optional[_Union[_span_pb2.DetectorRefit, _Mapping]] = ...) -> None: ...

class RecorderCalibration(_message.Message):
    __slots__ = ("device", "model_id", "volunteers", "shift", "flagged_before", "flagged_after")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    MODEL_ID_FIELD_NUMBER: _ClassVar[int]
    VOLUNTEERS_FIELD_NUMBER: _ClassVar[int]
    SHIFT_FIELD_NUMBER: _ClassVar[int]
    FLAGGED_BEFORE_FIELD_NUMBER: _ClassVar[int]
    FLAGGED_AFTER_FIELD_NUMBER: _ClassVar[int]
    device: str
    model_id: str
    volunteers: int
    shift: float
    flagged_before: int
    flagged_after: int
    def __init__(self, device: _Optional[str] = ..., model_id: _Optional[str] = ..., volunteers: _Optional[int] = ..., shift: _Optional[float] = ..., flagged_before: _Optional[int] = ..., flagged_after: _Optional[int] = ...) -> None: ...

class VowelRegression(_message.Message):
    __slots__ = ("intercept", "terms")
    INTERCEPT_FIELD_NUMBER: _ClassVar[int]
    TERMS_FIELD_NUMBER: _ClassVar[int]
    intercept: float
    terms: _containers.RepeatedCompositeFieldContainer[VowelTerm]
    def __init__(self, intercept: _Optional[float] = ..., terms: _Optional[_Iterable[_Union[VowelTerm, _Mapping]]] = ...) -> None: ...

class VowelTerm(_message.Message):
    __slots__ = ("measure", "weight", "logarithmic", "lowest", "highest", "healthy_low", "healthy_median", "healthy_high", "band")
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    LOGARITHMIC_FIELD_NUMBER: _ClassVar[int]
    LOWEST_FIELD_NUMBER: _ClassVar[int]
    HIGHEST_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_LOW_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_MEDIAN_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_HIGH_FIELD_NUMBER: _ClassVar[int]
    BAND_FIELD_NUMBER: _ClassVar[int]
    measure: VowelMeasure
    weight: float
    logarithmic: bool
    lowest: float
    highest: float
    healthy_low: float
    healthy_median: float
    healthy_high: float
    band: int
    def __init__(self, measure: _Optional[_Union[VowelMeasure, str]] = ..., weight: _Optional[float] = ..., logarithmic: _Optional[bool] = ..., lowest: _Optional[float] = ..., highest: _Optional[float] = ..., healthy_low: _Optional[float] = ..., healthy_median: _Optional[float] = ..., healthy_high: _Optional[float] = ..., band: _Optional[int] = ...) -> None: ...

class ModelScope(_message.Message):
    __slots__ = ("lowest_f0_hz", "highest_f0_hz", "least_bandwidth_hz", "most_background_share", "lossy", "most_echo_db")
    LOWEST_F0_HZ_FIELD_NUMBER: _ClassVar[int]
    HIGHEST_F0_HZ_FIELD_NUMBER: _ClassVar[int]
    LEAST_BANDWIDTH_HZ_FIELD_NUMBER: _ClassVar[int]
    MOST_BACKGROUND_SHARE_FIELD_NUMBER: _ClassVar[int]
    LOSSY_FIELD_NUMBER: _ClassVar[int]
    MOST_ECHO_DB_FIELD_NUMBER: _ClassVar[int]
    lowest_f0_hz: float
    highest_f0_hz: float
    least_bandwidth_hz: float
    most_background_share: float
    lossy: bool
    most_echo_db: float
    def __init__(self, lowest_f0_hz: _Optional[float] = ..., highest_f0_hz: _Optional[float] = ..., least_bandwidth_hz: _Optional[float] = ..., most_background_share: _Optional[float] = ..., lossy: _Optional[bool] = ..., most_echo_db: _Optional[float] = ...) -> None: ...

class ModelCard(_message.Message):
    __slots__ = ("data", "healthy", "pathological", "speakers", "cross_validated", "voxfold")
    DATA_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_FIELD_NUMBER: _ClassVar[int]
    PATHOLOGICAL_FIELD_NUMBER: _ClassVar[int]
    SPEAKERS_FIELD_NUMBER: _ClassVar[int]
    CROSS_VALIDATED_FIELD_NUMBER: _ClassVar[int]
    VOXFOLD_FIELD_NUMBER: _ClassVar[int]
    data: str
    healthy: int
    pathological: int
    speakers: int
    cross_validated: ModelPerformance
    voxfold: str
    def __init__(self, data: _Optional[str] = ..., healthy: _Optional[int] = ..., pathological: _Optional[int] = ..., speakers: _Optional[int] = ..., cross_validated: _Optional[_Union[ModelPerformance, _Mapping]] = ..., voxfold: _Optional[str] = ...) -> None: ...

class ModelPerformance(_message.Message):
    __slots__ = ("sensitivity", "specificity", "recall", "recall_low", "recall_high", "unjudged_share", "auc", "brier_score", "calibration_slope")
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITY_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    RECALL_LOW_FIELD_NUMBER: _ClassVar[int]
    RECALL_HIGH_FIELD_NUMBER: _ClassVar[int]
    UNJUDGED_SHARE_FIELD_NUMBER: _ClassVar[int]
    AUC_FIELD_NUMBER: _ClassVar[int]
    BRIER_SCORE_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_SLOPE_FIELD_NUMBER: _ClassVar[int]
    sensitivity: float
    specificity: float
    recall: float
    recall_low: float
    recall_high: float
    unjudged_share: float
    auc: float
    brier_score: float
    calibration_slope: float
    def __init__(self, sensitivity: _Optional[float] = ..., specificity: _Optional[float] = ..., recall: _Optional[float] = ..., recall_low: _Optional[float] = ..., recall_high: _Optional[float] = ..., unjudged_share: _Optional[float] = ..., auc: _Optional[float] = ..., brier_score: _Optional[float] = ..., calibration_slope: _Optional[float] = ...) -> None: ...
