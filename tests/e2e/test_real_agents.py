"""From text selected in the real window to the real Claude Code and Codex, started with Ctrl+Enter.

The model is a script. That proves the plumbing, and not that a real model would choose to use the skill.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from basehalf_tk.agents import skill_files, x11
from basehalf_tk.system import yamlio
from basehalf_tk.system.settings import Settings
from basehalf_tk.workspace.root import Workspace
from support import real_agents, scripted_model
from support.machine import BASEHALF, wait_until, write_files
from support.scripted_model import texts

pytest_plugins = ["support.agent_fixtures"]
pytestmark = pytest.mark.timeout(600)

SENTENCE = "The ferry costs 40 crowns."
PATIENCE = 60


@pytest.fixture
def home(home, monkeypatch):
    """Codex will not set up its sandbox for a home under /tmp."""
    with tempfile.TemporaryDirectory(
        dir="/var/tmp" if os.name == "posix" else None, ignore_cleanup_errors=True
    ) as folder:
        monkeypatch.setenv("HOME", folder)
        yield Path(folder)


@pytest.fixture
def workspace(root):
    write_files(root, {"budget.md": f"# Budget\n\n{SENTENCE}\n\nThe hostel costs 65.\n"})
    workspace = Workspace(root)
    workspace.prepare()
    return workspace


@pytest.fixture
def converse(home, workspace, program, own_sessions, launch, tmp_path):
    """Selects the sentence, says "improve this" to an agent, and returns the requests that the server got."""
    isolated, programs = real_agents.isolation(), real_agents.install()
    log = tmp_path / "requests.log"

    def screen():
        return subprocess.run(["tmux", "capture-pane", "-p"], capture_output=True, text=True).stdout

    def wait_for(text):
        try:
            wait_until(lambda: text in screen(), PATIENCE, pump=lambda: time.sleep(0.1))
        except AssertionError:
            raise AssertionError(f"No {text!r} in the terminal:\n{screen()}") from None

    def converse(agent, ready, sandbox="read-only"):
        # Under tmux, only so that the test can read the screen.
        Settings().set("terminal", "tmux")
        Settings().set("default_agent", agent)
        variables = real_agents.configure(home, workspace.root, sandbox)
        variables |= {"PATH": f"{programs}:{os.environ['PATH']}", "TERMINAL": "xterm"}
        server = [sys.executable, scripted_model.__file__, str(log)]
        app = launch("budget.md", program=[*isolated, *server, *program], **variables)
        app.until_record(path="budget.md", cursor={"line": 0, "character": 0})
        app.key("ctrl+Home", "Down", "Down", "Home", "shift+End")
        app.until_record(text=SENTENCE)
        # The window has made the skill its own, whichever program installed it.
        app.until(lambda: program[-1] in (home / ".agents/skills/basehalf/scripts/basehalf").read_text())
        app.key("ctrl+Return")
        wait_for(ready)
        app.until(lambda: x11.active_window() not in (0, int(app.id)))
        app.type("improve this")
        wait_for("improve this")
        # Codex takes an Enter that follows fast typing for part of a paste.
        time.sleep(0.3)
        app.key("Return")
        wait_for(scripted_model.LAST_WORDS)
        return [json.loads(line) for line in log.read_text().splitlines()]

    return converse


def skill_page():
    _, header, body = (skill_files.source_folder() / "SKILL.md").read_text().split("---\n", 2)
    return yamlio.load(header)["description"], body.strip().splitlines()[-1]


def check_answers(record, resolver, workspace):
    assert SENTENCE in record
    answer = json.loads(resolver[resolver.index("{") : resolver.rindex("}") + 1])
    assert (answer["matched_by"], answer["record"]["text"]) == ("environment", SENTENCE)
    assert answer["pointer"]["document"]["path"] == str(workspace.file("budget.md"))


def test_claude_code(converse, workspace, program, home):
    is_pinned = program == BASEHALF
    Settings().set("pin_on_enter", is_pinned)
    # It then asks before any command that is not approved, so getting through shows that ours is.
    Settings().set("agents", {"claude": ["claude", "--permission-mode", "manual"]})
    first, *_, last = converse("claude", "? for shortcuts")
    description, last_line = skill_page()
    assert description in texts(first)
    assert "load the `basehalf` skill" in texts(first["system"])
    assert SENTENCE not in texts(first)
    assert ('"first_line": 3' in texts(first["messages"])) == is_pinned
    assert last_line in texts(last)
    _, record, resolver = (texts(result["content"]) for result in scripted_model.claude_results(last))
    check_answers(record, resolver, workspace)
    assert not (home / ".claude/settings.json").exists()


def test_codex(converse, workspace, program, home):
    # The binary has to unpack itself, so it gets the sandbox in which that is hardest.
    sandbox = "workspace-write" if program == BASEHALF else "read-only"
    requests = converse("codex", "Ask Codex", sandbox)
    description, last_line = skill_page()
    assert description in texts(requests[0])
    page, record, resolver, _ = (
        texts(item["output"]) for item in max(map(scripted_model.codex_results, requests), key=len)
    )
    assert last_line in page
    check_answers(record, resolver, workspace)
    written = [(folder / "sandboxed").exists() for folder in (workspace.root, home)]
    assert written == [sandbox == "workspace-write", False]
