"""Sustained vowels with known truth: one or two glottal oscillators, breath noise and a vocal tract.

The additive and modulative models are those of Aichinger (2014), section 4.1.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.signal import sosfilt

from voxfold_phonation.arrays import Floats
from voxfold_phonation.course import Course
from voxfold_phonation.resampling import resample
from voxfold_phonation.spans import Span, SpanKind


class Model(StrEnum):
    """What happens between a voice's onset and offset; outside them it is regular."""

    REGULAR = "regular"
    ADDITIVE = "additive"
    """A second oscillator at f2 is added, and their product gives combination tones."""
    MODULATIVE = "modulative"
    """One oscillator's amplitude and frequency swing at the beat frequency f2 - f1."""
    SUBHARMONIC = "subharmonic"
    """The same swing, locked to every second or third cycle."""


class Vowel(StrEnum):
    A = "a"
    E = "e"
    I = "i"  # noqa: E741
    O = "o"  # noqa: E741
    U = "u"
    SCHWA = "schwa"


# Round figures for an adult tract, between a man's and a woman's.
FORMANTS_HZ = {
    Vowel.A: (760, 1200, 2650, 3600),
    Vowel.E: (450, 2050, 2700, 3600),
    Vowel.I: (300, 2400, 3100, 3700),
    Vowel.O: (480, 850, 2600, 3500),
    Vowel.U: (340, 850, 2450, 3500),
    Vowel.SCHWA: (520, 1550, 2550, 3550),
}
HIGHER_FORMANTS_HZ = range(4600, 13_000, 1100)
"""Those of a uniform tube. Without them the spectrum would end at 5 kHz, as no real voice's does."""
FORMANT_WIDTHS_HZ = (110, 120, 170, 250, *(hz // 8 for hz in HIGHER_FORMANTS_HZ))
OPENING_SHARE, CLOSING_SHARE = 0.42, 0.22
"""Shares of the cycle in Rosenberg's trigonometric flow pulse."""
OVERSAMPLING = 4
"""The pulse has a corner at closure, whose partials would otherwise fold back."""
RAMP_S = 0.02
PEAK = 0.5
FREQUENCY_RANGE_HZ = (40, 2000)
RATE_RANGE_HZ = (8000, 96000)


@dataclass(frozen=True, kw_only=True)
class Voice(Course):
    """The recipe of a synthetic vowel."""

    model: Model = Model.REGULAR
    f2_hz: float | None = None
    """The second frequency of an additive or modulative voice."""
    divisor: int = 2
    """A subharmonic voice has lines at f1 / divisor."""
    second_db: float = -3
    """The second oscillator's level against the first; for the other models, the depth of the swing."""
    combination_db: float | None = -15
    """The level of the product of two added oscillators; None for no combination tones."""
    duration_s: float = 2
    snr_db: float = 28
    vowel: Vowel = Vowel.A

    def _rules(self) -> dict[str, bool]:
        low, high = FREQUENCY_RANGE_HZ
        free = self.model in (Model.ADDITIVE, Model.MODULATIVE)
        return {
            f"the {self.model} model needs a second frequency, other than the first": (
                not free or self.f2_hz not in (None, self.f1_hz)
            ),
            f"the {self.model} model takes no second frequency": free or self.f2_hz is None,
            f"frequencies must be {low} to {high} Hz": all(
                low <= hz <= high for hz in (self.f1_hz, self.f2_hz) if hz is not None
            ),
            "the divisor must be 2 or 3": self.divisor in (2, 3),
            "the second oscillator and the combination tones must be at 0 dB or less": (
                self.second_db <= 0 and (self.combination_db or 0) <= 0
            ),
            **super()._rules(),
            "the signal-to-noise ratio must be -60 dB or more": self.snr_db >= -60,
        }


@dataclass(frozen=True, eq=False)
class Synthesis:
    """A synthetic vowel and its truth. `first` and `second` are the oscillators' own parts of `samples`."""

    samples: Floats
    rate_hz: int
    spans: list[Span]
    first: Floats
    second: Floats


EXAMPLES = {
    "regular": Voice(f1_hz=120),
    "vibrato": Voice(f1_hz=220, vibrato_percent=3),
    "two-oscillators": Voice(model=Model.ADDITIVE, f1_hz=190, f2_hz=245, onset_s=0.6, offset_s=1.5),
    "period-doubling": Voice(model=Model.SUBHARMONIC, f1_hz=200, second_db=-12, onset_s=1),
}


def synthesise(voice: Voice, *, rate_hz: int = 44100, seed: int = 0) -> Synthesis:
    """Render a voice. The same seed gives the same samples."""
    random = np.random.default_rng(seed)
    times_s = flow_times_s(voice.duration_s, rate_hz)
    count = len(times_s) // OVERSAMPLING
    gate = _gate(times_s, voice.onset_s or -math.inf, voice.end_s if voice.end_s < voice.duration_s else math.inf)
    depth = 10 ** (voice.second_db / 20)

    def radiate(flow: Floats) -> Floats:
        return _radiate(flow, rate_hz, voice.vowel)

    cycles = _cycles(voice, voice.f1_hz, times_s, random)
    flow = _flow(cycles)
    first = radiate(flow)
    second, rest = np.zeros(count), np.zeros(count)
    if voice.model is Model.ADDITIVE and voice.f2_hz is not None:
        other = _flow(_cycles(voice, voice.f2_hz, times_s, random))
        second = _at_level(radiate(other), first, voice.second_db) * gate[::OVERSAMPLING]
        if voice.combination_db is not None:
            product = radiate((flow - flow.mean()) * (other - other.mean()))
            rest = _at_level(product, first, voice.combination_db) * gate[::OVERSAMPLING]
    elif voice.model is not Model.REGULAR:
        ratio = 1 / voice.divisor if voice.f2_hz is None else voice.f2_hz / voice.f1_hz - 1
        swing = depth * gate * np.sin(2 * np.pi * ratio * cycles)
        # A swing of 1 takes the amplitude to zero, and moves a pulse by a twentieth of a cycle.
        second = radiate(_flow(cycles + swing / 20) * (1 + swing)) - first

    samples = first + second + rest + _at_level(radiate(_breath(flow, random)), first, -voice.snr_db)
    envelope = _gate(times_s[::OVERSAMPLING], RAMP_S / 2, voice.duration_s - RAMP_S / 2)
    envelope *= PEAK / np.abs(samples).max()
    whole, *parts = ((part * envelope).astype(np.float32) for part in (samples, first, second))
    return Synthesis(whole, rate_hz, _true_spans(voice), *parts)


def flow_times_s(duration_s: float, rate_hz: int) -> Floats:
    """The instants at which the glottal flow is needed for sound at this rate."""
    if not RATE_RANGE_HZ[0] <= rate_hz <= RATE_RANGE_HZ[1]:
        raise ValueError(f"the sampling rate must be {RATE_RANGE_HZ[0]} to {RATE_RANGE_HZ[1]} Hz")
    return np.arange(round(duration_s * rate_hz) * OVERSAMPLING) / (rate_hz * OVERSAMPLING)


def sound_of_flow(flow: Floats, rate_hz: int, *, vowel: Vowel, snr_db: float, seed: int = 0) -> Floats:
    """The vowel, with breath noise, that a glottal flow makes. The flow is at `flow_times_s`, in any unit."""
    voiced = _radiate(flow, rate_hz, vowel)
    breath = _radiate(_breath(flow / flow.max(), np.random.default_rng(seed)), rate_hz, vowel)
    samples = voiced + _at_level(breath, voiced, -snr_db)
    return np.asarray(samples * PEAK / np.abs(samples).max(), np.float32)


def _radiate(flow: Floats, rate_hz: int, vowel: Vowel) -> Floats:
    return _vocal_tract(resample(np.gradient(flow), rate_hz * OVERSAMPLING, rate_hz), rate_hz, vowel)


def _breath(flow: Floats, random: np.random.Generator) -> Floats:
    return np.cumsum(random.standard_normal(len(flow)) * (0.5 + flow))


def _gate(times_s: Floats, start_s: float, end_s: float) -> Floats:
    inside_s: Floats = np.minimum(times_s - start_s, end_s - times_s)
    return np.clip(0.5 + inside_s / RAMP_S, 0, 1)


def _cycles(voice: Voice, frequency_hz: float, times_s: Floats, random: np.random.Generator) -> Floats:
    """The oscillator's phase, in cycles."""
    steady = np.cumsum(voice.vibrato(times_s)) * frequency_hz * times_s[1] + random.random()
    return jittered(steady, voice.jitter_percent, random)


def jittered(steady: Floats, jitter_percent: float, random: np.random.Generator) -> Floats:
    """A rising phase, in cycles, with each cycle's length changed at random."""
    # Local jitter is the mean difference of neighbouring periods: 2 / sqrt(pi) times their standard deviation.
    deviation = jitter_percent / 100 * math.sqrt(math.pi) / 2
    periods = np.maximum(1 + deviation * random.standard_normal(2 * math.ceil(steady[-1]) + 2), 0.5)
    return np.asarray(np.interp(steady, np.cumsum(periods) - periods[0], np.arange(len(periods))))


def _flow(cycles: Floats) -> Floats:
    # Cycles run from closure to closure, which excites the tract.
    phase: Floats = (cycles + OPENING_SHARE + CLOSING_SHARE) % 1
    opening = 0.5 - 0.5 * np.cos(np.pi * phase / OPENING_SHARE)
    closing = np.cos(np.pi / 2 * np.minimum((phase - OPENING_SHARE) / CLOSING_SHARE, 1))
    return np.where(phase < OPENING_SHARE, opening, closing)


def _vocal_tract(source: Floats, rate_hz: int, vowel: Vowel) -> Floats:
    sections = []
    for centre_hz, width_hz in zip((*FORMANTS_HZ[vowel], *HIGHER_FORMANTS_HZ), FORMANT_WIDTHS_HZ, strict=True):
        if centre_hz < 0.46 * rate_hz:
            radius = math.exp(-math.pi * width_hz / rate_hz)
            poles = [1, -2 * radius * math.cos(2 * math.pi * centre_hz / rate_hz), radius**2]
            sections.append([sum(poles), 0, 0, *poles])
    return sosfilt(np.array(sections), source.astype(np.float64))


def _at_level(part: Floats, reference: Floats, level_db: float) -> Floats:
    gain: float = 10 ** (level_db / 20) * reference.std() / part.std()
    return part * gain


def _true_spans(voice: Voice) -> list[Span]:
    if voice.model is Model.REGULAR:
        return voice.true_spans(SpanKind.REGULAR)
    if voice.f2_hz is None:
        return voice.true_spans(SpanKind.SUBHARMONIC, voice.f1_hz, voice.f1_hz / voice.divisor)
    return voice.true_spans(SpanKind.DIPLOPHONIC, *sorted((voice.f1_hz, voice.f2_hz)))
