"""Models of dysphonia as files and messages: reading, checking and naming them."""

import hashlib
import math
import re
from typing import BinaryIO

from google.protobuf import json_format

from voxfold_analysis.measures import MODELLED
from voxfold_analysis.message_json import to_json
from voxfold_api.v1.model_pb2 import DysphoniaModel, VowelMeasure, VowelRegression, VowelTerm
from voxfold_api.v1.span_pb2 import DetectorOptions, DetectorRefit
from voxfold_api.v1.verdict_pb2 import ClassificationOptions
from voxfold_media.text_file import read_text
from voxfold_phonation.errors import InputError
from voxfold_phonation.tuning import DETECTOR_VERSION, REFIT_WEIGHTS, THRESHOLD, Tuning

MAX_BYTES = 2**20
MAX_REGRESSIONS = 16
MAX_DESCRIPTION = 4000
LARGEST_NUMBER = 1e6
SHARE_RANGE = (0.001, 0.999)
"""Of a prevalence or a threshold."""
MEASURE_PREFIX = "VOWEL_MEASURE_"
REFIT = "`voxfold model fit` makes a model file."


def read_model(file: BinaryIO) -> DysphoniaModel:
    text = read_text(file, max_bytes=MAX_BYTES, save_as="JSON (UTF-8)")
    try:
        model = json_format.Parse(text, DysphoniaModel())
    except json_format.ParseError as error:
        raise InputError(f"This is not a model file: {str(error).splitlines()[0][:200]} {REFIT}") from None
    check_model(model)
    return model


def write_model(model: DysphoniaModel) -> bytes:
    return f"{to_json(model, indent=2)}\n".encode()


def without_card(model: DysphoniaModel) -> DysphoniaModel:
    """All that a verdict depends on."""
    bare = DysphoniaModel()
    bare.CopyFrom(model)
    bare.ClearField("card")
    bare.DiscardUnknownFields()
    return bare


def model_id(model: DysphoniaModel) -> str:
    """The name and a digest, so that two models that judge differently never share an id."""
    return f"{model.name}-{hashlib.sha256(without_card(model).SerializeToString()).hexdigest()[:10]}"


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
        raise InputError("A model's name has up to 40 lower-case letters, digits and hyphens, such as north-2027.")


def check_model(model: DysphoniaModel) -> None:
    check_name(model.name)
    if model.HasField("detector"):
        _check_refit(model.detector)
    scope, card = model.scope, model.card
    further = [value for field, value in model.ListFields() if isinstance(value, VowelRegression)]
    rules = {
        "the version of its measures": re.fullmatch(r"[\w.]{1,20}", model.vowel_version, re.ASCII),
        f"1 to {MAX_REGRESSIONS} regressions": 0 < len(model.regressions) <= MAX_REGRESSIONS,
        "regressions of known measures, each used once, with finite weights and ranges in order": all(
            map(_is_sound, [*model.regressions, *further])
        ),
        "a scope with a range of pitch, a bandwidth, a background share and an echo": (
            0 < scope.lowest_f0_hz < scope.highest_f0_hz < LARGEST_NUMBER
            and 0 < scope.least_bandwidth_hz < LARGEST_NUMBER
            and 0 <= scope.most_background_share <= 1
            and abs(scope.most_echo_db) < LARGEST_NUMBER
        ),
    }
    if model.HasField("detector") and not model.regressions:
        rules.clear()
    rules |= {
        f"a card of finite figures and texts of up to {MAX_DESCRIPTION} characters": (
            max(len(card.data), len(card.voxfold)) <= MAX_DESCRIPTION
            and all(math.isfinite(value) for _, value in card.cross_validated.ListFields())
        ),
    }
    for need, is_met in rules.items():
        if not is_met:
            raise InputError(f"The model is incomplete or damaged: it needs {need}. {REFIT}")


def check_options(options: ClassificationOptions) -> None:
    low, high = SHARE_RANGE
    for name in ("prevalence", "threshold", "diplophonia_threshold"):
        if options.HasField(name) and not low <= getattr(options, name) <= high:
            raise InputError(f"The {name.replace('_', ' ')} must be from {low} to {high}, such as 0.3 for 30 %.")
    if options.HasField("model"):
        check_model(options.model)
    if not abs(options.recorder.shift) < LARGEST_NUMBER:
        raise InputError("The recorder's calibration is damaged. Calibrate the recorder again.")


def measure_of(term: VowelTerm) -> str:
    """Its name in MODELLED, if it is one of those."""
    name = VowelMeasure.Name(term.measure) if term.measure in VowelMeasure.values() else ""
    return name.removeprefix(MEASURE_PREFIX).lower() + f".{term.band}" * bool(term.band)


def detector_options(options: ClassificationOptions) -> DetectorOptions | None:
    """The part of a site's choices that acts in the audio service."""
    refit = options.model.detector if options.model.HasField("detector") else None
    chosen = DetectorOptions(threshold=options.diplophonia_threshold or None, refit=refit)
    return chosen if chosen.ByteSize() else None


def read_tuning(options: DetectorOptions) -> Tuning:
    if options.HasField("threshold"):
        check_options(ClassificationOptions(diplophonia_threshold=options.threshold))
    if options.HasField("refit"):
        _check_refit(options.refit)
    return Tuning(options.threshold or THRESHOLD, options.refit.intercept, tuple(options.refit.weights))


def _check_refit(refit: DetectorRefit) -> None:
    if refit.spans_version != DETECTOR_VERSION:
        raise InputError(
            "The model refits another version of the detector of diplophonia. Fit it again, or roll it back."
        )
    if len(refit.weights) != REFIT_WEIGHTS or not all(
        abs(each) < LARGEST_NUMBER for each in (refit.intercept, *refit.weights)
    ):
        raise InputError(f"The model is incomplete or damaged: its detector needs {REFIT_WEIGHTS} finite weights.")


def _is_sound(regression: VowelRegression) -> bool:
    measures = list(map(measure_of, regression.terms))
    return (
        regression.HasField("intercept")
        and abs(regression.intercept) < LARGEST_NUMBER
        and 0 < len(measures) == len(set(measures) & MODELLED.keys())
        and all(map(_is_in_order, regression.terms))
    )


def _is_in_order(term: VowelTerm) -> bool:
    floor = 0 if term.logarithmic else -LARGEST_NUMBER
    return (
        term.HasField("weight")
        and abs(term.weight) < LARGEST_NUMBER
        and floor < term.lowest <= term.highest < LARGEST_NUMBER
        and -LARGEST_NUMBER < term.healthy_low <= term.healthy_median <= term.healthy_high < LARGEST_NUMBER
    )
