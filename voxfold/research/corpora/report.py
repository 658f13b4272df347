"""A validation report for a terminal, and as one web page that needs no other file."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from voxfold.console.blocks import Block, Grid, block_html
from voxfold.research.corpora.cases import Case
from voxfold.research.corpora.validation import QUALITIES, SCORE, TITLES, Question, questions, values_of
from voxfold.research.evaluation import wording
from voxfold.research.evaluation.cards import performance_grid
from voxfold.research.evaluation.plots import (
    Draw,
    diagram_drawing,
    draw_comparison,
    draw_probabilities,
    draw_roc,
    picture,
)
from voxfold_analysis.verdicts import FAILED, Verdict
from voxfold_api.v1.corpus_pb2 import ValidationQuestion, ValidationReport
from voxfold_api.v1.statistics_pb2 import LabelledCases

VERDICTS = (*Verdict, FAILED)
SHARES = ("sensitivity", "specificity", "balanced_accuracy")
CAUTIONS = (
    "voxfold is a screening aid that no regulator has cleared.",
    "A model does better on the speakers that it was fitted to. If they are in this corpus, its figures are too good.",
)
UNMEASURED = (
    "The verdict alone is judged on every case, and is wrong where there is none. "
    "Pitch, jitter, shimmer, HNR and irregularity are measured in regular spans only, so a case that is diplophonic or "
    "irregular throughout has none of them."
)
HEAD = """<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name=viewport content="width=device-width">
<title>voxfold validation report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em; color: #222 }
.grid { overflow-x: auto; margin: 1em 0 } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2em 1.2em .2em 0; border-bottom: 1px solid #ddd }
h2 { margin-top: 2em } img { max-width: 100% }
</style>
<h1>Validation report</h1>
"""


def summary_blocks(report: ValidationReport) -> list[Block]:
    counts = {row.label: Counter(dict(row.verdicts)) for row in report.verdicts}
    given = [verdict for verdict in VERDICTS if any(row[verdict] for row in counts.values())]
    answers = [
        (
            TITLES[question.name],
            *(wording.percent(getattr(question.verdict, name)) for name in SHARES),
            str(question.unjudged),
        )
        for question in report.questions
    ]
    blocks: list[Block] = [
        f"Corpus {report.corpus_id}. Cases: {report.cases}. Speakers: {report.speakers}.",
        *([f"Intervals excluded: {_pairs(report.exclusions)}."] if report.exclusions else []),
        Grid(("Label / verdict", *given), [(label, *(str(row[v]) for v in given)) for label, row in counts.items()]),
    ]
    if answers:
        blocks += [
            Grid(("The verdicts", "Sensitivity", "Specificity", "Balanced accuracy", "Unjudged"), answers),
            "An unjudged case counts as a miss. Intervals are of 95 %.",
        ]
    blocks += [f"{title}: not tested. {report.absent[name]}" for name, title in TITLES.items() if name in report.absent]
    if report.refitted.HasField("detector"):
        tables = {
            "Refitted, on held-out speakers": report.refitted.detector.cross_validated,
            "Shipped": report.refitted.detector.shipped,
        }
        rows = [(name, *(wording.percent(getattr(table, each)) for each in SHARES)) for name, table in tables.items()]
        blocks.append(Grid(("The detector of diplophonia", "Sensitivity", "Specificity", "Balanced accuracy"), rows))
    if report.refitted.HasField("card"):
        held_out = {f"{report.refitted.id}, on held-out speakers": report.refitted.card.cross_validated}
        blocks.append(performance_grid(held_out | {"The shipped model": report.refitted.shipped}))
    return [*blocks, *report.remarks]


def report_html(report: ValidationReport, cases: Sequence[Case]) -> bytes:
    parts = [HEAD, *map(block_html, summary_blocks(report))]
    asked = questions(cases)
    for answer in report.questions:
        question = asked[answer.name]
        blocks: list[Block] = [question.about]
        if answer.HasField("when_judged"):
            blocks += [
                f"The verdicts, without the {answer.unjudged} cases that got none:",
                *wording.table_blocks(answer.when_judged),
            ]
        parts += [f"<h2>{TITLES[answer.name]}</h2>", *map(block_html, blocks)]
        if answer.HasField("roc"):
            cases_of = LabelledCases(present=question.present)
            curve = partial(draw_roc, roc=answer.roc, measure=values_of(question.cases, SCORE), cases=cases_of)
            parts += [
                _figure("The ROC curve of the diplophonia score", curve),
                *map(block_html, wording.roc_blocks(answer.roc)),
            ]
        parts.append("<h3>Every feature</h3>")
        parts += [*map(block_html, wording.comparison_blocks(answer.comparison)), block_html(UNMEASURED)]
        parts += [_figure(*each) for each in _drawings(answer, question, float(report.settings["prevalence"]))]
        if answer.HasField("diagram"):
            parts += [block_html(wording.weights_grid(answer.diagram)), *map(block_html, answer.diagram.remarks)]
    about = [f"Versions: {_pairs(report.versions)}.", f"Settings: {_pairs(report.settings)}.", *CAUTIONS]
    return "\n".join([*parts, "<h2>About this report</h2>", *map(block_html, about), "</html>\n"]).encode()


def _figure(title: str, drawing: Draw) -> str:
    return (
        f'<h3>{title}</h3><img alt="{title}" src="data:image/png;base64,{base64.b64encode(picture(drawing)).decode()}">'
    )


def _drawings(answer: ValidationQuestion, question: Question, prevalence: float) -> Iterator[tuple[str, Draw]]:
    cases = question.cases
    yield "The features with their intervals", partial(draw_comparison, comparison=answer.comparison)
    if answer.name.startswith("diplophonia"):
        sq1_db, sq2_db = (values_of(cases, name).values for name in QUALITIES)
        labels = [case.interval.label for case in cases]
        yield "The published diagram", diagram_drawing(sq1_db, sq2_db, labels)
        if answer.HasField("diagram"):
            yield "The refitted diagram", diagram_drawing(sq1_db, sq2_db, labels, answer.diagram)
    elif answer.name == "dysphonia" and any(
        each.name == "dysphonia_probability" for each in answer.comparison.features
    ):
        given, present = np.array(values_of(cases, "dysphonia_probability").values), np.array(question.present)
        # A probability can be calibrated only at the prevalence that it assumes, so it is moved to that of these cases.
        here = present[~np.isnan(given)].mean()
        with_it, without_it = given * here / prevalence, (1 - given) * (1 - here) / (1 - prevalence)
        moved = (with_it / (with_it + without_it)).tolist()
        title = f"The probability of dysphonia, at these cases' prevalence of {100 * here:.0f} %"
        yield title, partial(draw_probabilities, probabilities=moved, present=question.present)


def _pairs(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in sorted(values.items()))
