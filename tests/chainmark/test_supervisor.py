import signal

import pytest

from accounts.refusal import Refusal
from chainmark.supervisor import Child, supervise


@pytest.fixture(autouse=True)
def _modules(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("raise SystemExit(1)")
    (tmp_path / "stubborn.py").write_text(
        "import signal, time\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\ntime.sleep(600)"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def test_a_child_that_cannot_start_ends_the_others_even_one_that_ignores_sigterm(monkeypatch):
    monkeypatch.setattr("chainmark.supervisor.GRACE_SECONDS", 0.1)
    stubborn = Child("web server", ["stubborn"])
    with pytest.raises(Refusal, match="The worker could not start"):
        supervise([stubborn, Child("worker", ["broken"])])
    assert stubborn.process.poll() is not None
