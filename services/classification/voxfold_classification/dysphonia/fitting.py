"""Fitting a model of dysphonia to labelled voices."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxfold_analysis.measures import IN_BANDS, MODELLED
from voxfold_classification.dysphonia.judging import logit
from voxfold_classification.dysphonia.model import Model, Regression, Scope, Term, Voice
from voxfold_classification.statistics.cases import Flags
from voxfold_classification.statistics.logistic import fit_logistic
from voxfold_phonation.errors import InputError

STATISTICS = ("level_db", "deviation_db", "change_db")
LOW_BANDS, ALL_BANDS = (tuple(f"band_{name}.{n}" for name in STATISTICS for n in range(1, last + 1)) for last in (6, 8))
PITCHED = ("mid_hnr_db", "flutter_cents", "wander_cents", "h1_h2_db")
MEASURE_SETS = (
    (*PITCHED, "high_noise_db", *ALL_BANDS),  # A clean wide-band recording.
    (*PITCHED, *LOW_BANDS),  # One whose high band is lost or noisy.
    ("mid_hnr_db", *LOW_BANDS),  # A voice without a pitch.
    (*PITCHED, "high_noise_db"),  # The same three, for findings without the bands.
    PITCHED,
    ("mid_hnr_db",),
)
RIDGE, RIDGE_PER_BAND_STATISTIC = 2.0, 0.25
FEWEST_OF_A_GROUP = 10
"""A regression is left out if fewer healthy or pathological voices have its measures."""
WIDE_BAND_HZ = 5000
QUIET_BACKGROUND_SHARE = 0.05
HARMLESS_ECHO_DB = -14.0
PITCH_ALLOWANCE = 1.1
USUAL_SHARE = 0.25
"""A fault is within the scope if this share of the recordings have it."""
DIGITS = 4


def fit(voices: Sequence[Voice], pathological: Flags, *, copies: int = 1) -> Model:
    """Voices without a held /a/ are passed over. Each recording is among them so many times, as `copies`."""
    regressions = [found for names in MEASURE_SETS if (found := regression(names, voices, pathological, copies))]
    measured = [voice for voice in voices if "f0_hz" in voice.values]
    if not (regressions and measured):
        raise InputError(
            "No measure is worse in the pathological voices than in the healthy ones, or too few have a held /a/. "
            "Check that the labels are not swapped."
        )
    if len(versions := {voice.version for voice in measured}) > 1:
        raise InputError("The voices were measured by different versions of voxfold. Analyse them all again.")
    return Model(versions.pop(), tuple(regressions), _scope(measured))


def regression(
    names: Sequence[str], voices: Sequence[Voice], pathological: Flags, copies: int = 1, *, signed: bool = True
) -> Regression | None:
    """For equally many voices of each group. `signed` drops a measure whose weight points away from dysphonia."""
    values = np.array([[voice.values.get(name, np.nan) for name in names] for voice in voices])
    complete = ~np.isnan(values).any(axis=1)
    values, truth = values[complete], pathological[complete]
    if min(truth.sum(), (~truth).sum()) < FEWEST_OF_A_GROUP:
        return None
    terms = [_unweighted_term(name, column, column[~truth]) for name, column in zip(names, values.T, strict=True)]
    scaled = {term: [term.scaled(value) for value in column] for term, column in zip(terms, values.T, strict=True)}
    ridge = copies * (RIDGE + RIDGE_PER_BAND_STATISTIC * len(IN_BANDS.keys() & names))
    while scaled:
        fitted = fit_logistic(np.transpose(list(scaled.values())), truth, ridge=ridge)
        weights = {term: weight.value for term, weight in zip(scaled, fitted.weights, strict=True)}
        # A weight by which a worse measure made a healthier voice would be chance, and would make the reasons absurd.
        wrong = [term for term, weight in weights.items() if signed and _points_away(term.measure, weight)]
        if not wrong:
            # The corpus's own prevalence is taken out of the intercept.
            intercept = round(fitted.intercept.value - logit(truth.mean()), DIGITS)
            return Regression(intercept, tuple(replace(term, weight=round(weights[term], DIGITS)) for term in weights))
        del scaled[wrong[-1]]
    return None


def _points_away(name: str, weight: float) -> bool:
    """Only the differences between bands have a meaning, so one band's weight may have either sign."""
    return name not in IN_BANDS and weight * (1 if MODELLED[name].rises else -1) <= 0


def _unweighted_term(name: str, values: np.ndarray, healthy: np.ndarray) -> Term:
    logarithmic = MODELLED[name].logarithmic
    limits = np.maximum(np.quantile(values, (0.01, 0.99)), 10.0**-DIGITS if logarithmic else -np.inf)
    return Term(name, 0, logarithmic, *np.r_[limits, np.quantile(healthy, (0.05, 0.5, 0.95))].round(DIGITS).tolist())


def _scope(voices: Sequence[Voice]) -> Scope:
    low_hz, high_hz = np.quantile([voice.values["f0_hz"] for voice in voices], (0.01, 0.99))
    background = np.quantile([voice.values.get("background_share", 0) for voice in voices], 1 - USUAL_SHARE)
    bandwidth_hz = np.quantile([min(voice.bandwidth_hz, WIDE_BAND_HZ) for voice in voices], USUAL_SHARE, method="lower")
    echo_db = np.quantile([voice.values.get("echo_db", HARMLESS_ECHO_DB) for voice in voices], 1 - USUAL_SHARE)
    return Scope(
        lowest_f0_hz=round(low_hz / PITCH_ALLOWANCE),
        highest_f0_hz=round(high_hz * PITCH_ALLOWANCE),
        least_bandwidth_hz=float(bandwidth_hz),
        most_background_share=max(round(float(background), DIGITS), QUIET_BACKGROUND_SHARE),
        most_echo_db=max(round(float(echo_db), DIGITS), HARMLESS_ECHO_DB),
        lossy=bool(np.mean([voice.lossy for voice in voices]) >= USUAL_SHARE),
    )
