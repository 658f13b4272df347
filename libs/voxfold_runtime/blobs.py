"""The blob store, through which media travel by reference."""

import io
import os
import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from voxfold_api.v1.media_pb2 import Media
from voxfold_runtime.errors import InputError

KEY = re.compile(r"[a-z0-9][a-z0-9._-]{0,127}")


class Store(ABC):
    """Where a handler finds its request's media, and leaves arrays that are too large for a message."""

    def open(self, media: Media) -> BinaryIO:
        """A seekable binary file."""
        return self.open_key(media.key) if media.HasField("key") else io.BytesIO(media.content)

    @abstractmethod
    def open_key(self, key: str) -> BinaryIO: ...

    @abstractmethod
    def saving(self, key: str) -> AbstractContextManager[BinaryIO]:
        """A file that becomes the blob, whole, if the block ends well. It replaces an earlier attempt's."""


@dataclass(frozen=True)
class NamedFiles(Store):
    """Stands in for the store where there is no suite: each key is a file that the command has named."""

    paths: Mapping[str, Path]

    def open_key(self, key: str) -> BinaryIO:
        return self.paths[key].open("rb")

    def saving(self, key: str) -> BinaryIO:
        return self.paths[key].open("wb")


@dataclass(frozen=True)
class FolderStore(Store):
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
        self._sync_folder()

    @contextmanager
    def saving(self, key: str) -> Iterator[BinaryIO]:
        # Two deliveries of one job may run at once, and a later step may be reading the first one's blob.
        draft = f"{key}.{uuid.uuid4().hex}"
        try:
            with self.create(draft) as blob:
                yield blob
                blob.flush()
                os.fsync(blob.fileno())
            self._path(draft).replace(self._path(key))
            self._sync_folder()
        finally:
            self.delete(draft)

    def open_key(self, key: str) -> BinaryIO:
        try:
            return self._path(key).open("rb")
        except FileNotFoundError:
            raise InputError("The recording's file is not in the blob store. Upload it again.") from None

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _sync_folder(self) -> None:
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise InputError("The media key is not one of the blob store's keys.")
        return self.folder / key
