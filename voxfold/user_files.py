"""Reading and writing the user's files, with errors that name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from voxfold_runtime.errors import InputError, SetupError, with_remedy


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """End the command with a plain message that names `path`, if it cannot be used or its content is wrong."""
    try:
        yield
    except InputError as error:
        raise SetupError(f"{path}: {error}") from None
    except OSError as error:
        raise SetupError(f"{path}: {with_remedy(error)}") from None


def write_file(path: Path, content: bytes) -> None:
    with explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
