"""Child processes that cannot outlive their parent."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

# The shell leaves a watcher on a pipe whose other end only the parent holds, and then becomes the program. When the
# pipe closes, even through kill -9, the watcher kills the child's process group. It needs no help from the child, so
# it also ends nats-server and a kernel that never returns.
GUARD = 'exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


@asynccontextmanager
async def child(
    command: Sequence[str], *, environment: Mapping[str, str], stdout: int | None = None, stderr: int | None = None
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Run `command` with `environment` added to this process's own, and kill it on leaving."""
    watched, held = os.pipe()
    with os.fdopen(held, "wb") as lifeline:
        with os.fdopen(watched, "rb"):
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", GUARD, "sh", *command),
                stdin=watched,
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, **environment},
                start_new_session=True,
            )
        try:
            yield process
        finally:
            lifeline.close()
            await process.wait()
