"""The view service."""

from voxfold_api.v1.views_pb2 import MakeViewRequest, MakeViewResponse
from voxfold_gateway.views.catalogue import BARE_FRAMES, BARE_SAMPLES, DESCRIPTOR, MAKE_VIEW
from voxfold_runtime.blobs import Store
from voxfold_runtime.errors import OutageError
from voxfold_runtime.service import Service


def make_view(request: MakeViewRequest, store: Store) -> MakeViewResponse:
    if request.name in (BARE_SAMPLES, BARE_FRAMES):
        from voxfold_gateway.views.bare_media import write_frames, write_samples

        with store.saving(request.key) as blob:
            (write_samples if request.name == BARE_SAMPLES else write_frames)(blob, request.recording, store)
        return MakeViewResponse()

    from voxfold_gateway.views.making import view_content  # A slot stays small until somebody looks at a result.

    content = view_content(request, store)
    if not request.key:
        return MakeViewResponse(content=content)
    if store.outage:  # The media may have seemed to end early, and this would be kept for good.
        raise OutageError(store.outage)
    with store.saving(request.key) as blob:
        blob.write(content)
    return MakeViewResponse()


SERVICE = Service(DESCRIPTOR, {MAKE_VIEW.name: make_view})
