"""Real sessions in a real xterm and a real tmux."""

import sys

import pytest

from support.agents import split_zoom_and_tab, start_switch_restart_stop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs xterm and a virtual screen")


@pytest.mark.parametrize("terminal", ["xterm", "tmux"])
def test_start_switch_restart_and_stop(desk, root, terminal, monkeypatch):
    monkeypatch.setenv("TERMINAL", "xterm")
    desk.settings.set("terminal", terminal)
    start_switch_restart_stop(desk, root)


def test_an_agent_in_xterm_moves_into_tmux_to_be_split(desk):
    split_zoom_and_tab(desk)
