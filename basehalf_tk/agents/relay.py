"""The program that a terminal runs: it starts the agent, reports its state, and obeys the window.

This is the part that every system shares. A `Host` has the terminal and the agent's process.
"""

import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Protocol

from basehalf_tk.agents.session import Launch, SessionFolder, Status, describe_exit, wake
from basehalf_tk.system import locks
from basehalf_tk.system.errors import Refusal, reason_of
from basehalf_tk.system.program import child_environment

# An agent that ends sooner than this never really started, whatever its exit code says.
AT_ONCE_SECONDS = 2
Ending = Literal["exit", "stop", "restart", "hangup"]


class Reporter:
    """Keeps the status file current."""

    def __init__(self, folder: SessionFolder) -> None:
        self.folder = folder
        self.status = Status()

    def report(self, **changes: Any) -> None:
        status = replace(self.status, **changes)
        if status != self.status:
            self.status = status
            # A full disk is no reason to take the agent down.
            with suppress(OSError):
                self.folder.write(status)
            wake(self.folder.to_window)


class Host(Protocol):
    def run(self, launch: Launch, environment: dict[str, str]) -> tuple[Ending, int]:
        """Hosts the agent until it has ended, and returns why and with what code. Raises OSError."""

    def hold(self, message: str) -> Ending:
        """Shows a message until the user or the window has had enough of it."""

    def close(self) -> None: ...

    def linger(self) -> None:
        """Waits for anything else that now lives in this terminal."""


def relay(launch_file: Path) -> int:
    folder = SessionFolder(launch_file.parent)
    expired = Refusal("launch_expired", "This launch is over.", "Start the agent from the Agent Area.")
    if launch_file != folder.file_of(Launch) or not launch_file.is_file():
        raise expired
    lock = locks.acquire(folder.lock_file, wait=3)
    if lock is None:
        raise expired
    reporter = Reporter(folder)
    if sys.platform == "win32":
        from basehalf_tk.agents.relay_windows import ConsoleHost as SystemHost
    else:
        from basehalf_tk.agents.relay_posix import PtyHost as SystemHost
    host: Host = SystemHost(reporter)
    try:
        while (launch := folder.take(Launch)) and _host_once(host, launch, reporter) == "restart":
            pass
    finally:
        os.close(lock)
        host.close()
    host.linger()
    # Some terminals keep their window open after any other code.
    return 0


def _host_once(host: Host, launch: Launch, reporter: Reporter) -> Ending:
    from_terminal = {name: value for name, value in child_environment().items() if name not in launch.unset}
    began = time.monotonic()
    try:
        # So that a tab which the user opens beside this one starts there too.
        os.chdir(launch.folder)
        ending, code = host.run(launch, from_terminal | launch.environment)
    except OSError as error:
        message = (
            f"{launch.title} could not be started: {error.filename or launch.argv[0]}: {reason_of(error)}."
        )
        reporter.report(run=launch.run, state="failed", code=None, message=message)
        return host.hold(message)
    if ending != "exit":
        reporter.report(state={"stop": "stopped", "restart": "starting", "hangup": "closed"}[ending])
        return ending
    at_once = time.monotonic() - began < AT_ONCE_SECONDS
    # A shell's code is only that of its last command, and 130 or SIGINT is the user's own Ctrl+C.
    failed = code not in (0, 130, -2)
    went_wrong = (at_once and failed) if launch.is_shell else (at_once or failed)
    message = f"{launch.title} {describe_exit(code)}{' as soon as it started' if at_once else ''}."
    reporter.report(state="exited", code=code, message=message if went_wrong else "")
    return host.hold(message) if went_wrong else ending
