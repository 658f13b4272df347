"""Model cards and a site's models, as tables and sentences."""

from collections.abc import Mapping

from google.protobuf.timestamp_pb2 import Timestamp

from voxfold.console.blocks import Block, Grid
from voxfold_analysis.measures import MODELLED
from voxfold_analysis.model_file import model_id
from voxfold_api.v1.gateway_pb2 import SiteModels
from voxfold_api.v1.model_pb2 import DysphoniaModel, ModelPerformance, RecorderCalibration
from voxfold_classification.dysphonia.messages import from_message, read_policy
from voxfold_classification.dysphonia.model import Model
from voxfold_phonation.tuning import THRESHOLD

WEAK_RECALL = 0.75
WEAK = "This model is weak: it misses over a quarter of the voices. Check the labels and recordings first."
FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "recall": "Unweighted average recall",
    "recall_low": "  95 % interval, from",
    "recall_high": "  to",
    "unjudged_share": "Share without a verdict, counted as misses",
    "auc": "AUC",
    "brier_score": "Brier score",
    "calibration_slope": "Calibration slope",
}


def card_blocks(model: DysphoniaModel, *, shipped: ModelPerformance | None = None) -> list[Block]:
    """`shipped` is the shipped model's performance on the same voices."""
    card, scope = model.card, model.scope
    performances = {"On held-out speakers": card.cross_validated} | ({"The shipped model": shipped} if shipped else {})
    about: list[Block] = [
        f"Model {model_id(model)}, fitted by voxfold {card.voxfold or 'of an unknown version'}",
        f"Data: {card.data or 'not described.'}",
        *(["It refits the detector of diplophonia."] if model.HasField("detector") else []),
    ]
    if not model.regressions:
        return [*about, "The shipped model judges dysphonia."]
    return [
        *about,
        f"{card.healthy} healthy and {card.pathological} pathological recordings of {card.speakers} speakers.",
        performance_grid(performances),
        *([WEAK] if card.cross_validated.recall < WEAK_RECALL else []),
        _weights(from_message(model)),
        "Weights are log odds for each unit, or for each unit of the natural logarithm (ln). "
        "The first regression whose measures a recording has is used.",
        f"Scope: a held /a/ at {scope.lowest_f0_hz:.0f} to {scope.highest_f0_hz:.0f} Hz, with a bandwidth of "
        f"{scope.least_bandwidth_hz:.0f} Hz or more, {'also' if scope.lossy else 'not'} compressed with loss, and with "
        f"up to {scope.most_background_share:.0%} of its noise from the background and an echo of up to "
        f"{scope.most_echo_db:.0f} dB.",
    ]


def performance_grid(performances: Mapping[str, ModelPerformance]) -> Grid:
    rows = [[label, *(_figure(each, name) for each in performances.values())] for name, label in FIGURES.items()]
    return Grid(["", *performances], rows)


def site_blocks(site: SiteModels) -> list[Block]:
    models = [
        [
            each.id,
            _day(each.added_at),
            str(each.model.card.speakers),
            _figure(each.model.card.cross_validated, "recall"),
        ]
        for each in site.models
    ]
    history = [
        [each.id, _when(each.activated_at, each.activated_by), _when(each.rolled_back_at, each.rolled_back_by)]
        for each in site.activations
    ]
    recorders = [
        [
            found.device,
            _day(each.calibrated_at),
            str(found.volunteers),
            f"{found.shift:+.2f}",
            found.model_id,
        ]
        for each in site.recorders
        if (found := each.calibration)
    ]
    grids = (
        Grid(["Stored model", "Added", "Speakers", "Recall"], models),
        Grid(["Model", "Activated", "Rolled back"], history),
        Grid(["Recorder", "Calibrated", "Volunteers", "Shift", "For the model"], recorders),
    )
    return [in_force(site), *(grid for grid in grids if grid.rows)]


def in_force(site: SiteModels) -> str:
    policy = read_policy(site.calibration)
    return (
        f"Active model: {site.active}. Prevalence: {policy.prevalence:g}. Threshold: {policy.threshold:g}. "
        f"Threshold of diplophonia: {site.calibration.diplophonia_threshold or THRESHOLD:g}."
    )


def calibration_words(found: RecorderCalibration) -> str:
    return (
        f"Of {found.volunteers} volunteers, {found.flagged_before} measured as hoarse before the calibration and "
        f"{found.flagged_after} do after it. It moves the log odds by {-found.shift:+.2f}."
    )


def _weights(model: Model) -> Grid:
    columns = [{term.measure: term for term in regression.terms} for regression in model.regressions]
    rows = [
        [
            f"{measure.label}, {measure.unit}",
            f"{used[0].healthy_low:.{measure.digits}f} to {used[0].healthy_high:.{measure.digits}f}",
            *(f"{each[name].weight:+.3f}{' ln' * each[name].logarithmic}" if name in each else "" for each in columns),
        ]
        for name, measure in MODELLED.items()
        if (used := [terms[name] for terms in columns if name in terms])
    ]
    rows.append(["intercept", "", *(f"{regression.intercept:+.3f}" for regression in model.regressions)])
    return Grid(["Measure", "90 % of healthy", *(f"Weights {number + 1}" for number in range(len(columns)))], rows)


def _figure(performance: ModelPerformance, name: str) -> str:
    values = {field.name: value for field, value in performance.ListFields()}
    return f"{values[name]:.3f}" if name in values else "unknown"


def _day(time: Timestamp) -> str:
    return time.ToDatetime().date().isoformat()


def _when(time: Timestamp, token_id: str) -> str:
    by = f"token {token_id}" if token_id else "the command"
    return f"{time.ToDatetime():%Y-%m-%d %H:%M} UTC by {by}" if time.seconds else ""
