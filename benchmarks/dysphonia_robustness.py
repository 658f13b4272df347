"""What becomes of the verdict on dysphonia when the same voice is recorded worse.

Altered copies of real vowels of the Saarbruecken Voice Database (Manfred Puetzer and William J. Barry, Saarland
University; CC BY 4.0), those of the held-out speakers. The noise and the rooms are synthetic.
"""

import sys
from functools import partial

import numpy as np
from scipy.signal import butter, sosfilt

from test_support import sounds, voices
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_classification.classifying import classify
from voxfold_classification.dysphonia.messages import read_voice, shipped
from voxfold_classification.validation import JUDGED, PATHOLOGICAL
from voxfold_phonation.resampling import resample

RATE_HZ = 50_000


def saved(samples, rate_hz=RATE_HZ):
    return sounds.saved(samples, rate_hz, subtype="PCM_16")


def at_rate(rate_hz, samples):
    return saved(resample(samples, RATE_HZ, rate_hz, lobes=32), rate_hz)


def telephone(samples):
    return at_rate(8000, sosfilt(butter(4, (300, 3400), "band", fs=RATE_HZ, output="sos"), samples))


def coded(container, codec, bit_rate, samples):
    return sounds.coded(samples, container, codec, rate_hz=RATE_HZ, bit_rate=bit_rate)


def noisy(snr_db, exponent, samples, pause_s=0):
    padded = np.pad(samples, round(pause_s * RATE_HZ))
    noise = sounds.coloured_noise(len(padded), RATE_HZ, exponent, seed=len(samples))
    return saved((padded + noise * samples.std() * 10 ** (-snr_db / 20)) / 2)


def murmur(snr_db, pause_s, samples):
    """Steady noise with about the spectrum of talk."""
    padded = np.pad(samples, round(pause_s * RATE_HZ))
    white = sounds.coloured_noise(len(padded), RATE_HZ, 0, seed=len(samples))
    noise = sosfilt(butter(1, (200, 700), "band", fs=RATE_HZ, output="sos"), white)
    noise = sosfilt(
        butter(2, 4000, fs=RATE_HZ, output="sos"), sosfilt(butter(2, 150, "high", fs=RATE_HZ, output="sos"), noise)
    )
    return saved((padded + noise * samples.std() / noise.std() * 10 ** (-snr_db / 20)) / 2)


def clipped(share, samples):
    limit = np.quantile(np.abs(samples), 1 - share)
    return saved(samples.clip(-limit, limit))


def in_a_room(echo_db, samples):
    return saved(sounds.in_a_room(samples, rate_hz=RATE_HZ, echo=10 ** (echo_db / 20)) / 4)


COPIES = {
    "20 dB softer": lambda samples: saved(samples / 10),
    "44.1 kHz": partial(at_rate, 44_100),
    "16 kHz": partial(at_rate, 16_000),
    "8 kHz": partial(at_rate, 8000),
    "Telephone band": telephone,
    "MP3, 128 kbit/s": partial(coded, "mp3", "libmp3lame", 128_000),
    "AAC, 64 kbit/s": partial(coded, "mp4", "aac", 64_000),
    "Opus, 32 kbit/s": partial(coded, "webm", "libopus", 32_000),
    "Opus, 12 kbit/s": partial(coded, "webm", "libopus", 12_000),
    **{f"White noise, {snr_db} dB down": partial(noisy, snr_db, 0) for snr_db in (30, 20, 10)},
    **{f"Pink noise, {snr_db} dB down": partial(noisy, snr_db, 1) for snr_db in (30, 20, 10, 0)},
    "Rumble, 10 dB down": partial(noisy, 10, 2),
    "Murmur, 15 dB down, with pauses": partial(murmur, 15, 0.5),
    "Murmur, 15 dB down, trimmed": partial(murmur, 15, 0),
    "Murmur, 25 dB down, trimmed": partial(murmur, 25, 0),
    **{f"{share:.0%} clipped": partial(clipped, share) for share in (0.01, 0.05, 0.2)},
    **{f"Echo, {-echo_db} dB down": partial(in_a_room, echo_db) for echo_db in (-20, -10, 0)},
    "A child's pitch: 1.4 times as fast": lambda samples: saved(samples, 70_000),
    "The middle 0.5 s": lambda samples: saved(samples[max(len(samples) // 2 - 12_500, 0) :][:25_000]),
}


def judged(content):
    """The verdict, and the log odds whether or not they were withheld."""
    audio = sounds.analysed(content)
    voice = read_voice(audio)
    return classify(api.ClassifyRequest(audio=audio), None).verdict, shipped().log_odds(voice) or np.nan


def main(wanted):
    originals = [
        samples - samples.mean()
        for samples, _ in (voices.read(row["file"]) for row in voices.of_folder("svd-vowels", held_out=True))
    ]
    before, log_odds = np.transpose([judged(saved(samples)) for samples in originals])
    groups = {"euphonic": before == api.VERDICT_EUPHONIC, "pathological": np.isin(before, PATHOLOGICAL)}
    print(", ".join(f"{group.sum()} originals are {name}" for name, group in groups.items()))
    print(f"{'':36}" + "".join(f"{name + ': held, unjudged, turned, shift':>46}" for name in groups))
    for name, copy in COPIES.items():
        if wanted and not any(word in name for word in wanted):
            continue
        after, shifted = np.transpose([judged(copy(samples)) for samples in originals])
        unjudged = ~np.isin(after, JUDGED)
        turned = ~unjudged & (np.isin(after, PATHOLOGICAL) != groups["pathological"])
        cells = (
            "".join(f"{outcome[group].mean():10.0%}" for outcome in (~unjudged & ~turned, unjudged, turned))
            + f"{np.nanmedian((shifted - log_odds)[group]):+16.1f}"
            for group in groups.values()
        )
        print(f"{name:36}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
