"""Calling the inference service's handlers in this process, and showing what they find."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.table import Column, Table

from voxfold_api.v1 import inference_pb2 as api
from voxfold_api.v1.media_pb2 import Media
from voxfold_gateway.exports.cycle_figure import cycle_png
from voxfold_gateway.exports.inference_words import CAUTION, LABELS, interval, weaker_fold
from voxfold_inference.folds_call import infer_folds
from voxfold_runtime.blobs import NamedFiles, Store
from voxfold_runtime.errors import InputError, SetupError
from voxfold_runtime.message_json import to_json

TABLE = Media(key="table")
_Response = TypeVar("_Response")


def infer_file(file: Path, options: api.InferenceOptions, plot: Path | None, *, as_json: bool) -> None:
    inference = _call(
        file, lambda store: infer_folds(api.InferFoldsRequest(table=TABLE, options=options), store)
    ).inference
    if as_json:
        print(to_json(inference))
    elif inference.refusal:
        print(f"No estimates. {inference.refusal}")
    else:
        _print_estimates(inference)
    if plot:
        try:
            if inference.refusal:  # An earlier run's plot would contradict this result.
                plot.unlink(missing_ok=True)
            else:
                plot.write_bytes(cycle_png(inference))
        except OSError as error:
            raise SetupError(f"{plot} cannot be written: {error.strerror}.") from None


def infer_file_on_grid(file: Path, request: api.InferOnGridRequest, *, as_json: bool) -> None:
    from voxfold_inference.grid_call import infer_on_grid  # SciPy's optimisers are slow to import.

    request.table.CopyFrom(TABLE)
    found = _call(file, lambda store: infer_on_grid(request, store))
    if as_json:
        print(to_json(found))
        return
    table = _table("", "Most probable", "Mean", "90 % interval", "Deviation", "Laplace")
    for label, marginal, name, form in (
        ("a_ct", found.act, "act_deviation", ".5f"),
        ("Psub, Pa", found.psub_pa, "psub_deviation_pa", ".1f"),
    ):
        value, mean, low, high, *deviations = (
            format(number, form)
            for number in (
                *(marginal.value, marginal.mean, marginal.low, marginal.high),
                *(getattr(spread, name) for spread in (found.grid, found.laplace)),
            )
        )
        table.add_row(label, value, mean, f"{low} to {high}", *deviations)
    Console().print(table)
    print(
        f"\nCorrelation {found.grid.correlation:+.3f}, principal direction {found.grid.direction_deg:.1f} degrees, "
        f"uncertainty {found.grid.uncertainty:.3g} Pa.\n"
        f"Log evidence {found.log_evidence:.1f}. The residuals are {found.misfit:.2f} times the noise."
    )


def _call(file: Path, handler: Callable[[Store], _Response]) -> _Response:
    try:
        return handler(NamedFiles({TABLE.key: file}))
    except InputError as error:
        raise SetupError(str(error)) from None
    except OSError as error:
        raise SetupError(f"{error.filename or file} cannot be used: {error.strerror}.") from None


def _print_estimates(inference: api.Inference) -> None:
    print(
        f"Fitted to the cycles from {inference.start_s:.2f} to {inference.end_s:.2f} s, at {inference.f0_hz:.0f} Hz.\n"
    )
    table = _table("Parameter", "Estimate (90 % interval)")
    for name, label in LABELS.items():
        table.add_row(label, inference.absent.get(name) or interval(inference, name))
    Console(highlight=False).print(table)
    print("", *weaker_fold(inference), *inference.assumptions, CAUTION, sep="\n")


def _table(*headers: str) -> Table:
    return Table(*(Column(header, overflow="fold") for header in headers), box=None, pad_edge=False)
