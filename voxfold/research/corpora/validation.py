"""How the verdicts, and every feature, tell a corpus's labels apart (Aichinger 2014, sections 5.1 and 5.2)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import compress

import numpy as np

from voxfold.research.corpora.cases import Case, feature_names
from voxfold.research.evaluation.case_table import REPEATED_SPEAKERS
from voxfold_api.v1 import statistics_pb2 as api
from voxfold_api.v1.corpus_pb2 import CorpusManifest, ValidationQuestion, ValidationReport
from voxfold_api.v1.verdict_pb2 import ClassificationOptions
from voxfold_classification import statistics_calls as calls
from voxfold_classification.corpus.selection import Label
from voxfold_classification.dysphonia.messages import read_policy
from voxfold_classification.statistics.diagnostic import count_outcomes
from voxfold_phonation.errors import InputError
from voxfold_phonation.tuning import THRESHOLD

FEW_CASES = 30
"""Of each kind, as the thesis planned for (section 2.3)."""
QUALITIES = ("diagram_sq1_db", "diagram_sq2_db")
VERDICT, SCORE = "verdict", "diplophonia_score"
CRITICAL_SQ1_DB = 12  # Aichinger 2014, section 5.2.3.
HEALTHY_SHARE = 0.95
TITLES = {
    "diplophonia": "Diplophonia, all cases",
    "diplophonia_critical": "Diplophonia, critical cases",
    "dysphonia": "Dysphonia, all cases",
    "dysphonia_critical": "Dysphonia, critical cases",
}


@dataclass(frozen=True)
class Question:
    about: str
    with_it: list[Case]
    without_it: list[Case]
    positive: tuple[str, ...]
    """The verdicts that say yes."""
    negative: tuple[str, ...]

    @property
    def cases(self) -> list[Case]:
        return self.with_it + self.without_it

    @property
    def present(self) -> list[bool]:
        return [True] * len(self.with_it) + [False] * len(self.without_it)


def questions(cases: Sequence[Case]) -> dict[str, Question]:
    def labelled(*labels: Label) -> list[Case]:
        return [case for case in cases if case.interval.label in labels]

    def measure(case: Case, name: str) -> float:
        """A voice on which it fails is as severe as any."""
        return case.comparable.get(name, -math.inf)

    two, healthy = labelled(Label.DIPLOPHONIC), labelled(Label.EUPHONIC)
    ill = labelled(Label.DIPLOPHONIC, Label.DYSPHONIC, Label.PATHOLOGICAL)
    healthy_db = [case.comparable["cpps_db"] for case in healthy if "cpps_db" in case.comparable]
    least_db = float(np.quantile(healthy_db, 1 - HEALTHY_SHARE)) if healthy_db else math.inf
    on_diplophonia = ("diplophonic",), ("dysphonic", "euphonic", "no_diplophonia")
    on_dysphonia = ("diplophonic", "dysphonic"), ("euphonic",)
    return {
        "diplophonia": Question(
            "Diplophonic cases against all that are labelled as not diplophonic.",
            two,
            labelled(Label.EUPHONIC, Label.DYSPHONIC, Label.NOT_DIPLOPHONIC),
            *on_diplophonia,
        ),
        "diplophonia_critical": Question(
            f"Diplophonic cases against severely dysphonic ones, whose SQ1 is under {CRITICAL_SQ1_DB} dB.",
            two,
            [case for case in labelled(Label.DYSPHONIC) if measure(case, "diagram_sq1_db") < CRITICAL_SQ1_DB],
            *on_diplophonia,
        ),
        "dysphonia": Question(
            "Dysphonic, diplophonic and pathological cases against euphonic ones.", ill, healthy, *on_dysphonia
        ),
        "dysphonia_critical": Question(
            f"Only the mild ones against euphonic cases: their CPPS is {least_db:.1f} dB or more, as it is in "
            f"{100 * HEALTHY_SHARE:g} % of the euphonic ones. CPPS itself does badly here by that choice.",
            [case for case in ill if measure(case, "cpps_db") >= least_db],
            healthy,
            *on_dysphonia,
        ),
    }


def validate(
    manifest: CorpusManifest, cases: Sequence[Case], options: ClassificationOptions, *, rule: str, seed: int
) -> ValidationReport:
    """`options` are those by which the cases were screened."""
    policy = {name: f"{value:g}" for name, value in asdict(read_policy(options)).items() if value}
    policy["diplophonia_threshold"] = f"{options.diplophonia_threshold or THRESHOLD:g}"
    speakers = {case.interval.speaker for case in cases}
    report = ValidationReport(
        corpus_id=manifest.id,
        versions={"voxfold": version("voxfold"), **{k: v for case in cases for k, v in case.versions.items()}},
        settings={"rule": rule, "seed": str(seed), **policy},
        cases=len(cases),
        speakers=len(speakers),
        exclusions=Counter(reason for interval in manifest.intervals for reason in interval.exclusions),
    )
    for label in Label:
        if verdicts := Counter(case.verdict for case in cases if case.interval.label == label):
            report.verdicts.add(label=label, verdicts=verdicts)
    for name, question in questions(cases).items():
        with_, without = len(question.with_it), len(question.without_it)
        if not (with_ and without):
            report.absent[name] = f"Such cases with the condition: {with_}. Without it: {without}."
            continue
        report.questions.append(_answer(name, question, rule, seed, options))
        if min(with_, without) < FEW_CASES:
            report.remarks.append(f"{TITLES[name]}: {with_} against {without} cases are too few for firm figures.")
    if len(speakers) < len(cases):
        report.remarks.append(REPEATED_SPEAKERS)
    troubles = Counter(case.trouble for case in cases if case.trouble)
    report.remarks.extend(f"For {count} of the cases: {trouble}" for trouble, count in troubles.most_common())
    return report


def values_of(cases: Sequence[Case], name: str) -> api.CaseValues:
    return api.CaseValues(name=name, values=[case.comparable.get(name, math.nan) for case in cases])


def _answer(name: str, question: Question, rule: str, seed: int, options: ClassificationOptions) -> ValidationQuestion:
    prevalence = options.prevalence if name == "dysphonia" and options.prevalence else None
    cases = question.cases
    truth = api.LabelledCases(present=question.present, speakers=[case.interval.speaker for case in cases])
    judged = [case.verdict in question.positive + question.negative for case in cases]
    said = [
        float(case.verdict in question.positive if given else not present)
        for case, given, present in zip(cases, judged, truth.present, strict=True)
    ]
    answer = ValidationQuestion(name=name, unjudged=judged.count(False))
    features = [api.TestedFeature(measure={"name": VERDICT, "values": said}, threshold=0.5)]
    fixed = {}
    if name.startswith("diplophonia"):
        fixed = {"diagram_probability": 0.5, SCORE: options.diplophonia_threshold or THRESHOLD}
    if fixed and _has_both(question, SCORE):
        curve = api.AnalyseRocRequest(cases=truth, measure=values_of(cases, SCORE), lower_is_positive=False, seed=seed)
        answer.roc.CopyFrom(calls.analyse_roc(curve))
    if fixed and (fit := _refitted_diagram(cases, truth, seed)):
        features.append(
            api.TestedFeature(measure={"name": "diagram_refitted", "values": fit.probabilities}, threshold=0.5)
        )
        fit.ClearField("probabilities")
        answer.diagram.CopyFrom(fit)
    for feature in feature_names(case.comparable for case in cases):
        lower = False if feature in (fixed or ("dysphonia_probability", "severity")) else None
        features.append(
            api.TestedFeature(measure=values_of(cases, feature), threshold=fixed.get(feature), lower_is_positive=lower)
        )
    request = api.CompareFeaturesRequest(
        cases=truth, features=features, rule=f"THRESHOLD_RULE_{rule.upper()}", seed=seed
    )
    answer.comparison.CopyFrom(calls.compare_features(request))
    answer.verdict.CopyFrom(answer.comparison.features[0].table)
    if any(judged):
        counts = asdict(count_outcomes(list(compress(truth.present, judged)), list(compress(said, judged))))
        table = calls.evaluate_table(api.EvaluateTableRequest(counts=counts, site_prevalence=prevalence)).table
        answer.when_judged.CopyFrom(table)
    return answer


def _has_both(question: Question, feature: str) -> bool:
    return all(any(feature in case.comparable for case in cases) for cases in (question.with_it, question.without_it))


def _refitted_diagram(cases: Sequence[Case], truth: api.LabelledCases, seed: int) -> api.FitLogisticResponse | None:
    request = api.FitLogisticRequest(cases=truth, features=[values_of(cases, name) for name in QUALITIES], seed=seed)
    try:
        return calls.fit_logistic(request)
    except InputError:
        return None  # Too few speakers to cross-validate, which the remark on few cases covers.
