"""The statistics as pictures. Each `draw_` function fills the figure that `picture` hands it."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxfold.console.terminal import printable
from voxfold.console.user_files import write_file
from voxfold.research.evaluation.wording import cut, number, rule_name
from voxfold_api.v1 import statistics_pb2 as api
from voxfold_api.v1.statistics_pb2 import FitLogisticResponse
from voxfold_classification.statistics.estimates import share
from voxfold_phonation.diagram_model import COEFFICIENTS
from voxfold_phonation.errors import InputError
from voxfold_reports.figures.canvas import BLUE, COLOURS, RED
from voxfold_reports.figures.diagrams import draw_probability

MARKERS = "osD^vP"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 9,
}
CALIBRATION_BINS = 8

Draw = Callable[[Figure], None]
MAX_GROUPS = 12


def picture(draw: Draw, form: str = "png") -> bytes:
    content = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(10, 4.8), layout="constrained")
        draw(figure)
        figure.savefig(content, format=form, dpi=110)
    return content.getvalue()


def save_plot(path: Path, draw: Draw) -> None:
    write_file(path, picture(draw, path.suffix[1:].lower()))


def draw_roc(figure: Figure, *, roc: api.AnalyseRocResponse, measure: api.CaseValues, cases: api.LabelledCases) -> None:
    left, right = figure.subplots(1, 2)
    values, present = np.array(measure.values), np.array(cases.present)
    groups = {"Condition absent": values[~present], "Condition present": values[present]}
    _boxes(left, [api.CaseValues(name=name, values=each) for name, each in groups.items()], measure.name)
    left.axhline(roc.chosen[0].threshold, color=COLOURS[0], linestyle="--", linewidth=1)
    _curve(right, np.array(roc.sensitivities), np.array(roc.specificities), f"AUC {number(roc.auc, '.3f')}")
    for place, (each, colour, marker) in enumerate(zip(roc.chosen, COLOURS, MARKERS, strict=True)):
        label = f"{rule_name(each.rule)}: {cut(each.threshold, roc.lower_is_positive)}"
        point = 1 - each.table.specificity.value, each.table.sensitivity.value
        right.plot(*point, marker, color=colour, fillstyle="none", markersize=14 - 1.5 * place, label=label)
    right.legend(loc="lower right", labelspacing=0.8)


def draw_groups(figure: Figure, *, groups: Sequence[api.CaseValues], name: str) -> None:
    figure.set_figwidth(3 + 1.2 * len(groups))
    _boxes(figure.subplots(), groups, name)


def draw_scatter(figure: Figure, *, ratings: api.CaseValues, measures: Sequence[api.CaseValues]) -> None:
    if len(measures) > MAX_GROUPS:
        raise InputError(f"A plot shows up to {MAX_GROUPS} measures.")
    columns = min(len(measures), 3)
    rows = -(-len(measures) // columns)
    figure.set_size_inches(1 + 3.6 * columns, 3.8 * rows)
    for place, each in enumerate(measures, 1):
        axes = figure.add_subplot(rows, columns, place, xlabel=printable(ratings.name), ylabel=printable(each.name))
        axes.plot(ratings.values, each.values, "o", color=BLUE, alpha=0.5, markersize=4)


def draw_comparison(figure: Figure, *, comparison: api.CompareFeaturesResponse) -> None:
    features = comparison.features
    columns = {
        "AUC": [each.auc for each in features],
        "Sensitivity": [each.table.sensitivity for each in features],
        "Specificity": [each.table.specificity for each in features],
    }
    figure.set_figheight(1.2 + 0.3 * len(features))
    for axes, (title, found) in zip(figure.subplots(1, 3, sharey=True), columns.items(), strict=True):
        _forest(axes, [each.name for each in features], [(x.value, x.low, x.high) for x in found], title)


def draw_probabilities(figure: Figure, *, probabilities: Sequence[float], present: Sequence[bool]) -> None:
    """The ROC curve, and how often the condition was there in each range of the probability."""
    from voxfold_classification.statistics.roc import roc_curve

    left, right = figure.subplots(1, 2)
    known = ~np.isnan(probabilities)
    given, truth = np.array(probabilities)[known], np.array(present)[known]
    curve = roc_curve(given, truth)
    _curve(left, curve.sensitivities, curve.specificities, "ROC curve")
    bins = np.minimum((given * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    for members in (bins == each for each in np.unique(bins)):
        seen = share(int(truth[members].sum()), int(members.sum()))
        bars = [[seen.value - seen.low], [seen.high - seen.value]]
        right.errorbar(given[members].mean(), seen.value, bars, fmt="o", color=BLUE)
    _square(right, "Calibration, with 95 % intervals", "Probability given", "Share with the condition")


def diagram_drawing(
    sq1_db: Sequence[float], sq2_db: Sequence[float], labels: Sequence[str], refitted: FitLogisticResponse | None = None
) -> Draw:
    """With the published model's contours, unless there is a refitted one."""
    groups: dict[str, list[tuple[float, float]]] = {label: [] for label in sorted(set(labels))}
    if len(groups) > MAX_GROUPS:
        raise InputError(f"The diagram can tell {MAX_GROUPS} labels apart, and there are {len(groups)}. Join some.")
    for label, first_db, second_db in zip(labels, sq1_db, sq2_db, strict=True):
        groups[label].append((first_db, second_db))
    coefficients = list(COEFFICIENTS)
    if refitted:
        coefficients = [refitted.intercept.value, *(each.weight.value for each in refitted.weights)]
    title = f"Diplophonia Diagram, {'refitted to these cases' if refitted else 'as published'}"
    return partial(draw_diagram, groups=groups, coefficients=coefficients, title=title)


def draw_diagram(
    figure: Figure, *, groups: Mapping[str, Sequence[tuple[float, float]]], coefficients: Sequence[float], title: str
) -> None:
    """The Diplophonia Diagram: (SQ1, SQ2) by group, over the contours of the intercept and the two weights."""
    figure.set_size_inches(7.2, 6.4)
    axes = figure.subplots()
    shading = draw_probability(axes, [place for places in groups.values() for place in places], coefficients)
    figure.colorbar(shading, label="Probability of diplophonia", shrink=0.7)
    handles = axes.plot(*[axes.get_xlim()] * 2, ":", color="0.4")
    for places, colour, marker in zip(groups.values(), cycle(COLOURS), cycle(MARKERS)):
        handles += axes.plot(*np.reshape(places, (-1, 2)).T, marker, color=colour, fillstyle="none", markersize=4.5)
    axes.legend(handles, ["Equal quality", *map(_label, groups)], loc="upper left")
    axes.set_title(title)


def draw_latent(figure: Figure, *, found: api.FitLatentClassesResponse) -> None:
    figure.set_figheight(2.4 + 0.25 * len(found.tests))
    *panels, last = figure.subplots(1, 3 + found.HasField("measure"))
    if found.HasField("measure"):
        sweep = panels.pop()
        sweep.plot(found.measure.thresholds, found.measure.distances, color=BLUE)
        sweep.axvline(found.measure.threshold, color=RED, linestyle="--", linewidth=1)
        sweep.set(title="Distance from perfect", xlabel=f"Threshold of {_label(found.tests[-1].name)}")
    for axes, name in zip(panels, ("sensitivity", "specificity"), strict=True):
        limits = [getattr(test, f"{name}_limits") for test in found.tests]
        rows = [(getattr(test, name), each.low, each.high) for test, each in zip(found.tests, limits, strict=True)]
        _forest(axes, [test.name for test in found.tests], rows, name.capitalize())
    classes = [fit.classes for fit in found.fits]
    last.plot(classes, [fit.bic for fit in found.fits], "o-", color=BLUE)
    last.set(title="BIC (lower is better)", xlabel="Classes", xticks=classes)


def _label(text: str) -> str:
    return printable(text)[:40]


def _square(axes: Axes, title: str, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color="0.5")
    axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _curve(axes: Axes, sensitivities: np.ndarray, specificities: np.ndarray, title: str) -> None:
    axes.plot(1 - specificities, sensitivities, color="0.15")
    _square(axes, title, "1 - specificity", "Sensitivity")


def _boxes(axes: Axes, groups: Sequence[api.CaseValues], name: str) -> None:
    values = [np.array(group.values)[~np.isnan(group.values)] for group in groups]
    labels = [f"{_label(group.name)}\n{len(each)} cases" for group, each in zip(groups, values, strict=True)]
    axes.boxplot(values, tick_labels=labels, widths=0.5, medianprops={"color": RED}, flierprops={"markersize": 3})
    axes.set_ylabel(_label(name))


def _forest(axes: Axes, names: Sequence[str], rows: Sequence[tuple[float, float, float]], title: str) -> None:
    value, low, high = np.reshape(rows, (-1, 3)).T
    axes.errorbar(value, np.arange(len(rows)), xerr=[value - low, high - value], fmt="o", color=BLUE, markersize=4)
    axes.set_yticks(range(len(rows)), [_label(name) for name in names])
    axes.set(title=title, xlim=(-0.03, 1.03), ylim=(max(len(rows), 1) - 0.5, -0.5))
    axes.grid(color="0.9")
