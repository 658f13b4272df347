"""The blob store, through which media travel by reference."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from voxfold_api.v1.media_pb2 import Media
from voxfold_runtime.errors import InputError

KEY = re.compile(r"[a-z0-9][a-z0-9._-]{0,127}")


@dataclass(frozen=True)
class NamedFiles:
    """Stands in for the store where there is no suite: each key is a file that the user named."""

    paths: Mapping[str, Path]

    def open(self, media: Media) -> BinaryIO:
        return self.paths[media.key].open("rb")


@dataclass(frozen=True)
class FolderStore:
    """Blobs as files in one folder. Nothing refers to a key until `commit` has returned, so none is read half made."""

    folder: Path

    def create(self, key: str) -> BinaryIO:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return self._path(key).open("xb")

    def commit(self, blob: BinaryIO) -> None:
        """Close a created blob, and return once it would survive a power cut."""
        with blob:
            blob.flush()
            os.fsync(blob.fileno())
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def open(self, media: Media) -> BinaryIO:
        try:
            return self._path(media.key).open("rb")
        except FileNotFoundError:
            raise InputError("The recording's file is not in the blob store. Upload it again.") from None

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise InputError("The media key is not one of the blob store's keys.")
        return self.folder / key
