"""The recordings that the command's arguments name."""

import hashlib
import os
import stat
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxfold_api.v1.recording_pb2 import AnalysisSettings, Part, Recording
from voxfold_gateway import graph
from voxfold_runtime.errors import InputError, SetupError

SUFFIXES = {
    ".3gp", ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".bwf", ".caf", ".flac", ".m4a", ".mka", ".mp3", ".mp4",
    ".nsp", ".oga", ".ogg", ".opus", ".rf64", ".sph", ".w64", ".wav", ".wave", ".webm", ".wma", ".wv",
}  # fmt: skip
"""What counts as a recording in a folder. A file that is named outright is always tried."""


@dataclass(frozen=True)
class Source:
    paths: Mapping[str, Path]
    """By part, the required one first."""

    @property
    def path(self) -> Path:
        return next(iter(self.paths.values()))

    def read_parts(self) -> list[Part]:
        """The parts with their checksums."""
        return [Part(name=name, file=_label(path), sha256=_sha256(name, path)) for name, path in self.paths.items()]

    def failed(self, reason: str, settings: AnalysisSettings) -> Recording:
        """The result of a recording that never reached the graph."""
        parts = [Part(name=name, file=_label(path)) for name, path in self.paths.items()]
        recording = graph.new_recording(uuid.uuid4().hex, parts, settings)
        graph.fail(recording, reason)
        return recording


def find_sources(arguments: Sequence[Path], speech: Path | None) -> list[Source]:
    """One source for each file, in order. An argument that yields no file stays, and fails when it is read."""
    if speech is not None:
        if len(arguments) > 1 or os.path.isdir(arguments[0]):  # noqa: PTH112
            raise SetupError("--speech belongs to one speaker, so give it with one FILE.")
        return [Source({"audio": arguments[0], "speech": speech})]
    paths = (path for argument in arguments for path in list(_walk(argument)) or [argument])
    return [Source({"audio": path}) for path in dict.fromkeys(paths)]


def _walk(top: Path) -> Iterator[Path]:
    """The recordings below `top`, and whatever could not be listed. Hidden files are copies' metadata, not sound."""
    unlisted: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES)
    yield from (Path(error.filename) for error in unlisted)


def _label(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _sha256(part: str, path: Path) -> str:
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError("This folder holds no readable audio file. Name a file itself to try it anyway.")
        if not stat.S_ISREG(mode):
            raise InputError(f"The {part} file is a pipe or a device. Save it as an ordinary file first.")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"The {part} file cannot be read: {error.strerror}.") from None
