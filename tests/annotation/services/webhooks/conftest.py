import pytest

from tests.webhooks import closed_network, receiving


@pytest.fixture(autouse=True)
def network():
    with closed_network() as network:
        yield network


@pytest.fixture
def receiver(network, settings):
    settings.WEBHOOK_ALLOWED_HOSTS = ["127.0.0.1"]
    with receiving() as server:
        network.open.add(server.server_port)
        yield server
