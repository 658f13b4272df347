"""Measures of the glottal area waveform and of symmetry, each taken per cycle from regular vibration only."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_phonation.runs import runs
from voxfold_phonation.spans import SpanKind
from voxfold_video.glottis import Glottis
from voxfold_video.vibration.cycles import Cycles, find_cycles, repeating_period
from voxfold_video.vibration.spans import VideoSpan

FEWEST_FRAMES_A_CYCLE = 8
"""With fewer, a flank has about two frames, and only the frequency is measured."""
FEWEST_COMPARISONS = 20
"""With fewer, the standard error of a mean absolute difference is about a fifth of its value or more."""
STILL_FOLD_SHARE = 0.1
"""A fold that sweeps less than this share of the other's area has no phase."""

_PERTURBATIONS = ("jitter_s", "jitter_percent", "shimmer_db", "amplitude_perturbation_percent")
_PHASES = ("phase_asymmetry_index", "signed_phase_asymmetry")


@dataclass(frozen=True)
class Statistic:
    mean: float
    deviation: float | None
    """The sample standard deviation; None for a single value."""
    count: int
    """How many cycles, or pairs of neighbouring cycles, were measured."""


@dataclass(frozen=True)
class Measures:
    """None where a measure is absent. Those in pixels depend on the endoscope's distance."""

    f0_hz: Statistic | None = None
    open_quotient: Statistic | None = None
    closing_quotient: Statistic | None = None
    speed_quotient: Statistic | None = None
    speed_index: Statistic | None = None
    asymmetry_quotient: Statistic | None = None
    rate_quotient: Statistic | None = None
    glottal_gap_index: Statistic | None = None
    madr_px_per_s: Statistic | None = None
    """The maximum area declination rate, in square pixels a second."""
    amplitude_quotient_s: Statistic | None = None
    stiffness_per_s: Statistic | None = None
    amplitude_to_length_px: Statistic | None = None
    amplitude_symmetry_index: Statistic | None = None
    phase_asymmetry_index: Statistic | None = None
    signed_phase_asymmetry: Statistic | None = None
    """Positive when the left fold is the later one to open fully."""
    jitter_s: Statistic | None = None
    jitter_percent: Statistic | None = None
    shimmer_db: Statistic | None = None
    amplitude_perturbation_percent: Statistic | None = None


MEASURE_NAMES = tuple(field.name for field in fields(Measures))


def measure_spans(glottis: Glottis, spans: Sequence[VideoSpan], fps: float) -> tuple[Measures, dict[str, str]]:
    """The measures of the regular spans, and the reason for each that is absent."""
    found = []
    for span in (span for span in spans if span.kind is SpanKind.REGULAR):
        frames = span.frames(fps)
        periods = fps / np.interp(np.arange(frames.start, frames.stop) / fps, span.times_s, span.f1_track_hz)
        regular = glottis[frames]
        found += [find_cycles(regular[start:end], periods[start:end]) for start, end in runs(regular.usable)]
    if found:
        return _measures(found, fps, "The glottal area shows no whole cycle of opening and closing.")
    return _measures(found, fps, "Cycles are measured only where the folds vibrate regularly, and they never do.")


def measure_short_clip(glottis: Glottis, fps: float) -> tuple[Measures, dict[str, str]]:
    """The same for a clip too short for spans, from its few cycles if they are alike."""
    parts = [glottis[start:end] for start, end in runs(glottis.usable)]
    found = [find_cycles(part, np.full(len(part), period)) for part in parts if (period := repeating_period(part))]
    return _measures(found, fps, "The clip is too short to show a whole cycle and that the next one is like it.")


def _measures(found: list[Cycles], fps: float, why_no_cycles: str) -> tuple[Measures, dict[str, str]]:
    each = [_per_cycle(cycles, fps) for cycles in found if len(cycles.opening)]
    if not each:
        return Measures(), dict.fromkeys(MEASURE_NAMES, why_no_cycles)
    values = {name: np.concatenate([part[name] for part in each]) for name in MEASURE_NAMES}
    absent: dict[str, str] = {}
    if len(values[_PHASES[0]]) < len(values["f0_hz"]) / 2:
        absent |= dict.fromkeys(_PHASES, "One fold hardly moves, so it has no phase.")
    if len(values[_PERTURBATIONS[0]]) < FEWEST_COMPARISONS:
        few = f"Perturbation needs {FEWEST_COMPARISONS} pairs of neighbouring regular cycles."
        absent |= dict.fromkeys(_PERTURBATIONS, few)
    if fps / np.median(values["f0_hz"]) < FEWEST_FRAMES_A_CYCLE:
        coarse = f"A cycle has under {FEWEST_FRAMES_A_CYCLE} frames, too few for its shape. Use a higher capture rate."
        absent |= {name: coarse for name in MEASURE_NAMES if name != "f0_hz"}
    return Measures(**{name: _statistic(values[name]) for name in MEASURE_NAMES if name not in absent}), absent


def _statistic(values: Floats) -> Statistic:
    return Statistic(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None, len(values))


def _per_cycle(cycles: Cycles, fps: float) -> dict[str, Floats]:
    period = cycles.next_opening - cycles.opening
    opening, closing = cycles.peak - cycles.opening, cycles.closing - cycles.peak
    swing = cycles.largest - cycles.smallest
    smaller, larger = np.sort([cycles.left_largest, cycles.right_largest], axis=0)
    lesser_swing, greater_swing = np.sort([cycles.left_swing, cycles.right_swing], axis=0)
    lag = ((cycles.left_peak - cycles.right_peak) / period + 0.5) % 1 - 0.5
    lag = lag[lesser_swing >= STILL_FOLD_SHARE * greater_swing]

    period_s = (cycles.next_half_open - cycles.half_open) / fps
    neighbours = cycles.next_opening[:-1] == cycles.opening[1:]
    jitter_s = np.abs(np.diff(period_s))[neighbours]
    earlier, later = cycles.largest[:-1][neighbours], cycles.largest[1:][neighbours]
    return {
        "f0_hz": 1 / period_s,
        "open_quotient": (opening + closing) / period,
        "closing_quotient": closing / period,
        "speed_quotient": opening / closing,
        "speed_index": (opening - closing) / (opening + closing),
        "asymmetry_quotient": opening / (opening + closing),
        "rate_quotient": (period - closing) / closing,
        "glottal_gap_index": cycles.smallest / cycles.largest,
        "madr_px_per_s": cycles.steepest_closing * fps,
        "amplitude_quotient_s": swing / (cycles.steepest_closing * fps),
        "stiffness_per_s": np.maximum(cycles.steepest_closing, cycles.steepest_opening) * fps / swing,
        "amplitude_to_length_px": swing / cycles.length_px,
        "amplitude_symmetry_index": np.maximum(smaller, 0) / larger,
        "phase_asymmetry_index": np.abs(lag),
        "signed_phase_asymmetry": lag,
        "jitter_s": jitter_s,
        "jitter_percent": 100 * jitter_s / period_s.mean(),
        "shimmer_db": np.abs(20 * np.log10(earlier / later)),
        "amplitude_perturbation_percent": 100 * np.abs(later - earlier) / later,
    }
