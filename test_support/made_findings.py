"""The audio service's findings for voices of a chosen hoarseness."""

import numpy as np

from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.audio_pb2 import AudioAnalysis
from voxfold_audio.analysis import VERSIONS

REGULAR = {"start_s": 0, "end_s": 1, "kind": "SPAN_KIND_REGULAR", "f1_hz": 200}
IRREGULAR = {"start_s": 0, "end_s": 1, "kind": "SPAN_KIND_IRREGULAR"}
CLEAN, SLIGHT, MILD, HOARSE = -0.5, 0.28, 0.62, 1.5


def findings(hoarseness, *, spans=(REGULAR,), quality=None, **vowel):
    """0 is a usual healthy voice and 1 a usual pathological one."""
    usual = {
        "f0_hz": 200,
        "mid_hnr_db": 23 - 9 * hoarseness,
        "flutter_cents": 10 * 1.7**hoarseness,
        "wander_cents": 12 * 1.7**hoarseness,
        "h1_h2_db": 2 + 4 * hoarseness,
        "high_noise_db": -46 + 8 * hoarseness,
        "background_share": 0.01,
        "echo_db": -21,
    }
    quality = {"bandwidth_hz": 22_050, **(quality or {})}
    return AudioAnalysis(spans=spans, vowel=usual | vowel, quality=quality, versions=VERSIONS)


def corpus(healthy, pathological, *, seed=0, shift=0.0, deviation=0.5, **changes):
    """Hoarseness is normal about 0 or 1. With the usual deviation, its true log odds are 4 (hoarseness - 0.5)."""
    random = np.random.default_rng(seed)
    return [
        api.LabelledVoice(
            speaker=f"speaker {number}",
            pathological=ill,
            audio=findings(shift + random.normal(ill, deviation), **{"f0_hz": random.uniform(100, 250), **changes}),
        )
        for number, ill in enumerate([False] * healthy + [True] * pathological)
    ]
