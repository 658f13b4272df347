"""A model file, and running its two networks with ONNX Runtime.

The file is a zip archive of two ONNX graphs. It holds no code, so loading one runs none.
"""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from voxfold_media.zip_file import open_zip, read_entry
from voxfold_phonation.arrays import Floats
from voxfold_phonation.errors import SetupError, with_remedy
from voxfold_phonation.onnx_session import onnx_session

SHIPPED = Path(__file__).parents[1] / "weights" / "glottis.zip"
# The number changes whenever the networks' inputs or outputs change their meaning.
LOCATOR_FILE = "locator-1.onnx"
OUTLINER_FILE = "outliner-2.onnx"
MAX_BYTES = 64 * 2**20
"""Of the file, and of each graph in it."""
INPUT = "pictures"
# Larger batches leave the processor's cache, and ONNX Runtime keeps the memory of the largest.
PIXELS_AT_ONCE = 1 << 16


class Graph:
    def __init__(self, onnx: bytes) -> None:
        self._session = onnx_session(onnx)

    def __call__(self, pictures: Floats) -> Floats:
        """Logits of shape (n, channels, rows, columns) for inputs of shape (n, 1, height, width)."""
        step = max(PIXELS_AT_ONCE // pictures[0].size, 1)
        parts = [self._session.run(None, {INPUT: pictures[at : at + step]})[0] for at in range(0, len(pictures), step)]
        return np.asarray(np.concatenate(parts))


@dataclass(frozen=True, eq=False)
class Network:
    name: str
    """`bagls` for the shipped model, and otherwise the file's name without its suffix."""
    digest: str
    """The start of the file's SHA-256."""
    locator: Graph
    outliner: Graph

    @property
    def version(self) -> str:
        return f"{self.name} {self.digest}"


def load_network(path: Path | None = None) -> Network:
    """The shipped model, or one that `voxfold train` wrote."""
    try:
        with (path or SHIPPED).open("rb") as file:
            content = file.read(MAX_BYTES)
    except OSError as error:
        raise SetupError(f"The segmentation model {path or SHIPPED} cannot be read: {with_remedy(error)}") from error
    try:
        return unpacked(content, path.stem if path else "bagls")
    except ImportError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise SetupError(f"{path or SHIPPED} is not a model from this version of `voxfold train`.") from error


@lru_cache(maxsize=2)
def unpacked(content: bytes, name: str) -> Network:
    archive = open_zip(io.BytesIO(content))
    graphs = (
        Graph(read_entry(archive, each, max_bytes=MAX_BYTES, subject=each)) for each in (LOCATOR_FILE, OUTLINER_FILE)
    )
    return Network(name, hashlib.sha256(content).hexdigest()[:12], *graphs)


def packed(locator: bytes, outliner: bytes) -> bytes:
    """A model file's content. It carries no date, so the same weights give the same digest."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, onnx in (LOCATOR_FILE, locator), (OUTLINER_FILE, outliner):
            archive.writestr(zipfile.ZipInfo(name), onnx, zipfile.ZIP_DEFLATED)
    return content.getvalue()
