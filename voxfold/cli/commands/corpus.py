"""voxfold corpus"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from voxfold.cli.commands.options import (
    DiplophoniaThreshold,
    Json,
    Meanings,
    ModelFile,
    Prevalence,
    Rule,
    RuleOption,
    Seed,
    Threshold,
)

app = typer.Typer(help="Validate voxfold on your own labelled recordings.", no_args_is_help=True)

Reason = StrEnum("Reason", ["no_sync", "no_video", "no_phonation", "examiner", "artefact", "video_quality"])

Media = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where the recordings are.", show_default="beside the list")
]
LabelColumn = Annotated[
    str | None, typer.Option("--label", metavar="COLUMN", help="The labels.", show_default="label or group")
]
Ignored = Annotated[list[Reason] | None, typer.Option("--ignore", help="Do not exclude for this; may be repeated.")]
Shortest = Annotated[float | None, typer.Option(metavar="SECONDS", help="The shortest interval.", show_default="0.125")]


@app.command()
def freeze(
    source: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", readable=False, help="With the columns file, speaker and label.")
    ],
    out: Annotated[Path, typer.Option(metavar="MANIFEST.json", help="Write the manifest to this file.")],
    media: Media = None,
    label: LabelColumn = None,
    meanings: Meanings = None,
    ignored: Ignored = None,
    shortest: Shortest = None,
    as_json: Json = False,
) -> None:
    """Select a corpus's intervals, and freeze them without any name. The exit status is 1 if a row is faulty."""
    from voxfold.research.corpora.running import Reading, freeze_corpus

    if not freeze_corpus(source, Reading(media, label, meanings or [], ignored or [], shortest), out, as_json=as_json):
        raise typer.Exit(1)


@app.command()
def validate(
    source: Annotated[
        Path, typer.Argument(metavar="CORPUS", readable=False, help="A LABELS.csv, or a frozen MANIFEST.json.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the report here.")],
    media: Media = None,
    label: LabelColumn = None,
    meanings: Meanings = None,
    ignored: Ignored = None,
    shortest: Shortest = None,
    model: ModelFile = None,
    prevalence: Prevalence = None,
    threshold: Threshold = None,
    diplophonia_threshold: DiplophoniaThreshold = None,
    refit: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also fit a model of both verdicts, so named.")
    ] = None,
    about: Annotated[str, typer.Option(metavar="TEXT", help="For its card: who was recorded, and how.")] = "",
    rule: RuleOption = Rule.closest,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Screen a labelled corpus, and report how the verdicts and every feature did."""
    from voxfold.console.terminal import printable
    from voxfold.local.options import classification_options
    from voxfold.research.corpora.running import Reading, validate_corpus
    from voxfold_api.v1.verdict_pb2 import FitModelRequest

    reading = Reading(media, label, meanings or [], ignored or [], shortest)
    options = classification_options(model, prevalence, threshold, diplophonia_threshold, remote=False)
    fitting = None if refit is None else FitModelRequest(name=printable(refit), data=printable(about))
    if not validate_corpus(source, reading, out, options, fitting, rule=rule, seed=seed, as_json=as_json):
        raise typer.Exit(1)
