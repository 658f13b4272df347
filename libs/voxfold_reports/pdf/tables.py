"""The report's tables."""

from collections.abc import Sequence
from itertools import groupby

from voxfold_api.v1.audio_pb2 import TRIAL_TASK_SPEECH
from voxfold_api.v1.recording_pb2 import Recording, StepState
from voxfold_api.v1.rig_run_pb2 import RigAnalysis
from voxfold_api.v1.span_pb2 import Span
from voxfold_api.v1.views_pb2 import MeasureRow, MeasureTable, TrialRow
from voxfold_reports.figures.span_figure import KINDS
from voxfold_reports.pdf.blocks import Blocks, table
from voxfold_reports.trial_words import DOUBTFUL, diplophonic_speech, doubt_notes, why_not_counted, worth_listing

MARKS = {"above": "▲ high", "below": "▼ low"}
MOST_SPANS = 12


def measures(measures: MeasureTable, medium: str) -> Blocks:
    """The groups of "audio" or "video", and their sources. Neighbours that are absent for one reason share it."""
    groups = [group for group in measures.groups if group.rows[0].name.startswith("video") == (medium == "video")]
    blocks: Blocks = []
    for group in groups:
        runs = [(why, [_cells(row) for row in rows]) for why, rows in groupby(group.rows, lambda row: row.absent)]
        blocks.append(("measures", group.title, "" if blocks else "Reference", runs))
    cited = {row.source for group in groups for row in group.rows}
    sources = [f"[{source.number}] {source.citation}" for source in measures.sources if source.number in cited]
    doubts = [note for group in groups for note in doubt_notes(group.rows)]
    return [*blocks, ("small-print", doubts + sources)]


def _cells(row: MeasureRow) -> tuple[str, ...]:
    reference = row.reference + (f" [{row.source}]" if row.source else "")
    return row.label, row.text, row.unit, DOUBTFUL if row.doubt else MARKS.get(row.standing, ""), reference


def trials(recording: Recording) -> Blocks:
    """And the diplophonic spans of the speech files, which no figure shows."""
    if not (rows := worth_listing(recording)):
        return []
    has_avqi = recording.audio.HasField("avqi")
    head = ["Time, s", "Task", *(f"{cell.label}, {cell.unit}" for cell in rows[0].measures), ""]
    files = [(file, [_trial_cells(row, has_avqi) for row in its]) for file, its in groupby(rows, lambda row: row.file)]
    blocks: Blocks = [("heading", "Trials"), ("trials", head, files)]
    if notes := doubt_notes(cell for row in rows for cell in row.measures):
        blocks.append(("small-print", notes))
    for name, found in diplophonic_speech(recording.audio).items():
        blocks += spans(found, f"{name}: diplophonic spans")
    return blocks


def _trial_cells(row: TrialRow, has_avqi: bool) -> tuple[bool | str, ...]:
    counted = "Counted in the AVQI." if has_avqi and row.task == TRIAL_TASK_SPEECH else "Counted."
    remark = " ".join([why_not_counted(row) or counted, *([f"It has a {row.tremor}."] if row.tremor else [])])
    times = f"{row.start_s:.2f} to {row.end_s:.2f}"
    return row.counted, times, row.label, *(cell.text or "\N{EN DASH}" for cell in row.measures), remark


def spans(spans: Sequence[Span], title: str = "Spans") -> Blocks:
    """The longest, in the order of time."""
    longest = sorted(spans, key=lambda span: span.start_s - span.end_s)[:MOST_SPANS]
    rows = [
        (
            f"{span.start_s:.2f} to {span.end_s:.2f} s",
            KINDS[span.kind][0],
            " and ".join(f"{hz:.0f}" for hz in (span.f1_hz, span.f2_hz) if hz) + (" Hz" if span.f1_hz else ""),
        )
        for span in sorted(longest, key=lambda span: span.start_s)
    ]
    title += f", the {len(longest)} longest of {len(spans)}" * (len(spans) > len(longest))
    return table(title, rows, (110, 90)) if spans else []


def steps(recording: Recording) -> Blocks:
    rows = [
        (step.name, StepState.Name(step.state).removeprefix("STEP_STATE_").lower(), step.reason)
        for step in recording.steps
    ]
    return table("Steps", rows, (80, 60)) if recording.parts else []


def rig_estimates(rig: RigAnalysis) -> Blocks:
    truth, video, inference = rig.truth.phonation, rig.video, rig.inference
    rows: list[tuple[str, ...]] = [
        ("", "a_ct", "Lung pressure, Pa", "Tilt, degrees", "Misfit, mm"),
        ("Commanded", f"{truth.act:.3f}", f"{truth.psub_pa:.0f}"),
    ]
    for label, name in (("Tilt ignored", "tilt_ignored"), ("Tilt estimated", "tilt_estimated")):
        if (found := getattr(inference, name)).HasField("act"):
            tilt = f"{found.angle_deg:.1f} ± {found.angle_sd_deg:.1f}" if found.HasField("angle_deg") else ""
            act, psub = f"{found.act:.4f} ± {found.act_sd:.4f}", f"{found.psub_pa:.0f} ± {found.psub_sd_pa:.1f}"
            rows.append((label, act, psub, tilt, f"{found.misfit_mm:.3f}"))
        else:
            rows.append((label, inference.absent.get(name, "Not estimated.")))
    estimates = table("Most probable values, with standard deviations", rows, (110, 110, 110, 100))
    facts = [
        ("Frames measured", f"{video.frames}; {video.closed_frames} closed, {video.unmeasured_frames} without edges"),
        ("Frames used", str(inference.frames)),
        ("Rate", f"{video.fps:g} frames/s ({video.fps_source}), or {video.effective_fps:g} in the model's time"),
        ("Scale", f"{video.px_per_mm:.2f} pixels a millimetre ({video.scale_source})"),
        ("Noise assumed", f"{inference.noise_mm:.3f} mm"),
    ]
    return estimates + table("Footage", facts, (110,))
