"""Spans in the latest stretch of a take that is still being recorded.

The detector is the one for files. It cannot hear what comes next, so a pair of oscillators that has only just begun
is called irregular for now.
"""

import math
from dataclasses import dataclass

from voxfold_audio.recording.sound import prepare
from voxfold_audio.spans.phonation import FAINTEST_DB, QUIET_DB
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span, SpanKind
from voxfold_phonation.tuning import SHIPPED_TUNING, SURE_SCORE, Tuning

LASTING_S = 0.3
HINDSIGHT_S, WEAK_HINDSIGHT_S = 0.2, 1.0
"""A pair is called once this much sound has followed its start. A weak one waits for all that the network can see."""


@dataclass(frozen=True, eq=False)
class Heard:
    spans: list[Span]
    loudest_db: float | None


def provisional_spans(
    samples: Floats, rate_hz: int, loudest_db: float | None = None, tuning: Tuning = SHIPPED_TUNING
) -> Heard:
    """`loudest_db` is that of the stretch before. A file's faintest phonation is judged against its loudest too."""
    sound = prepare(samples, rate_hz, tuning=tuning)
    levels_db = {span: 10 * math.log10(sound.during(span.start_s, span.end_s).var() + 1e-24) for span in sound.spans}
    lasting_db = [level_db for span, level_db in levels_db.items() if span.f1_hz and span.duration_s >= LASTING_S]
    loudest_db = max(lasting_db if loudest_db is None else [*lasting_db, loudest_db], default=None)

    spans = []
    for span, level_db in levels_db.items():
        below_db = 0 if loudest_db is None else loudest_db - level_db
        if below_db <= FAINTEST_DB:
            wait_s = HINDSIGHT_S if (span.score or 0) >= SURE_SCORE else WEAK_HINDSIGHT_S
            is_new = round(sound.duration_s - span.start_s, 3) < wait_s
            is_doubtful = span.kind is SpanKind.DIPLOPHONIC and (below_db > QUIET_DB or is_new)
            spans.append(Span(span.start_s, span.end_s, SpanKind.IRREGULAR) if is_doubtful else span)
    return Heard(spans, loudest_db)
