import io
import re

import pytest
from django.core.management import get_commands

from chainmark.cli import main


def test_the_help_lists_every_command(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["chainmark"])
    main()
    listed = re.findall(r"^  (\S+)", capsys.readouterr().out, re.MULTILINE)
    assert set(listed) == {name for name, app in get_commands().items() if app == "chainmark"}


def test_ctrl_c_leaves_no_traceback(monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setattr("sys.argv", ["chainmark", "worker"])
    monkeypatch.setattr("chainmark.management.base.prepare_home", interrupt)
    with pytest.raises(SystemExit, match="130"):
        main()


def test_results_are_utf_8_whatever_the_locale(db, monkeypatch, tmp_path):
    (file := tmp_path / "one.csv").write_text("question\nIs Zoë here?\n", encoding="utf-8")
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    monkeypatch.setattr("django.db.connections.close_all", lambda: None)
    monkeypatch.setattr("sys.stdout", stdout)
    monkeypatch.setattr("sys.argv", ["chainmark", "import", str(file), "--project=a", "--dry-run"])
    main()
    assert "“Is Zoë here?”" in stdout.buffer.getvalue().decode()
