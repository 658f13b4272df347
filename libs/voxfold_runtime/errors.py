"""The errors whose messages are written for users."""

import errno
from enum import Enum

REMEDIES = {
    errno.ENOENT: "Check the path.",
    errno.ENOTDIR: "Check the path.",
    errno.EISDIR: "Name a file.",
    errno.EEXIST: "Choose another name.",
    errno.EACCES: "Check its permissions.",
    errno.EROFS: "Choose another folder.",
    errno.ENOSPC: "Free some space.",
}


class InputError(Exception):
    """The input cannot be analysed, and trying again cannot help.

    The message is shown to the user, so it names the cause and what to do, and never a path or a file name.
    """


class SetupError(Exception):
    """A command cannot go on until its user mends something. The message says what."""


class Code(Enum):
    """Why a call is refused: the name is gRPC's status, and the value is HTTP's."""

    INVALID_ARGUMENT = 400
    UNAUTHENTICATED = 401
    PERMISSION_DENIED = 403
    NOT_FOUND = 404
    DEADLINE_EXCEEDED = 408
    ABORTED = 409
    OUT_OF_RANGE = 413
    RESOURCE_EXHAUSTED = 429
    INTERNAL = 500
    UNAVAILABLE = 503


class RefusalError(Exception):
    """An API call is refused. The message goes to the caller."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


class OutageError(RefusalError):
    """The database or the blob store is away or full. The same work may succeed later."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.UNAVAILABLE, message)


def invalid(message: str) -> RefusalError:
    return RefusalError(Code.INVALID_ARGUMENT, message)


def with_remedy(error: OSError) -> str:
    """Why a file cannot be used and what to do about it, without its name."""
    return f"{error.strerror or error}. {REMEDIES.get(error.errno or 0, '')}".rstrip()


def how_to_install(extra: str) -> str:
    return f"In voxfold's environment, run: pip install 'voxfold[{extra}]'"


def first_error(error: BaseException) -> BaseException:
    """The error itself, out of the groups that task groups wrap it in."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
