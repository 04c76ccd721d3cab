"""Open a folder, accept the skill, select a sentence, press Ctrl+Enter: the agent reads that sentence."""

import json
import os
import sys

import pytest
import yaml

from basehalf_tk.agents import skill
from basehalf_tk.system.settings import Settings
from support.desktop import Running, xdotool
from support.machine import commit_all, git, write_files

pytest_plugins = ["support.agent_fixtures"]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs xdotool and xterm")

SENTENCE = "The ferry costs 40, and “leaves” at seven."
NOTE = f"{SENTENCE}\n\nThe hostel costs 65.\n"
# Answers each line typed into its terminal as a model with the skill would look.
AGENT = """#!/bin/sh
case "$1" in --help) exit 0;; esac
touch "$HOME/started"
while read -r request; do
  tee "$HOME/$request.yaml" < .bh/cache/selection.yaml
  "$HOME/.claude/skills/basehalf/scripts/basehalf" this --json > "$HOME/answer"
  mv "$HOME/answer" "$HOME/$request.json"
done
"""


def test_the_flow(display, workspace, home, program, own_sessions):
    write_files(workspace.root, {"budget.md": NOTE})
    write_files(home, {"bin/claude": AGENT})
    (home / "bin/claude").chmod(0o755)
    commit_all(workspace.root)
    Settings().set("terminal", "xterm")
    running = Running(workspace, program=program, PATH=f"{home / 'bin'}:{os.environ['PATH']}")

    def ask(request):
        running.key("ctrl+Return")
        running.until(
            lambda: (home / "started").exists() and xdotool("getactivewindow") not in ("", running.id)
        )
        running.type(f"{request}\n")
        running.until((home / f"{request}.json").exists)
        answer = json.loads((home / f"{request}.json").read_text())
        assert answer["record"] == yaml.safe_load((home / f"{request}.yaml").read_text())
        return answer, xdotool("getactivewindow")

    try:
        assert running.record is None
        running.key("ctrl+shift+p")
        running.type("install agent skill\n")
        running.until_record(selected="folder")
        assert skill.is_installed()

        xdotool("mousemove", "--window", running.id, 180, 230, "click", "--repeat", 2, "--delay", 40, 1)
        running.until(lambda: "cursor" in running.record)
        # The whole note by mouse, then its first sentence by keyboard.
        running.drag((700, 600), (400, 300), (30, 110))
        running.until_record(first_line=1, last_line=3)
        running.key("ctrl+Home", "shift+End")
        running.until_record(text=SENTENCE)

        answer, terminal = ask("improve")
        assert answer["pointer"]["document"]["path"] == str(workspace.file("budget.md"))
        assert [answer["record"][key] for key in ("text", "first_line", "last_line")] == [SENTENCE, 1, 1]

        running.activate()
        running.key("ctrl+End", "Up", "shift+End")
        answer, same_terminal = ask("shorten")
        assert (answer["record"]["text"], answer["record"]["first_line"]) == ("The hostel costs 65.", 3)
        assert same_terminal == terminal
    finally:
        running.close()
    assert (running.record, git(workspace.root, "status", "--porcelain")) == (None, "")
