"""The last test of a track: whether it follows an oscillator or chance peaks."""

import numpy as np

from voxfold_audio.spans.candidates import LOWEST_HZ, VIBRATO_REACH
from voxfold_audio.spans.run import Run
from voxfold_audio.spans.spectra import LINE_REACH_HZ, TOP_HZ
from voxfold_phonation.arrays import Floats

PARTIALS = np.arange(1, 17)
ROUGHEST_TRACK = 0.018
"""Mean second difference of log frequency. A track that follows noise is rougher."""
HIGH_HZ, HIGH_PENALTY = 600.0, 3.0
"""Noise in a formant rings like a high fundamental, and wanders by a smaller share of its frequency."""
OWN_PARTIALS_DB = (12.5, 9.5)
"""Each oscillator's two clearest upper partials must stand this far above the floor."""
WEAKEST_DB = ((0.18, 0.2), (-8.0, -14.0))
"""Durations, and at each the least strength of the partials that an oscillator does not share. A brief, weak series is
more often somebody else's word."""
LONE_FUNDAMENTAL_DB = (20.0, 31.0)
"""In a breathy voice only the fundamentals show. They must be close, strong and lasting, and this clear: the first
figure for a perfectly smooth track, the second for the roughest."""
LONE_SERIES_DB = (14.0, 28.0)
"""The same for a single fundamental."""
LONE_RATIO, LONE_S = 1.7, 0.24
LONE_WEAKEST_DB = ((28.0, 36.0), (-8.5, -12.5))
"""Heights above the floor, and the least strength at each: a clearer line may be weaker, if it lasts LASTING_S."""
LASTING_S = 0.36
LEAST_PERIODICITY = 0.55
"""Where noise is as strong as the voice, the periodicity is 0.5, and a little more at its best lag."""
OCTAVE_BELOW_DB = 10.0
MACHINE_SPREAD = 0.001
"""The interquartile range of a machine's log frequency is under this, and under a third of a voice's."""
VALLEY_DB = 4.0
"""Between the partials of a close pair. A wide vibrato in a reverberant room fills that space."""


def follows_noise(run: Run, f1_hz: Floats, divisor: int) -> bool:
    """Whether a single series is the lesser part of the sound, or a rough line such as a band of noise gives."""
    # A high voice's period is too few samples long for the correlation to be read between them.
    if f1_hz.mean() < HIGH_HZ and max(run.periodicity(f1_hz / n) for n in {1, divisor}) < LEAST_PERIODICITY:
        return True
    roughness = _roughness(f1_hz)
    heights_db = run.heights_db(f1_hz, PARTIALS[: max(int(TOP_HZ / f1_hz.max()), 1)])
    faint = heights_db[0] < np.interp(roughness, (0, ROUGHEST_TRACK), LONE_SERIES_DB)
    return bool(faint and heights_db[1:].max(initial=0) < OWN_PARTIALS_DB[1])


def is_second_partial(run: Run, track_hz: Floats, other_hz: Floats) -> bool:
    """Whether a track follows a weak oscillator's second partial, lifted by a formant, and not its fundamental."""
    half_hz = track_hz / 2
    if np.median(half_hz) < LOWEST_HZ or not 1 / 1.9 < np.median(half_hz / other_hz) < 1 / (1 + VIBRATO_REACH / 2):
        return False
    odd = PARTIALS[:5:2]
    levels_db = run.levels_db(half_hz, odd)
    flanks_db = np.maximum(*(run.levels_db(half_hz, odd + side * LINE_REACH_HZ / half_hz.mean()) for side in (-1, 1)))
    clear = (run.own_heights_db(np.outer(half_hz, odd), other_hz) > OWN_PARTIALS_DB[0]) & (
        levels_db > flanks_db + VALLEY_DB
    )
    strong = levels_db[0] > run.levels_db(track_hz, PARTIALS[:1])[0] - OCTAVE_BELOW_DB
    return bool(clear[0] and strong and clear[1:].any())


def is_machine_tone(run: Run, track_hz: Floats, voice_hz: Floats) -> bool:
    """Whether a track is a pure tone that holds its frequency while the voice beside it wavers."""
    spread, voice_spread = log_spread(track_hz), log_spread(voice_hz)
    if run.duration_s < LASTING_S or spread > min(MACHINE_SPREAD, voice_spread / 3):
        return False
    return bool(np.sort(run.own_heights_db(np.outer(track_hz, PARTIALS[1:]), voice_hz))[-2] < OWN_PARTIALS_DB[0])


def has_two_oscillators(run: Run, f1_hz: Floats, f2_hz: Floats) -> bool:
    """Whether both tracks, the lower first, are oscillators beyond doubt."""
    roughness = max(_roughness(f1_hz), _roughness(f2_hz)) * (HIGH_PENALTY if f1_hz.mean() > HIGH_HZ else 1)
    if roughness > ROUGHEST_TRACK or _is_vibrato(run, f1_hz, f2_hz):
        return False
    both_ways = ((f1_hz, f2_hz), (f2_hz, f1_hz))
    heights_db = np.array([run.own_heights_db(np.outer(own, PARTIALS), other) for own, other in both_ways])
    partials_db = [run.own_power_db(np.outer(own, PARTIALS), other) for own, other in both_ways]
    # An oscillator that modulates the other shows its strength in sidebands of the other's partials.
    sidebands_db = [run.own_power_db(np.outer(other, PARTIALS - 1) + own[:, None], other) for own, other in both_ways]
    own_partials = (
        min(partials_db) >= np.interp(run.duration_s, *WEAKEST_DB)
        and (np.sort(heights_db[:, 1:])[:, :-3:-1] >= OWN_PARTIALS_DB).all()
    )
    lasting_height_db = heights_db[:, 0].min() if run.duration_s >= LASTING_S else 0
    lone_fundamentals = (
        heights_db[:, 0].min() >= np.interp(roughness, (0, ROUGHEST_TRACK), LONE_FUNDAMENTAL_DB)
        and np.median(f2_hz / f1_hz) <= LONE_RATIO
        and np.maximum(partials_db, sidebands_db).min() >= np.interp(lasting_height_db, *LONE_WEAKEST_DB)
        and run.duration_s >= LONE_S
    )
    return bool(own_partials or lone_fundamentals)


def log_spread(track_hz: Floats) -> float:
    """The interquartile range of log frequency."""
    return float(np.ptp(np.quantile(np.log(track_hz), (0.25, 0.75))))


def _roughness(track_hz: Floats) -> float:
    return float(np.abs(np.diff(np.log(track_hz), 2)).mean())


def _is_vibrato(run: Run, f1_hz: Floats, f2_hz: Floats) -> bool:
    """Whether two close series are the turning points of one that swings between them."""
    low_hz, distance_hz = np.median(f1_hz), np.median(f2_hz - f1_hz)
    parted = PARTIALS[(PARTIALS * distance_hz > 3 * LINE_REACH_HZ) & (PARTIALS * distance_hz < 0.7 * low_hz)]
    parted = parted[parted * (low_hz + distance_hz) < TOP_HZ]
    if distance_hz > VIBRATO_REACH * low_hz or not len(parted):
        return False
    lower_db, middle_db, upper_db = (run.levels_db(hz, parted) for hz in (f1_hz, (f1_hz + f2_hz) / 2, f2_hz))
    return bool(np.median((lower_db + upper_db) / 2 - middle_db) < VALLEY_DB)
