"""Reading and writing the user's files, with errors that name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from voxfold_runtime.errors import InputError, SetupError, with_remedy


@contextmanager
def explaining(path: Path | None = None) -> Iterator[None]:
    """End the command with a plain message if the input is wrong, or if `path` cannot be used."""
    prefix = f"{path}: " if path else ""
    try:
        yield
    except InputError as error:
        raise SetupError(f"{prefix}{error}") from None
    except OSError as error:
        if not path:
            raise
        raise SetupError(f"{prefix}{with_remedy(error)}") from None


def write_file(path: Path, content: bytes) -> None:
    with explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
