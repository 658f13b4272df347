"""The verdict that a recording's spans support, with reasons for a clinician."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from voxfold_phonation.spans import Span, SpanKind, total_s

VERSION = "1"
SHORTEST_PITCHED_S = 0.2
"""A second oscillator of 125 ms needs this much phonation around it to show, so less cannot rule one out."""
MOST_IRREGULAR_SHARE = 0.6
RECORD_AGAIN = "Record a vowel held for two seconds or more."


class Verdict(StrEnum):
    DIPLOPHONIC = "diplophonic"
    NO_DIPLOPHONIA = "no_diplophonia"
    NOT_ASSESSABLE = "not_assessable"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reasons: list[str]
    """The deciding one first."""


def judge(spans: Sequence[Span], *, left_out: Sequence[Span] = (), why_no_spans: str | None = None) -> Judgement:
    """`left_out` may be somebody else's voice: two oscillators there count, but their absence shows nothing."""
    if any(span.kind is SpanKind.DIPLOPHONIC for span in left_out):
        spans = [*spans, *left_out]
    if not spans:
        return Judgement(Verdict.NOT_ASSESSABLE, [f"{why_no_spans or 'No phonation was found.'} {RECORD_AGAIN}"])
    by_kind = {kind: [span for span in spans if span.kind is kind] for kind in SpanKind}
    all_s, irregular_s = total_s(spans), total_s(by_kind[SpanKind.IRREGULAR])
    pitched_s = all_s - irregular_s
    further = []
    if subharmonic := by_kind[SpanKind.SUBHARMONIC]:
        longest = _longest(subharmonic)
        further.append(
            f"The voice has subharmonics {_when(subharmonic, all_s)}, at {longest.f2_hz:.0f} under "
            f"{longest.f1_hz:.0f} Hz. Some authors count them as diplophonia."
        )
    if irregular := by_kind[SpanKind.IRREGULAR]:
        further.append(f"The voice is irregular {_when(irregular, all_s)}; a second oscillator could hide there.")

    if diplophonic := by_kind[SpanKind.DIPLOPHONIC]:
        longest = _longest(diplophonic)
        found = (
            f"Two oscillators sound at once {_when(diplophonic, all_s)}, at {longest.f1_hz:.0f} and "
            f"{longest.f2_hz:.0f} Hz."
        )
        return Judgement(Verdict.DIPLOPHONIC, [found, *further])
    if irregular_s > MOST_IRREGULAR_SHARE * all_s:
        unclear = (
            f"{irregular_s / all_s:.0%} of the sound is too irregular or noisy to show how many oscillators make it. "
            "Examine the larynx, or record again if the room was noisy."
        )
        return Judgement(Verdict.NOT_ASSESSABLE, [unclear, *further])
    if pitched_s < SHORTEST_PITCHED_S:
        return Judgement(Verdict.NOT_ASSESSABLE, [f"The voice has a pitch for only {pitched_s:.2f} s. {RECORD_AGAIN}"])
    clear = f"No second oscillator was found in {pitched_s:.2f} s of phonation. Hoarseness was not judged."
    return Judgement(Verdict.NO_DIPLOPHONIA, [clear, *further])


def _longest(spans: Sequence[Span]) -> Span:
    return max(spans, key=lambda span: span.duration_s)


def _when(spans: Sequence[Span], all_s: float) -> str:
    longest = _longest(spans)
    times = f"from {longest.start_s:.2f} to {longest.end_s:.2f} s"
    share = f"{max(total_s(spans) / all_s, 0.01):.0%} of the phonation"
    return f"{times} ({share})" if len(spans) == 1 else f"in {len(spans)} spans ({share}), the longest {times}"
