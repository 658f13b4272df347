"""How well models judge speakers that they were not fitted to, through the same call that gives every verdict."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from itertools import compress

import numpy as np
from scipy import special

from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.model_pb2 import DysphoniaModel, ModelCard, ModelPerformance
from voxfold_classification.classifying import classify
from voxfold_classification.dysphonia.fitting import DIGITS, fit
from voxfold_classification.dysphonia.messages import read_voice, to_message
from voxfold_classification.dysphonia.model import Model
from voxfold_classification.statistics.cases import Flags, speaker_folds, speaker_numbers
from voxfold_classification.statistics.diagnostic import count_outcomes, diagnostic_table
from voxfold_classification.statistics.logistic import fit_logistic
from voxfold_classification.statistics.roc import area_under_curve
from voxfold_media.store import NamedFiles

PATHOLOGICAL = (api.VERDICT_DIPLOPHONIC, api.VERDICT_DYSPHONIC)
JUDGED = (*PATHOLOGICAL, api.VERDICT_EUPHONIC)
LEAST_PROBABILITY = 1e-4
LEAST_GIVEN_SHARE = 2 / 3
"""Where fewer recordings get a probability, they are too select for an AUC or a calibration to mean anything."""
Fitter = Callable[[Flags], Model]
"""Fits a model to the cases that are marked."""


def truth_of(cases: Sequence[api.LabelledVoice]) -> Flags:
    return np.array([case.pathological for case in cases], bool)


def judged_by(model: DysphoniaModel | None, case: api.LabelledVoice) -> api.ClassifyResponse:
    """None stands for the shipped model."""
    return classify(api.ClassifyRequest(audio=case.audio, options={"model": model}), NamedFiles({}))


def held_out_verdicts(cases: Sequence[api.LabelledVoice], fitted: Fitter | None = None) -> list[api.ClassifyResponse]:
    """Each by a model that was fitted to nine tenths of the speakers, without its own."""
    voices, truth = [read_voice(case.audio) for case in cases], truth_of(cases)
    fitted = fitted or (lambda kept: fit(list(compress(voices, kept)), truth[kept]))
    folds = speaker_folds(truth, speaker_numbers([case.speaker for case in cases], len(cases)), seed=0)
    models = {fold: to_message(fitted(folds != fold), "fold") for fold in np.unique(folds)}
    return [judged_by(models[fold], case) for fold, case in zip(folds, cases, strict=True)]


def card(cases: Sequence[api.LabelledVoice], data: str, fitted: Fitter | None = None) -> ModelCard:
    truth = truth_of(cases)
    return ModelCard(
        data=data,
        healthy=int((~truth).sum()),
        pathological=int(truth.sum()),
        speakers=len({case.speaker for case in cases}),
        cross_validated=performance(held_out_verdicts(cases, fitted), truth),
        voxfold=version("voxfold"),
    )


def performance(responses: Sequence[api.ClassifyResponse], truth: Flags) -> ModelPerformance:
    verdicts = np.array([response.verdict for response in responses])
    judged = np.isin(verdicts, JUDGED)
    table = diagnostic_table(count_outcomes(truth, np.where(judged, np.isin(verdicts, PATHOLOGICAL), ~truth)))
    if not (table.sensitivity and table.specificity and (recall := table.balanced_accuracy)):
        return ModelPerformance(unjudged_share=1 - judged.mean())
    figures = {
        "sensitivity": table.sensitivity.value,
        "specificity": table.specificity.value,
        "recall": recall.value,
        "recall_low": recall.low,
        "recall_high": recall.high,
        "unjudged_share": 1 - judged.mean(),
    }
    given = np.array([response.HasField("dysphonia_probability") for response in responses])
    probabilities, present = np.array([each.dysphonia_probability for each in responses])[given], truth[given]
    if given.mean() >= LEAST_GIVEN_SHARE and present.any() and not present.all():
        log_odds = special.logit(probabilities.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        figures |= {
            "auc": area_under_curve(probabilities, present, resamples=10).value,
            "brier_score": (np.mean((1 - probabilities[present]) ** 2) + np.mean(probabilities[~present] ** 2)) / 2,
            "calibration_slope": fit_logistic(log_odds[:, None], present).weights[0].value,
        }
    return ModelPerformance(**{name: round(float(value), DIGITS) for name, value in figures.items()})
