import stat

import pytest

from voxfold_runtime.errors import SetupError
from voxfold_runtime.settings import load_settings


def test_the_data_folder_and_its_generated_secret_are_private_and_the_secret_lasts(tmp_path):
    tmp_path.chmod(0o755)
    secret = load_settings(data_dir=tmp_path).credential("secret")
    assert load_settings(data_dir=tmp_path).credential("secret") == secret
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "secret").stat().st_mode) == 0o600


def test_a_folder_that_all_users_share_is_refused_and_left_as_it_was(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(SetupError, match="shared by all users"):
        load_settings(data_dir=tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("VOXFOLD_SLOTS", "0"),
        ("VOXFOLD_SECRET", "hunter2"),
        ("VOXFOLD_SUBSCRIBERS", '{"a.>": "hunter2-hunter2-hunter2"}'),
    ],
)
def test_a_bad_setting_is_named_without_its_value(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=name) as raised:
        load_settings(data_dir=tmp_path)
    assert "hunter2" not in str(raised.value)
