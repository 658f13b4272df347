"""The HTTP route of the research export."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from voxfold_gateway.audit.trail import Action, note_recordings
from voxfold_gateway.clinic import corpus
from voxfold_gateway.http_calls import PRIVATE, Admin, gateway_of

ZIP = "application/zip"

router = APIRouter(prefix="/v1", tags=["clinic"])


@router.get("/corpus.zip", response_class=Response, responses={200: {"content": {ZIP: {}}}})
async def export_corpus(
    request: Request, caller: Admin, video: Annotated[bool, Query(description="Add the aligned videos.")] = False
) -> Response:
    """The site's reviewed recordings with their labels, for `voxfold corpus`. For admins."""
    gateway = gateway_of(request)
    cases: list[corpus.Labelled] = []
    last_id = ""
    while batch := await gateway.database.run(corpus.labelled_after, caller, last_id, with_video=video):
        exported = {recording_id: case for recording_id, case in batch.items() if case}
        await gateway.database.run(note_recordings, caller, Action.EXPORT, exported, "corpus.zip")
        cases += exported.values()
        *_, last_id = batch
    headers = {**PRIVATE, "Content-Disposition": 'attachment; filename="corpus.zip"'}
    return StreamingResponse(corpus.archive(cases, gateway.settings.blobs), media_type=ZIP, headers=headers)
