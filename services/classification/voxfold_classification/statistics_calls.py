"""The calls for statistics: requests in, responses out.

Those that need SciPy's statistics or scikit-learn import them when they are called, so that screening never waits.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from google.protobuf.message import Message

from voxfold_api.v1 import statistics_pb2 as api
from voxfold_classification.statistics import correlation, roc
from voxfold_classification.statistics.cases import Values
from voxfold_classification.statistics.diagnostic import Counts, diagnostic_table
from voxfold_classification.statistics.estimates import CONFIDENCE
from voxfold_classification.statistics.latent_class import latent_classes
from voxfold_classification.statistics.latent_threshold import latent_threshold
from voxfold_classification.statistics.reference_standard import against_reference, splits_without
from voxfold_phonation.errors import InputError

MAX_POINTS, MAX_MEASURES = 10_000, 100
LARGEST_LOG_ODDS = 700


def evaluate_table(request: api.EvaluateTableRequest, _: object = None) -> api.EvaluateTableResponse:

    table = diagnostic_table(_counts(request.counts), **_given(request, "confidence", "site_prevalence"))
    return api.EvaluateTableResponse(table=asdict(table))


def plan_sample_size(request: api.PlanSampleSizeRequest, _: object = None) -> api.PlanSampleSizeResponse:
    from voxfold_classification.statistics.planning import sample_size

    size = sample_size(request.expected, request.least, **_given(request, "alpha", "power"))
    return api.PlanSampleSizeResponse(**asdict(size))


def plan_study(request: api.PlanStudyRequest, _: object = None) -> api.PlanStudyResponse:
    from voxfold_classification.statistics.planning import study_size

    size = study_size(_counts(request.pilot), request.least_ratio, **_given(request, "confidence"))
    return api.PlanStudyResponse(**asdict(size))


def analyse_roc(request: api.AnalyseRocRequest, _: object = None) -> api.AnalyseRocResponse:

    values, present = np.array(request.measure.values), np.array(request.cases.present)
    lower = request.lower_is_positive
    if not request.HasField("lower_is_positive"):
        lower = roc.lower_marks_condition(values, present)
    curve = roc.roc_curve(values, present, lower_is_positive=lower)
    options = _given(request, "confidence", "resamples")
    auc = roc.area_under_curve(
        values, present, speakers=_speakers(request.cases), lower_is_positive=lower, seed=request.seed, **options
    )
    shown = np.linspace(0, len(curve.thresholds) - 1, min(len(curve.thresholds), MAX_POINTS)).round().astype(int)
    response = api.AnalyseRocResponse(
        auc=asdict(auc),
        lower_is_positive=lower,
        unmeasured=int(np.isnan(values).sum()),
        **{name: getattr(curve, name)[shown].tolist() for name in ("thresholds", "sensitivities", "specificities")},
    )
    for rule in roc.Rule:
        point = curve.best(rule, **_given(request, "site_prevalence"))
        table = diagnostic_table(curve.counts(point), **_given(request, "confidence", "site_prevalence"))
        response.chosen.add(rule=f"THRESHOLD_RULE_{rule.name}", threshold=curve.thresholds[point], table=asdict(table))
    return response


def compare_groups(request: api.CompareGroupsRequest, _: object = None) -> api.CompareGroupsResponse:
    from voxfold_classification.statistics import groups

    named = {group.name: list(group.values) for group in request.groups}
    if len(named) < len(request.groups):
        raise InputError("Each group needs a name of its own.")
    return api.CompareGroupsResponse(**asdict(groups.compare_groups(named, paired=request.paired)))


def correlate(request: api.CorrelateRequest, _: object = None) -> api.CorrelateResponse:
    if not 0 < len(request.measures) <= MAX_MEASURES:
        raise InputError(f"Give 1 to {MAX_MEASURES} measures.")
    confidence = request.confidence if request.HasField("confidence") else CONFIDENCE
    response, speakers = api.CorrelateResponse(confidence=confidence), list(request.speakers) or None
    for each in request.measures:
        found = correlation.correlate(
            list(each.values), list(request.ratings.values), speakers=speakers, confidence=confidence, seed=request.seed
        )
        response.measures.add(name=each.name, **asdict(found))
    return response


def compare_features(request: api.CompareFeaturesRequest, _: object = None) -> api.CompareFeaturesResponse:
    from voxfold_classification.statistics import comparison

    if request.rule not in api.ThresholdRule.values():
        raise InputError(f"There is no threshold rule {request.rule}.")
    features = [
        comparison.Feature(
            each.measure.name, list(each.measure.values), **_given(each, "threshold", "lower_is_positive")
        )
        for each in request.features
    ]
    rule = api.ThresholdRule.Name(request.rule or api.THRESHOLD_RULE_CLOSEST).removeprefix("THRESHOLD_RULE_")
    found = comparison.compare_features(
        features,
        list(request.cases.present),
        reference=request.reference or (features[0].name if features else ""),
        speakers=_speakers(request.cases),
        rule=roc.Rule[rule],
        seed=request.seed,
        **_given(request, "confidence"),
    )
    return api.CompareFeaturesResponse(**asdict(found))


def fit_logistic(request: api.FitLogisticRequest, _: object = None) -> api.FitLogisticResponse:
    from voxfold_classification.statistics.logistic import validate_logistic

    found = validate_logistic(
        _rows(request.features),
        list(request.cases.present),
        speakers=_speakers(request.cases),
        ridge=request.ridge,
        seed=request.seed,
        **_given(request, "confidence", "folds"),
    )
    response = api.FitLogisticResponse(
        intercept=asdict(found.model.intercept),
        ridge=found.model.ridge,
        unmeasured=int(np.isnan(found.probabilities).sum()),
        probabilities=found.probabilities.tolist(),
        auc=asdict(found.auc),
        table=asdict(found.table),
        brier_score=found.brier_score,
        remarks=found.remarks,
    )
    for feature, weight in zip(request.features, found.model.weights, strict=True):
        odds = {part: np.exp(log) for part, log in asdict(weight).items()} if weight.high < LARGEST_LOG_ODDS else None
        response.weights.add(name=feature.name, weight=asdict(weight), odds_ratio=odds)
    return response


def fit_latent_classes(request: api.FitLatentClassesRequest, _: object = None) -> api.FitLatentClassesResponse:

    columns = [*request.tests, request.measure] if request.HasField("measure") else request.tests
    rows, names, counts = _rows(columns), [column.name for column in columns], list(request.counts) or None
    cut = latent_threshold(rows, names, counts=counts) if request.HasField("measure") else None
    options = _given(request, "confidence", "restarts")
    found = latent_classes(cut.outcomes(rows) if cut else rows, names, counts=counts, seed=request.seed, **options)
    fields = asdict(found)
    for holder, name in [(fields, "prevalence")] + [
        (test, name) for test in fields["tests"] for name in ("sensitivity", "specificity")
    ]:
        holder[f"{name}_limits"] = holder[name]
        holder[name] = holder[name].pop("value")
    for test, table in zip(fields["tests"], against_reference(found), strict=True):
        test["counts"] = asdict(table)
    splits = map(asdict, splits_without(found, request.without)) if request.without else None
    return api.FitLatentClassesResponse(**fields, measure=asdict(cut) if cut else None, splits=splits)


def _given(request: Message, *names: str) -> dict[str, Any]:
    """Those of the optional fields that are set; the functions' own defaults stand for the rest."""
    return {name: getattr(request, name) for name in names if request.HasField(name)}


def _counts(counts: api.DiagnosticCounts) -> Counts:

    return Counts(counts.true_positives, counts.false_positives, counts.false_negatives, counts.true_negatives)


def _speakers(cases: api.LabelledCases) -> list[str] | None:
    return list(cases.speakers) or None


def _rows(columns: Sequence[api.CaseValues]) -> Values:
    if len({len(column.values) for column in columns}) != 1:
        raise InputError(
            "There must be tests or features, each with a value for every case. Give NaN where there is none."
        )
    return np.column_stack([list(column.values) for column in columns]).astype(np.float64)
