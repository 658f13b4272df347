"""The voxfold command."""

import sys

import typer
from voxfold_runtime.errors import SetupError

from voxfold.commands import demo, screen, separate, serve, simulate, token
from voxfold.terminal import printable

app = typer.Typer(
    help="Screen voices for diplophonia.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.command()(screen.screen)
app.command()(separate.separate)
app.command()(simulate.simulate)
app.command()(serve.serve)
app.command()(serve.service)
app.command()(demo.demo)
app.add_typer(token.app, name="token")


def main() -> None:
    try:
        app(prog_name="voxfold")
    except* SetupError as errors:
        error: BaseException = errors
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
