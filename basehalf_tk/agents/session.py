"""One session's folder, through which the window and the relay talk.

The window writes the record and the launch, and the relay writes the status. The relay is alive exactly while
it holds the lock. Two named pipes wake the other side, so that neither has to poll; Windows has none.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from basehalf_tk.system import locks
from basehalf_tk.system.files import discard, read_regular, write_private

START_SECONDS = 20
RUNNING_STATES = ("starting", "running", "working", "quiet", "attention")
Request = Literal["stop", "restart", "move", "resize", "seen", "ring"]


@dataclass(frozen=True)
class Launch:
    run: str = ""
    title: str = ""
    argv: list[str] = field(default_factory=list)
    folder: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    # Variables that were set for the terminal's sake alone.
    unset: list[str] = field(default_factory=list)
    is_shell: bool = False


@dataclass(frozen=True)
class Record:
    agent: str = ""
    name: str = ""
    resume: bool = False
    created: float = 0.0
    used: float = 0.0
    # Names the latest launch. A status that names another is about an earlier one.
    run: str = ""
    launched: float = 0.0
    # How that launch ended if no relay ever took it up: `failed` or `stopped`.
    outcome: str = ""
    message: str = ""
    terminal: str = ""
    # Sessions in one terminal window share `group`, and those in one tab share `tab`.
    group: str = ""
    tab: str = ""
    window: int = 0
    terminal_pid: int = 0
    zoomed: bool = False


@dataclass(frozen=True)
class Status:
    run: str = ""
    state: str = "starting"
    # Negative for a signal.
    code: int | None = None
    message: str = ""
    typed: float = 0.0
    # What the terminal calls the pane that shows the relay.
    handles: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Move:
    """The tmux pane to which a running session is to move, and the command that shows that pane."""

    handles: dict[str, str] = field(default_factory=dict)
    viewer: list[str] = field(default_factory=list)


Part = TypeVar("Part", Launch, Record, Status, Move)


class SessionFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.id = path.name
        self.lock_file = path / "relay.lock"
        self.to_relay = path / "to-relay"
        self.to_window = path / "to-window"
        self.to_pane = path / "to-pane"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True)
        if sys.platform != "win32":
            for pipe in (self.to_relay, self.to_window, self.to_pane):
                os.mkfifo(pipe, 0o600)

    def file_of(self, kind: type[Part]) -> Path:
        return self.path / f"{kind.__name__.lower()}.json"

    def write(self, part: Part) -> None:
        data = json.dumps({"version": 1, **asdict(part)}).encode()
        write_private(self.file_of(type(part)), data, durable=False)

    def read(self, kind: type[Part]) -> Part | None:
        """None for a file that is missing or damaged. Keys from another version are passed over."""
        try:
            stored: dict[str, Any] = dict(json.loads(read_regular(self.file_of(kind), 16 << 20)))
        except (OSError, ValueError, TypeError):
            return None
        blank = kind()
        values = {item.name: stored[item.name] for item in fields(kind) if item.name in stored}
        for name, value in values.items():
            default = getattr(blank, name)
            if not isinstance(value, int | None if default is None else type(default)):
                return None
        return kind(**values)

    def take(self, kind: type[Part]) -> Part | None:
        part = self.read(kind)
        discard(self.file_of(kind))
        return part

    def has_relay(self) -> bool:
        return locks.is_held(self.lock_file)

    def ask(self, request: Request) -> None:
        with suppress(FileNotFoundError):
            (self.path / f"please-{request}").touch()
        wake(self.to_relay)

    def take_requests(self) -> list[Request]:
        taken = []
        for request in get_args(Request):
            with suppress(OSError):
                (self.path / f"please-{request}").unlink()
                taken.append(request)
        return taken

    def news(self) -> Iterator[None]:
        """Yields at once, then when the relay has written its status or has died, or on `wake(to_window)`."""
        if sys.platform == "win32":
            while True:
                yield
                time.sleep(0.5)
        # Kept open throughout, because a wake that finds no listener is lost.
        pipe = os.open(self.to_window, os.O_RDONLY | os.O_NONBLOCK)
        try:
            os.set_blocking(pipe, True)
            while True:
                yield
                if not os.read(pipe, 1 << 16):
                    # No relay yet, or one whose pipe has closed an instant before its lock.
                    time.sleep(0.03)
        finally:
            os.close(pipe)


def describe_exit(code: int | None) -> str:
    if code is None:
        return "ended"
    return f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}"


def wake(pipe: Path) -> None:
    """Never waits: nobody may be listening, or the listener may be far behind."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(descriptor, b".")
            finally:
                os.close(descriptor)
