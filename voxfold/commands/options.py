"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="The data folder.", show_default="VOXFOLD_DATA_DIR, or voxfold in your user data folder"
    ),
]
Port = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        min=0,
        max=65535,
        help="The HTTP port; 0 picks a free one.",
        show_default="VOXFOLD_HTTP_PORT, or 8750",
    ),
]
Channel = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=65535, help="The voice's channel, from 1.", show_default="by its sound"),
]
