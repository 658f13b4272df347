import grpc
import pytest
from playwright.sync_api import expect

from test_support import live
from test_support.sounds import RATE_HZ, saved, vowel
from test_support.suite import bearer, upload
from voxfold_api.v1.gateway_pb2 import SetRecorderRequest
from voxfold_api.v1.gateway_pb2_grpc import GatewayServiceStub
from voxfold_phonation.synthesis import Model

BOOTH = "Booth <b>2"


def voice(seed):
    """As a poor recorder makes a healthy voice."""
    return saved(vowel(seed, duration_s=0.6, jitter_percent=1.3, snr_db=15))


def test_an_admin_calibrates_a_recorder_from_its_volunteers(real_suite, sign_in):
    with real_suite.client("admin", "calibrating") as admin:
        ids = [upload(admin, voice(n), device=BOOTH, patient=f"V{n}").json()["id"] for n in range(16)]
        page = sign_in(real_suite, "admin", "calibrating")
        page.get_by_role("link", name="Recorders").click()
        row, dialog = page.get_by_role("row").filter(has_text=BOOTH).first, page.get_by_role("dialog")
        expect(row).to_contain_text("Not calibrated")
        row.get_by_role("button", name="Calibrate").click()
        dialog.get_by_role("checkbox").first.check()
        dialog.get_by_role("button", name="Calibrate").click()
        expect(dialog.get_by_role("alert")).to_contain_text("at least 15 healthy volunteers")
        for box in dialog.get_by_role("checkbox").all():
            box.check()
        dialog.get_by_role("button", name="Calibrate").click()
        expect(row).to_contain_text("with 16 volunteers")

        here, elsewhere = (upload(admin, voice(99), device=each).json() for each in (BOOTH, "Booth 3"))
        assert (here["verdict"], elsewhere["verdict"] == here["verdict"]) == ("VERDICT_EUPHONIC", False)
        assert admin.get(f"/v1/recordings/{ids[0]}").json()["verdict"] != "VERDICT_EUPHONIC"
        mixed = admin.put("/v1/recorders", json={"device": BOOTH, "recording_ids": [*ids, elsewhere["id"]]})
        assert (mixed.status_code, "another recorder" in mixed.text) == (400, True)
        assert admin.put("/v1/recorders", json={"recording_ids": ids}).status_code == 400

        with grpc.insecure_channel(real_suite.address("gateway", "grpc")) as channel:
            stranger, request = (
                bearer(real_suite.token("admin", "other")),
                SetRecorderRequest(device=BOOTH, recording_ids=ids),
            )
            with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
                GatewayServiceStub(channel).SetRecorder(request, metadata=stranger)

        row.get_by_role("button", name="Remove").click()
        dialog.get_by_role("button", name="Remove").click()
        expect(row).to_contain_text("Not calibrated")


def test_a_sites_threshold_of_diplophonia_holds_for_its_uploads_and_live_takes(real_suite):
    faint = vowel(model=Model.ADDITIVE, f2_hz=230, second_db=-25, combination_db=None)
    called = []
    with (
        real_suite.client("admin", "lenient") as admin,
        grpc.insecure_channel(real_suite.address("gateway", "grpc")) as channel,
    ):
        for threshold in (None, 0.001):
            admin.put("/v1/calibration", json={"diplophonia_threshold": threshold})
            token = bearer(real_suite.token("admin", "lenient"))
            answers = list(
                GatewayServiceStub(channel).StreamRecording(
                    iter([*live.requests(live.pcm(faint), RATE_HZ), live.END]), metadata=token
                )
            )
            called += [
                any(live.pairs(each.spans) for each in answers),
                upload(admin, saved(faint)).json()["verdict"] == "VERDICT_DIPLOPHONIC",
            ]
    assert called == [False, False, True, True]
