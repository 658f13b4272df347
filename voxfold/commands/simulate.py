"""voxfold simulate"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from voxfold_runtime.errors import SetupError

USUAL_RATIO = 1.28
"""Real two-oscillator voices have ratios of 1.2 to 1.35."""
USUAL_SUBHARMONIC_DB = -12.0


def simulate(
    out: Annotated[Path, typer.Argument(metavar="OUT.wav", help="The file to write; its ending gives the format.")],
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
            metavar="DB", help="The second oscillator's level, or the modulation's.", show_default="-3; subharmonic -12"
        ),
    ] = None,
    combination_db: Annotated[float, typer.Option(metavar="DB", help="The combination tones' level.")] = -15,
    duration: Annotated[float, typer.Option(metavar="SECONDS")] = 2,
    onset: Annotated[float, typer.Option(metavar="SECONDS", help="The voice is regular before this.")] = 0,
    offset: Annotated[float | None, typer.Option(metavar="SECONDS", help="It is regular again after this.")] = None,
    jitter: Annotated[float, typer.Option(metavar="PERCENT", help="Local jitter.")] = 0.4,
    vibrato: Annotated[float, typer.Option(metavar="PERCENT", help="The peak deviation of the frequency.")] = 0,
    vibrato_rate: Annotated[float, typer.Option(metavar="HZ")] = 5.5,
    snr: Annotated[float, typer.Option(metavar="DB", help="The first oscillator against the breath noise.")] = 28,
    vowel: Annotated[Literal["a", "e", "i", "o", "u", "schwa"], typer.Option(help="The vocal tract.")] = "a",
    rate: Annotated[int, typer.Option(metavar="HZ", help="The sampling rate.")] = 44100,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same sound.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the truth as one JSON object.")] = False,
) -> None:
    """Write a synthetic vowel, and print its true spans."""
    import json

    import soundfile

    from voxfold.terminal import printable
    from voxfold_phonation.synthesis import Model, Voice, Vowel, synthesise

    if f2 is None and model in ("additive", "modulative"):
        f2 = f1 * USUAL_RATIO
    if second_db is None:
        second_db = USUAL_SUBHARMONIC_DB if model == "subharmonic" else Voice.second_db
    try:
        voice = Voice(
            model=Model(model),
            f1_hz=f1,
            f2_hz=f2,
            divisor=divisor,
            second_db=second_db,
            combination_db=combination_db,
            duration_s=duration,
            onset_s=onset,
            offset_s=offset,
            jitter_percent=jitter,
            vibrato_percent=vibrato,
            vibrato_hz=vibrato_rate,
            snr_db=snr,
            vowel=Vowel(vowel),
        )
        synthesis = synthesise(voice, rate_hz=rate, seed=seed)
    except ValueError as error:
        raise SetupError(f"This voice cannot be made: {error}.") from None
    if out.suffix.lower() not in (".wav", ".flac", ".aiff"):
        raise SetupError("The file's name must end in .wav, .flac or .aiff.")
    try:
        with out.open("wb") as file:
            soundfile.write(file, synthesis.samples, rate, format=out.suffix[1:])
    except OSError as error:
        raise SetupError(f"{out} cannot be written: {error.strerror}.") from None

    spans = [
        {"start_s": span.start_s, "end_s": span.end_s, "kind": span.kind}
        | {name: round(hz, 1) for name, hz in (("f1_hz", span.f1_hz), ("f2_hz", span.f2_hz)) if hz}
        for span in synthesis.spans
    ]
    if as_json:
        print(json.dumps({"file": str(out), "spans": spans}))
        return
    print(f"Wrote {printable(str(out))}:")
    for span in synthesis.spans:
        frequencies = " and ".join(f"{hz:.0f}" for hz in (span.f1_hz, span.f2_hz) if hz)
        print(f"  {span.start_s:.2f}-{span.end_s:.2f} s {span.kind}, {frequencies} Hz")
