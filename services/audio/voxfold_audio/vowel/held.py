"""The measures of a held /a/. None needs cycle marks, and none depends on the recording's level or length."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np
from scipy.ndimage import median_filter

from voxfold_audio.measures import phonation
from voxfold_audio.recording.quality import pause_frames
from voxfold_audio.recording.sound import Sound
from voxfold_audio.recording.spectra import Band, Spectra, decibels
from voxfold_audio.vowel.background import HIGH_BANDS, LOW_BANDS, MID_BAND, background_share
from voxfold_audio.vowel.echo import STRONG_DB, echo_cues, echo_db
from voxfold_audio.vowel.frames import STEP_S, Frames, changes, compare_periods, frame_times_s
from voxfold_phonation.arrays import Bools, Floats
from voxfold_phonation.spans import Span, SpanKind

VOICE_BAND, HIGH_BAND = (75, 3400), (5000, 7000)
LEAST_BANDWIDTH_HZ = 3300
FLUTTER_FRAMES, WANDER_FRAMES = 2, 10
OPEN_VOWEL: tuple[tuple[Band, Band, float], ...] = (((700, 1500), (1800, 3400), 5.0), ((1000, 1500), (75, 500), -30.0))
"""In /a/, each first band lies at least this many dB above its second. The first rule leaves out /e/, /i/ and hiss,
and the second /u/ and humming. Real /a/ lies 5 dB or more inside them, and real /i/ 10 dB or more outside."""
VOWEL_FRAMES = 11
SHORTEST_S = 0.3
BURST_S, BURST_DB_PER_S = 1.0, 22.0
"""A sound that is shorter, and fades faster, is a cough or a call. Short real vowels fade by up to 19 dB a second."""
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
    absent: dict[str, str] = field(default_factory=dict)

    @property
    def echoing(self) -> bool:
        return self.echo_db is not None and self.echo_db >= STRONG_DB


VOWEL_NAMES = tuple(entry.name for entry in fields(HeldVowel) if entry.name != "absent")


def measure_vowel(sound: Sound, spans: Sequence[Span]) -> HeldVowel:
    """Measure the /a/ among the spans of sustained vowels, which must be in order of time."""
    if spans and sound.quality.bandwidth_hz < LEAST_BANDWIDTH_HZ:
        return _nothing(_too_narrow(sound))
    regular = [span for span in spans if span.kind is SpanKind.REGULAR]
    parts: defaultdict[str | Band, list[Floats]] = defaultdict(list)
    for stretch in phonation.stretches(spans):
        for start_s, piece in phonation.pieces(sound.samples, sound.rate_hz, *stretch):
            times_s = frame_times_s(len(piece) / sound.rate_hz)
            if len(times_s) and not _is_burst(piece, sound.rate_hz):
                frames = compare_periods(piece, sound.rate_hz, times_s, _pitch_hz(spans, start_s + times_s))
                alone = np.isfinite(_pitch_hz(regular, start_s + times_s))
                for name, values in _frame_values(frames, alone).items():
                    parts[name].append(values[np.isfinite(values)])
    if not parts:
        return _nothing("The recording has no sustained vowel.")
    series = {name: np.concatenate(values) for name, values in parts.items()}
    duration_s = len(series["high_noise_db"]) * STEP_S
    if duration_s < SHORTEST_S:
        return _nothing(f"The recording has no /a/, as in 'father', that is held for {SHORTEST_S} s.")

    usual = {name: float(np.median(values)) for name, values in series.items() if len(values) >= FEWEST_VALUES}
    usual["mid_hnr_db"] = float(series["mid_hnr_db"].mean())  # A rough part must count, even if it is the smaller one.
    noise_db: dict[Band, float] = {band: usual[band] for band in NOISE_BANDS}
    pauses = Spectra.of(pause_frames(sound.samples, sound.rate_hz, sound.spans), sound.rate_hz)
    if "f0_hz" not in usual and duration_s < BURST_S and len(pauses.power):
        return _nothing("The sound has no pitch and is over within a second, as a cough is.")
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
    return HeldVowel(**{name: value for name, value in found.items() if name not in absent}, absent=absent)


def _nothing(reason: str) -> HeldVowel:
    return HeldVowel(absent=dict.fromkeys(VOWEL_NAMES, reason))


def _too_narrow(sound: Sound) -> str:
    return f"The recording holds sound only up to {sound.quality.bandwidth_hz:.0f} Hz."


def _is_burst(piece: Floats, rate_hz: int) -> bool:
    third = len(piece) // 3
    fade_db = decibels(piece[:third].var()) - decibels(piece[-third:].var())
    return bool(len(piece) < BURST_S * rate_hz and fade_db > BURST_DB_PER_S * 2 * third / rate_hz)


def _pitch_hz(spans: Sequence[Span], times_s: Floats) -> Floats:
    pitch_hz = np.full(len(times_s), np.nan)
    for span in spans:
        if len(span.f1_track_hz) and span.start_s <= times_s[-1] and span.end_s > times_s[0]:
            inside = (times_s >= span.start_s) & (times_s < span.end_s)
            pitch_hz[inside] = np.interp(times_s[inside], span.times_s, span.f1_track_hz)
    return pitch_hz


def _frame_values(frames: Frames, regular: Bools) -> dict[str | Band, Floats]:
    """Each measure and each band's noise, frame by frame. NaN stands where the frame is no /a/ or lacks a pitch."""
    in_vowel = np.where(_is_open(frames), 0, np.nan)
    f0_hz = frames.f0_hz + in_vowel
    mid_hnr_db = frames.whole.level_db(MID_BAND) - frames.aperiodic.level_db(MID_BAND)
    cents = 1200 * np.log2(f0_hz)
    return {
        "f0_hz": f0_hz,
        "mid_hnr_db": np.where(np.isnan(frames.f0_hz), 0, mid_hnr_db) + in_vowel,
        "flutter_cents": changes(cents, FLUTTER_FRAMES, order=2),
        "wander_cents": changes(cents, WANDER_FRAMES),
        "h1_h2_db": frames.partial_db(1) - frames.partial_db(2) + 0 * f0_hz,
        "high_noise_db": frames.aperiodic.level_db(HIGH_BAND) - frames.whole.level_db(VOICE_BAND) + in_vowel,
        **{band: frames.aperiodic.level_db(band) + in_vowel for band in NOISE_BANDS},
        **echo_cues(frames, np.where(regular, f0_hz, np.nan)),  # A second oscillator makes beats of its own.
    }


def _is_open(frames: Frames) -> Bools:
    margins_db = [
        frames.whole.level_db(first) - frames.whole.level_db(second) - least for first, second, least in OPEN_VOWEL
    ]
    return np.asarray(median_filter(np.min(margins_db, axis=0), VOWEL_FRAMES) > 0)
