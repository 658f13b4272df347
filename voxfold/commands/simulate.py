"""voxfold simulate"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from voxfold_runtime.errors import InputError, SetupError

USUAL_RATIO = 1.28
"""Real two-oscillator voices have ratios of 1.2 to 1.35."""
USUAL_SUBHARMONIC_DB = -12.0
SOUND_SUFFIXES = (".wav", ".flac", ".aiff")
VIDEO_SUFFIXES = (".mkv", ".mp4", ".avi")
VIDEO = "Video"


def simulate(
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .wav, .flac or .aiff file; for video, .mkv, .mp4 or .avi.")
    ],
    model: Annotated[
        Literal["regular", "additive", "modulative", "subharmonic"],
        typer.Option(help="One oscillator, two added, one modulated at the beat, or period doubling."),
    ] = "additive",
    f1: Annotated[float, typer.Option(metavar="HZ", help="The first fundamental.")] = 180,
    f2: Annotated[
        float | None, typer.Option(metavar="HZ", help="The second one.", show_default=f"{USUAL_RATIO} times --f1")
    ] = None,
    divisor: Annotated[int, typer.Option(metavar="2|3", help="Subharmonics lie at --f1 over this.")] = 2,
    second_db: Annotated[
        float | None,
        typer.Option(
            metavar="DB",
            help="The second oscillator's level, or the modulation's.",
            show_default="-3; subharmonic -12; video 0",
        ),
    ] = None,
    combination_db: Annotated[float, typer.Option(metavar="DB", help="The combination tones' level.")] = -15,
    duration: Annotated[float | None, typer.Option(metavar="SECONDS", show_default="2; video 0.5")] = None,
    onset: Annotated[float, typer.Option(metavar="SECONDS", help="The voice is regular before this.")] = 0,
    offset: Annotated[float | None, typer.Option(metavar="SECONDS", help="It is regular again after this.")] = None,
    jitter: Annotated[float, typer.Option(metavar="PERCENT", help="Local jitter.")] = 0.4,
    vibrato: Annotated[float, typer.Option(metavar="PERCENT", help="The peak deviation of the frequency.")] = 0,
    vibrato_rate: Annotated[float, typer.Option(metavar="HZ")] = 5.5,
    snr: Annotated[float, typer.Option(metavar="DB", help="The first oscillator against the breath noise.")] = 28,
    vowel: Annotated[Literal["a", "e", "i", "o", "u", "schwa"], typer.Option(help="The vocal tract.")] = "a",
    rate: Annotated[int, typer.Option(metavar="HZ", help="The sampling rate.")] = 44100,
    asymmetry: Annotated[
        Literal["left-right", "anterior-posterior", "superior-inferior"],
        typer.Option(help="The part named first runs at --f1, and the other at --f2.", rich_help_panel=VIDEO),
    ] = "left-right",
    phase: Annotated[float, typer.Option(metavar="DEGREES", help="The second part's lag.", rich_help_panel=VIDEO)] = 0,
    fps: Annotated[float, typer.Option(metavar="HZ", help="The capture rate.", rich_help_panel=VIDEO)] = 4000,
    size: Annotated[int, typer.Option(metavar="PIXELS", help="The frame's side.", rich_help_panel=VIDEO)] = 256,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same sound.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the truth as one JSON object.")] = False,
) -> None:
    """Write a synthetic vowel or a video of the folds with its sound, and print the true spans."""
    import json

    from voxfold.simulation import write_simulation, write_sound
    from voxfold.terminal import printable
    from voxfold_phonation.synthesis import Model, Voice, Vowel, synthesise
    from voxfold_video.simulation.recipe import Axis, Recipe
    from voxfold_video.simulation.video import Simulation

    is_video = out.suffix.lower() in VIDEO_SUFFIXES
    if not is_video and out.suffix.lower() not in SOUND_SUFFIXES:
        raise SetupError(f"The file's name must end in one of {', '.join(SOUND_SUFFIXES + VIDEO_SUFFIXES)}.")
    if is_video and model not in ("regular", "additive"):
        raise SetupError("A video's --model is regular (one frequency) or additive (two).")
    if f2 is None and model in ("additive", "modulative"):
        f2 = f1 * USUAL_RATIO
    if second_db is None:
        second_db = USUAL_SUBHARMONIC_DB if model == "subharmonic" else 0 if is_video else Voice.second_db
    shared: dict[str, Any] = {
        "f1_hz": f1,
        "f2_hz": f2,
        "duration_s": (Recipe if is_video else Voice).duration_s if duration is None else duration,
        "onset_s": onset,
        "offset_s": offset,
        "jitter_percent": jitter,
        "vibrato_percent": vibrato,
        "vibrato_hz": vibrato_rate,
        "snr_db": snr,
        "vowel": Vowel(vowel),
    }
    try:
        if is_video:
            axis, ratio = Axis(asymmetry.replace("-", "_")), 10 ** (min(second_db, 1) / 20)
            recipe = Recipe(**shared, axis=axis, phase_deg=phase, amplitude_ratio=ratio, fps=fps, size_px=size)
            simulation = Simulation(recipe, seed=seed)
            write_simulation(out, simulation, rate)
            spans = simulation.spans()
        else:
            voice = Voice(
                **shared, model=Model(model), divisor=divisor, second_db=second_db, combination_db=combination_db
            )
            synthesis = synthesise(voice, rate_hz=rate, seed=seed)
            write_sound(out, synthesis.samples, rate)
            spans = synthesis.spans
    except (ValueError, InputError) as error:
        raise SetupError(f"This recording cannot be made: {str(error).rstrip('.')}.") from None
    except OSError as error:
        raise SetupError(f"{out} cannot be written: {error.strerror}.") from None

    if as_json:
        truth = [
            {"start_s": span.start_s, "end_s": span.end_s, "kind": span.kind}
            | {name: round(hz, 1) for name, hz in (("f1_hz", span.f1_hz), ("f2_hz", span.f2_hz)) if hz}
            for span in spans
        ]
        print(json.dumps({"file": str(out), "spans": truth}))
        return
    print(f"Wrote {printable(str(out))}:")
    for span in spans:
        frequencies = " and ".join(f"{hz:.0f}" for hz in (span.f1_hz, span.f2_hz) if hz)
        print(f"  {span.start_s:.2f}-{span.end_s:.2f} s {span.kind}, {frequencies} Hz")
