"""Refitting the detector's last layer to a site's checked intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import minimize
from scipy.special import expit, logit

from voxfold_audio.spans.detector import narrow_band, pair_log_odds, tuned
from voxfold_audio.spans.features import STEP_S, Frames
from voxfold_audio.spans.network import SCORE_FRAMES, readings
from voxfold_phonation.arrays import Bools, Floats
from voxfold_phonation.spans import Span
from voxfold_phonation.tuning import Tuning

WEIGHT_DEVIATION, INTERCEPT_DEVIATION = 2.0, 2.0
"""How far a refit is expected to move a frame's log odds, through all its weights and through its intercept."""
SOFTNESS = 0.25
"""In log odds. An interval's score is that of its highest moment, rounded off by this so that it has a gradient."""


@dataclass(frozen=True, eq=False)
class Moments:
    """A row for each frame of an interval's phonation, each a mean over SCORE_FRAMES."""

    log_odds: Floats
    hidden: Floats

    def is_pair(self, tuning: Tuning) -> bool:
        log_odds = tuned(self.log_odds, self.hidden, tuning)
        return bool(log_odds.max(initial=-np.inf) >= logit(tuning.threshold))


def moments_of(samples: Floats, rate_hz: int, spans: Sequence[Span]) -> Moments:
    frames = Frames(narrow_band(samples, rate_hz))
    blocks = [np.c_[pair_log_odds(reading), reading.hidden][own] for reading, own in readings(frames)]
    rows, is_voice = uniform_filter1d(np.concatenate(blocks), SCORE_FRAMES, axis=0), np.zeros(frames.count, bool)
    for span in spans:
        is_voice[round(span.start_s / STEP_S) : round(span.end_s / STEP_S)] = True
    return Moments(rows[is_voice, 0], rows[is_voice, 1:])


def refit(intervals: Sequence[Moments], has_pair: Bools, tuning: Tuning) -> Tuning:
    """A label says that two oscillators sound somewhere in its interval, or nowhere. Both kinds weigh the same.

    Each interval must have a moment. Only the threshold of `tuning` is kept.
    """
    sizes = [len(each.log_odds) for each in intervals]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    shipped = np.concatenate([each.log_odds for each in intervals]) - logit(tuning.threshold)
    hidden = np.concatenate([each.hidden for each in intervals])
    centre = hidden.mean(axis=0)
    scale = WEIGHT_DEVIATION / np.sqrt(hidden.var(axis=0).sum() + 1e-9)
    design = np.c_[np.full(len(hidden), INTERCEPT_DEVIATION, np.float32), (hidden - centre) * scale]
    signs, weights = np.where(has_pair, -1, 1), np.where(has_pair, 0.5 / has_pair.mean(), 0.5 / (~has_pair).mean())

    def loss(change: Floats) -> tuple[float, Floats]:
        log_odds = shipped + design @ change
        highest = np.maximum.reduceat(log_odds, starts)
        shares = np.exp((log_odds - highest[owner]) / SOFTNESS)
        totals = np.add.reduceat(shares, starts)
        wrong = signs * (highest + SOFTNESS * np.log(totals))
        slopes = (weights * signs * expit(wrong) / totals)[owner] * shares
        return float(weights @ np.logaddexp(0, wrong) + change @ change / 2), slopes @ design + change

    change = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    intercept = INTERCEPT_DEVIATION * change[0] - scale * change[1:] @ centre
    return replace(tuning, intercept=round(float(intercept), 5), weights=tuple((scale * change[1:]).round(5).tolist()))
