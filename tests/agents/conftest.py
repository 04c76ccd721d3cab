import os
import tempfile

import pytest

from support.agents import AWKWARD_NAME, Desk, ending_sessions, install_stand_ins


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / (AWKWARD_NAME if os.name == "posix" else "trip")
    folder.mkdir()
    return folder


@pytest.fixture
def stand_ins(home, tmp_path, monkeypatch):
    """`claude` and `codex` first on PATH, and a tmux server that is this test's alone."""
    folder = install_stand_ins(tmp_path / "stand ins")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    with tempfile.TemporaryDirectory() as sockets, ending_sessions():
        monkeypatch.setenv("TMUX_TMPDIR", sockets)
        yield folder


@pytest.fixture
def desk(root, stand_ins, display):
    desk = Desk(root, "xterm")
    yield desk
    desk.roster.close()
