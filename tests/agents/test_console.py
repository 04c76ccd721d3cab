"""Sessions in the Windows console."""

import os
import sys
from pathlib import Path

import pytest

from basehalf_tk.system import locks
from support.agents import Desk
from support.machine import ROOT, wait_until

pytest_plugins = ["support.agent_fixtures"]
pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows")

# The agent starts a child, whose lock shows for how long it lives.
CHILD = """
import os, pathlib, sys, time
sys.path.append(sys.argv[1])
from basehalf_tk.system import locks
locks.acquire(pathlib.Path("child.lock"), wait=5)
with open("runs", "a") as runs:
    print(os.environ["BASEHALF_WORKSPACE"], file=runs)
time.sleep(100)
"""
AGENT = "import subprocess, sys; subprocess.run([sys.executable, 'child.py', sys.argv[1]])"


def test_start_restart_stop_and_fail(root, own_sessions):
    (root / "child.py").write_text(CHILD)
    desk = Desk(root, "console")
    agents = {"waits": [sys.executable, "-c", AGENT, str(ROOT)], "fails": [sys.executable, "-c", "exit(3)"]}
    desk.settings.set("agents", agents)

    def runs():
        return (
            [Path(line) for line in (root / "runs").read_text().splitlines()]
            if (root / "runs").exists()
            else []
        )

    folder = desk.start("waits")
    desk.wait_for_state(folder, "running")
    wait_until(lambda: runs() == [root])
    desk.restart(folder)
    wait_until(lambda: runs() == [root, root])
    desk.roster.stop(folder)
    desk.wait_for_state(folder, "stopped")
    wait_until(lambda: not locks.is_held(root / "child.lock"))

    failed = desk.wait_for_state(desk.start("fails"), "exited")
    assert (failed.summary, failed.is_open) == ("Exited with code 3", True)
    desk.roster.close()
