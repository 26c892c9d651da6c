import pytest

from generation.engines.loading import unload
from tests.generation.fakes import ScriptedEngine


@pytest.fixture
def engine(monkeypatch):
    """A scripted engine in place of whichever model a job asks for."""
    scripted = ScriptedEngine()
    monkeypatch.setattr("generation.work.engine_for", lambda model, announce: scripted)
    return scripted


@pytest.fixture(scope="module", autouse=True)
def _free_the_model():
    yield
    unload()
