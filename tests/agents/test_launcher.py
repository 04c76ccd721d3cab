"""Real sessions in a real xterm and a real tmux."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from basehalf_tk.agents import launcher, x11
from basehalf_tk.agents.catalog import KNOWN
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.folders import data_folder
from support.agents import (
    events,
    split_zoom_and_tab,
    start_switch_restart_stop,
    type_line,
    wait_for_event,
    write_program,
)
from support.machine import wait_until

pytest_plugins = ["support.agent_fixtures"]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs xterm and a virtual screen")


@pytest.mark.parametrize("terminal", ["xterm", "tmux"])
def test_start_switch_restart_and_stop(desk, root, terminal, monkeypatch):
    monkeypatch.setenv("TERMINAL", "xterm")
    desk.settings.set("terminal", terminal)
    start_switch_restart_stop(desk, root)


def test_an_agent_in_xterm_moves_into_tmux_to_be_split(desk):
    split_zoom_and_tab(desk)


def test_a_moved_agent_lets_go_of_its_pane_when_it_ends(desk):
    """Otherwise the pane, and so the window, stays open whenever tmux misses its SIGCHLD."""
    first = desk.start("claude")
    agent = wait_for_event("started")["pid"]
    relay = Path(f"/proc/{agent}/stat").read_text().rpartition(")")[2].split()[1]
    desk.start("codex", "right", first)
    pane = desk.roster.read(first).status.handles["tty"]

    def holds_pane():
        with suppress(FileNotFoundError):
            files = [os.readlink(link) for link in Path(f"/proc/{relay}/fd").iterdir()]
            return pane in (name.removesuffix(" (deleted)") for name in files)

    wait_until(holds_pane)
    desk.roster.stop(first)
    wait_until(lambda: holds_pane() is False)


def test_the_agent_and_its_node_are_found_through_the_login_shell(desk, home, stand_ins, monkeypatch):
    write_program(home / "versions/node", f'#!/bin/sh\nshift; exec "{stand_ins}/claude" "$@"\n')
    write_program(home / "versions/claude", "#!/usr/bin/env node\n")
    (home / ".bash_profile").write_text("echo Welcome\n. ~/.bashrc\n")
    (home / ".bashrc").write_text(
        'case $- in *i*) ;; *) return;; esac\nexport PATH=~/versions:$PATH KEY="a\nb"\n'
    )
    for name, value in {
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "TMUX_PANE": "%9",
        "CLAUDECODE": "1",
    }.items():
        monkeypatch.setenv(name, value)
    desk.start("claude")
    environment = wait_for_event("started")["environment"]
    assert (environment["KEY"], environment["TERM"]) == ("a\nb", "xterm")
    assert not {"TMUX_PANE", "CLAUDECODE"} & set(environment)


def test_what_is_missing_is_named_and_no_launch_file_is_left(desk, tmp_path, stand_ins):
    broken = write_program(tmp_path / "broken", "#!/bin/sh\necho 'cannot open display' >&2; exit 1\n")
    desk.settings.set("agents", {"aider": {"name": "Aider", "command": ["no-such-aider"]}})
    cases = [
        ("aider", "xterm", "no_agent", "Aider was not found: there is no `no-such-aider` on your PATH."),
        (
            "claude",
            ["no-such-term"],
            "no_terminal",
            "The terminal chosen in Settings, no-such-term, was not found.",
        ),
        ("claude", [str(broken), "-e"], "terminal_failed", "broken failed: cannot open display."),
    ]
    for agent, terminal, code, message in cases:
        desk.settings.set("terminal", terminal)
        with pytest.raises(Refusal) as refusal:
            desk.start(agent)
        assert (refusal.value.code, refusal.value.message) == (code, message)
        assert desk.roster.sessions()[-1].summary == "Did not start"
    assert list(data_folder().rglob("launch.json")) == []


def test_a_failed_agent_restarts_in_its_terminal_and_an_ended_one_in_a_new_one(desk):
    folder = desk.start("codex", resume=True)
    started = wait_for_event("started")
    assert started["argv"][1:] == ["resume", "--last", "--no-daemon", "--disable", "omit_skill_descriptions"]
    assert desk.types_into(folder, started["pid"])
    type_line("exit 3")
    window = desk.wait_for_state(folder, "exited").record.window
    desk.restart(folder)
    assert desk.types_into(folder, wait_for_event("started", 2)["pid"])
    assert desk.roster.read(folder).record.window == window

    desk.roster.stop(folder)
    desk.restart(folder)
    assert desk.types_into(folder, wait_for_event("started", 3)["pid"])
    desk.roster.stop(folder)
    wait_until(lambda: not folder.has_relay())
    desk.restart(folder)
    assert desk.types_into(folder, wait_for_event("started", 4)["pid"])


def test_stop_calls_off_a_launch_that_has_not_begun(desk):
    folder = desk.roster.add("claude", "Claude Code", resume=False)
    desk.roster.stop(folder)
    desk.launcher.start(folder, KNOWN[0], desk.preferences)
    assert (desk.roster.read(folder).summary, folder.has_relay(), events("started")) == ("Stopped", False, [])


def test_switch_shows_a_detached_tmux_session_again(desk, monkeypatch):
    monkeypatch.setenv("TERMINAL", "xterm")
    desk.settings.set("terminal", "tmux")
    folder = desk.start()
    pid, window = wait_for_event("started")["pid"], desk.roster.read(folder).record.window
    subprocess.run(["tmux", "detach-client"], check=True)
    wait_until(lambda: window not in x11.windows())
    assert desk.switch(folder) == ""
    assert desk.types_into(folder, pid)
    listed = subprocess.run(["tmux", "show-environment", "-g"], capture_output=True, text=True).stdout
    assert "HOME=" in listed
    assert "BASEHALF_WORKSPACE" not in listed


def test_what_is_not_possible_has_its_reason(desk, monkeypatch):
    session = desk.roster.read(desk.start())
    assert desk.launcher.obstacle(session, "right") == ""
    assert desk.launcher.obstacle(session, "zoom") == "Nothing is split."
    monkeypatch.setattr(launcher, "TMUX", replace(launcher.TMUX, programs=("no-such-tmux",)))
    assert (
        desk.launcher.obstacle(session, "right")
        == "xterm cannot be told to split, and tmux is not installed."
    )


def test_a_window_that_cannot_be_raised_rings(desk):
    folder = desk.start()
    desk.roster.update(folder, window=0)
    assert "its terminal has rung" in desk.switch(folder)


def test_a_restart_that_cannot_be_made_leaves_the_agent_running(desk):
    folder = desk.start()
    desk.settings.set("agents", {"claude": ["no-such-claude"]})
    with pytest.raises(Refusal, match="was not found"):
        desk.restart(folder)
    assert desk.roster.read(folder).is_running
    assert desk.types_into(folder, wait_for_event("started")["pid"])
