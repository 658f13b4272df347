"""The measures of a held vowel. None needs cycle marks, and none depends on the recording's level or length."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from voxfold_audio.measures import phonation
from voxfold_audio.recording.quality import pause_frames
from voxfold_audio.recording.sound import Sound
from voxfold_audio.recording.spectra import Band, Spectra
from voxfold_audio.vowel import course
from voxfold_audio.vowel.background import HIGH_BANDS, LOW_BANDS, MID_BAND, background_share
from voxfold_audio.vowel.bands import band_statistics, filter_levels_db
from voxfold_audio.vowel.echo import STRONG_DB, echo_cues, echo_db
from voxfold_audio.vowel.frames import STEP_S, Frames, changes, compare_periods, frame_times_s
from voxfold_phonation.arrays import Floats
from voxfold_phonation.spans import Span, SpanKind

VOICE_BAND, HIGH_BAND = (75, 3400), (5000, 7000)
LEAST_BANDWIDTH_HZ = 3300
FLUTTER_FRAMES, WANDER_FRAMES = 2, 10
SHORTEST_S = 0.3
LEAST_PITCHED_SHARE = 0.8
"""Of a vowel, for its course to be followed."""
FEWEST_VALUES = 5
MOST_BACKGROUND_SHARE = 0.5
NOISE_BANDS = (*LOW_BANDS, MID_BAND, *HIGH_BANDS)


@dataclass(frozen=True)
class HeldVowel:
    """A value is None where it cannot be measured, and `absent` then holds the reason under the field's name."""

    duration_s: float | None = None
    f0_hz: float | None = None
    mid_hnr_db: float | None = None
    flutter_cents: float | None = None
    wander_cents: float | None = None
    h1_h2_db: float | None = None
    high_noise_db: float | None = None
    background_share: float | None = None
    echo_db: float | None = None
    drift_cents: float | None = None
    bands: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """Each of BAND_STATISTICS, from the lowest band up. Of several trials, the longest one's."""
    absent: dict[str, str] = field(default_factory=dict)

    @property
    def echoing(self) -> bool:
        return self.echo_db is not None and self.echo_db >= STRONG_DB


VOWEL_NAMES = tuple(entry.name for entry in fields(HeldVowel) if entry.name not in ("absent", "bands"))


@dataclass(frozen=True)
class Tremor:
    """A vibrato or a tremor, which the sound alone cannot tell apart. An extent is from the middle to a crest."""

    rate_hz: float
    extent_cents: float | None
    extent_db: float | None
    regular: bool
    """Whether its movement of pitch was undone before the vowel was measured."""


def measure_vowel(sound: Sound, spans: Sequence[Span], *, gliding: bool = False) -> tuple[HeldVowel, Tremor | None]:
    """Measure the spans of one trial, which must be in order of time."""
    regular = [span for span in spans if span.kind is SpanKind.REGULAR]
    parts: defaultdict[str | Band, list[Floats]] = defaultdict(list)
    tremors, levels_db = [], []
    for stretch in phonation.stretches(spans):
        for start_s, piece in phonation.pieces(sound.samples, sound.rate_hz, *stretch):
            if not len(times_s := frame_times_s(len(piece) / sound.rate_hz)):
                continue
            frames = compare_periods(piece, sound.rate_hz, times_s, _pitch_hz(spans, start_s + times_s))
            steady, tremor, drift_cents = _steadied(piece, sound.rate_hz, frames, gliding)
            tremors += [(len(piece), tremor)] if tremor else []
            levels_db.append(filter_levels_db(steady))
            # A second oscillator makes beats of its own.
            alone_hz = frames.f0_hz + 0 * _pitch_hz(regular, start_s + times_s)
            found = _frame_values(steady) | echo_cues(frames, alone_hz) | {"drift_cents": np.array([drift_cents])}
            for name, values in found.items():
                parts[name].append(values[np.isfinite(values)])
    tremor = max(tremors, key=lambda each: each[0])[1] if tremors else None
    return _summary(sound, {name: np.concatenate(values) for name, values in parts.items()}, levels_db), tremor


def _steadied(piece: Floats, rate_hz: int, frames: Frames, gliding: bool) -> tuple[Frames, Tremor | None, float]:
    """The frames of the piece without its course, its tremor and its drift."""
    times_s, drift_cents = frame_times_s(len(piece) / rate_hz), 0.0
    in_level = in_pitch = None
    if (pitched := np.isfinite(frames.f0_hz)).mean() >= LEAST_PITCHED_SHARE and len(times_s) > FEWEST_VALUES:
        cents = np.interp(times_s, times_s[pitched], 1200 * np.log2(frames.f0_hz[pitched]))
        in_level = course.find_swing(frames.whole.level_db(VOICE_BAND), course.LEAST_DB)
        in_pitch = course.find_swing(cents, course.LEAST_CENTS)
        undone, drift_cents = course.smooth_course(cents, in_pitch, gliding=gliding)
        if undone.any():
            piece, moved_s = course.straightened(piece, rate_hz, times_s, undone)
            if len(times_s := frame_times_s(len(piece) / rate_hz)):
                nearest = np.rint(np.interp(times_s, moved_s, np.arange(len(moved_s)))).astype(int)
                frames = compare_periods(piece, rate_hz, times_s, (frames.f0_hz * 2 ** (-undone / 1200))[nearest])
    extent_cents, extent_db = (each.extent if each else None for each in (in_pitch, in_level))
    main = in_pitch or in_level
    tremor = Tremor(main.rate_hz, extent_cents, extent_db, main.share >= course.REGULAR_SHARE) if main else None
    return frames, tremor, drift_cents


def _summary(sound: Sound, series: dict[str | Band, Floats], levels_db: Sequence[Floats]) -> HeldVowel:
    if sound.quality.bandwidth_hz < LEAST_BANDWIDTH_HZ:
        return no_vowel(_too_narrow(sound))
    duration_s = len(series.get("high_noise_db", ())) * STEP_S
    if duration_s < SHORTEST_S:
        return no_vowel(f"The vowel is held for less than {SHORTEST_S} s.")
    usual = {name: float(np.median(values)) for name, values in series.items() if len(values) >= FEWEST_VALUES}
    usual["mid_hnr_db"] = float(series["mid_hnr_db"].mean())  # A rough part must count, even if it is the smaller one.
    usual["drift_cents"] = float(series["drift_cents"].max())
    noise_db: dict[Band, float] = {band: usual[band] for band in NOISE_BANDS}
    pauses = Spectra.of(pause_frames(sound.samples, sound.rate_hz, sound.spans), sound.rate_hz)
    mid, high = (background_share(band, noise_db, pauses, sound.quality.bandwidth_hz) for band in (MID_BAND, HIGH_BAND))
    found = {name: usual.get(name) for name in VOWEL_NAMES}
    found |= {"duration_s": duration_s, "background_share": mid, "echo_db": echo_db(usual)}
    absent = {
        name: "Too little of the vowel is unbroken and has a pitch." for name, value in found.items() if value is None
    }
    if found["echo_db"] is None:
        absent["echo_db"] = "Too little of the vowel is regular."
    if mid is None:
        absent["background_share"] = "The recording has too narrow a band, and no pause, to show its background."
    if sound.quality.bandwidth_hz < HIGH_BAND[1]:
        absent["high_noise_db"] = _too_narrow(sound)
    elif high is None or high > MOST_BACKGROUND_SHARE:
        absent["high_noise_db"] = "The noise in this band cannot be told from the recording's background."
    bands = band_statistics(levels_db, sound.quality.bandwidth_hz)
    return HeldVowel(**{name: value for name, value in found.items() if name not in absent}, bands=bands, absent=absent)


def no_vowel(reason: str) -> HeldVowel:
    return HeldVowel(absent=dict.fromkeys(VOWEL_NAMES, reason))


def _too_narrow(sound: Sound) -> str:
    return f"The recording holds sound only up to {sound.quality.bandwidth_hz:.0f} Hz."


def _pitch_hz(spans: Sequence[Span], times_s: Floats) -> Floats:
    pitch_hz = np.full(len(times_s), np.nan)
    for span in spans:
        if len(span.f1_track_hz) and span.start_s <= times_s[-1] and span.end_s > times_s[0]:
            inside = (times_s >= span.start_s) & (times_s < span.end_s)
            pitch_hz[inside] = np.interp(times_s[inside], span.times_s, span.f1_track_hz)
    return pitch_hz


def _frame_values(frames: Frames) -> dict[str | Band, Floats]:
    """Each measure and each band's noise, frame by frame. NaN stands where the frame lacks a pitch."""
    f0_hz = frames.f0_hz
    mid_hnr_db = frames.whole.level_db(MID_BAND) - frames.aperiodic.level_db(MID_BAND)
    cents = 1200 * np.log2(f0_hz)
    return {
        "f0_hz": f0_hz,
        "mid_hnr_db": np.where(np.isnan(frames.f0_hz), 0, mid_hnr_db),
        "flutter_cents": changes(cents, FLUTTER_FRAMES, order=2),
        "wander_cents": changes(cents, WANDER_FRAMES),
        "h1_h2_db": frames.partial_db(1) - frames.partial_db(2) + 0 * f0_hz,
        "high_noise_db": frames.aperiodic.level_db(HIGH_BAND) - frames.whole.level_db(VOICE_BAND),
        **{band: frames.aperiodic.level_db(band) for band in NOISE_BANDS},
    }
