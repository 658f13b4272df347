"""What each `voxfold evaluate` command does: read, ask, then print and draw the answer."""

import sys
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import Message

from voxfold.console.blocks import Block, print_blocks
from voxfold.console.terminal import printable
from voxfold.research.evaluation import wording
from voxfold.research.evaluation.case_table import (
    OWN_SPEAKERS,
    SPEAKER,
    case_table,
    groups_by,
    opened_sheet,
    speakers_of,
)
from voxfold.research.evaluation.case_table import Labels as Labels
from voxfold.research.evaluation.latent_table import latent_request
from voxfold_analysis.message_json import to_json
from voxfold_api.v1 import statistics_pb2 as api
from voxfold_classification import statistics_calls as calls
from voxfold_media.sheet import words
from voxfold_phonation.errors import InputError

QUALITIES = ("sq1_db", "sq2_db")
RESULTS_PREFIX = "diagram_"
"""As `voxfold screen --out` names the qualities."""


@dataclass(frozen=True)
class Output:
    as_json: bool
    plot: Path | None = None
    """Matplotlib is slow to import, so it is loaded only for this."""

    def show(self, response: Message, blocks: Sequence[Block], remarks: Sequence[str] = ()) -> None:
        if not self.as_json:
            print_blocks([*blocks, *remarks])
            return
        print(to_json(response))
        for remark in remarks:
            print(printable(remark), file=sys.stderr)


def table(cells: Sequence[int], output: Output, **options: Any) -> None:
    found = calls.evaluate_table(api.EvaluateTableRequest(counts=_counts(cells), **options)).table
    output.show(found, wording.table_blocks(found))


def sample_size(output: Output, **options: Any) -> None:
    response = calls.plan_sample_size(api.PlanSampleSizeRequest(**options))
    output.show(response, wording.sample_size_blocks(response))


def pilot(cells: Sequence[int], output: Output, **options: Any) -> None:
    response = calls.plan_study(api.PlanStudyRequest(pilot=_counts(cells), **options))
    output.show(response, wording.study_blocks(response))


def roc(file: Path, labels: Labels, feature: str, output: Output, **options: Any) -> None:
    with opened_sheet(file, labels.names(feature)) as sheet:
        table = case_table(sheet, labels)
        request = api.AnalyseRocRequest(cases=table.cases, measure=table.measure(feature), **options)
    response = calls.analyse_roc(request)
    output.show(response, wording.roc_blocks(response), table.remarks)
    if output.plot:
        from voxfold.research.evaluation.plots import draw_roc, save_plot

        save_plot(output.plot, partial(draw_roc, roc=response, measure=request.measure, cases=request.cases))


def groups(file: Path, label: str, features: Sequence[str], output: Output, *, paired: bool) -> None:
    if paired == (len(features) == 1):
        raise InputError("Give one --feature to compare between labels, or several with --paired.")
    with opened_sheet(file, [label, *features]) as sheet:
        if paired:
            found = [api.CaseValues(name=name, values=sheet.numbers(name)) for name in features]
        else:
            found = groups_by(sheet, features[0], label)
    response = calls.compare_groups(api.CompareGroupsRequest(groups=found, paired=paired))
    output.show(response, wording.groups_blocks(response))
    if output.plot:
        from voxfold.research.evaluation.plots import draw_groups, save_plot

        save_plot(output.plot, partial(draw_groups, groups=found, name="" if paired else features[0]))


def correlate(
    file: Path, rating: str, features: Sequence[str], speaker: str | None, output: Output, **options: Any
) -> None:
    with opened_sheet(file, [rating, speaker or SPEAKER, *features]) as sheet:
        rated = ~np.isnan(sheet.numbers(rating))
        ratings, *measures = (
            api.CaseValues(name=name, values=sheet.numbers(name)[rated]) for name in (rating, *features)
        )
        speakers = speakers_of(sheet, speaker, rated)
    response = calls.correlate(api.CorrelateRequest(ratings=ratings, measures=measures, speakers=speakers, **options))
    output.show(response, wording.correlation_blocks(response), [] if speakers else [OWN_SPEAKERS])
    if output.plot:
        from voxfold.research.evaluation.plots import draw_scatter, save_plot

        save_plot(output.plot, partial(draw_scatter, ratings=ratings, measures=measures))


def compare(file: Path, labels: Labels, features: Sequence[str], output: Output, **options: Any) -> None:
    with opened_sheet(file, labels.names(*features)) as sheet:
        table = case_table(sheet, labels)
        request = api.CompareFeaturesRequest(cases=table.cases, features=map(table.feature, features), **options)
    response = calls.compare_features(request)
    output.show(response, wording.comparison_blocks(response), table.remarks)
    if output.plot:
        from voxfold.research.evaluation.plots import draw_comparison, save_plot

        save_plot(output.plot, partial(draw_comparison, comparison=response))


def logistic(file: Path, labels: Labels, features: Sequence[str], output: Output, **options: Any) -> None:
    with opened_sheet(file, labels.names(*features)) as sheet:
        table = case_table(sheet, labels)
        request = api.FitLogisticRequest(cases=table.cases, features=map(table.measure, features), **options)
    response = calls.fit_logistic(request)
    output.show(_without_probabilities(response), wording.logistic_blocks(response), table.remarks)
    if output.plot:
        from voxfold.research.evaluation.plots import draw_probabilities, save_plot

        save_plot(
            output.plot, partial(draw_probabilities, probabilities=response.probabilities, present=table.cases.present)
        )


def diagram(file: Path, labels: Labels, plot: Path, *, refit: bool, as_json: bool) -> None:
    from voxfold.research.evaluation.plots import diagram_drawing, save_plot

    if as_json and not refit:
        raise InputError("Without --refit there is only the picture, and nothing for --json to print.")
    with opened_sheet(file, labels.names(*QUALITIES, *(RESULTS_PREFIX + name for name in QUALITIES))) as sheet:
        columns = [RESULTS_PREFIX + name if RESULTS_PREFIX + name in sheet else name for name in QUALITIES]
        sq1_db, sq2_db = (sheet.numbers(column).tolist() for column in columns)
        names = words(sheet, labels.column) if labels.column in sheet or labels.column != "label" else [""] * len(sheet)
        fit = None
        if refit:
            table = case_table(sheet, labels)
            fit = calls.fit_logistic(api.FitLogisticRequest(cases=table.cases, features=map(table.measure, columns)))
            Output(as_json).show(_without_probabilities(fit), wording.logistic_blocks(fit), table.remarks)
        drawing = diagram_drawing(sq1_db, sq2_db, [name or "unlabelled" for name in names], fit)
    save_plot(plot, drawing)


def latent_class(
    file: Path,
    output: Output,
    *,
    tests: Sequence[str],
    positive: Sequence[str],
    negative: Sequence[str],
    measure: str | None,
    without: Sequence[str],
    **options: Any,
) -> None:
    with opened_sheet(file, [*tests, measure] if measure else tests) as sheet:
        request, remarks = latent_request(
            sheet, tests=tests, positive=positive, negative=negative, measure=measure, without=without
        )
    request.MergeFrom(api.FitLatentClassesRequest(**options))
    response = calls.fit_latent_classes(request)
    response.remarks.extend(remarks)
    output.show(response, wording.latent_blocks(response))
    if output.plot:
        from voxfold.research.evaluation.plots import draw_latent, save_plot

        save_plot(output.plot, partial(draw_latent, found=response))


def _counts(cells: Sequence[int]) -> dict[str, int]:
    return dict(zip(("true_positives", "false_positives", "false_negatives", "true_negatives"), cells, strict=True))


def _without_probabilities(fit: api.FitLogisticResponse) -> api.FitLogisticResponse:
    """They hold NaN, which JSON does not, and follow the labelled rows, not the file's."""
    shorter = deepcopy(fit)
    shorter.ClearField("probabilities")
    return shorter
