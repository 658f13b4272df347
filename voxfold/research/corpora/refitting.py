"""A site's model from its corpus: a model of dysphonia, a refit of the detector of diplophonia, or both."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from itertools import compress

import numpy as np

from voxfold.console.progress import showing_progress
from voxfold.research.corpora.cases import Case
from voxfold.research.corpora.validation import Question, questions
from voxfold_analysis.findings import stated
from voxfold_analysis.model_file import model_id
from voxfold_api.v1.corpus_pb2 import RefittedDetector, ValidationReport
from voxfold_api.v1.model_pb2 import DysphoniaModel
from voxfold_api.v1.span_pb2 import DetectorRefit
from voxfold_api.v1.verdict_pb2 import ClassificationOptions, FitModelRequest
from voxfold_audio.reading import read_voice, sound_of
from voxfold_audio.spans.refitting import Moments, moments_of, refit
from voxfold_classification.fitting_call import fit_model
from voxfold_classification.statistics.cases import speaker_folds, speaker_numbers
from voxfold_classification.statistics.diagnostic import count_outcomes, diagnostic_table
from voxfold_media.store import NamedFiles
from voxfold_phonation.errors import InputError
from voxfold_phonation.tuning import DETECTOR_VERSION, THRESHOLD, Tuning

FEWEST_SPEAKERS = 10
"""With diplophonia, and without it."""
FOLDS = 5


def refitted_model(
    request: FitModelRequest, cases: Sequence[Case], report: ValidationReport, options: ClassificationOptions
) -> DysphoniaModel | None:
    """Fit what the labels allow, and enter in the report how each part did, or why it is missing.

    A part that was not fitted is taken from the model of `options`.
    """
    tuning, given = Tuning(options.diplophonia_threshold or THRESHOLD), options.model
    asked, data = questions(cases), f"{request.data} Corpus {report.corpus_id}.".strip()
    model = DysphoniaModel(name=request.name, card={"data": data, "voxfold": version("voxfold")})
    voices = [
        {"speaker": case.interval.speaker, "pathological": present, "audio": case.recording.audio}
        for case, present in zip(asked["dysphonia"].cases, asked["dysphonia"].present, strict=True)
    ]
    try:
        fitted = fit_model(FitModelRequest(name=request.name, data=data, voices=voices), NamedFiles({}))
        model = fitted.model
        report.refitted.card.CopyFrom(model.card)
        report.refitted.shipped.CopyFrom(fitted.shipped)
    except InputError as error:
        report.remarks.append(f"No model of dysphonia was fitted. {error}")
    try:
        model.detector.CopyFrom(_refitted_detector(asked["diplophonia"], report, tuning))
    except InputError as error:
        report.remarks.append(f"The detector of diplophonia was not refitted. {error}")
    if not (model.regressions or model.HasField("detector")):
        return None
    if given.regressions and not model.regressions:
        judging = {field.name: value for field, value in given.ListFields() if field.name not in ("name", "detector")}
        model.MergeFrom(DysphoniaModel(**judging))
    if given.HasField("detector") and not model.HasField("detector"):
        model.detector.CopyFrom(given.detector)
    report.refitted.id = model_id(model)
    return model


def _refitted_detector(question: Question, report: ValidationReport, tuning: Tuning) -> DetectorRefit:
    """It is given only if it judges speakers that it has not seen better than the shipped one does."""
    heard = [bool(case.recording.audio.spans) for case in question.cases]
    cases, truth = list(compress(question.cases, heard)), np.array(list(compress(question.present, heard)), bool)
    speakers = speaker_numbers([case.interval.speaker for case in cases], len(cases))
    with_it, without_it = (len(set(speakers[kind])) for kind in (truth, ~truth))
    if min(with_it, without_it) < FEWEST_SPEAKERS:
        raise InputError(
            f"A refit needs {FEWEST_SPEAKERS} speakers with diplophonia and {FEWEST_SPEAKERS} without. "
            f"There are {with_it} and {without_it}."
        )
    with showing_progress("Refitting the detector"):
        intervals, folds = list(map(_moments, cases)), speaker_folds(truth, speakers, folds=FOLDS)

        def fitted(kept: np.ndarray) -> Tuning:
            kept = kept & [len(each.log_odds) > 0 for each in intervals]
            return refit(list(compress(intervals, kept)), truth[kept], tuning)

        by_fold = {fold: fitted(folds != fold) for fold in set(folds)}
        shipped, held_out = (
            diagnostic_table(
                count_outcomes(truth, [each.is_pair(own) for each, own in zip(intervals, tunings, strict=True)])
            )
            for tunings in ([Tuning(tuning.threshold)] * len(cases), [by_fold[fold] for fold in folds])
        )
        found = RefittedDetector(cross_validated=asdict(held_out), shipped=asdict(shipped))
        report.refitted.detector.CopyFrom(found)
        if found.cross_validated.balanced_accuracy.value <= found.shipped.balanced_accuracy.value:
            raise InputError("A refit did no better on held-out speakers.")
        whole = fitted(np.ones(len(cases), bool))
    return DetectorRefit(spans_version=DETECTOR_VERSION, intercept=whole.intercept, weights=whole.weights)


def _moments(case: Case) -> Moments:
    with case.path.open("rb") as file:
        audio, _ = read_voice(file, case.recording.audio.channel)
    sound = sound_of(audio, stated(case.interval, "start_s"), stated(case.interval, "end_s"))
    return moments_of(sound.samples, sound.rate_hz, sound.spans)
