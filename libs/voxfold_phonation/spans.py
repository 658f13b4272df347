"""Stretches of phonation and their kinds, the common result of audio and video analysis."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from voxfold_phonation.arrays import Floats


class SpanKind(StrEnum):
    """How the folds vibrate."""

    REGULAR = "regular"
    SUBHARMONIC = "subharmonic"
    DIPLOPHONIC = "diplophonic"
    IRREGULAR = "irregular"


@dataclass(frozen=True, eq=False)
class Span:
    """A stretch of phonation of one kind.

    The tracks hold one value for each of the equal steps that divide the span, and are empty where the kind has no
    such frequency. The first is the fundamental (the lower one, if diplophonic); the second is the higher
    fundamental or the subharmonic. `f1_hz` and `f2_hz` are their means.
    """

    start_s: float
    end_s: float
    kind: SpanKind
    f1_track_hz: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    f2_track_hz: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    score: float | None = field(default=None, kw_only=True)
    """In sound: the detector's highest score for two oscillators, from 0 to 1."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def times_s(self) -> Floats:
        """The middle of each step of the tracks."""
        steps = len(self.f1_track_hz)
        return self.start_s + (np.arange(steps) + 0.5) * self.duration_s / max(steps, 1)

    @property
    def f1_hz(self) -> float | None:
        return float(np.mean(self.f1_track_hz, dtype=float)) if len(self.f1_track_hz) else None

    @property
    def f2_hz(self) -> float | None:
        return float(np.mean(self.f2_track_hz, dtype=float)) if len(self.f2_track_hz) else None


def total_s(spans: Iterable[Span]) -> float:
    return sum(span.duration_s for span in spans)


def within(spans: Iterable[Span], start_s: float, end_s: float) -> list[Span]:
    """The parts of the spans between two times. A part of under a millisecond is left out."""
    parts = []
    for span in spans:
        first_s, last_s = max(span.start_s, start_s), min(span.end_s, end_s)
        if last_s - first_s > span.duration_s - 0.001:
            parts.append(span)
        elif last_s - first_s >= 0.001:
            steps = len(span.f1_track_hz) / span.duration_s
            first = min(round((first_s - span.start_s) * steps), len(span.f1_track_hz) - 1)
            kept = slice(first, max(round((last_s - span.start_s) * steps), first + 1))
            parts.append(
                Span(first_s, last_s, span.kind, span.f1_track_hz[kept], span.f2_track_hz[kept], score=span.score)
            )
    return parts
