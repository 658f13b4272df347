"""The real recordings under VOXFOLD_DATA, for tests and benchmarks."""

import csv
import os
from pathlib import Path

import pytest
import soundfile

DATA = os.environ.get("VOXFOLD_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="set VOXFOLD_DATA to the folder of real recordings")


def path(file):
    return Path(DATA) / "voices" / file


def labels(folder=""):
    """The rows of labels.csv whose file name starts with `folder`."""
    with path("labels.csv").open(encoding="utf-8", newline="") as table:
        return [row for row in csv.DictReader(table) if row["file"].startswith(folder)]


def read(file):
    """Samples (float32) and sampling rate."""
    return soundfile.read(path(file), dtype="float32")
