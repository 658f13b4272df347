"""Each feature through Python, the command, HTTP and gRPC, on a small, a usual and a ten-times input, beside its peer.

    python -m benchmarks.matrix [FEATURE...]    prints the table of docs/speed.md

Real data: the Perceptual Voice Qualities Database (Walden 2022; CC BY 4.0), and a cycle of a BAGLS clip (Gómez, Kist et
al. 2020; CC BY-NC-SA 4.0). It needs both cores to itself.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.features import models, screening, sound
from benchmarks.features.bench import Bench, Seconds
from benchmarks.measuring import timed

FEATURES = {
    feature.__name__: feature
    for feature in (
        *(screening.voice, screening.video, screening.video_with_audio, screening.voice_report, screening.video_report),
        *(sound.separation, sound.live, models.inference, models.statistics, models.rig_study),
    )
}
"""Each yields a row for each size, which is timed before the next is made. Its docstring names its peer."""
MOST_RUNS, ENOUGH_S = 7, 1.5


def cell(action, *, is_first):
    if action is None:
        return "none"
    if is_first:  # It loads whatever a process loads once.
        action()
    runs_s, start = [], perf_counter()
    while len(runs_s) < MOST_RUNS and perf_counter() - start < ENOUGH_S:
        wall_s, value = timed(action)
        runs_s.append(value if isinstance(value, Seconds) else wall_s)
    seconds = median(runs_s)
    return f"{seconds:.{3 if seconds < 0.1 else 2 if seconds < 10 else 0}f}"


def main(names):
    if names and not FEATURES.keys() >= set(names):
        sys.exit(f"The features are: {' '.join(FEATURES)}")
    print("| Seconds | Input | Python | Command | HTTP | gRPC | Peer | The peer is |", "|---" * 8 + "|", sep="\n")
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        for name in names or FEATURES:
            for place, row in enumerate(FEATURES[name](bench)):
                actions = row.python, row.command, row.http, row.grpc, row.peer
                cells = [cell(action, is_first=not place) for action in actions]
                title, peer = ("", "") if place else (f"`{name}`", FEATURES[name].__doc__)
                print(f"| {' | '.join([title, row.given, *cells, peer])} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
