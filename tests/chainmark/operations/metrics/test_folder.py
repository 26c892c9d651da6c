from pathlib import Path

import pytest

from chainmark.operations.metrics.folder import FOLDER_VARIABLE, metrics_environment


@pytest.fixture(autouse=True)
def _temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def test_with_no_token_there_is_no_folder(tmp_path):
    with metrics_environment() as environment:
        assert (environment, list(tmp_path.iterdir())) == ({}, [])


def test_a_start_removes_a_killed_starts_folder_but_not_a_running_sites(settings, tmp_path):
    settings.METRICS_TOKEN = "secret"
    for name in ("chainmark-killed.metrics", "chainmark-notes"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "counter_1.db").touch()
    (link := tmp_path / "chainmark-link.metrics").symlink_to(tmp_path / "chainmark-notes")
    others = {link, tmp_path / "chainmark-notes"}

    with metrics_environment() as first, metrics_environment() as second:
        folders = {Path(each[FOLDER_VARIABLE]) for each in (first, second)}
        assert len(folders) == 2
        assert set(tmp_path.iterdir()) == folders | others
    assert set(tmp_path.iterdir()) == others
    assert (link / "counter_1.db").exists()
