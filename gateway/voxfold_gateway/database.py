"""The database: opening it, bringing it up to date, and running transactions off the event loop."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError

from voxfold_runtime.errors import SetupError

P = ParamSpec("P")
T = TypeVar("T")

FILE = "voxfold.db"
LOCK_WAIT_S = 30


class Database:
    def __init__(self, folder: Path) -> None:
        # Parameters hold patients' details, and errors are logged.
        self._engine = create_engine(
            URL.create("sqlite", database=str(folder / FILE)),
            connect_args={"timeout": LOCK_WAIT_S},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        # A transaction that reads first and writes later could otherwise fail at once instead of waiting its turn.
        event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        # SQLite has one writer, and a queue is quicker than its busy-wait.
        self._thread = ThreadPoolExecutor(1)
        try:
            self.transact(_migrate)
        except CommandError:
            raise SetupError(f"{folder / FILE} was written by a newer voxfold. Upgrade this one.") from None
        except DatabaseError as error:
            raise SetupError(f"{folder / FILE} cannot be opened: {error.orig}.") from None

    def transact(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` in one transaction, which is durable when this returns."""
        with self._engine.begin() as connection:
            return work(connection, *args, **kwargs)

    async def run(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`transact`, for the event loop."""
        return await asyncio.wrap_future(self._thread.submit(lambda: self.transact(work, *args, **kwargs)))

    def close(self) -> None:
        self._thread.shutdown()
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "voxfold_gateway:migrations")
    command.upgrade(config, "head")
