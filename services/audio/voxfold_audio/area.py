"""The thesis's oscillator models on a glottal area waveform, whose frequencies the video has given (section 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxfold_audio.oscillators.diagram import Diagram, diagram
from voxfold_audio.oscillators.unit_pulse import unit_pulse_model
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span

BLOCK_S = 0.1265
"""The thesis's (section 4.2.3). The model's periods are constant, so it does not fit much longer blocks."""


@dataclass(frozen=True, eq=False)
class PulseFit:
    start_s: float
    end_s: float
    one_oscillator_db: float | None
    two_oscillators_db: float | None
    marks_s: list[Floats]
    """The times of each oscillator's maxima."""


def area_diagram(area_px: Floats, fps: int, spans: Sequence[Span]) -> Diagram:
    return diagram(area_px - area_px.mean(), fps, [(span.start_s, span.end_s) for span in spans])


def pulse_fits(area_px: Floats, fps: int, spans: Sequence[Span]) -> list[PulseFit]:
    """The unit-pulse model of the middle of each span that has a frequency below half the capture rate."""
    fits = []
    for span in spans:
        margin_s = max(span.duration_s - BLOCK_S, 0) / 2
        start, end = round((span.start_s + margin_s) * fps), round((span.end_s - margin_s) * fps)
        middle = np.abs(span.times_s - (span.start_s + span.end_s) / 2) <= BLOCK_S / 2
        tracks_hz = [track_hz for track_hz in (span.f1_track_hz, span.f2_track_hz) if len(track_hz) == len(middle) > 0]
        frequencies_hz = [float(track_hz[middle].mean() if middle.any() else track_hz.mean()) for track_hz in tracks_hz]
        if not frequencies_hz or max(frequencies_hz) >= fps / 2:
            continue
        singles = [unit_pulse_model(area_px[start:end], fps, [hz]) for hz in frequencies_hz]
        whole = unit_pulse_model(area_px[start:end], fps, frequencies_hz) if len(singles) > 1 else singles[0]
        one_db = min((model.rel_rmse_db for model in singles if model.rel_rmse_db is not None), default=None)
        two_db = whole.rel_rmse_db if len(singles) > 1 else None
        marks_s = [start / fps + oscillator.marks_s for oscillator in whole.oscillators]
        fits.append(PulseFit(start / fps, end / fps, one_db, two_db, marks_s))
    return fits
