"""How the shipped models of dysphonia and severity do on the held-out speakers, from the file to the verdict.

With the argument `development` it scores the other speakers, to whom the models were fitted. Severity is fitted to
those alone here, unlike the shipped one.
Real data: the Saarbruecken Voice Database (SVD; Puetzer and Barry; CC BY 4.0), VOICED (Cesari et al. 2018; ODC-By 1.0),
the Perceptual Voice Qualities Database (PVQD; Walden 2022; CC BY 4.0), and rooms of the MIT impulse response survey
(Traer and McDermott 2016; CC BY 4.0). The microphones and the noise suppressors are simulated.
"""

import sys
from collections import Counter
from dataclasses import asdict

import numpy as np
import soundfile
from scipy import signal
from scipy.optimize import linear_sum_assignment

from test_support import sounds, voices
from test_support.oracles import praat
from training import chains, hoarseness
from voxfold.console.blocks import print_blocks
from voxfold.research.evaluation.cards import performance_grid
from voxfold.research.evaluation.wording import number
from voxfold_api.v1 import verdict_pb2 as api
from voxfold_api.v1.statistics_pb2 import Statistic
from voxfold_classification.classifying import classify
from voxfold_classification.dysphonia.messages import read_graded, shipped
from voxfold_classification.fitting_call import calibrate_recorder
from voxfold_classification.statistics.correlation import correlate
from voxfold_classification.statistics.roc import area_under_curve
from voxfold_classification.validation import JUDGED, PATHOLOGICAL, performance

MATCHED_YEARS = 5
RATE_HZ = 50_000
VOLUNTEERS, DRAWS = 20, 10
MICROPHONES = {
    "a headset": [("peak", 150, 6, 0.7), ("peak", 4500, 5, 1.5)],
    "a laptop": [("high", 220), ("peak", 2500, 7, 3), ("peak", 900, -5, 2)],
    "a dynamic microphone": [("high", 90), ("peak", 5500, 6, 1), ("low", 9000)],
}
"""Filters of other shapes than those of the training's microphones."""


def judged(audio, **options):
    return classify(api.ClassifyRequest(audio=audio, options=options), None)


def heard(samples):
    return sounds.analysed(sounds.saved(0.5 * samples / np.abs(samples).max(), RATE_HZ, subtype="PCM_16"))


def of_files(rows):
    return [judged(sounds.analysed(row["path"].read_bytes())) for row in rows]


def is_ill(rows):
    return np.array([row["group"] != "healthy" for row in rows])


def shares(responses):
    verdicts = np.array([each.verdict for each in responses])
    found = verdicts == api.VERDICT_EUPHONIC, ~np.isin(verdicts, JUDGED), np.isin(verdicts, PATHOLOGICAL)
    two = np.sum(verdicts == api.VERDICT_DIPLOPHONIC)
    return f"{len(verdicts):4}: " + " / ".join(f"{each.mean():5.1%}" for each in found) + f" ({two} diplophonic)"


def matched_pairs(rows, truth):
    """As many pairs of a healthy and a pathological speaker as there are of one sex and nearly one age."""
    first = {row["speaker"]: index for index, row in reversed(list(enumerate(rows)))}
    healthy, ill = (np.array([index for index in first.values() if truth[index] == kind]) for kind in (False, True))
    ages, sexes = np.array([int(row["age"]) for row in rows]), np.array([row["sex"] for row in rows])
    gaps = np.abs(ages[healthy, None] - ages[ill])
    allowed = (gaps <= MATCHED_YEARS) & (sexes[healthy, None] == sexes[ill])
    left, right = linear_sum_assignment(np.where(allowed, gaps, 10_000))
    kept = allowed[left, right]
    chosen = np.r_[healthy[left[kept]], ill[right[kept]]]
    auc = area_under_curve(ages[chosen], truth[chosen]).value
    print(f"{kept.sum()} pairs are matched for sex and age; age alone has an AUC of {auc:.2f} in them.")
    return chosen


def accuracy(rows, responses, voiced):
    truth, women = is_ill(rows), np.array([row["sex"] == "f" for row in rows])
    parts = {"SVD": np.s_[:], "Age-matched": matched_pairs(rows, truth), "Women": women, "Men": ~women}
    figures = {name: performance(np.array(responses, object)[part], truth[part]) for name, part in parts.items()}
    volunteers = [row for row in voices.of_folder("svd-vowels", held_out=False) if row["group"] == "healthy"]
    recorder = calibration([sounds.analysed(row["path"].read_bytes()) for row in volunteers[:VOLUNTEERS]])
    calibrated = [judged(sounds.analysed(row["path"].read_bytes()), recorder=recorder) for row in rows]
    figures |= {"Calibrated": performance(calibrated, truth), "VOICED": performance(of_files(voiced), is_ill(voiced))}
    print(f"{(~truth).sum()} healthy and {truth.sum()} pathological vowels of SVD")
    print_blocks([performance_grid(figures)])


def calibration(analyses):
    request = api.CalibrateRecorderRequest(voices=[{"audio": each} for each in analyses])
    return calibrate_recorder(request, None).calibration


def in_room(samples, name, direct_db):
    direct, echo = chains.measured_room(name, RATE_HZ)
    return signal.fftconvolve(samples, 10 ** (direct_db / 20) * direct + echo)


def altered(euphonic, random):
    print("Voices that were euphonic, which are now euphonic / withheld / flagged")
    for direct_db in (0, 12):
        found = {
            name: [judged(heard(in_room(each, name, direct_db))) for each in euphonic]
            for name in (*chains.TRAINING_ROOMS, *chains.HELD_OUT_ROOMS)
        }
        found["all rooms"] = [each for some in found.values() for each in some]
        for name, responses in found.items():
            print(f"  {name:12} direct sound {direct_db:+3} dB {shares(responses)}")
    suppressed = [judged(heard(chains.suppressed(random, each, RATE_HZ))) for each in 5 * euphonic]
    print(f"  after noise suppression          {shares(suppressed)}")


def through_microphone(samples, filters):
    for kind, hz, *shape in filters:
        if kind == "peak":
            gain_db, quality = shape
            samples = samples + (10 ** (gain_db / 20) - 1) * signal.lfilter(
                *signal.iirpeak(hz, quality, RATE_HZ), samples
            )
        else:
            samples = signal.sosfilt(signal.butter(2, hz, kind, fs=RATE_HZ, output="sos"), samples)
    return samples


def other_recorders(rows, random):
    """Each draw calibrates with some of the healthy speakers, and scores the others."""
    print("Recorders that training never saw, 35 dB above pink noise: euphonic / withheld / flagged")
    truth, totals = is_ill(rows), {}
    speakers = np.array([row["speaker"] for row in rows])
    for room in chains.HELD_OUT_ROOMS:
        for (name, filters), direct_db in zip(MICROPHONES.items(), (12, 0, 6), strict=True):
            analyses = []
            for row in rows:
                sound = through_microphone(in_room(voices.read(row["file"])[0], room, direct_db), filters)
                analyses.append(
                    heard(sound + sound.std() / 56 * sounds.coloured_noise(len(sound), RATE_HZ, 1, len(sound)))
                )
            found = {
                (label, "before"): [judged(analyses[n]) for n in np.flatnonzero(truth == ill)]
                for label, ill in (("healthy", False), ("ill", True))
            }
            for _ in range(DRAWS):
                chosen = np.isin(speakers, random.choice(np.unique(speakers[~truth]), VOLUNTEERS, replace=False))
                recorder = calibration([analyses[n] for n in np.flatnonzero(chosen & ~truth)])
                for n in np.flatnonzero(~chosen):
                    found.setdefault(("ill" if truth[n] else "healthy", "after"), []).append(
                        judged(analyses[n], recorder=recorder)
                    )
            for key, responses in sorted(found.items()):
                totals.setdefault(key, []).extend(responses)
                if key[0] == "healthy":
                    print(f"  {room:12}{name:21}{' '.join(key):15}{shares(responses)}")
    for key, responses in totals.items():
        print(f"  {'all':33}{' '.join(key):15}{shares(responses)}")


def severity(rows, model):
    analyses = [sounds.analysed(row["path"].read_bytes()) for row in rows]
    grades, responses = np.array(list(map(voices.grade, rows))), list(map(judged, analyses))
    given = np.array([model.estimate(read_graded(each, shipped())) or [np.nan] * 3 for each in analyses])
    peer = [praat.cpps_db(praat.sound(*soundfile.read(row["path"]))) for row in rows]
    for name, values in (("severity", given[:, 0]), ("Praat's CPPS of the whole file", np.negative(peer))):
        found = correlate(values, grades)
        print(f"  {name}: rank correlation {number(Statistic(**asdict(found.spearman)), '.2f')} in {found.cases}")
    covered = np.sum((given[:, 1] <= grades) & (grades <= given[:, 2]))
    width, error = np.nanmean(given[:, 2] - given[:, 1]), np.nanmean(np.abs(given[:, 0] - grades))
    print(f"  {covered} intervals cover; mean width {width:.2f}, mean error {error:.2f}")
    verdicts = Counter(api.Verdict.Name(responses[n].verdict) for n in np.flatnonzero(grades >= 2))
    print(f"  Of grade 2 or more: {dict(verdicts)}")


def main(split="held-out"):
    def folder(name):
        return voices.of_folder(name, held_out=split != "development")

    rows, random = folder("svd-vowels"), np.random.default_rng(0)
    responses = of_files(rows)
    accuracy(rows, responses, folder("voiced"))
    euphonic = [row for row, each in zip(rows, responses, strict=True) if each.verdict == api.VERDICT_EUPHONIC]
    altered([voices.read(row["file"])[0] for row in euphonic if row["group"] == "healthy"], random)
    other_recorders(rows, random)
    grades = hoarseness.fitted_severity(shipped(), hoarseness.development("pvqd", "examinations"))
    for name in ("examinations", "pvqd"):
        print(f"PVQD, {len(folder(name))} {'whole examinations' if name == 'examinations' else 'clips'}")
        severity(folder(name), grades)


if __name__ == "__main__":
    main(*sys.argv[1:])
