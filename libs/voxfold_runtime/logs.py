"""One JSON object a line on standard error. A record about a recording passes `extra={"recording_id": ...}`."""

import logging

from pythonjsonlogger.json import JsonFormatter


def log_as_json(process: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            static_fields={"process": process},
            timestamp="time",
        )
    )
    # Libraries may quote requests at their lower levels, and requests hold patients' details.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("voxfold", "voxfold_gateway", "voxfold_runtime"):
        logging.getLogger(package).setLevel(level)
    logging.captureWarnings(True)
