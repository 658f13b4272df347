"""The spread of synthetic voices on which the oscillator models are measured."""

import numpy as np

from voxfold_phonation.synthesis import Model, Voice, Vowel


def draw_voice(random, model, duration_s):
    """A recipe with f1 from 80 to 400 Hz, and any second oscillator 1.12 to 1.88 times as high at 0 to -10 dB."""
    f1_hz = np.exp(random.uniform(np.log(80), np.log(400)))
    return Voice(
        model=model,
        f1_hz=f1_hz,
        f2_hz=f1_hz * random.uniform(1.12, 1.88) if model in (Model.ADDITIVE, Model.MODULATIVE) else None,
        divisor=int(random.integers(2, 4)),
        second_db=random.uniform(-10, 0),
        combination_db=random.choice([None, random.uniform(-20, -10)]),
        duration_s=duration_s,
        jitter_percent=random.uniform(0.2, 1.2),
        vibrato_percent=random.choice([0, random.uniform(0, 3)]),
        snr_db=random.uniform(15, 35),
        vowel=Vowel(random.choice(list(Vowel))),
    )
