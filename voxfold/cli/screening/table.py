"""Results on a terminal."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from rich.table import Column, Table
from rich.text import Text

from voxfold.console.blocks import print_rendered
from voxfold.console.terminal import printable
from voxfold_analysis.findings import stated
from voxfold_analysis.graphs import graph_of
from voxfold_analysis.measures import EGG
from voxfold_analysis.recording import outcome_word
from voxfold_analysis.verdicts import LABELS
from voxfold_api.v1 import span_pb2
from voxfold_api.v1.audio_pb2 import TRIAL_TASK_A, TRIAL_TASK_OTHER_VOWEL
from voxfold_api.v1.recording_pb2 import Recording
from voxfold_api.v1.views_pb2 import TrialRow
from voxfold_reports.inference_words import summary
from voxfold_reports.trial_words import diplophonic_speech, doubt_notes, trial_line, worth_listing

STYLES = {"diplophonic": "bold magenta", "dysphonic": "magenta", "not_assessable": "yellow", "failed": "bold red"}
EXPLAINED = {"not_assessable", "dysphonic", "no_diplophonia"}
"""The verdicts that the spans do not explain."""
SPAN_LINES = {
    span_pb2.SPAN_KIND_DIPLOPHONIC: "diplophonic, {0.f1_hz:.0f} and {0.f2_hz:.0f} Hz",
    span_pb2.SPAN_KIND_SUBHARMONIC: "at {0.f1_hz:.0f} Hz, with a subharmonic at {0.f2_hz:.0f} Hz",
    span_pb2.SPAN_KIND_IRREGULAR: "irregular",
}
ASYMMETRIES = {
    span_pb2.ASYMMETRY_LEFT_RIGHT: ", left-right",
    span_pb2.ASYMMETRY_ANTERIOR_POSTERIOR: ", anterior-posterior",
}
MAX_SPAN_LINES = 6
MAX_TRIAL_LINES, MAX_TRIAL_LINES_IN_BATCH = 40, 8


def print_table(recordings: Sequence[Recording]) -> None:
    table = Table(
        Column("File", overflow="fold"),
        Column("Verdict", no_wrap=True),
        Column("Findings", overflow="fold"),
        box=None,
        pad_edge=False,
    )
    most_trials = MAX_TRIAL_LINES_IN_BATCH if len(recordings) > 1 else MAX_TRIAL_LINES
    for recording in recordings:
        verdict = outcome_word(recording)
        findings = "\n".join(printable(line) for line in _findings(recording, most_trials))
        table.add_row(Text(printable(recording.file)), Text(_words(verdict), STYLES.get(verdict, "")), Text(findings))
    if len(recordings) > 1:
        counts = Counter(outcome_word(recording) for recording in recordings)
        tally = ", ".join(f"{count} {_words(verdict)}" for verdict, count in counts.most_common())
        print_rendered(table, Text(f"\n{len(recordings)} recordings: {tally}"))
    else:
        print_rendered(table)


def _words(verdict: str) -> str:
    return LABELS[verdict].lower()


def _findings(recording: Recording, most_trials: int) -> list[str]:
    if recording.error:
        return [recording.error]
    if not graph_of(recording).of_patient:
        return list(recording.reasons)
    audio, video = recording.audio, recording.video
    lines = list(recording.reasons[:1]) if outcome_word(recording) in EXPLAINED else []
    if grade := stated(recording, "severity"):
        lines.append(
            f"severity {grade.value:.1f} of 3 (probably {grade.low:.1f} to {grade.high:.1f}). {grade.doubt}".strip(". ")
        )
    lines += _span_lines(audio.spans, "sound: " if video.frames else "") + _span_lines(video.spans, "video: ")
    for name, spans in diplophonic_speech(audio).items():
        lines += _span_lines(spans, f"{name}: ")
    lines += _trial_lines(worth_listing(recording), most_trials)
    if audio.egg.HasField("f0_hz"):
        f0, contact = (each.text(getattr(audio.egg, name)) for name, each in EGG.items())
        lines.append(f"EGG in channel {audio.egg.channel}: f0 {f0} Hz, contact quotient {contact}")
    if recording.HasField("audio_and_video_agree") and not recording.audio_and_video_agree:
        lines.append("Sound and video disagree.")
    for name, findings in (("Sound", audio), ("Video", video)):
        if (why := findings.absent.get("spans")) and not any(why in line for line in lines):
            lines.append(f"{name} not assessed. {why}")
    if recording.HasField("inference"):
        lines.append(f"model: {summary(recording.inference)}")
    if audio.channels > 1:
        lines.append(f"Channel {audio.channel} of {audio.channels} was analysed.")
    return [*lines, *audio.remarks, *audio.quality.remarks]


def _trial_lines(rows: Sequence[TrialRow], most: int) -> list[str]:
    """Each vowel has a line. Other neighbours share one if they are of one task and standing."""

    def kind(row: TrialRow) -> tuple[object, ...]:
        return row.file, row.task, row.reason, row.task in (TRIAL_TASK_A, TRIAL_TASK_OTHER_VOWEL) and row.start_s

    runs = [list(run) for _, run in groupby(rows, kind)][:most]
    lines = [*map(trial_line, runs), *doubt_notes(cell for run in runs if len(run) == 1 for cell in run[0].measures)]
    if more := len(rows) - sum(map(len, runs)):
        lines.append(f"and {more} more trials; --json lists them")
    return ["Trials:", *(f"  {line}" for line in lines)] if rows else []


def _span_lines(spans: Sequence[span_pb2.Span], prefix: str) -> list[str]:
    """Outside the measured trials, as in speech, only diplophonia is worth a line."""
    telling = (span for span in spans if span.kind == span_pb2.SPAN_KIND_DIPLOPHONIC or not span.left_out)
    notable = [span for span in telling if span.kind in SPAN_LINES]
    # The deciding spans are the last to be left out.
    shown = sorted(notable, key=lambda span: span.kind != span_pb2.SPAN_KIND_DIPLOPHONIC)[:MAX_SPAN_LINES]
    lines = [
        f"{prefix}{span.start_s:.2f}-{span.end_s:.2f} s "
        + SPAN_LINES[span.kind].format(span)
        + ASYMMETRIES.get(span.asymmetry, "")
        for span in sorted(shown, key=lambda span: span.start_s)
    ]
    if len(notable) > len(shown):
        lines.append(f"and {len(notable) - len(shown)} more spans; --json lists them")
    return lines
