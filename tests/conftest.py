"""Every test runs in a scratch home with a cleared environment."""

import os
import sys

import pytest

from basehalf_tk.workspace.root import Workspace
from support import machine


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        # Wine finds its own libraries through its variables.
        if not name.startswith(("PYTEST_", "WINE")):
            monkeypatch.delenv(name)
    for name, value in machine.scratch_environment(folder).items():
        monkeypatch.setenv(name, value)
    # It reads the home folder as it is imported.
    for name in [name for name in sys.modules if name.startswith("send2trash")]:
        del sys.modules[name]
    return folder


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "trip").mkdir()
    workspace = Workspace(tmp_path / "trip")
    workspace.prepare()
    return workspace


@pytest.fixture(scope="session")
def _screen():
    if sys.platform != "linux":
        yield None
        return
    with machine.virtual_screen() as name:
        yield name


@pytest.fixture
def display(_screen, home, monkeypatch):
    if _screen:
        monkeypatch.setenv("DISPLAY", _screen)
    return _screen


@pytest.fixture
def samples():
    """The folder of real notes, PDFs and books. Read-only: work on a copy."""
    if machine.SAMPLES is None:
        pytest.skip("BASEHALF_SAMPLES is not set")
    return machine.SAMPLES


@pytest.fixture(params=["source", pytest.param("binary", marks=pytest.mark.binary)])
def program(request):
    """The argv of `basehalf`, once from source and once as the binary."""
    if request.param == "source":
        return machine.BASEHALF
    if not machine.BINARY.exists():
        pytest.skip("Build it first: python3 build/binary.py")
    if os.name == "nt":
        import ctypes

        # Otherwise the binary starts Wine's desktop, which inherits its output and never closes it.
        ctypes.windll.user32.GetDesktopWindow()
    return [str(machine.BINARY)]


@pytest.fixture
def skill_installed(home):
    from basehalf_tk.agents import skill

    skill.install()


@pytest.fixture
def open_window(display, workspace):
    """Opens the real window in this process: `open_window(path="", workspace=workspace, skill=True)`."""
    from basehalf_tk.agents import skill as agent_skill
    from support.window import Window

    opened = []

    def open_it(path="", workspace=workspace, skill=True):
        if skill:
            agent_skill.install()
        opened.append(Window(workspace, path))
        return opened[-1]

    yield open_it
    for window in opened:
        window.close()


@pytest.fixture
def launch(display, workspace, skill_installed):
    """Starts the program as a process: `launch(path="", program=..., workspace=workspace, **environment)`."""
    from support.desktop import Running

    started = []

    def start(path="", workspace=workspace, **options):
        started.append(Running(workspace, path, **options))
        return started[-1]

    yield start
    for running in started:
        running.close()
