"""Finding phonation and dividing it into spans."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit, logit, logsumexp, softmax

from voxfold_audio.spans import tracks
from voxfold_audio.spans.features import RATE_HZ, STEP_S, Frames
from voxfold_audio.spans.network import NO_VOICE, PAIR, REGULAR, SCORE_FRAMES, Reading, readings
from voxfold_audio.spans.phonation import gates
from voxfold_phonation.arrays import Bools, Floats, Ints
from voxfold_phonation.resampling import resample
from voxfold_phonation.runs import jumps, runs
from voxfold_phonation.samples import as_mono, as_rate_hz
from voxfold_phonation.spans import Span, SpanKind
from voxfold_phonation.tuning import SHIPPED_TUNING, Tuning

SHORTEST_SERIES = 4
SHORTEST_SPAN = 6
"""In frames. A shorter change of kind is within the blur of the windows."""
CLOSEST_PAIR = 0.03
"""Tracks whose ratio is this near to a whole number follow one series."""
SURE_OF_VOICE = 0.15
"""Sound without a pitch is phonation only where the network gives noise a lower probability than this."""
JUMP = 0.15
"""A greater step in log frequency between two frames starts a new run."""

_KINDS = (None, SpanKind.REGULAR, SpanKind.SUBHARMONIC, SpanKind.DIPLOPHONIC, SpanKind.IRREGULAR)
_SILENT, _REGULAR, _SUBHARMONIC, _DIPLOPHONIC, _IRREGULAR = range(5)


@dataclass(frozen=True, eq=False)
class _Heard:
    """A row for each frame."""

    pair_log_odds: Floats
    is_voice: Bools
    divisor: Ints
    """If there is no pair: 0 without a pitch, 1 for one series, and 2 or 3 for one with subharmonics."""
    tracks_hz: Floats
    """The single, the lower and the higher fundamental."""


def narrow_band(samples: Floats, rate_hz: int) -> Floats:
    """The waveform at the detector's own rate, RATE_HZ."""
    return resample(samples, rate_hz, RATE_HZ, lobes=6)


def find_spans(samples: Floats, rate_hz: int, tuning: Tuning = SHIPPED_TUNING) -> list[Span]:
    """The spans of phonation in a mono waveform, in order of time, with frequency tracks at steps of 20 ms."""
    samples, rate_hz = as_mono(samples), as_rate_hz(rate_hz)
    frames = Frames(narrow_band(samples, rate_hz))
    if frames.count < SHORTEST_SPAN:
        return []
    parts = ([each[own] for each in _heard(reading, tuning)] for reading, own in readings(frames))
    heard = _Heard(*map(np.concatenate, zip(*parts, strict=True)))
    loud = gates(frames.levels_db(), heard.is_voice)
    if loud is None:
        return []
    scores = _scores(heard.pair_log_odds) * loud.series
    kinds, tracks_hz = _kinds_and_tracks(
        heard, scores >= tuning.threshold, min(logit(tuning.threshold), 0), loud.series
    )
    kinds[loud.irregular(kinds != _SILENT)] = _IRREGULAR
    tracks.refine(frames, tracks_hz)
    is_divided = kinds == _SUBHARMONIC
    tracks_hz[is_divided, 1] = tracks_hz[is_divided, 0] / heard.divisor[is_divided]
    _tidy(kinds, tracks_hz)
    duration_s = len(samples) / rate_hz
    return [
        Span(
            start * STEP_S,
            min(end * STEP_S, duration_s),
            kind,
            *(each for each in tracks_hz[start:end].T if each[0]),
            score=float(scores[start:end].max()),
        )
        for start, end in _runs(kinds, tracks_hz)
        if (kind := _KINDS[kinds[start]])
    ]


def pair_log_odds(reading: Reading) -> Floats:
    """Before a site's refit."""
    return np.asarray(reading.kinds[:, PAIR] - logsumexp(reading.kinds[:, :PAIR], axis=1))


def tuned(log_odds: Floats, hidden: Floats, tuning: Tuning) -> Floats:
    """With a site's refit."""
    return np.asarray(log_odds + tuning.intercept + (hidden @ tuning.weights if tuning.weights else 0))


def _scores(log_odds: Floats) -> Floats:
    """Near either end, a frame has the score of the first or last whole stretch."""
    means, reach = uniform_filter1d(log_odds.astype(float), SCORE_FRAMES), min(SCORE_FRAMES, len(log_odds) - 1) // 2
    return np.asarray(expit(np.pad(means[reach : len(means) - reach], reach, "edge")))


def _heard(reading: Reading, tuning: Tuning) -> tuple[Floats, Bools, Ints, Floats]:
    log_odds = tuned(pair_log_odds(reading), reading.hidden, tuning)
    shares = softmax(reading.kinds[:, :PAIR], axis=1)
    pitched = shares[:, REGULAR:].sum(axis=1)
    # The least weight keeps a track on the network's best guess where a site's threshold asks for one.
    weights = np.maximum(np.stack([pitched, *[expit(log_odds)] * 2], axis=1), 0.05)
    series = uniform_filter1d(shares[:, REGULAR:], SHORTEST_SPAN - 1, axis=0).argmax(axis=1)
    tracks_hz = tracks.tracks_hz(reading.pitches, weights)
    ratios = tracks_hz[:, 1:].max(axis=1) / tracks_hz[:, 1:].min(axis=1)
    log_odds = np.where(np.abs(ratios / np.rint(ratios) - 1) < CLOSEST_PAIR, np.minimum(log_odds, 0), log_odds)
    is_voice = (shares[:, NO_VOICE] < SURE_OF_VOICE) | (pitched > 0.5) | (log_odds > 0)
    return log_odds, is_voice, (1 + series) * (pitched > 0.5), tracks_hz


def _kinds_and_tracks(heard: _Heard, is_sure: Bools, least_log_odds: float, is_loud: Bools) -> tuple[Ints, Floats]:
    """A pair reaches as far as it is the likelier reading. One that is nowhere sure is irregular."""
    kinds = np.minimum(heard.divisor, _SUBHARMONIC) * is_loud
    tracks_hz = np.outer(heard.tracks_hz[:, 0], (1, 0))
    is_likely = heard.pair_log_odds > least_log_odds
    for start, end in runs((is_likely | is_sure) & is_loud):
        if is_sure[start:end].any():
            lacking = max(SHORTEST_SPAN - (end - start) + 1, 0) // 2
            pair = slice(max(start - lacking, 0), end + lacking)
            kinds[pair], tracks_hz[pair] = _DIPLOPHONIC, np.sort(heard.tracks_hz[pair, 1:])
        elif end - start >= SHORTEST_SPAN:
            kinds[start:end] = _IRREGULAR
    has_series = (kinds == _REGULAR) | (kinds == _SUBHARMONIC)
    for start, end in _runs(has_series.astype(np.intp), tracks_hz):
        if has_series[start] and end - start < SHORTEST_SERIES:
            kinds[start:end] = _SILENT
    tracks_hz[(kinds == _SILENT) | (kinds == _IRREGULAR)] = 0
    return kinds, tracks_hz


def _runs(kinds: Ints, tracks_hz: Floats) -> list[tuple[int, int]]:
    """The start and end of each stretch of frames of one kind and with no jump in frequency."""
    changes = np.flatnonzero(jumps(tracks_hz, JUMP) | (kinds[1:] != kinds[:-1])) + 1
    return list(pairwise([0, *changes.tolist(), len(kinds)]))


def _tidy(kinds: Ints, tracks_hz: Floats) -> None:
    """Let brief runs take the kind of the run that they continue."""
    for brief_kind in (_DIPLOPHONIC, _SUBHARMONIC, _REGULAR, _IRREGULAR):
        for start, end in _runs(kinds, tracks_hz):
            if kinds[start] == brief_kind and end - start < SHORTEST_SPAN:
                _absorb(kinds, tracks_hz, start, end)


def _absorb(kinds: Ints, tracks_hz: Floats, start: int, end: int) -> None:
    kind, f1_hz = kinds[start], tracks_hz[start:end, 0]
    sides = [side for side in (start - 1, end) if 0 <= side < len(kinds) and kinds[side] != _SILENT]
    if kind == _DIPLOPHONIC:  # For a moment, a track has strayed to a combination tone.
        for side in [side for side in sides if kinds[side] == kind][:1]:
            tracks_hz[start:end] = tracks_hz[side]
    elif kind == _SUBHARMONIC:
        kinds[start:end], tracks_hz[start:end, 1] = _REGULAR, 0
    elif kind == _REGULAR and sides and all(kinds[side] == _SUBHARMONIC for side in sides):
        ratios = tracks_hz[sides, 1] / tracks_hz[sides, 0]
        if np.abs(np.log(tracks_hz[sides, 0] / np.median(f1_hz))).max() < JUMP:
            kinds[start:end], tracks_hz[start:end, 1] = _SUBHARMONIC, f1_hz * ratios[0]
    elif kind == _IRREGULAR and len(sides) < 2:  # The blurred edge of an onset or an offset.
        kinds[start:end] = _SILENT
    elif kind == _IRREGULAR and kinds[sides[0]] == kinds[sides[1]]:
        before_hz, after_hz = tracks_hz[sides]
        if end - start < SHORTEST_SERIES and np.allclose(before_hz, after_hz, rtol=JUMP):
            kinds[start:end] = kinds[sides[0]]
            tracks_hz[start:end] = np.linspace(before_hz, after_hz, end - start + 2)[1:-1]
