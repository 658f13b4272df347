"""Screening many recordings at once, and reporting them in the order given."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from voxfold.screening.sources import Source
from voxfold_api.v1.recording_pb2 import RECORDING_STATE_COMPLETED, AnalysisSettings, Part, Recording
from voxfold_runtime.errors import InputError


@dataclass(frozen=True)
class Screener:
    analyse: Callable[[Source, Sequence[Part], AnalysisSettings], Awaitable[Recording]]
    at_once: int
    """How many recordings keep it busy."""


async def screen_batch(
    opening: AbstractAsyncContextManager[Screener],
    sources: Sequence[Source],
    settings: AnalysisSettings,
    *,
    as_json: bool,
    out: Path | None,
) -> bool:
    """Print every source's result, and say whether all of them were analysed and written."""
    async with opening as screener, asyncio.TaskGroup() as group:
        # By now the slots are importing their services on other cores, which hides these imports.
        from voxfold.screening.out_folder import OutFolder
        from voxfold.screening.table import print_table, showing_progress
        from voxfold_runtime.message_json import to_json

        folder = OutFolder(out) if out else None
        room = asyncio.Semaphore(screener.at_once)
        recordings = []
        all_well = True

        with showing_progress(len(sources), beside_json=as_json) as count_one:

            async def screen(source: Source) -> Recording:
                async with room:
                    try:
                        return await screener.analyse(source, await asyncio.to_thread(source.read_parts), settings)
                    except InputError as error:
                        return source.failed(str(error), settings)
                    finally:
                        count_one()

            tasks = deque(group.create_task(screen(source)) for source in sources)
            for source in sources:
                recording = await tasks.popleft()
                all_well &= recording.state == RECORDING_STATE_COMPLETED
                if as_json:
                    print(to_json(recording), flush=True)
                if folder:
                    all_well &= folder.write_recording(source.path, recording)
                if folder or not as_json:
                    recordings.append(recording)
    if not as_json:
        print_table(recordings)
    return (folder.write_batch(recordings) if folder else True) and all_well
