"""The Diplophonia Diagram and the Goettingen Hoarseness Diagram."""

import math
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from voxfold_analysis.comparable import why_not_comparable
from voxfold_analysis.measures import HEALTHY_AXES, HEALTHY_CENTRE
from voxfold_api.v1.recording_pb2 import Recording
from voxfold_phonation.diagram_model import COEFFICIENTS
from voxfold_reports.figures.canvas import ABOVE, BLUE, GREEN, INK, MUTED

DIAGRAM_LIMIT_DB = 15  # Aichinger 2014, figure 5.13.
CONTOURS = (0.1, 0.3, 0.5, 0.7, 0.9)
FEW_CONTOURS = CONTOURS[::2]
HOARSENESS_LIMITS = (10, 5)


def draw_probability(
    axes: Axes, places_db: ArrayLike, coefficients: Sequence[float], contours: Sequence[float] = CONTOURS
) -> AxesImage:
    """The Diplophonia Diagram's ground, wide enough for `places_db`, from the intercept and the two weights."""
    values_db = np.append(places_db, [0, DIAGRAM_LIMIT_DB])
    room_db = (np.nanmax(values_db) - np.nanmin(values_db)) / 20
    low, high = np.nanmin(values_db) - room_db, np.nanmax(values_db) + room_db
    sq1_db, sq2_db = np.meshgrid(*[np.linspace(low, high, 100)] * 2)
    log_odds = coefficients[0] + coefficients[1] * sq1_db + coefficients[2] * sq2_db
    probability = (1 + np.tanh(log_odds / 2)) / 2
    shading = axes.imshow(probability, "Oranges", vmin=0, vmax=1, alpha=0.4, extent=(low, high) * 2, origin="lower")
    shading.set_interpolation("bilinear")
    levels = {math.log(share / (1 - share)): share for share in contours}
    widths = [1.4 if share == 0.5 else 0.5 for share in contours]
    lines = axes.contour(sq1_db, sq2_db, log_odds, list(levels), colors="0.3", linewidths=widths, linestyles="solid")
    # The lines are parallel and close, so their labels are staggered, from the end that is farther from the cases.
    is_high = np.nanmean(values_db) > (low + high) / 2
    for place, (share, path) in enumerate(zip(contours, lines.get_paths(), strict=True)):
        if len(points := np.asarray(path.vertices)):
            along = int(len(points) * (0.08 + 0.3 * place / len(contours)))
            at = points[np.argsort(points.sum(axis=1))][along if is_high else -1 - along]
            box = {"boxstyle": "round,pad=0.12", "facecolor": "white", "linewidth": 0}
            axes.text(at[0], at[1], f"{share:.1f}", size="small", ha="center", va="center", bbox=box, zorder=2)
    axes.set(xlabel="SQ1: one oscillator (dB)", ylabel="SQ2: two oscillators (dB)")
    return shading


def draw_diplophonia_diagram(axes: Axes, recording: Recording) -> None:
    found = (("Voice", recording.audio.diagram, "o", BLUE), ("Glottal area", recording.area.diagram, "D", INK))
    shown = [each for each in found if each[1].HasField("sq2_db")]
    draw_probability(axes, [(place.sq1_db, place.sq2_db) for _, place, _, _ in shown], COEFFICIENTS, FEW_CONTOURS)
    for name, place, marker, colour in shown:
        _mark(axes, place.sq1_db, place.sq2_db, marker, colour, f"{name}: {place.probability:.2f}")
    axes.text(0.03, 0.97, "Published probability,\nnot the verdict", transform=axes.transAxes, va="top")
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    axes.legend(ncols=2, **ABOVE)


def draw_hoarseness_diagram(axes: Axes, recording: Recording) -> None:
    place = recording.audio.measures.irregularity, recording.audio.measures.noise
    _mark(axes, *place, "o", BLUE, "Voice")
    if why_not := why_not_comparable(recording.audio, filmed=recording.HasField("video")):
        words = fill(f"No healthy range applies, as this recording {why_not}.", 30)
        axes.text(0.03, 0.97, words, transform=axes.transAxes, va="top", size="small", color=MUTED)
    else:
        angles = np.linspace(0, 2 * np.pi, 100)
        outline = np.array(HEALTHY_AXES) @ [np.cos(angles), np.sin(angles)]
        across, up = outline + np.reshape(HEALTHY_CENTRE, (2, 1))
        axes.fill(across, up, facecolor=(GREEN, 0.18), edgecolor=GREEN, linewidth=0.7, label="95 % of healthy")
    limits = [(min(-0.6, at - 0.5), max(most, at + 0.5)) for at, most in zip(place, HOARSENESS_LIMITS, strict=True)]
    axes.set(xlim=limits[0], ylim=limits[1], xlabel="Irregularity of the regular spans", ylabel="Noise")
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.grid(color="0.92", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.legend(ncols=2, **ABOVE)


def _mark(axes: Axes, across: float, up: float, marker: str, colour: str, label: str) -> None:
    (mark,) = axes.plot(across, up, marker, color=colour, markeredgecolor="white", markeredgewidth=0.7, label=label)
    mark.set(markersize=1.7 * mark.get_markersize(), zorder=4)
