"""voxfold evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from voxfold.cli.commands.options import Json, Rule, RuleOption, Seed

app = typer.Typer(help="Statistics of diagnostic tests.", no_args_is_help=True)

PLOT_FORMATS = (".png", ".svg", ".pdf")
LARGEST = 10**9


def _plot_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in PLOT_FORMATS:
        raise typer.BadParameter(f"The name must end in {', '.join(PLOT_FORMATS)}.")
    return path


Tp = Annotated[int, typer.Argument(metavar="TP", min=0, max=LARGEST, help="True positives.")]
Fp = Annotated[int, typer.Argument(metavar="FP", min=0, max=LARGEST, help="False positives.")]
Fn = Annotated[int, typer.Argument(metavar="FN", min=0, max=LARGEST, help="False negatives.")]
Tn = Annotated[int, typer.Argument(metavar="TN", min=0, max=LARGEST, help="True negatives.")]
Cases = Annotated[Path, typer.Argument(metavar="CASES.csv", readable=False, help="A row for each case.")]
Features = Annotated[list[str], typer.Option("--feature", metavar="COLUMN", help="A measure; may be repeated.")]
Label = Annotated[str, typer.Option(metavar="COLUMN", help="The cases' true labels.")]
Positive = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="What counts as positive.", show_default="1, yes, +, true")
]
Negative = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="What counts as negative.", show_default="0, no, -, false")
]
Speaker = Annotated[str | None, typer.Option(metavar="COLUMN", help="Whose each case is.", show_default="speaker")]
Confidence = Annotated[float, typer.Option(metavar="SHARE", help="Of the intervals.")]
Prevalence = Annotated[float | None, typer.Option(metavar="SHARE", help="How common the condition is at your site.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", callback=_plot_file, help="Draw a .png, .svg or .pdf.")]


@app.command()
def table(
    tp: Tp, fp: Fp, fn: Fn, tn: Tn, prevalence: Prevalence = None, confidence: Confidence = 0.95, as_json: Json = False
) -> None:
    """A diagnostic table's measures, with their intervals."""
    from voxfold.research.evaluation import answers

    answers.table((tp, fp, fn, tn), answers.Output(as_json), confidence=confidence, site_prevalence=prevalence)


@app.command()
def sample_size(
    expected: Annotated[float, typer.Option(metavar="SHARE", help="The sensitivity or specificity that you expect.")],
    least: Annotated[float, typer.Option(metavar="SHARE", help="What it must be shown to exceed.")],
    alpha: Annotated[float, typer.Option(metavar="SHARE", help="The one-sided level of significance.")] = 0.05,
    power: Annotated[float, typer.Option(metavar="SHARE", help="The chance of showing it.")] = 0.8,
    as_json: Json = False,
) -> None:
    """How many cases it takes to show a sensitivity or a specificity."""
    from voxfold.research.evaluation import answers

    answers.sample_size(answers.Output(as_json), expected=expected, least=least, alpha=alpha, power=power)


@app.command()
def pilot(
    tp: Tp,
    fp: Fp,
    fn: Fn,
    tn: Tn,
    least_ratio: Annotated[float, typer.Option(metavar="X", help="The lower limit that is wanted.")] = 2,
    confidence: Confidence = 0.95,
    as_json: Json = False,
) -> None:
    """How far a pilot study must grow to show a positive likelihood ratio."""
    from voxfold.research.evaluation import answers

    answers.pilot((tp, fp, fn, tn), answers.Output(as_json), least_ratio=least_ratio, confidence=confidence)


@app.command()
def roc(
    file: Cases,
    feature: Annotated[str, typer.Option(metavar="COLUMN", help="The measure.")],
    label: Label = "label",
    positive: Positive = None,
    negative: Negative = None,
    speaker: Speaker = None,
    lower: Annotated[
        bool | None, typer.Option("--lower/--higher", help="Which values are positive.", show_default="by the cases")
    ] = None,
    prevalence: Prevalence = None,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """A measure's ROC curve, the area under it, and its best thresholds."""
    from voxfold.research.evaluation import answers

    labels, output = answers.Labels(label, positive or [], negative or [], speaker), answers.Output(as_json, plot)
    options = {"lower_is_positive": lower, "site_prevalence": prevalence, "confidence": confidence, "seed": seed}
    answers.roc(file, labels, feature, output, **options)


@app.command()
def groups(
    file: Cases,
    features: Features,
    label: Label = "label",
    paired: Annotated[bool, typer.Option("--paired", help="Compare the features, case by case.")] = False,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """Whether a measure differs between labels, or measures from each other."""
    from voxfold.research.evaluation import answers

    answers.groups(file, label, features, answers.Output(as_json, plot), paired=paired)


@app.command()
def correlate(
    file: Cases,
    features: Features,
    rating: Annotated[str, typer.Option(metavar="COLUMN", help="The ratings, such as GRBAS's grade.")],
    speaker: Speaker = None,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """How closely measures follow ratings."""
    from voxfold.research.evaluation import answers

    answers.correlate(file, rating, features, speaker, answers.Output(as_json, plot), confidence=confidence, seed=seed)


@app.command()
def compare(
    file: Cases,
    features: Features,
    label: Label = "label",
    positive: Positive = None,
    negative: Negative = None,
    speaker: Speaker = None,
    rule: RuleOption = Rule.closest,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """Measures or tests side by side, each against the first."""
    from voxfold.research.evaluation import answers

    labels, output = answers.Labels(label, positive or [], negative or [], speaker), answers.Output(as_json, plot)
    answers.compare(
        file, labels, features, output, rule=f"THRESHOLD_RULE_{rule.upper()}", confidence=confidence, seed=seed
    )


@app.command()
def logistic(
    file: Cases,
    features: Features,
    label: Label = "label",
    positive: Positive = None,
    negative: Negative = None,
    speaker: Speaker = None,
    folds: Annotated[int, typer.Option(metavar="N", min=2, max=100, help="Of the cross-validation.")] = 10,
    ridge: Annotated[float, typer.Option(metavar="X", help="A penalty on the standardised weights.")] = 0,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """Logistic regression, cross-validated by speaker."""
    from voxfold.research.evaluation import answers

    labels, output = answers.Labels(label, positive or [], negative or [], speaker), answers.Output(as_json, plot)
    answers.logistic(file, labels, features, output, folds=folds, ridge=ridge, confidence=confidence, seed=seed)


@app.command()
def diagram(
    file: Cases,
    plot: Annotated[Path, typer.Option(metavar="FILE", callback=_plot_file, help="The .png, .svg or .pdf to draw.")],
    refit: Annotated[bool, typer.Option("--refit", help="Fit the contours to these cases.")] = False,
    label: Label = "label",
    positive: Positive = None,
    negative: Negative = None,
    speaker: Speaker = None,
    as_json: Json = False,
) -> None:
    """Draw the columns sq1_db and sq2_db in the Diplophonia Diagram."""
    from voxfold.research.evaluation import answers

    labels = answers.Labels(label, positive or [], negative or [], speaker)
    answers.diagram(file, labels, plot, refit=refit, as_json=as_json)


@app.command()
def latent_class(
    file: Annotated[
        Path, typer.Argument(metavar="TESTS.csv", readable=False, help="A column for each test, a row for each case.")
    ],
    tests: Annotated[
        list[str] | None,
        typer.Option("--test", metavar="COLUMN", help="A test; may be repeated.", show_default="columns of outcomes"),
    ] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A test that is a number; its threshold is chosen.")
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also give the best rule without this test; may be repeated."),
    ] = None,
    positive: Positive = None,
    negative: Negative = None,
    restarts: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="How many random starts.")] = 100,
    confidence: Confidence = 0.95,
    seed: Seed = 0,
    as_json: Json = False,
    plot: Plot = None,
) -> None:
    """How good three or more tests are, when none is a gold standard."""
    from voxfold.research.evaluation import answers

    words = {"tests": tests or [], "positive": positive or [], "negative": negative or [], "without": without or []}
    output = answers.Output(as_json, plot)
    answers.latent_class(file, output, **words, measure=measure, restarts=restarts, confidence=confidence, seed=seed)
