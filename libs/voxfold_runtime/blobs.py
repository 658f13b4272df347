"""The blob store, through which media travel by reference."""

import io
import logging
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from voxfold_api.v1.media_pb2 import Media
from voxfold_runtime.errors import InputError, OutageError

KEY = re.compile(r"[a-z0-9][a-z0-9._-]{0,127}")
MISSING = "The recording's file is not in the blob store. Upload it again."
UNFINISHED = "unfinished"
CHUNK_BYTES = 2**20

log = logging.getLogger(__name__)


class Store(ABC):
    """Where a handler finds its request's media, and leaves arrays that are too large for a message."""

    outage = ""
    """The latest failure of the store itself. A decoder may hide one, and take it for the file's fault or its end."""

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


class Blob(NamedTuple):
    key: str
    size_bytes: int
    written_at: float


class Draft(ABC):
    """A blob in the making, of which its key shows nothing yet."""

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def commit(self) -> None:
        """Returns once the whole blob would survive a power cut."""

    @abstractmethod
    def discard(self) -> None:
        """Drop what is not committed. It never fails: what it leaves is found by `drop_drafts`."""


class SuiteStore(Store):
    """The store that a suite's processes share. Each method blocks, and raises OutageError if the store fails."""

    @property
    @abstractmethod
    def unfinished(self) -> "SuiteStore":
        """A store beside this one for uploads on their way. No acknowledged recording needs anything in it."""

    @abstractmethod
    def create(self, key: str) -> Draft: ...

    @abstractmethod
    def touch(self, key: str) -> None:
        """Make an empty blob."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def listing(self, prefixes: Sequence[str] = ("",)) -> Iterator[Blob]: ...

    @abstractmethod
    def drop_drafts(self, before: float) -> None:
        """Remove what killed processes had begun before this time."""

    @abstractmethod
    def check(self) -> None:
        """Return if the store answers."""

    def require_room(self, size_bytes: int) -> None:
        """Refuse an upload of this size if the store can tell that it is too full."""

    def is_well(self, *, with_room: bool = False) -> bool:
        try:
            self.check()
            if with_room:
                self.require_room(0)
        except OutageError as error:
            log.warning("The media store is not well", extra={"error": str(error.__cause__ or error)})
            return False
        return True

    def put(self, key: str, file: BinaryIO) -> None:
        draft = self.create(key)
        try:
            shutil.copyfileobj(file, draft, CHUNK_BYTES)
            draft.commit()
        finally:
            draft.discard()

    def failure(self, cause: str) -> OutageError:
        self.outage = f"The server's media store {cause}. Nothing is lost; try again later."
        return OutageError(self.outage)


def checked_key(key: str) -> str:
    if not KEY.fullmatch(key):
        raise InputError("The media key is not one of the blob store's keys.")
    return key
