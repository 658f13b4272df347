"""What a room does to the measures of healthy voices, as the microphone moves away from the mouth.

Real vowels of the Saarbruecken Voice Database (Manfred Puetzer and William J. Barry, Saarland University; CC BY 4.0) in
simulated rooms. Every second copy is trimmed, so that no decay shows.
"""

import numpy as np
from scipy.signal import fftconvolve

from test_support import sounds, voices
from test_support.rooms import room_response

RATE_HZ = 50_000
DISTANCES_M = (0.05, 0.15, 0.3, 0.6, 1.5)
ROOMS = 41
PAUSE_NOISE_DB = -55
MEASURES = ("jitter_percent", "shimmer_db", "hnr_db", "cpps_db", "gne")


def recorded(samples, response, trimmed):
    sound = fftconvolve(samples - samples.mean(), response)
    if trimmed:
        sound = sound[RATE_HZ // 10 : len(samples)]
    else:
        noise_rms, sound = sound.std() * 10 ** (PAUSE_NOISE_DB / 20), np.pad(sound, RATE_HZ // 2)
        sound += noise_rms * sounds.coloured_noise(len(sound), RATE_HZ, 1)
    return sounds.analysed(sounds.saved(sound / np.abs(sound).max() / 2, RATE_HZ))


def report_measures(analyses):
    for name in MEASURES:
        given = [getattr(each.measures, name) for each in analyses if each.measures.HasField(name)]
        print(
            f"  Healthy {name}: median {np.median(given):.2f}, given for {len(given) / len(analyses):.0%}", flush=True
        )


def main():
    rows = [row for row in voices.labels("svd-vowels") if row["group"] == "healthy"]
    print("The originals")
    report_measures([sounds.analysed(voices.path(row["file"]).read_bytes()) for row in rows])
    random = np.random.default_rng(0)
    for distance_m in DISTANCES_M:
        responses = [room_response(random, distance_m, RATE_HZ) for _ in range(ROOMS)]
        analyses = [recorded(voices.read(row["file"])[0], responses[n % ROOMS], n % 2) for n, row in enumerate(rows)]
        true_db = np.median([10 * np.log10(each[1:] @ each[1:]) for each in responses])
        found_db = np.median([each.vowel.echo_db for each in analyses if each.vowel.HasField("echo_db")])
        print(f"At {distance_m} m, the median echo is {true_db:.0f} dB, and is estimated as {found_db:.0f} dB")
        report_measures(analyses)


if __name__ == "__main__":
    main()
