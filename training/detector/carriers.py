"""Real voices of the speakers who are not held out, with each frame's kind and pitch.

labels.npz is model-labelled. For each recording it has three rows with a value every 20 ms: one of LABELS, and two
fundamentals in tenths of a hertz. They come from a detector of hand-set rules, run on the clean originals.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from test_support import voices
from training.sources import labelled_trials
from voxfold_audio.spans.features import STEP_S
from voxfold_audio.spans.network import HALVES, NO_VOICE, PAIR, REGULAR, ROUGH, THIRDS
from voxfold_phonation.resampling import resample
from voxfold_phonation.runs import jumps, runs

RATE_HZ = 20_000
"""Of the scenes, high enough that clipping and the corners of a pulse fold nothing audible back."""
FINE_HZ = 2 * RATE_HZ
STEP = round(STEP_S * RATE_HZ)


def one_of(*kinds):
    """A frame's label is the set of kinds that would be right, as bits."""
    return sum(1 << kind for kind in kinds)


NO_PAIR = one_of(NO_VOICE, ROUGH, REGULAR, HALVES, THIRDS)
ANY = NO_PAIR | one_of(PAIR)
LABELS = {
    "faint": NO_PAIR,
    "pause": one_of(NO_VOICE),
    "irregular": one_of(ROUGH),
    "regular": one_of(REGULAR),
    "halves": one_of(HALVES),
    "thirds": one_of(THIRDS),
    "deeper subharmonics": one_of(ROUGH, HALVES, THIRDS),
    "pair": one_of(PAIR),
}
PAIRS = ("138-a_n", "2237-a_n", "voice189")
"""Their spectrograms clearly show two oscillators."""
UNCLEAR = (
    "1453-a_n", "1500-a_n", "1803-a_n", "voice128", "pvqdPT053", "pvqdPT108", "Roughness_sample07_f_v_level2",
    "Roughness_sample09_f_v_level3",
)  # fmt: skip
"""These may hold two, and stay out."""
SHORTEST_STEADY_FRAMES = 40


@dataclass(frozen=True, eq=False)
class Carrier:
    samples: np.ndarray
    """At FINE_HZ."""
    allowed: np.ndarray
    pitch_hz: np.ndarray
    second_hz: np.ndarray

    def __getitem__(self, frames):
        samples = self.samples[2 * STEP * frames.start : 2 * STEP * frames.stop]
        return Carrier(samples, self.allowed[frames], self.pitch_hz[frames], self.second_hz[frames])


def real_carriers():
    """By pool: whole `vowels`, `rough` ones, recordings with `speech`, `talk` alone, `steady` stretches and `pairs`."""
    pools = {name: [] for name in ("vowels", "rough", "speech", "talk", "steady", "pairs")}
    labels, trials = np.load(Path(__file__).with_name("labels.npz")), labelled_trials()
    for row in voices.recordings():
        folder, name = row["path"].parent.name, row["path"].stem
        if row["is_held_out"] or name in UNCLEAR:
            continue
        codes, tenths, second = labels[f"{folder}/{name}"]
        allowed = np.array(list(LABELS.values()))[codes]
        is_irregular = codes == list(LABELS).index("irregular")
        has_speech = folder in ("svd-sentences", "examinations")
        allowed[is_irregular] |= (
            has_speech * one_of(NO_VOICE, REGULAR) | bool(row.get("diplophonia_in_case_notes")) * ANY
        )
        channels, rate_hz = soundfile.read(row["path"], dtype="float32", always_2d=True)
        for channel in channels.T[: 1 + name.endswith("_n")]:  # A second is an electroglottograph's.
            samples = resample(resample(channel - channel.mean(), rate_hz, 8000), 8000, FINE_HZ)
            samples = np.pad(samples, (0, 2 * STEP))[: 2 * STEP * len(codes)]
            carrier = Carrier(
                samples / samples.std(), allowed, *(np.where(each > 0, each / 10, np.nan) for each in (tenths, second))
            )
            if name in PAIRS:
                allowed[allowed != one_of(PAIR)] = ANY
                pools["pairs"].append(carrier)
                continue
            if has_speech or folder == "pvqd":  # Long recordings count for more.
                pools["speech"] += [carrier] * (1 + len(codes) // 300)
            if folder == "svd-sentences":
                pools["talk"].append(carrier)
            for task, *times_s in trials.get(row["path"].name, []):
                if task == "speech" and np.ptp(times_s) > 2:
                    pools["talk"].append(carrier[slice(*(round(each / STEP_S) for each in times_s))])
            if not has_speech:
                pools["vowels"].append(carrier)
            if not has_speech and np.sum(allowed == one_of(REGULAR)) <= 0.85 * np.sum(codes > 1):
                pools["rough"] += [carrier] * (1 + 2 * (is_irregular.sum() > np.sum(tenths > 0)))
            is_steady = (allowed == one_of(REGULAR)) & np.r_[True, ~jumps(tenths[:, None], 0.04)]
            for start, end in runs(is_steady) if folder != "svd-sentences" else []:
                if end - start >= SHORTEST_STEADY_FRAMES and np.ptp(np.log(tenths[start:end])) < 0.2:
                    pools["steady"].append(carrier[start + 1 : end - 1])
    return pools
