"""Adds the application to the HTTP API. Its page and the files in web/ hold no data, so they need no credential."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from voxfold_gateway.clinic import http_clinic, http_corpus, http_sessions, http_single_sign_on
from voxfold_gateway.clinic.browsers import ProtectiveHeaders

WEB = Path(__file__).parents[1] / "web"


async def _page() -> FileResponse:
    return FileResponse(WEB / "index.html")


def install(app: FastAPI) -> None:
    for module in (http_sessions, http_single_sign_on, http_clinic, http_corpus):
        app.include_router(module.router)
    app.add_api_route("/", _page, include_in_schema=False)
    app.mount("/web", StaticFiles(directory=WEB))
    app.add_middleware(ProtectiveHeaders)
