"""Each statistic's response as tables and sentences."""

from voxfold.console.blocks import Block, Grid
from voxfold_api.v1 import statistics_pb2 as api

MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "prevalence": "Prevalence",
    "positive_predictive_value": "Positive predictive value",
    "negative_predictive_value": "Negative predictive value",
    "site_positive_predictive_value": "Positive predictive value at {}",
    "site_negative_predictive_value": "Negative predictive value at {}",
    "f1_score": "F1 score",
    "positive_likelihood_ratio": "Positive likelihood ratio",
    "negative_likelihood_ratio": "Negative likelihood ratio",
    "reciprocal_negative_likelihood_ratio": "Its reciprocal, SP / (1 - SE)",
    "odds_ratio": "Odds ratio",
}
MOST_PATTERNS = 32


def percent(found: api.Statistic) -> str:
    return _percent(found.value, found) if found.HasField("value") else "-"


def number(found: api.Statistic, form: str = ".4g") -> str:
    return f"{found.value:{form}} ({found.low:{form}} to {found.high:{form}})" if found.HasField("value") else "-"


def table_blocks(table: api.DiagnosticTable) -> list[Block]:
    tp, fp, fn, tn = _cells(table.counts)
    rows = [
        (
            title.format(f"{100 * table.site_prevalence:g} %"),
            table.absent.get(name) or (number if name.endswith("ratio") else percent)(getattr(table, name)),
        )
        for name, title in MEASURES.items()
        if table.HasField(name) or name in table.absent
    ]
    return [
        Grid(("", "Condition present", "Condition absent"), [("Test positive", tp, fp), ("Test negative", fn, tn)]),
        Grid(("Measure", f"Estimate ({100 * table.confidence:g} % interval)"), rows),
    ]


def sample_size_blocks(size: api.PlanSampleSizeResponse) -> list[Block]:
    return [
        f"{size.cases} cases are needed, and the test must get {size.least_hits} of them right. "
        f"The exact binomial test then has a power of {100 * size.power:.1f} %.",
        f"The normal approximation gives {size.normal_cases}.",
        "These are cases with the condition for a sensitivity, and cases without it for a specificity.",
    ]


def study_blocks(study: api.PlanStudyResponse) -> list[Block]:
    return [
        f"{study.cases_with} cases with the condition and {study.cases_without} without it give a positive likelihood "
        f"ratio of {number(study.positive_likelihood_ratio, '.3g')}, if they go as the pilot did.",
        "The chance of reaching that lower limit is about even.",
    ]


def rule_name(rule: api.ThresholdRule) -> str:
    return api.ThresholdRule.Name(rule).removeprefix("THRESHOLD_RULE_").lower()


def cut(threshold: float, lower_is_positive: bool) -> str:
    return f"{'<=' if lower_is_positive else '>='} {threshold:.5g}"


def roc_blocks(roc: api.AnalyseRocResponse) -> list[Block]:
    at_site = roc.chosen[0].table.HasField("site_prevalence")
    rows = [
        (
            rule_name(each.rule),
            cut(each.threshold, roc.lower_is_positive),
            percent(each.table.sensitivity),
            percent(each.table.specificity),
            percent(each.table.site_positive_predictive_value if at_site else each.table.positive_predictive_value),
        )
        for each in roc.chosen
    ]
    return [
        f"AUC {number(roc.auc, '.3f')}",
        Grid(("Rule", "Positive if", "Sensitivity", "Specificity", "PPV at the site" if at_site else "PPV"), rows),
        "A threshold does better on the cases that chose it than on new ones; `compare` cross-validates it.",
        *_unmeasured(roc.unmeasured),
    ]


def correlation_blocks(found: api.CorrelateResponse) -> list[Block]:
    rows = [
        (each.name, str(each.cases), str(each.unmeasured), number(each.spearman, "z.2f"), number(each.pearson, "z.2f"))
        for each in found.measures
    ]
    blocks: list[Block] = [
        Grid(("Measure", "Cases", "Unmeasured", "Rank correlation (Spearman)", "Linear (Pearson)"), rows),
        f"Intervals are of {100 * found.confidence:g} %.",
    ]
    if any(each.unmeasured for each in found.measures):
        blocks.append("A measure that is missing for the worst voices is tested on easier cases than the others.")
    if not all(each.HasField("spearman") for each in found.measures):
        blocks.append("A correlation needs 5 speakers, whose values and ratings are not all the same.")
    return blocks


def groups_blocks(tests: api.CompareGroupsResponse) -> list[Block]:
    groups = [
        (
            each.name,
            str(each.cases),
            f"{each.median:.4g} ({each.lower_quartile:.4g} to {each.upper_quartile:.4g})",
            f"{each.mean:.4g}" + (f" ({each.deviation:.4g})" if each.HasField("deviation") else ""),
        )
        for each in tests.groups
    ]
    pairs = [(f"{p.first} and {p.second}", _p(p.rank_p), _p(p.t_p) if p.HasField("t_p") else "-") for p in tests.pairs]
    unpaired = tests.HasField("overall_p")
    return [
        Grid(("Group", "Cases", "Median (quartiles)", "Mean (deviation)"), groups),
        *([f"Kruskal-Wallis p: {_p(tests.overall_p)}"] if unpaired else []),
        Grid(("Pair", *(("Rank-sum p", "Welch's t p") if unpaired else ("Signed-rank p", "Paired t p"))), pairs),
        *([f"Each pair's p-values are Bonferroni corrected for {len(pairs)} pairs."] if len(pairs) > 1 else []),
    ]


def comparison_blocks(comparison: api.CompareFeaturesResponse) -> list[Block]:
    overview, shares = [], []
    for each in comparison.features:
        table, counts = each.table, each.table.counts
        measured = (
            f"{counts.true_positives + counts.false_negatives} / {counts.false_positives + counts.true_negatives}"
        )
        unseen = (each.held_out if each.HasField("held_out") else table).balanced_accuracy
        positive_if = cut(each.threshold, each.lower_is_positive) + ("" if each.HasField("held_out") else " *")
        overview.append((each.name, measured, number(each.auc, ".2f"), positive_if, percent(unseen)))
        sensitivity = percent(table.sensitivity), _differs(each.sensitivity_difference)
        shares.append((each.name, *sensitivity, percent(table.specificity), _differs(each.specificity_difference)))
    absent = [
        f"{', '.join(sorted(name for name, why in comparison.absent.items() if why == reason))}: {reason}"
        for reason in sorted(set(comparison.absent.values()))
    ]
    if not overview:
        return [*absent]
    return [
        Grid(("Feature", "With / without", "AUC", "Positive if", "Balanced accuracy"), overview),
        "Balanced accuracy is cross-validated by speaker, except at *: a fixed threshold, or too few speakers. "
        "Each feature is judged on the cases, with and without the condition, for which it has a value.",
        Grid(("Feature", "Sensitivity", "p", "Specificity", "p"), shares),
        f"These are at the thresholds above. The p-values are against {comparison.reference}, by chi-square / by "
        f"McNemar's paired test, and Bonferroni corrected for {max(len(overview) - 1, 1)}.",
        *absent,
    ]


def weights_grid(fit: api.FitLogisticResponse) -> Grid:
    weights = [(each.name, number(each.weight), number(each.odds_ratio)) for each in fit.weights]
    return Grid(("Term", "Log odds", "Odds ratio for one unit"), [("Intercept", number(fit.intercept), ""), *weights])


def logistic_blocks(fit: api.FitLogisticResponse) -> list[Block]:
    return [
        weights_grid(fit),
        f"On speakers left out of the fit: AUC {number(fit.auc, '.3f')}, Brier score {fit.brier_score:.3f}, "
        "and at a probability of 0.5:",
        *table_blocks(fit.table),
        *_unmeasured(fit.unmeasured),
        *fit.remarks,
    ]


def latent_blocks(found: api.FitLatentClassesResponse) -> list[Block]:
    tests = [
        (
            test.name,
            _percent(test.sensitivity, test.sensitivity_limits),
            _percent(test.specificity, test.specificity_limits),
            " ".join(_cells(test.counts)),
        )
        for test in found.tests
    ]
    shown = list(found.patterns)
    if cut_short := len(shown) > MOST_PATTERNS:
        shown = sorted(shown, key=lambda pattern: -pattern.cases)[:MOST_PATTERNS]
    patterns = [(" ".join(each.outcomes), str(each.cases), f"{100 * each.probability:.1f} %") for each in shown]
    fits = [(str(fit.classes), f"{fit.log_likelihood:.3f}", f"{fit.bic:.1f}") for fit in found.fits]
    return [
        f"Prevalence {_percent(found.prevalence, found.prevalence_limits)} in {found.cases} cases",
        *_latent_threshold(found),
        Grid(("Test", "Sensitivity", "Specificity", "TP FP FN TN"), tests),
        "The counts take a case to have the condition where that is more likely than not, and so flatter the tests.",
        Grid(("Outcomes, in that order", "Cases", "Probability of the condition"), patterns),
        *([f"These are the commonest of {len(found.patterns)} patterns; --json lists all."] if cut_short else []),
        *_splits(found),
        Grid(("Classes", "Log-likelihood", "BIC"), fits),
        f"{found.restarts_at_maximum} of {found.restarts} restarts reached the maximum for two classes.",
        *found.remarks,
    ]


def _latent_threshold(found: api.FitLatentClassesResponse) -> list[Block]:
    if not found.HasField("measure"):
        return []
    chosen = cut(found.measure.threshold, found.measure.lower_is_positive)
    return [f"{found.tests[-1].name} is positive if {chosen}, which will do a little worse on new cases."]


def _splits(found: api.FitLatentClassesResponse) -> list[Block]:
    rows = [
        (" ".join(each.outcomes), str(with_), str(without), "+" if with_ > without else "-" if with_ < without else "?")
        for each in found.splits
        for with_, without in [(each.cases_with, each.cases_without)]
    ]
    return [Grid(("The remaining tests' outcomes", "With the condition", "Without", "Best rule"), rows)] if rows else []


def _cells(counts: api.DiagnosticCounts) -> list[str]:
    return [str(getattr(counts, field.name)) for field in counts.DESCRIPTOR.fields]


def _percent(value: float, limits: api.Statistic | api.ConfidenceLimits) -> str:
    return f"{100 * value:.1f} % ({100 * limits.low:.1f}-{100 * limits.high:.1f})"


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _differs(found: api.ShareDifference) -> str:
    return f"{_p(found.chi_square_p)} / {_p(found.mcnemar_p)}" if found.HasField("mcnemar_p") else "-"


def _unmeasured(count: int) -> list[str]:
    return [f"Cases left out for want of a value: {count}."] if count else []
