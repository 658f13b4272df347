"""How a synthetic vowel goes on in time, whether it is heard or filmed."""

import math
from dataclasses import dataclass

import numpy as np

from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span, SpanKind

MAX_DURATION_S = 60
TRACK_STEP_S = 0.01


@dataclass(frozen=True, kw_only=True)
class Course:
    """The voice is regular, but for what happens between the onset and the offset."""

    f1_hz: float = 180
    duration_s: float
    onset_s: float = 0
    offset_s: float | None = None
    jitter_percent: float = 0.4
    vibrato_percent: float = 0
    """The peak deviation of the frequency."""
    vibrato_hz: float = 5.5

    def __post_init__(self) -> None:
        for rule, holds in self._rules().items():
            if not holds:
                raise ValueError(rule)

    def _rules(self) -> dict[str, bool]:
        return {
            f"the duration must be 0.05 to {MAX_DURATION_S} s": 0.05 <= self.duration_s <= MAX_DURATION_S,
            "the onset must come before the offset, both within the duration": (
                0 <= self.onset_s < self.end_s <= self.duration_s
            ),
            "jitter and vibrato must be 0 to 20 %": 0 <= self.jitter_percent <= 20 and 0 <= self.vibrato_percent <= 20,
            "the vibrato's rate must be 0 to 20 Hz": 0 <= self.vibrato_hz <= 20,
        }

    @property
    def end_s(self) -> float:
        """When the voice turns regular again."""
        return self.duration_s if self.offset_s is None else self.offset_s

    def vibrato(self, times_s: Floats) -> Floats:
        """The factor on every frequency."""
        return np.asarray(1 + self.vibrato_percent / 100 * np.sin(2 * np.pi * self.vibrato_hz * times_s))

    def true_spans(self, kind: SpanKind, *frequencies_hz: float) -> list[Span]:
        """With this kind and these frequencies between the onset and the offset."""
        if kind is SpanKind.REGULAR:
            return [self._span(0, self.duration_s, kind, self.f1_hz)]
        spans = (
            self._span(0, self.onset_s, SpanKind.REGULAR, self.f1_hz),
            self._span(self.onset_s, self.end_s, kind, *frequencies_hz),
            self._span(self.end_s, self.duration_s, SpanKind.REGULAR, self.f1_hz),
        )
        return [span for span in spans if span.duration_s > 0]

    def _span(self, start_s: float, end_s: float, kind: SpanKind, *frequencies_hz: float) -> Span:
        steps = math.ceil((end_s - start_s) / TRACK_STEP_S)
        shape = self.vibrato(start_s + (np.arange(steps) + 0.5) * (end_s - start_s) / max(steps, 1))
        return Span(start_s, end_s, kind, *(hz * shape for hz in frequencies_hz))
