"""The outcome of a call that gave no response."""

from voxfold_api.v1.job_pb2 import Failure, FailureKind, Outcome


def failed(kind: FailureKind, reason: str, detail: str = "") -> Outcome:
    return Outcome(failure=Failure(kind=kind, reason=reason, detail=detail))
