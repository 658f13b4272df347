"""Writing synthetic recordings to files."""

from pathlib import Path

import soundfile

from voxfold_phonation.arrays import Floats
from voxfold_runtime.video.writing import write_video
from voxfold_video.simulation.video import Simulation


def write_sound(path: Path, samples: Floats, rate_hz: int) -> None:
    with path.open("wb") as file:
        soundfile.write(file, samples, rate_hz, format=path.suffix[1:])


def write_simulation(path: Path, simulation: Simulation, rate_hz: int) -> None:
    """The video, with its sound as the file's own track."""
    write_video(path, simulation.blocks(), simulation.recipe.fps, (simulation.sound(rate_hz), rate_hz))
