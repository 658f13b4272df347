"""The real recordings under VOXFOLD_DATA, for tests and benchmarks."""

import csv
import hashlib
import os
import sys
from functools import cache
from pathlib import Path

import pytest
import soundfile

DATA = os.environ.get("VOXFOLD_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="VOXFOLD_DATA names no real recordings; see docs/contributing.md")


def data_folder():
    """A test without the data is skipped before it gets here. A benchmark ends here."""
    return Path(DATA or sys.exit("Set VOXFOLD_DATA to the folder of real recordings."))


def case(name):
    return data_folder().with_name("cases") / name


def path(file):
    return data_folder() / "voices" / file


def labels(folder=""):
    """The rows of labels.csv whose file name starts with `folder`."""
    with path("labels.csv").open(encoding="utf-8", newline="") as table:
        return [row for row in csv.DictReader(table) if row["file"].startswith(folder)]


def read(file):
    """Samples (float32) and sampling rate."""
    return soundfile.read(path(file), dtype="float32")


def is_held_out(speaker):
    """A third of the speakers. No feature, rule, threshold or weight may be chosen on them."""
    return hashlib.sha256(speaker.encode()).digest()[0] % 3 == 0


@cache
def recordings():
    """A row for every real recording: its `path`, its `speaker`, whether it `is_held_out`, and its source's labels."""
    rows = [{**row, "path": path(row["file"])} for row in labels()]
    speakers = {_session(row["path"]): row["speaker"] for row in rows if row["file"].startswith("svd")}
    with (data_folder() / "examinations" / "labels.csv").open(encoding="utf-8", newline="") as table:
        rows += [{**row, "path": data_folder() / "examinations" / row["file"]} for row in csv.DictReader(table)]
    for file in sorted([*data_folder().glob("egg/*.flac"), *data_folder().glob("glides/*.flac")]):
        rows.append({"path": file, "speaker": speakers.get(_session(file), f"session{_session(file)}")})
    return [{**row, "is_held_out": is_held_out(row["speaker"])} for row in rows]


def grade(row):
    """The raters' mean G."""
    return float(row["grbas"].split(";")[0].removeprefix("G="))


def of_folder(name, *, held_out):
    return [row for row in recordings() if row["path"].parent.name == name and row["is_held_out"] == held_out]


def vowels_with_sentences(*, held_out):
    """The rows of a vowel and a sentence from one session."""
    vowels = {_session(row["path"]): row for row in of_folder("svd-vowels", held_out=held_out)}
    sentences = of_folder("svd-sentences", held_out=held_out)
    return [(vowels[_session(row["path"])], row) for row in sentences if _session(row["path"]) in vowels]


def _session(file):
    return file.name.partition("-")[0]
