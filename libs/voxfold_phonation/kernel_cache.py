"""numba's cache on disk, extended so that each kernel is compiled by one process, which says that it is doing so."""

# numba's caching classes have no annotations.
# mypy: allow-untyped-calls

import fcntl
import logging
import math
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime.nrt import rtsys

from voxfold_phonation import NOTICES

FIRST_NOTICE = "Compiling numerical kernels at their first use. This can take a minute, and is not repeated."
NOTICE_PERIOD_S = 4

log = logging.getLogger(NOTICES)
_kernels: list[Any] = []
_noticed_at = -math.inf


def keep_on_disk(kernel: Any) -> None:
    """What `cache=True` does for a dispatcher."""
    cache = kernel._cache = _Cache(kernel.py_func)
    load_or_compile = kernel.compile

    def compile_in_turn(signature: Any) -> Any:
        # Threads must take numba's lock before ours, as a kernel that calls another does.
        with global_compiler_lock, ExitStack() as cache.until_saved:
            return load_or_compile(signature)

    kernel.compile = compile_in_turn
    _kernels.append(kernel)


def folder_of(function: Callable[..., Any]) -> Path:
    """Where a kernel in this function's file would be kept."""
    return Path(_Cache(function).cache_path)


@contextmanager
def sole_maker_of(path: Path) -> Iterator[None]:
    """Wait for any other process that is making this file. It may be there afterwards."""
    with ExitStack() as held:
        with suppress(OSError):  # Some network folders have no locks. The work is then merely done twice.
            fcntl.flock(held.enter_context(path.with_name(f"{path.name}.lock").open("w")), fcntl.LOCK_EX)
        yield


def _tell_progress() -> None:
    global _noticed_at
    if _noticed_at == -math.inf:
        log.warning(FIRST_NOTICE)
    elif time.monotonic() - _noticed_at >= NOTICE_PERIOD_S:
        ready = sum(bool(kernel.overloads) for kernel in _kernels)
        log.warning("Compiling: %d of at most %d kernels are ready.", ready, len(_kernels))
    else:
        return
    _noticed_at = time.monotonic()


class _OwnFolder(caching.UserWideCacheLocator):
    """In place of numba's own folder, which fails without a writable home."""

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        from voxfold_phonation.cache_folder import cache_folder  # Most installations never get here.

        super().__init__(py_func, py_file)
        self._cache_path = str(cache_folder() / self.get_suitable_cache_subpath(py_file))


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, _OwnFolder]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Files
    until_saved: ExitStack

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Where this gives None, numba compiles and saves, and the other processes wait for that."""
        if (found := self._load(sig, target_context)) is not None:
            return found
        _tell_progress()
        self.until_saved.enter_context(sole_maker_of(Path(self.cache_path, self._impl.filename_base)))
        return self._load(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            log.warning("A compiled kernel could not be kept in %s: %s.", self.cache_path, error.strerror)

    def _load(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first imports its whole compiler, for 0.3 s. Code that hashes no text needs only this.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except (EOFError, pickle.UnpicklingError):  # numba does not sync its files, so a power cut can leave stumps.
            self.flush()
            return None
