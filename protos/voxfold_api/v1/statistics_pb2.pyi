from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ThresholdRule(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    THRESHOLD_RULE_UNSPECIFIED: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_CLOSEST: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_F1: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_EQUAL_ERROR: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_LIKELIHOOD_RATIO: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_LINE: _ClassVar[ThresholdRule]
    THRESHOLD_RULE_YOUDEN: _ClassVar[ThresholdRule]
THRESHOLD_RULE_UNSPECIFIED: ThresholdRule
THRESHOLD_RULE_CLOSEST: ThresholdRule
THRESHOLD_RULE_F1: ThresholdRule
THRESHOLD_RULE_EQUAL_ERROR: ThresholdRule
THRESHOLD_RULE_LIKELIHOOD_RATIO: ThresholdRule
THRESHOLD_RULE_LINE: ThresholdRule
THRESHOLD_RULE_YOUDEN: ThresholdRule

class Statistic(_message.Message):
    __slots__ = ("value", "low", "high")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    value: float
    low: float
    high: float
    def __init__(self, value: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class ConfidenceLimits(_message.Message):
    __slots__ = ("low", "high")
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    low: float
    high: float
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class DiagnosticCounts(_message.Message):
    __slots__ = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    TRUE_POSITIVES_FIELD_NUMBER: _ClassVar[int]
    FALSE_POSITIVES_FIELD_NUMBER: _ClassVar[int]
    FALSE_NEGATIVES_FIELD_NUMBER: _ClassVar[int]
    TRUE_NEGATIVES_FIELD_NUMBER: _ClassVar[int]
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    def __init__(self, true_positives: _Optional[int] = ..., false_positives: _Optional[int] = ..., false_negatives: _Optional[int] = ..., true_negatives: _Optional[int] = ...) -> None: ...

class DiagnosticTable(_message.Message):
    __slots__ = ("counts", "confidence", "sensitivity", "specificity", "accuracy", "balanced_accuracy", "prevalence", "positive_predictive_value", "negative_predictive_value", "positive_likelihood_ratio", "negative_likelihood_ratio", "reciprocal_negative_likelihood_ratio", "odds_ratio", "f1_score", "site_prevalence", "site_positive_predictive_value", "site_negative_predictive_value", "absent")
    class AbsentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITY_FIELD_NUMBER: _ClassVar[int]
    ACCURACY_FIELD_NUMBER: _ClassVar[int]
    BALANCED_ACCURACY_FIELD_NUMBER: _ClassVar[int]
    PREVALENCE_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_PREDICTIVE_VALUE_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_PREDICTIVE_VALUE_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_LIKELIHOOD_RATIO_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_LIKELIHOOD_RATIO_FIELD_NUMBER: _ClassVar[int]
    RECIPROCAL_NEGATIVE_LIKELIHOOD_RATIO_FIELD_NUMBER: _ClassVar[int]
    ODDS_RATIO_FIELD_NUMBER: _ClassVar[int]
    F1_SCORE_FIELD_NUMBER: _ClassVar[int]
    SITE_PREVALENCE_FIELD_NUMBER: _ClassVar[int]
    SITE_POSITIVE_PREDICTIVE_VALUE_FIELD_NUMBER: _ClassVar[int]
    SITE_NEGATIVE_PREDICTIVE_VALUE_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    counts: DiagnosticCounts
    confidence: float
    sensitivity: Statistic
    specificity: Statistic
    accuracy: Statistic
    balanced_accuracy: Statistic
    prevalence: Statistic
    positive_predictive_value: Statistic
    negative_predictive_value: Statistic
    positive_likelihood_ratio: Statistic
    negative_likelihood_ratio: Statistic
    reciprocal_negative_likelihood_ratio: Statistic
    odds_ratio: Statistic
    f1_score: Statistic
    site_prevalence: float
    site_positive_predictive_value: Statistic
    site_negative_predictive_value: Statistic
    absent: _containers.ScalarMap[str, str]
    def __init__(self, counts: _Optional[_Union[DiagnosticCounts, _Mapping]] = ..., confidence: _Optional[float] = ..., sensitivity: _Optional[_Union[Statistic, _Mapping]] = ..., specificity: _Optional[_Union[Statistic, _Mapping]] = ..., accuracy: _Optional[_Union[Statistic, _Mapping]] = ..., balanced_accuracy: _Optional[_Union[Statistic, _Mapping]] = ..., prevalence: _Optional[_Union[Statistic, _Mapping]] = ..., positive_predictive_value: _Optional[_Union[Statistic, _Mapping]] = ..., negative_predictive_value: _Optional[_Union[Statistic, _Mapping]] = ..., positive_likelihood_ratio: _Optional[_Union[Statistic, _Mapping]] = ..., negative_likelihood_ratio: _Optional[_Union[Statistic, _Mapping]] = ..., reciprocal_negative_likelihood_ratio: _Optional[_Union[Statistic, _Mapping]] = ..., odds_ratio: _Optional[_Union[Statistic, _Mapping]] = ..., f1_score: _Optional[_Union[Statistic, _Mapping]] = ..., site_prevalence: _Optional[float] = ..., site_positive_predictive_value: _Optional[_Union[Statistic, _Mapping]] = ..., site_negative_predictive_value: _Optional[_Union[Statistic, _Mapping]] = ..., absent: _Optional[_Mapping[str, str]] = ...) -> None: ...

class CaseValues(_message.Message):
    __slots__ = ("name", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class LabelledCases(_message.Message):
    __slots__ = ("present", "speakers")
    PRESENT_FIELD_NUMBER: _ClassVar[int]
    SPEAKERS_FIELD_NUMBER: _ClassVar[int]
    present: _containers.RepeatedScalarFieldContainer[bool]
    speakers: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, present: _Optional[_Iterable[bool]] = ..., speakers: _Optional[_Iterable[str]] = ...) -> None: ...

class TestedFeature(_message.Message):
    __slots__ = ("measure", "threshold", "lower_is_positive")
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    LOWER_IS_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    measure: CaseValues
    threshold: float
    lower_is_positive: bool
    def __init__(self, measure: _Optional[_Union[CaseValues, _Mapping]] = ..., threshold: _Optional[float] = ..., lower_is_positive: _Optional[bool] = ...) -> None: ...

class EvaluateTableRequest(_message.Message):
    __slots__ = ("counts", "confidence", "site_prevalence")
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SITE_PREVALENCE_FIELD_NUMBER: _ClassVar[int]
    counts: DiagnosticCounts
    confidence: float
    site_prevalence: float
    def __init__(self, counts: _Optional[_Union[DiagnosticCounts, _Mapping]] = ..., confidence: _Optional[float] = ..., site_prevalence: _Optional[float] = ...) -> None: ...

class EvaluateTableResponse(_message.Message):
    __slots__ = ("table",)
    TABLE_FIELD_NUMBER: _ClassVar[int]
    table: DiagnosticTable
    def __init__(self, table: _Optional[_Union[DiagnosticTable, _Mapping]] = ...) -> None: ...

class PlanSampleSizeRequest(_message.Message):
    __slots__ = ("expected", "least", "alpha", "power")
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    LEAST_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    POWER_FIELD_NUMBER: _ClassVar[int]
    expected: float
    least: float
    alpha: float
    power: float
    def __init__(self, expected: _Optional[float] = ..., least: _Optional[float] = ..., alpha: _Optional[float] = ..., power: _Optional[float] = ...) -> None: ...

class PlanSampleSizeResponse(_message.Message):
    __slots__ = ("cases", "least_hits", "power", "normal_cases")
    CASES_FIELD_NUMBER: _ClassVar[int]
    LEAST_HITS_FIELD_NUMBER: _ClassVar[int]
    POWER_FIELD_NUMBER: _ClassVar[int]
    NORMAL_CASES_FIELD_NUMBER: _ClassVar[int]
    cases: int
    least_hits: int
    power: float
    normal_cases: int
    def __init__(self, cases: _Optional[int] = ..., least_hits: _Optional[int] = ..., power: _Optional[float] = ..., normal_cases: _Optional[int] = ...) -> None: ...

class PlanStudyRequest(_message.Message):
    __slots__ = ("pilot", "least_ratio", "confidence")
    PILOT_FIELD_NUMBER: _ClassVar[int]
    LEAST_RATIO_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    pilot: DiagnosticCounts
    least_ratio: float
    confidence: float
    def __init__(self, pilot: _Optional[_Union[DiagnosticCounts, _Mapping]] = ..., least_ratio: _Optional[float] = ..., confidence: _Optional[float] = ...) -> None: ...

class PlanStudyResponse(_message.Message):
    __slots__ = ("cases_with", "cases_without", "positive_likelihood_ratio")
    CASES_WITH_FIELD_NUMBER: _ClassVar[int]
    CASES_WITHOUT_FIELD_NUMBER: _ClassVar[int]
    POSITIVE_LIKELIHOOD_RATIO_FIELD_NUMBER: _ClassVar[int]
    cases_with: int
    cases_without: int
    positive_likelihood_ratio: Statistic
    def __init__(self, cases_with: _Optional[int] = ..., cases_without: _Optional[int] = ..., positive_likelihood_ratio: _Optional[_Union[Statistic, _Mapping]] = ...) -> None: ...

class AnalyseRocRequest(_message.Message):
    __slots__ = ("cases", "measure", "lower_is_positive", "confidence", "site_prevalence", "resamples", "seed")
    CASES_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    LOWER_IS_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SITE_PREVALENCE_FIELD_NUMBER: _ClassVar[int]
    RESAMPLES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    cases: LabelledCases
    measure: CaseValues
    lower_is_positive: bool
    confidence: float
    site_prevalence: float
    resamples: int
    seed: int
    def __init__(self, cases: _Optional[_Union[LabelledCases, _Mapping]] = ..., measure: _Optional[_Union[CaseValues, _Mapping]] = ..., lower_is_positive: _Optional[bool] = ..., confidence: _Optional[float] = ..., site_prevalence: _Optional[float] = ..., resamples: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class AnalyseRocResponse(_message.Message):
    __slots__ = ("auc", "lower_is_positive", "unmeasured", "chosen", "thresholds", "sensitivities", "specificities")
    AUC_FIELD_NUMBER: _ClassVar[int]
    LOWER_IS_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITIES_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITIES_FIELD_NUMBER: _ClassVar[int]
    auc: Statistic
    lower_is_positive: bool
    unmeasured: int
    chosen: _containers.RepeatedCompositeFieldContainer[ChosenThreshold]
    thresholds: _containers.RepeatedScalarFieldContainer[float]
    sensitivities: _containers.RepeatedScalarFieldContainer[float]
    specificities: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, auc: _Optional[_Union[Statistic, _Mapping]] = ..., lower_is_positive: _Optional[bool] = ..., unmeasured: _Optional[int] = ..., chosen: _Optional[_Iterable[_Union[ChosenThreshold, _Mapping]]] = ..., thresholds: _Optional[_Iterable[float]] = ..., sensitivities: _Optional[_Iterable[float]] = ..., specificities: _Optional[_Iterable[float]] = ...) -> None: ...

class ChosenThreshold(_message.Message):
    __slots__ = ("rule", "threshold", "table")
    RULE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    rule: ThresholdRule
    threshold: float
    table: DiagnosticTable
    def __init__(self, rule: _Optional[_Union[ThresholdRule, str]] = ..., threshold: _Optional[float] = ..., table: _Optional[_Union[DiagnosticTable, _Mapping]] = ...) -> None: ...

class CompareGroupsRequest(_message.Message):
    __slots__ = ("groups", "paired")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    PAIRED_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedCompositeFieldContainer[CaseValues]
    paired: bool
    def __init__(self, groups: _Optional[_Iterable[_Union[CaseValues, _Mapping]]] = ..., paired: _Optional[bool] = ...) -> None: ...

class CompareGroupsResponse(_message.Message):
    __slots__ = ("groups", "overall_p", "pairs")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    OVERALL_P_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedCompositeFieldContainer[GroupSummary]
    overall_p: float
    pairs: _containers.RepeatedCompositeFieldContainer[GroupPair]
    def __init__(self, groups: _Optional[_Iterable[_Union[GroupSummary, _Mapping]]] = ..., overall_p: _Optional[float] = ..., pairs: _Optional[_Iterable[_Union[GroupPair, _Mapping]]] = ...) -> None: ...

class GroupSummary(_message.Message):
    __slots__ = ("name", "cases", "mean", "deviation", "lower_quartile", "median", "upper_quartile")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    DEVIATION_FIELD_NUMBER: _ClassVar[int]
    LOWER_QUARTILE_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_FIELD_NUMBER: _ClassVar[int]
    UPPER_QUARTILE_FIELD_NUMBER: _ClassVar[int]
    name: str
    cases: int
    mean: float
    deviation: float
    lower_quartile: float
    median: float
    upper_quartile: float
    def __init__(self, name: _Optional[str] = ..., cases: _Optional[int] = ..., mean: _Optional[float] = ..., deviation: _Optional[float] = ..., lower_quartile: _Optional[float] = ..., median: _Optional[float] = ..., upper_quartile: _Optional[float] = ...) -> None: ...

class GroupPair(_message.Message):
    __slots__ = ("first", "second", "rank_p", "t_p")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    RANK_P_FIELD_NUMBER: _ClassVar[int]
    T_P_FIELD_NUMBER: _ClassVar[int]
    first: str
    second: str
    rank_p: float
    t_p: float
    def __init__(self, first: _Optional[str] = ..., second: _Optional[str] = ..., rank_p: _Optional[float] = ..., t_p: _Optional[float] = ...) -> None: ...

class CompareFeaturesRequest(_message.Message):
    __slots__ = ("cases", "features", "reference", "rule", "confidence", "seed")
    CASES_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    cases: LabelledCases
    features: _containers.RepeatedCompositeFieldContainer[TestedFeature]
    reference: str
    rule: ThresholdRule
    confidence: float
    seed: int
    def __init__(self, cases: _Optional[_Union[LabelledCases, _Mapping]] = ..., features: _Optional[_Iterable[_Union[TestedFeature, _Mapping]]] = ..., reference: _Optional[str] = ..., rule: _Optional[_Union[ThresholdRule, str]] = ..., confidence: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class CompareFeaturesResponse(_message.Message):
    __slots__ = ("reference", "features", "absent")
    class AbsentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    reference: str
    features: _containers.RepeatedCompositeFieldContainer[FeaturePerformance]
    absent: _containers.ScalarMap[str, str]
    def __init__(self, reference: _Optional[str] = ..., features: _Optional[_Iterable[_Union[FeaturePerformance, _Mapping]]] = ..., absent: _Optional[_Mapping[str, str]] = ...) -> None: ...

class FeaturePerformance(_message.Message):
    __slots__ = ("name", "unmeasured", "auc", "threshold", "lower_is_positive", "table", "held_out", "sensitivity_difference", "specificity_difference")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    AUC_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    LOWER_IS_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITY_DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    name: str
    unmeasured: int
    auc: Statistic
    threshold: float
    lower_is_positive: bool
    table: DiagnosticTable
    held_out: DiagnosticTable
    sensitivity_difference: ShareDifference
    specificity_difference: ShareDifference
    def __init__(self, name: _Optional[str] = ..., unmeasured: _Optional[int] = ..., auc: _Optional[_Union[Statistic, _Mapping]] = ..., threshold: _Optional[float] = ..., lower_is_positive: _Optional[bool] = ..., table: _Optional[_Union[DiagnosticTable, _Mapping]] = ..., held_out: _Optional[_Union[DiagnosticTable, _Mapping]] = ..., sensitivity_difference: _Optional[_Union[ShareDifference, _Mapping]] = ..., specificity_difference: _Optional[_Union[ShareDifference, _Mapping]] = ...) -> None: ...

class ShareDifference(_message.Message):
    __slots__ = ("chi_square_p", "mcnemar_p")
    CHI_SQUARE_P_FIELD_NUMBER: _ClassVar[int]
    MCNEMAR_P_FIELD_NUMBER: _ClassVar[int]
    chi_square_p: float
    mcnemar_p: float
    def __init__(self, chi_square_p: _Optional[float] = ..., mcnemar_p: _Optional[float] = ...) -> None: ...

class FitLogisticRequest(_message.Message):
    __slots__ = ("cases", "features", "folds", "ridge", "confidence", "seed")
    CASES_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FOLDS_FIELD_NUMBER: _ClassVar[int]
    RIDGE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    cases: LabelledCases
    features: _containers.RepeatedCompositeFieldContainer[CaseValues]
    folds: int
    ridge: float
    confidence: float
    seed: int
    def __init__(self, cases: _Optional[_Union[LabelledCases, _Mapping]] = ..., features: _Optional[_Iterable[_Union[CaseValues, _Mapping]]] = ..., folds: _Optional[int] = ..., ridge: _Optional[float] = ..., confidence: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class FitLogisticResponse(_message.Message):
    __slots__ = ("intercept", "weights", "ridge", "unmeasured", "probabilities", "auc", "table", "brier_score", "remarks")
    INTERCEPT_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    RIDGE_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    AUC_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    BRIER_SCORE_FIELD_NUMBER: _ClassVar[int]
    REMARKS_FIELD_NUMBER: _ClassVar[int]
    intercept: Statistic
    weights: _containers.RepeatedCompositeFieldContainer[LogisticWeight]
    ridge: float
    unmeasured: int
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    auc: Statistic
    table: DiagnosticTable
    brier_score: float
    remarks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, intercept: _Optional[_Union[Statistic, _Mapping]] = ..., weights: _Optional[_Iterable[_Union[LogisticWeight, _Mapping]]] = ..., ridge: _Optional[float] = ..., unmeasured: _Optional[int] = ..., probabilities: _Optional[_Iterable[float]] = ..., auc: _Optional[_Union[Statistic, _Mapping]] = ..., table: _Optional[_Union[DiagnosticTable, _Mapping]] = ..., brier_score: _Optional[float] = ..., remarks: _Optional[_Iterable[str]] = ...) -> None: ...

class LogisticWeight(_message.Message):
    __slots__ = ("name", "weight", "odds_ratio")
    NAME_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ODDS_RATIO_FIELD_NUMBER: _ClassVar[int]
    name: str
    weight: Statistic
    odds_ratio: Statistic
    def __init__(self, name: _Optional[str] = ..., weight: _Optional[_Union[Statistic, _Mapping]] = ..., odds_ratio: _Optional[_Union[Statistic, _Mapping]] = ...) -> None: ...

class FitLatentClassesRequest(_message.Message):
    __slots__ = ("tests", "counts", "restarts", "confidence", "seed", "measure", "without")
    TESTS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    tests: _containers.RepeatedCompositeFieldContainer[CaseValues]
    counts: _containers.RepeatedScalarFieldContainer[int]
    restarts: int
    confidence: float
    seed: int
    measure: CaseValues
    without: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tests: _Optional[_Iterable[_Union[CaseValues, _Mapping]]] = ..., counts: _Optional[_Iterable[int]] = ..., restarts: _Optional[int] = ..., confidence: _Optional[float] = ..., seed: _Optional[int] = ..., measure: _Optional[_Union[CaseValues, _Mapping]] = ..., without: _Optional[_Iterable[str]] = ...) -> None: ...

class FitLatentClassesResponse(_message.Message):
    __slots__ = ("cases", "log_likelihood", "bic", "prevalence", "prevalence_limits", "tests", "patterns", "fits", "restarts", "restarts_at_maximum", "remarks", "measure", "splits")
    CASES_FIELD_NUMBER: _ClassVar[int]
    LOG_LIKELIHOOD_FIELD_NUMBER: _ClassVar[int]
    BIC_FIELD_NUMBER: _ClassVar[int]
    PREVALENCE_FIELD_NUMBER: _ClassVar[int]
    PREVALENCE_LIMITS_FIELD_NUMBER: _ClassVar[int]
    TESTS_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    FITS_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_AT_MAXIMUM_FIELD_NUMBER: _ClassVar[int]
    REMARKS_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    SPLITS_FIELD_NUMBER: _ClassVar[int]
    cases: int
    log_likelihood: float
    bic: float
    prevalence: float
    prevalence_limits: ConfidenceLimits
    tests: _containers.RepeatedCompositeFieldContainer[LatentAccuracy]
    patterns: _containers.RepeatedCompositeFieldContainer[OutcomePattern]
    fits: _containers.RepeatedCompositeFieldContainer[LatentFit]
    restarts: int
    restarts_at_maximum: int
    remarks: _containers.RepeatedScalarFieldContainer[str]
    measure: LatentThreshold
    splits: _containers.RepeatedCompositeFieldContainer[OutcomeSplit]
    def __init__(self, cases: _Optional[int] = ..., log_likelihood: _Optional[float] = ..., bic: _Optional[float] = ..., prevalence: _Optional[float] = ..., prevalence_limits: _Optional[_Union[ConfidenceLimits, _Mapping]] = ..., tests: _Optional[_Iterable[_Union[LatentAccuracy, _Mapping]]] = ..., patterns: _Optional[_Iterable[_Union[OutcomePattern, _Mapping]]] = ..., fits: _Optional[_Iterable[_Union[LatentFit, _Mapping]]] = ..., restarts: _Optional[int] = ..., restarts_at_maximum: _Optional[int] = ..., remarks: _Optional[_Iterable[str]] = ..., measure: _Optional[_Union[LatentThreshold, _Mapping]] = ..., splits: _Optional[_Iterable[_Union[OutcomeSplit, _Mapping]]] = ...) -> None: ...

class LatentThreshold(_message.Message):
    __slots__ = ("threshold", "lower_is_positive", "thresholds", "distances")
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    LOWER_IS_POSITIVE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    DISTANCES_FIELD_NUMBER: _ClassVar[int]
    threshold: float
    lower_is_positive: bool
    thresholds: _containers.RepeatedScalarFieldContainer[float]
    distances: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, threshold: _Optional[float] = ..., lower_is_positive: _Optional[bool] = ..., thresholds: _Optional[_Iterable[float]] = ..., distances: _Optional[_Iterable[float]] = ...) -> None: ...

class OutcomeSplit(_message.Message):
    __slots__ = ("outcomes", "cases_with", "cases_without")
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    CASES_WITH_FIELD_NUMBER: _ClassVar[int]
    CASES_WITHOUT_FIELD_NUMBER: _ClassVar[int]
    outcomes: str
    cases_with: int
    cases_without: int
    def __init__(self, outcomes: _Optional[str] = ..., cases_with: _Optional[int] = ..., cases_without: _Optional[int] = ...) -> None: ...

class LatentAccuracy(_message.Message):
    __slots__ = ("name", "sensitivity", "specificity", "sensitivity_limits", "specificity_limits", "counts")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITY_FIELD_NUMBER: _ClassVar[int]
    SENSITIVITY_LIMITS_FIELD_NUMBER: _ClassVar[int]
    SPECIFICITY_LIMITS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    name: str
    sensitivity: float
    specificity: float
    sensitivity_limits: ConfidenceLimits
    specificity_limits: ConfidenceLimits
    counts: DiagnosticCounts
    def __init__(self, name: _Optional[str] = ..., sensitivity: _Optional[float] = ..., specificity: _Optional[float] = ..., sensitivity_limits: _Optional[_Union[ConfidenceLimits, _Mapping]] = ..., specificity_limits: _Optional[_Union[ConfidenceLimits, _Mapping]] = ..., counts: _Optional[_Union[DiagnosticCounts, _Mapping]] = ...) -> None: ...

class OutcomePattern(_message.Message):
    __slots__ = ("outcomes", "cases", "probability")
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    outcomes: str
    cases: int
    probability: float
    def __init__(self, outcomes: _Optional[str] = ..., cases: _Optional[int] = ..., probability: _Optional[float] = ...) -> None: ...

class LatentFit(_message.Message):
    __slots__ = ("classes", "parameters", "log_likelihood", "bic")
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    LOG_LIKELIHOOD_FIELD_NUMBER: _ClassVar[int]
    BIC_FIELD_NUMBER: _ClassVar[int]
    classes: int
    parameters: int
    log_likelihood: float
    bic: float
    def __init__(self, classes: _Optional[int] = ..., parameters: _Optional[int] = ..., log_likelihood: _Optional[float] = ..., bic: _Optional[float] = ...) -> None: ...

class CorrelateRequest(_message.Message):
    __slots__ = ("ratings", "measures", "speakers", "confidence", "seed")
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    SPEAKERS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    ratings: CaseValues
    measures: _containers.RepeatedCompositeFieldContainer[CaseValues]
    speakers: _containers.RepeatedScalarFieldContainer[str]
    confidence: float
    seed: int
    def __init__(self, ratings: _Optional[_Union[CaseValues, _Mapping]] = ..., measures: _Optional[_Iterable[_Union[CaseValues, _Mapping]]] = ..., speakers: _Optional[_Iterable[str]] = ..., confidence: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class CorrelateResponse(_message.Message):
    __slots__ = ("confidence", "measures")
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    MEASURES_FIELD_NUMBER: _ClassVar[int]
    confidence: float
    measures: _containers.RepeatedCompositeFieldContainer[Correlation]
    def __init__(self, confidence: _Optional[float] = ..., measures: _Optional[_Iterable[_Union[Correlation, _Mapping]]] = ...) -> None: ...

class Correlation(_message.Message):
    __slots__ = ("name", "cases", "unmeasured", "spearman", "pearson")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    UNMEASURED_FIELD_NUMBER: _ClassVar[int]
    SPEARMAN_FIELD_NUMBER: _ClassVar[int]
    PEARSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    cases: int
    unmeasured: int
    spearman: Statistic
    pearson: Statistic
    def __init__(self, name: _Optional[str] = ..., cases: _Optional[int] = ..., unmeasured: _Optional[int] = ..., spearman: _Optional[_Union[Statistic, _Mapping]] = ..., pearson: _Optional[_Union[Statistic, _Mapping]] = ...) -> None: ...
