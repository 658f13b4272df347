"""A vowel as other clinics would have recorded it."""

import numpy as np
from scipy import fft, signal

from test_support import sounds
from training import chains


def through(samples, rate_hz, response, microphone):
    """`response` is a room's, and `microphone` takes frequencies to gains."""
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    spectrum = fft.rfft(samples, size) * fft.rfft(response, size) * microphone(fft.rfftfreq(size, 1 / rate_hz))
    return fft.irfft(spectrum, size)[: len(samples)]


def copy(random, samples, rate_hz):
    """A file's bytes."""
    has_pauses, power = random.random() < 0.4, samples.var()
    samples = np.pad(samples - samples.mean(), has_pauses * rate_hz // 2)
    response = chains.room(random, rate_hz, random.uniform(-22, 1)) if random.random() < 0.7 else np.ones(1)
    deviation_db, before = random.choice([1, 3]), samples.var()
    samples = through(samples, rate_hz, response, lambda bins_hz: chains.microphone(random, bins_hz, deviation_db))
    level = np.sqrt(power * samples.var() / before)
    if random.random() < 0.6:
        samples = samples + chains.noise(random, len(samples), rate_hz) * level * 10 ** (-random.uniform(25, 55) / 20)
    if random.random() < 0.15:
        return chains.coded(random, samples, rate_hz, least_kilobits=32)
    if random.random() < 0.1:
        samples, rate_hz = signal.resample_poly(samples, 16_000, rate_hz), 16_000
    return sounds.saved(0.5 * samples / np.abs(samples).max(), rate_hz)
