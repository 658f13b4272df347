"""What lies between a mouth and a file: rooms, microphones, noise, noise suppressors and codecs."""

import io
from functools import cache

import av
import numpy as np
import soundfile
from scipy import fft, signal

from test_support import rooms, sounds, voices
from voxfold_phonation.resampling import resample

TRAINING_ROOMS, HELD_OUT_ROOMS = ("Bedroom", "Diningroom", "Auditorium"), ("MeetingRoom", "Bathroom")
CODECS = (("webm", "libopus", 12, 64), ("mp3", "libmp3lame", 32, 128), ("mp4", "aac", 32, 96))
"""Container, encoder, and the range of kilobits a second."""
DIRECT_S = 0.0025


def log_uniform(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


@cache
def measured_room(name, rate_hz):
    """The direct sound and the echo of a response of the MIT survey, which add up to it."""
    (file,) = voices.data_folder().glob(f"rooms/*{name}*")
    response = resample(*soundfile.read(file), rate_hz)
    is_direct = np.arange(len(response)) < np.abs(response).argmax() + DIRECT_S * rate_hz
    return response * is_direct, response * ~is_direct


def room(random, rate_hz, echo_db):
    """A response whose echo lies about `echo_db` above its direct sound: measured, of a shoebox, or decaying noise."""
    kind = random.random()
    if kind < 0.45:  # At another rate, it is that of a larger or smaller room.
        direct, echo = measured_room(random.choice(TRAINING_ROOMS), rate_hz * int(random.integers(12, 29)) // 20)
        direct = direct if random.random() < 0.6 else np.linalg.norm(direct, keepdims=True)
    elif kind < 0.7:
        echo = _shoebox(int(random.integers(60)), rate_hz)
        direct = np.ones(1)
    else:
        times_s, direct = np.arange(rate_hz * 3 // 4) / rate_hz, np.ones(1)
        echo = random.standard_normal(len(times_s)) * 10 ** (-3 * times_s / random.uniform(0.15, 1.0))
    response = echo * (10 ** (echo_db / 20) * np.linalg.norm(direct) / np.linalg.norm(echo))
    response[: len(direct)] += direct
    return response.astype(np.float32)


@cache
def _shoebox(seed, rate_hz):
    random = np.random.default_rng(seed)
    return np.r_[0, rooms.room_response(random, random.uniform(0.1, 1.2), rate_hz)[1:]]


def microphone(random, bins_hz, deviation_db=3.0):
    """The gain at each frequency: a ripple, a tilt and a cut at the low end."""
    ripple_db = np.interp(np.log(bins_hz + 1), np.linspace(4, 9.3, 10), random.normal(0, deviation_db, 10))
    tilt = ((bins_hz + 200) / 800) ** random.normal(0, deviation_db / 10)
    corner_hz = random.choice([5, 40, 100, 200], p=[0.35, 0.3, 0.25, 0.1])
    return 10 ** (ripple_db / 20) * tilt / np.sqrt(1 + (corner_hz / (bins_hz + 0.1)) ** 4)


def noise(random, length, rate_hz):
    """Hiss, rumble or murmur, of unit power."""
    size = fft.next_fast_len(length, real=True)
    bins_hz = fft.rfftfreq(size, 1 / rate_hz)
    shape = np.maximum(bins_hz, random.uniform(10, 400)) ** -random.choice([0, random.uniform(0, 1.2)], p=[0.3, 0.7])
    spectrum = fft.rfft(random.standard_normal(size, np.float32))
    sound = fft.irfft(spectrum * (shape * microphone(random, bins_hz, 1.5)).astype(np.float32), size)[:length]
    return sound / sound.std()


def suppressed(random, samples, rate_hz):
    """After a noise suppressor that takes what is steady for noise, as those of phones and video calls do."""
    length = round(rate_hz * random.choice([0.01, 0.02, 0.032]))
    spectra = signal.stft(samples, nperseg=length)[2]
    power = np.abs(spectra) ** 2
    if random.random() < 0.4:
        floor = np.quantile(power, random.uniform(0.05, 0.3), axis=1, keepdims=True)
    else:  # One that learns the noise as it goes.
        keep = np.exp(-length / 2 / rate_hz / log_uniform(random, 0.2, 4))
        floor = signal.lfilter([1 - keep], [1, -keep], power, axis=1)
    gains = np.maximum(1 - random.uniform(0.5, 2) * floor / (power + 1e-20), 10 ** (-random.uniform(6, 25) / 10))
    return signal.istft(spectra * np.sqrt(gains), nperseg=length)[1][: len(samples)].astype(np.float32)


def coded(random, samples, rate_hz, least_kilobits=0):
    """A file's bytes."""
    container, codec, least, most = CODECS[random.integers(len(CODECS))]
    kilobits = log_uniform(random, max(least, least_kilobits), most)
    samples = (0.5 * samples / (np.abs(samples).max() + 1e-12)).astype(np.float32)
    return sounds.coded(samples, container, codec, rate_hz=rate_hz, bit_rate=8000 * round(kilobits / 8))


def through_codec(random, samples, rate_hz):
    with av.open(io.BytesIO(coded(random, samples, rate_hz))) as file:
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return np.pad(resample(decoded, 48_000, rate_hz), (0, len(samples)))[: len(samples)]
