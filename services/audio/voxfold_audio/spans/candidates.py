"""For each frame, the harmonic series and the pairs of series that best explain its lines."""

import numpy as np

from voxfold_audio.spans.evidence import weigh, weigh_fundamentals
from voxfold_audio.spans.spectra import BIN_HZ, BINS, LINE_REACH_HZ, TOP_HZ, Spectra
from voxfold_audio.spans.subharmonics import subharmonic_contrast_db
from voxfold_phonation.arrays import Complexes, Floats, kernel

LOWEST_HZ, HIGHEST_HZ = 58.0, 1200.0
GRID_RATIO = 1.004
SINGLES, PARTNERS = 4, 3
"""How many series a frame keeps, and how many second series are tried with each."""
APART = 8
"""Candidates are at least this many grid steps (3 %) apart."""
SLOTS = 2 + SINGLES * (1 + PARTNERS)
F1, F2, SCORE, HALVES, THIRDS, COMPLETE = FIELDS = range(6)
"""A candidate's fields. A frequency that it lacks is 0. The last three are a single series' subharmonic contrasts, and
1 if it or a better one leaves no line unexplained."""
IMPOSSIBLE = -1000.0
NO_SERIES_SCORE = 0.9
SECOND_SERIES_COST = 0.6
SINUSOID_COST = 0.3
"""The weaker oscillator may swing freely, with no upper partials (Aichinger 2014, section 4.2.3)."""
RATIO_RANGE = (1.09, 2.9)
HIGHEST_PAIR_HZ = 1100.0
"""Of the lower fundamental."""
WIDE_PAIR_COST = 0.5
"""Beyond the octave, a line is more often a combination tone or an upper partial than a fundamental."""
OCTAVE_REACH = 0.07
"""Near 2:1 a second series has no partials of its own."""
COMBINATIONS = ((-1, 1), (1, 1), (2, -1), (-1, 2), (2, 1), (1, 2))
COMBINATION_WEIGHT = 0.3
COMPARABLE_DB = 14.0
"""Fundamentals closer in level than this speak for a pair; further apart, against."""
VIBRATO_REACH = 0.18
"""From trough to crest, the widest vibrato spans this share of its frequency."""
STEADY_ENVELOPE_COST = 3.0
AGREEMENT = 0.012
UNEXPLAINED = 0.1
"""No pair is sought when the best series leaves no line with more evidence than this."""
WIDEST_BEAT_HZ = 100.0
"""A series up to this may be the beat of a locked pair, and so explain all its lines."""

_GRID_HZ = LOWEST_HZ * GRID_RATIO ** np.arange(int(np.log(HIGHEST_HZ / LOWEST_HZ) / np.log(GRID_RATIO)))
_PARTIAL_BINS = np.concatenate([np.rint(np.arange(hz, TOP_HZ, hz) / BIN_HZ) for hz in _GRID_HZ]).astype(np.uint16)
_FIRST_PARTIAL = np.cumsum([0, *(len(np.arange(hz, TOP_HZ, hz)) for hz in _GRID_HZ)]).astype(np.uint16)


def candidates(spectra: Spectra) -> Floats:
    """Shape (frames, SLOTS, fields). Slot 0 stands for no series at all; an unused slot scores IMPOSSIBLE."""
    found = np.zeros((len(spectra.level_db), SLOTS, len(FIELDS)), np.float32)
    found[:, :, SCORE] = IMPOSSIBLE
    found[:, 0, SCORE] = NO_SERIES_SCORE
    _search(spectra.transform, spectra.level_db, spectra.floor_db, found)
    return found


@kernel
def _search(transform: Complexes, level_db: Floats, floor_db: Floats, found: Floats) -> None:
    evidence, rest = np.zeros(BINS, np.float32), np.zeros(BINS, np.float32)
    peak_hz, fundamental = np.zeros(BINS, np.float32), np.zeros(BINS, np.float32)
    singles, partners = np.zeros((SINGLES, 2)), np.zeros((PARTNERS + 1, 2))
    last_pair = (0.0, 0.0)
    for frame in range(len(found)):
        level = level_db[frame]
        weigh(level, floor_db[frame], evidence, peak_hz)
        weigh_fundamentals(level, floor_db[frame], fundamental)
        _best_series(evidence, fundamental, -np.inf, singles)
        # The last frame's best pair is always tried, so that one unlucky frame does not break a span.
        pairs = [last_pair] if last_pair[0] and _may_pair(*last_pair) else [last_pair][:0]
        explained = False
        for rank in range(SINGLES):
            first_hz, single = singles[rank, 0], found[frame, 1 + rank]
            if first_hz == 0:
                break
            single[F1], single[SCORE] = _refine(evidence, peak_hz, first_hz, np.inf), singles[rank, 1]
            single[HALVES] = subharmonic_contrast_db(level, single[F1], 2.0)
            single[THIRDS] = subharmonic_contrast_db(level, single[F1], 3.0)
            if explained or _remove(evidence, first_hz, rest) < UNEXPLAINED:
                single[COMPLETE] = 1
                explained = explained or (rank == 0 and first_hz > WIDEST_BEAT_HZ and fundamental[_bin(first_hz)] > 0)
                continue
            _best_series(rest, fundamental, -SINUSOID_COST, partners)
            room = len(pairs) + PARTNERS
            for second_hz in partners[:, 0]:
                low, high = min(first_hz, second_hz), max(first_hz, second_hz)
                if len(pairs) < room and _may_pair(low, high):
                    pairs.append((low, high))

        last_pair, best_score = (0.0, 0.0), singles[0, 1] - STEADY_ENVELOPE_COST
        for index, (low, high) in enumerate(pairs):
            pair = found[frame, 1 + SINGLES + index]
            refined = _refine(evidence, peak_hz, low, high), _refine(evidence, peak_hz, high, low)
            steady = min(max(1 - 1.2 * _beating(transform[frame], low, high), 0), 1)
            score = _pair_score(evidence, fundamental, level, low, high) - STEADY_ENVELOPE_COST * steady
            pair[F1], pair[F2], pair[SCORE] = *refined, score
            if score > best_score:
                last_pair, best_score = refined, score


@kernel
def _bin(frequency_hz: float) -> int:
    return int(frequency_hz / BIN_HZ + 0.5)


@kernel
def _is_partial(frequency_hz: float, fundamental_hz: float) -> bool:
    return abs(frequency_hz - max(np.rint(frequency_hz / fundamental_hz), 1) * fundamental_hz) < LINE_REACH_HZ


@kernel
def _may_pair(low_hz: float, high_hz: float) -> bool:
    ratio = high_hz / low_hz
    return low_hz <= HIGHEST_PAIR_HZ and RATIO_RANGE[0] < ratio < RATIO_RANGE[1] and abs(ratio - 2) > OCTAVE_REACH


@kernel
def _best_series(evidence: Floats, fundamental: Floats, least: float, best: Floats) -> None:
    """Fill the rows of `best` with the frequency and score of the best series, or with 0 when they run out.

    A series' upper partials together score no less than `least`.
    """
    scores = np.empty(len(_GRID_HZ), np.float32)
    for step in range(len(scores)):
        first, upper = _PARTIAL_BINS[_FIRST_PARTIAL[step]], np.float32(0)
        for partial in _PARTIAL_BINS[_FIRST_PARTIAL[step] + 1 : _FIRST_PARTIAL[step + 1]]:
            upper += evidence[partial]
        scores[step] = fundamental[first] + evidence[first] + max(upper, least)
    peaks = np.empty(len(scores), np.int64)
    count = 0
    for step in range(1, len(scores) - 1):
        peaks[count] = step
        count += (scores[step] > scores[step - 1]) & (scores[step] >= scores[step + 1])
    for row in best:
        top, top_score = -1, IMPOSSIBLE
        for step in peaks[:count]:
            if scores[step] > top_score:
                top, top_score = step, scores[step]
        row[0], row[1] = _GRID_HZ[top] if top >= 0 else 0.0, top_score
        scores[max(top - APART + 1, 0) : top + APART] = IMPOSSIBLE


@kernel
def _remove(evidence: Floats, fundamental_hz: float, rest: Floats) -> float:
    """Put into `rest` what a series leaves unexplained, and return the most that is left."""
    for i in range(BINS):
        rest[i] = evidence[i]
    for number in range(1, int((TOP_HZ + LINE_REACH_HZ) / fundamental_hz) + 1):
        partial_hz = number * fundamental_hz
        rest[_bin(partial_hz - LINE_REACH_HZ) + 1 : _bin(partial_hz + LINE_REACH_HZ)] = 0
    most = 0.0
    for value in rest[_bin(LOWEST_HZ) :]:
        most = max(most, value)
    return most


@kernel
def _refine(evidence: Floats, peak_hz: Floats, fundamental_hz: float, other_hz: float) -> float:
    """The least-squares fundamental of the peaks that a series does not share with the other.

    Only those count that agree with its best peak, since a stray one among the high partials would outweigh the rest.
    """
    anchor_hz, best = fundamental_hz, 0.0
    moment, inertia = 0.0, 0.0
    for anchored in (False, True):
        for number in range(1, int(TOP_HZ / fundamental_hz) + 1):
            i = _bin(number * fundamental_hz)
            if evidence[i] <= 0 or _is_partial(number * fundamental_hz, other_hz):
                continue
            if not anchored and evidence[i] > best:
                anchor_hz, best = peak_hz[i] / number, evidence[i]
            if anchored and abs(peak_hz[i] / number / anchor_hz - 1) < AGREEMENT:
                moment += evidence[i] * peak_hz[i]
                inertia += evidence[i] * number
    return moment / inertia if inertia else fundamental_hz


@kernel
def _pair_score(evidence: Floats, fundamental: Floats, level_db: Floats, low_hz: float, high_hz: float) -> float:
    """The evidence for two series and their combination tones, with each shared line counted once."""
    low, high = _bin(low_hz), _bin(high_hz)
    stronger_hz, weaker_hz = (low_hz, high_hz) if level_db[low] >= level_db[high] else (high_hz, low_hz)
    score = fundamental[low] - SECOND_SERIES_COST - WIDE_PAIR_COST * (high_hz > 2 * low_hz)
    if _is_partial(high_hz, low_hz / 2):  # They may be the partials of one voice an octave below.
        score -= 2 * max(evidence[_bin(low_hz / 2)], 0)
    for number in range(1, int(TOP_HZ / stronger_hz) + 1):
        score += evidence[_bin(number * stronger_hz)]
    upper_partials = 0.0
    for number in range(1, int(TOP_HZ / weaker_hz) + 1):
        partial_hz = number * weaker_hz
        gain, nearest_hz = evidence[_bin(partial_hz)], max(np.rint(partial_hz / stronger_hz), 1) * stronger_hz
        if nearest_hz < TOP_HZ and _is_partial(partial_hz, stronger_hz):
            gain = max(gain - evidence[_bin(nearest_hz)], 0)
        if number == 1:
            score += gain
        else:
            upper_partials += gain
    score += max(upper_partials, -SINUSOID_COST)
    for lows, highs in COMBINATIONS:
        tone_hz = lows * low_hz + highs * high_hz
        if 30 < tone_hz < TOP_HZ and not _is_partial(tone_hz, low_hz) and not _is_partial(tone_hz, high_hz):
            score += COMBINATION_WEIGHT * max(evidence[_bin(tone_hz)], 0)
    comparable = max(1 - abs(level_db[low] - level_db[high]) / COMPARABLE_DB, -1.5)
    if comparable > 0:
        comparable *= min(max(3 * min(evidence[low], evidence[high]), 0), 1)
    return float(score + comparable)


@kernel
def _beating(transform: Complexes, low_hz: float, high_hz: float) -> float:
    """About 1 if two close lines sound at once, and about 0 if they are one partial under vibrato or a pitch break.

    Two tones make the envelope beat at their distance, and a tone that only changes its frequency does not. The
    envelope's component at a distance is the spectrum's autocorrelation at that lag, in which the pairs of
    sidebands of frequency modulation cancel.
    """
    near_hz = max(np.rint(high_hz / low_hz), 1) * low_hz
    if abs(high_hz - near_hz) > min(VIBRATO_REACH * near_hz, low_hz / 3):
        return 1.0
    number = np.ceil(1.6 * LINE_REACH_HZ / abs(high_hz - near_hz))  # The first partials that the window parts.
    distance_hz = number * abs(high_hz - near_hz)
    centre, lag = _bin(number * min(high_hz, near_hz)), _bin(distance_hz)
    reach = _bin(min(distance_hz + 12, max((low_hz - distance_hz) / 2, 10)))
    band, own = 0j, 0j
    for i in range(max(centre - reach, 0), min(centre + reach + 1, BINS - lag)):
        product = transform[i + lag] * transform[i].conjugate()
        band += product
        if abs(i - centre) <= 4:
            own += product
    return (band * own.conjugate()).real / (own.real**2 + own.imag**2 + 1e-60)
