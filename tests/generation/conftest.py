import pytest

from basehalf_tk.generation import client
from support.providers import Providers


@pytest.fixture
def server(home, monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", (0.01, 0.01))
    with Providers() as providers:
        for name, value in providers.variables.items():
            monkeypatch.setenv(name, value)
        yield providers
