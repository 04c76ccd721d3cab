"""Starts, switches, restarts, stops, splits and zooms in each real terminal. Not part of the usual run:

apt install xfce4-terminal gnome-terminal konsole kitty alacritty dbus-x11 libgl1-mesa-dri
python3 build/test.py tests/agents/every_terminal.py -v
"""

import shutil
import subprocess

import pytest

from basehalf_tk.agents import x11
from support.agents import split_zoom_and_tab, start_switch_restart_stop, wait_for_event

pytest_plugins = ["support.agent_fixtures"]
TERMINALS = ["xterm", "xfce4-terminal", "gnome-terminal", "konsole", "kitty", "alacritty", "tmux"]


@pytest.fixture
def home(home, monkeypatch, tmp_path_factory):
    """The launch file's path is all that a terminal is given, so make that awkward too."""
    monkeypatch.setenv("XDG_DATA_HOME", str(home / 'it\'s $HOME; "é" 文'))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))
    return home


@pytest.fixture
def bus(display, monkeypatch):
    """GNOME's and Xfce's terminals open their windows through a session bus."""
    argv = ["dbus-daemon", "--session", "--print-address"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        monkeypatch.setenv("NO_AT_BRIDGE", "1")
        yield
        daemon.terminate()


@pytest.fixture(params=TERMINALS)
def terminal(request, bus, desk, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setenv("TERMINAL", "xterm")
    desk.settings.set("terminal", request.param)
    return request.param


def test_start_switch_restart_and_stop(terminal, desk, root):
    start_switch_restart_stop(desk, root)


def test_split_zoom_and_tab(terminal, desk):
    split_zoom_and_tab(desk)


@pytest.mark.parametrize("terminal", ["xfce4-terminal"], indirect=True)
def test_a_tab_that_cannot_be_selected(terminal, desk):
    windows = x11.windows()
    first = desk.start()
    desk.start("codex")
    wait_for_event("started", 2)
    tab = desk.start("claude", "tab", first)
    assert desk.types_into(tab, wait_for_event("started", 3)["pid"])
    assert len(x11.windows()) == len(windows) + 2
    assert "has rung" in desk.switch(first)


@pytest.mark.parametrize("terminal", ["gnome-terminal", "konsole"], indirect=True)
def test_sent_to_x11_when_the_desktop_says_wayland(terminal, desk, root, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "not-there")
    start_switch_restart_stop(desk, root)
    environment = wait_for_event("started")["environment"]
    assert (environment["WAYLAND_DISPLAY"], environment.get("GDK_BACKEND")) == ("not-there", None)
