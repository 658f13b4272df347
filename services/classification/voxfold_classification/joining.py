"""One verdict from sound and video."""

from collections.abc import Sequence
from dataclasses import dataclass

from voxfold_classification.verdict import Judgement, Verdict
from voxfold_phonation.spans import Span, SpanKind

PRECEDENCE = (Verdict.DIPLOPHONIC, Verdict.NO_DIPLOPHONIA, Verdict.NOT_ASSESSABLE)
"""Each source misses kinds of diplophonia that the other finds, and either is seldom wrong when it finds one."""
SHARED_S = 0.125
"""Spans are simultaneous if they overlap for this long."""


@dataclass(frozen=True)
class Finding:
    judgement: Judgement
    spans: Sequence[Span]


@dataclass(frozen=True)
class Joined:
    judgement: Judgement
    agree: bool | None = None
    """None unless both sources could be assessed, at the same time as far as is known."""


def join(audio: Finding | None, video: Finding | None, *, offset_s: float | None = None) -> Joined:
    """At least one source must be given. `offset_s` is the time in the audio of the video's first frame."""
    first, *others = sorted(
        (finding.judgement for finding in (video, audio) if finding), key=lambda each: PRECEDENCE.index(each.verdict)
    )
    deciding, further = first.reasons[:1], first.reasons[1:] + [reason for each in others for reason in each.reasons]
    agree = None
    if audio and video and others[0].verdict is not Verdict.NOT_ASSESSABLE:
        agree, sentence = _compare(audio, video, offset_s)
        deciding.append(sentence)
    if first.verdict is Verdict.NO_DIPLOPHONIA:
        deciding[0] += " Hoarseness was not judged."
    return Joined(Judgement(first.verdict, deciding + further), agree)


def _compare(audio: Finding, video: Finding, offset_s: float | None) -> tuple[bool | None, str]:
    heard, seen = (finding.judgement.verdict is Verdict.DIPLOPHONIC for finding in (audio, video))
    if heard == seen:
        return True, "Sound and video agree."
    found, other, shift_s = (audio, video, offset_s) if heard else (video, audio, offset_s and -offset_s)
    shows, lacks = ("sound", "video") if heard else ("video", "sound")
    if shift_s is not None and not any(
        min(two.end_s, span.end_s + shift_s) - max(two.start_s, span.start_s + shift_s) >= SHARED_S
        for two in found.spans
        if two.kind is SpanKind.DIPLOPHONIC
        for span in other.spans
        if span.kind is not SpanKind.IRREGULAR
    ):
        return None, f"The {lacks} could not be assessed at the time when the {shows} shows two oscillators."
    return False, f"Sound and video disagree: the {shows} shows two oscillators, and the {lacks} does not. Review both."
