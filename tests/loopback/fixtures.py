"""A test module gets these with `pytest_plugins = ["loopback.fixtures"]`."""

import pytest

from genequorum.study.remote import Services
from loopback.server import Loopback


@pytest.fixture
def server():
    with Loopback() as running:
        yield running


@pytest.fixture
def services(server, tmp_path):
    return Services(**server.services(tmp_path / "cache"))
