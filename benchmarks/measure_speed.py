"""Processor time and memory of the voice measures, beside Parselmouth and praatfan-rust in the same run.

Real data: the Saarbruecken Voice Database (Manfred Puetzer and William J. Barry, Saarland University; CC BY 4.0).
Set OPENBLAS_NUM_THREADS=1, so that idle threads add no processor time.
"""

import os
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import process_time

import numpy as np
from voxfold_audio.measures.pitch import pitch_and_hnr
from voxfold_audio.measures.voice import measure_voice
from voxfold_audio.oscillators.diagram import diagram
from voxfold_audio.spans.detector import find_spans
from voxfold_phonation.spans import Span, SpanKind
from voxfold_phonation.synthesis import Voice, synthesise

RATE_HZ = 50_000
FIRST_CALLS = """
import time
from voxfold_audio.measures import pitch, voice
from voxfold_phonation.synthesis import Voice, synthesise
made = synthesise(Voice())
start = time.process_time()
voice.measure_voice(made.samples, made.rate_hz, made.spans, bandwidth_hz=20_000)
pitch.pitch_and_hnr(made.samples, made.rate_hz)
print(time.process_time() - start)
"""


def measures(samples, rate_hz, spans):
    return measure_voice(samples, rate_hz, spans, bandwidth_hz=rate_hz / 2)


def beside_peers():
    # Imported here to keep them out of the processes whose memory is measured.
    import praatfan_rust

    from tests import voices
    from tests.audio.measures import praat

    rows = [row for row in voices.labels("svd-vowels") if row["group"] == "healthy"][::8]
    sounds = [(samples - samples.mean(), rate_hz) for samples, rate_hz in (voices.read(row["file"]) for row in rows)]
    cases = [(*sound, find_spans(*sound)) for sound in sounds]
    audio_s = sum(len(samples) / rate_hz for samples, rate_hz in sounds)

    def cost_ms(function):
        function(*cases[0])
        start = process_time()
        for case in cases:
            function(*case)
        return 1000 * (process_time() - start) / audio_s

    def peer(pitch_method):
        def run(samples, rate_hz, _):
            sound = praatfan_rust.Sound(samples.astype(np.float64), rate_hz)
            return getattr(sound, pitch_method)(0, 75, 600), sound.to_harmonicity_cc(0.01, 75, 0.1, 1)

        return run

    def report(label, ours_ms, theirs_ms, target):
        print(
            f"  {label:<34}{ours_ms:6.2f} against {theirs_ms:6.1f}: {theirs_ms / ours_ms:5.1f} times (target {target})"
        )

    praat_ms = cost_ms(lambda samples, rate_hz, _: praat.measures(praat.sound(samples, rate_hz)))
    whole_ms = cost_ms(lambda samples, hz, _: (measures(samples, hz, find_spans(samples, hz)), diagram(samples, hz)))
    pitch_ms = cost_ms(lambda samples, rate_hz, _: pitch_and_hnr(samples, rate_hz))
    print(f"Milliseconds for a second of audio, on {len(rows)} real healthy vowels ({audio_s:.0f} s)")
    print("Against Parselmouth's pitch, pulses, harmonicity, GNE and CPPS:")
    report("every measure", cost_ms(measures), praat_ms, 50)
    report("spans, diagram and every measure", whole_ms, praat_ms, 20)
    print("Pitch with HNR against praatfan-rust:")
    report("its cross-correlation pitch", pitch_ms, cost_ms(peer("to_pitch_cc")), 2)
    report("its autocorrelation pitch", pitch_ms, cost_ms(peer("to_pitch_ac")), 2)


def long_vowel(minutes):
    """Seconds of processor time, and the peak of this process's memory in MB."""
    made = synthesise(Voice(duration_s=2), rate_hz=RATE_HZ)
    measures(made.samples, RATE_HZ, made.spans)
    samples = np.tile(made.samples, 30 * minutes)
    span = Span(0, 60 * minutes, SpanKind.REGULAR, np.tile(made.spans[0].f1_track_hz, 30 * minutes))
    start = process_time()
    measures(samples, RATE_HZ, [span])
    return process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def scaling():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        (short_s, _), (long_s, peak_mb) = pool.map(long_vowel, (1, 10))
    print(
        f"Every measure of one synthetic span at {RATE_HZ} Hz: one minute {short_s:.2f} s, ten minutes {long_s:.2f} s"
    )
    print(f"  {long_s / short_s:.1f} times as long (target 12); whole process {peak_mb:.0f} MB (target 500)")


def compilation():
    with tempfile.TemporaryDirectory() as empty:
        seconds = subprocess.check_output(
            [sys.executable, "-c", FIRST_CALLS], env=os.environ | {"NUMBA_CACHE_DIR": empty}
        )
    print(f"First call, compiling every kernel: {float(seconds):.1f} s")


if __name__ == "__main__":
    scaling()
    compilation()
    beside_peers()
