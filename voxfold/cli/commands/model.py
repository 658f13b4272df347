"""voxfold model"""

from pathlib import Path
from typing import Annotated

import typer

from voxfold.cli.commands.options import Data, DiplophoniaThreshold, Json, Meanings, ModelFile, Prevalence, Threshold
from voxfold_gateway.records.roles import DEFAULT_SITE, operator

app = typer.Typer(help="Fit models of dysphonia, and choose how a site judges voices.", no_args_is_help=True)

Site = Annotated[str, typer.Option(help="The site that it holds for.")]


@app.command()
def fit(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", readable=False, help="With the columns file, speaker and group.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL.json", help="Write the model to this file.")],
    name: Annotated[str, typer.Option(help="Lower-case letters, digits and hyphens.")] = "site",
    about: Annotated[str, typer.Option(metavar="TEXT", help="For the card: who was recorded, and how.")] = "",
    only: Annotated[
        str, typer.Option(metavar="PATTERN", help="Use only the files that match, as in 'adults/*'.")
    ] = "*",
    meanings: Meanings = None,
    as_json: Json = False,
) -> None:
    """Fit a model to healthy and pathological vowels, and test it on held-out speakers."""
    from voxfold.console.blocks import print_blocks
    from voxfold.research.evaluation.cards import card_blocks
    from voxfold.research.model_fitting import fit_from_table
    from voxfold_analysis.message_json import to_json

    fitted = fit_from_table(labels, out, name=name, about=about, only=only, meanings=meanings or [])
    if as_json:
        print(to_json(fitted))
    else:
        written = f"Wrote {out}. Try it with `voxfold screen --model`; `voxfold model activate` gives it to a site."
        print_blocks([*card_blocks(fitted.model, shipped=fitted.shipped), written])


@app.command()
def show(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL.json]", readable=False, show_default="the shipped model")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a model's card and weights."""
    from voxfold.console.blocks import print_blocks
    from voxfold.local.options import load_model
    from voxfold.research.evaluation.cards import card_blocks
    from voxfold_analysis.message_json import to_json
    from voxfold_classification.dysphonia.messages import shipped_model

    loaded = load_model(model) if model else shipped_model()
    if as_json:
        print(to_json(loaded))
    else:
        print_blocks(card_blocks(loaded))


@app.command("list")
def list_(data: Data = None, site: Site = DEFAULT_SITE, as_json: Json = False) -> None:
    """List a site's models, and who activated which."""
    from voxfold.cli.site_models import site_database
    from voxfold.console.blocks import print_blocks
    from voxfold.research.evaluation.cards import site_blocks
    from voxfold_analysis.message_json import to_json
    from voxfold_gateway.records.site_models import overview

    with site_database(data, site) as database:
        found = database.transact(overview, site)
    if as_json:
        print(to_json(found))
    else:
        print_blocks(site_blocks(found))


@app.command()
def activate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model file, a stored model's id, or shipped.")],
    data: Data = None,
    site: Site = DEFAULT_SITE,
) -> None:
    """Judge a site's next analyses by this model. Earlier results stay as they are."""
    from voxfold.cli import site_models as sites
    from voxfold.research.evaluation.cards import in_force

    with sites.site_database(data, site) as database:
        print(in_force(database.transact(sites.activate, site, model)))


@app.command()
def rollback(data: Data = None, site: Site = DEFAULT_SITE) -> None:
    """Return to the model that was active before."""
    from voxfold.cli.site_models import site_database
    from voxfold.research.evaluation.cards import in_force
    from voxfold_gateway.records.site_models import roll_back

    with site_database(data, site) as database:
        print(in_force(database.transact(roll_back, operator(site), None)))


@app.command()
def calibrate(
    prevalence: Prevalence = None,
    threshold: Threshold = None,
    diplophonia_threshold: DiplophoniaThreshold = None,
    data: Data = None,
    site: Site = DEFAULT_SITE,
) -> None:
    """Set a site's prevalence and thresholds. One that is left out returns to its default."""
    from voxfold.cli.site_models import site_database
    from voxfold.research.evaluation.cards import in_force
    from voxfold_api.v1.gateway_pb2 import Calibration
    from voxfold_gateway.records import site_models

    if prevalence is None and threshold is None and diplophonia_threshold is None:
        raise typer.BadParameter("Give a prevalence or a threshold. `voxfold model list` shows the present ones.")
    with site_database(data, site) as database:
        calibration = Calibration(
            prevalence=prevalence, threshold=threshold, diplophonia_threshold=diplophonia_threshold
        )
        print(in_force(database.transact(site_models.calibrate, operator(site), calibration)))


@app.command()
def recorder(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE", readable=False, help="About 20 healthy volunteers: files, a folder or a CSV list."
        ),
    ],
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="Calibrate this recorder of a suite, as its uploads name it.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL.json", help="Or write a model for `voxfold screen --model`.")
    ] = None,
    model: ModelFile = None,
    data: Data = None,
    site: Site = DEFAULT_SITE,
    as_json: Json = False,
) -> None:
    """Calibrate a recorder from healthy volunteers, each recorded as a patient would be."""
    from voxfold.cli.site_models import site_database
    from voxfold.console.user_files import write_file
    from voxfold.local.options import load_model
    from voxfold.research.evaluation.cards import calibration_words
    from voxfold.research.recorder_calibration import calibrated_model, calibration_from
    from voxfold_analysis.message_json import to_json
    from voxfold_analysis.model_file import write_model
    from voxfold_api.v1.model_pb2 import DysphoniaModel
    from voxfold_gateway.records import site_models

    if out and device is None and not data and out.suffix.lower() == ".json":
        chosen = load_model(model) if model else DysphoniaModel()
        found = calibration_from(files, "", chosen)
        write_file(out, write_model(calibrated_model(chosen, found)))
        advice = f"Wrote {out}. Give it to `voxfold screen --model` for this recorder's files."
    elif device is not None and not (out or model):
        site_models.check_device(device)
        with site_database(data, site) as database:
            found = calibration_from(files, device, database.transact(site_models.options, site).model)
            database.transact(site_models.set_recorder, operator(site), device, found)
        advice = f"It holds for the next uploads whose device is exactly {device!r}."
    else:
        raise typer.BadParameter("Give --device for a suite, with its --data; or --out MODEL.json, with any --model.")
    print(to_json(found) if as_json else f"{calibration_words(found)} {advice}")
