"""The rig's process, and a virtual rig that lives only as long as one command."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client import Counter

from voxfold.rig.address import claiming
from voxfold_api.v1.rig_pb2 import RIG_STATE_STOPPED, RigStatus
from voxfold_gateway.roles import Caller, Role
from voxfold_rig.config import RigConfig, read_config
from voxfold_rig.service import Operator, serve_rig
from voxfold_rig.states import cause_name, state_name
from voxfold_runtime import tls
from voxfold_runtime.bearer import is_credential
from voxfold_runtime.errors import Code, OutageError, RefusalError, SetupError
from voxfold_runtime.grpc_server import Authenticate
from voxfold_runtime.ports import ANY_HOST, LOOPBACK
from voxfold_runtime.settings import Settings

DATABASE_WAIT_S = 1
FOLDER_HOLDER = Operator("the data folder", may_move=True)
REFUSAL = "Send a gateway token or the suite's secret as 'authorization: Bearer TOKEN'."

CHANGES = Counter("voxfold_rig_changes", "Changes of the rig's state", ["state", "cause"])

log = logging.getLogger(__name__)


async def run_rig(settings: Settings) -> None:
    """Serve until cancelled. The rig checks tokens itself, so a stop works while the gateway or the broker is down."""
    from voxfold_rig.events import publishing_events
    from voxfold_runtime.metrics import serve_metrics

    config = read_config(settings.rig_config)
    settings = settings.model_copy(update={"grpc_port": settings.rig_port or settings.grpc_port})
    scheme = tls.SCHEME if tls.server_context(settings) else ""
    with (
        claiming(settings.data_dir) as publish_address,
        _by_secret_or_token(settings) as authenticate,
        serve_metrics(settings) as metrics_port,
    ):
        async with publishing_events(settings) as publish:

            def announce(status: RigStatus) -> None:
                state, cause = state_name(status), cause_name(status)
                about = {"state": state, "cause": cause, "reason": status.reason, "owner": status.owner}
                log.log(
                    logging.WARNING if status.state == RIG_STATE_STOPPED else logging.INFO,
                    "The rig's state changed",
                    extra=about,
                )
                CHANGES.labels(state, cause).inc()
                publish(status)

            async with serve_rig(settings, config, authenticate, announce) as port:
                publish_address(f"{scheme}{LOOPBACK if settings.host == ANY_HOST else settings.host}:{port}")
                log.info("Ready", extra={"grpc_port": port, "metrics_port": metrics_port})
                await asyncio.Future()


@contextmanager
def _by_secret_or_token(settings: Settings) -> Iterator[Authenticate]:
    from voxfold_gateway.storage.database import Database
    from voxfold_gateway.tokens import find_caller

    secret, opening = settings.credential("secret"), asyncio.Lock()
    database: Database | None = None

    known: dict[str, Caller] = {}

    async def look_up(token: str) -> Caller | None:
        nonlocal database
        async with opening:  # Not at the start, since the rig must run without it.
            database = database or await asyncio.to_thread(Database, settings.database)
        return await database.run(find_caller, token)

    async def authenticate(token: str) -> Operator:
        if is_credential(token, secret):
            return FOLDER_HOLDER
        try:
            async with asyncio.timeout(DATABASE_WAIT_S if token in known and settings.database_url else None):
                caller = await look_up(token)
        except (OutageError, SetupError, TimeoutError):
            # It may have been revoked since, so it moves nothing. But nobody should be kept from stopping the rig.
            if token in known:
                return Operator(f"token {known[token].token_id}", may_move=False)
            raise OutageError(
                "The rig cannot check tokens while the database is away. Use the suite's secret."
            ) from None
        if caller is None:
            known.pop(token, None)
            raise RefusalError(Code.UNAUTHENTICATED, REFUSAL)
        if settings.rig_site not in caller.sites:
            known.pop(token, None)
            raise RefusalError(
                Code.PERMISSION_DENIED, f"The rig belongs to the site {settings.rig_site}. Use its token."
            )
        known[token] = caller
        return Operator(f"token {caller.token_id}", caller.has(Role.CLINICIAN, settings.rig_site))

    try:
        yield authenticate
    finally:
        if database:
            database.close()


@asynccontextmanager
async def private_rig(config: RigConfig, scratch: Path) -> AsyncIterator[tuple[str, str]]:
    """Serve a virtual copy of the rig in this process, and give its address and its credential."""
    secret = secrets.token_urlsafe(32)

    async def authenticate(token: str) -> Operator:
        if not is_credential(token, secret):
            raise RefusalError(Code.UNAUTHENTICATED, REFUSAL)
        return FOLDER_HOLDER

    with TemporaryDirectory(prefix=".voxfold-", dir=scratch) as folder:
        settings = Settings.model_construct(data_dir=Path(folder))
        async with serve_rig(settings, config.model_copy(update={"grbl": None}), authenticate, lambda _: None) as port:
            yield f"{LOOPBACK}:{port}", secret
