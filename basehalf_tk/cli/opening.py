"""`basehalf [FOLDER or FILE]`: opens the workspace's window, or hands the path to the one that is open."""

import gc
import os
import sys
import time
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from basehalf_tk.selection import RECORD
from basehalf_tk.system import console
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.settings import Settings
from basehalf_tk.workspace import windows
from basehalf_tk.workspace.root import Workspace, find_workspace

if TYPE_CHECKING:
    from basehalf_tk.ui.window.root import Root

# Whoever has the lock may be a resolver's probe, a window that is closing, or one that is still starting.
_ANSWER_SECONDS = 6.0


def open_window(argument: str | None) -> int:
    console.keep_children_windowless()
    # Starting makes many objects and no garbage. The session turns the collector back on.
    gc.disable()
    # One root for the welcome view and the workspace: macOS sends Quit only to a process's first.
    root = None
    if argument is None:
        root = _make_root()
        from basehalf_tk.ui.window.welcome import choose_folder

        if not (chosen := choose_folder(root)):
            return 0
        argument = str(chosen)
    workspace, path = _locate(argument)
    lock = _claim_or_hand_over(workspace, path)
    if lock is None:
        return 0
    with suppress(OSError):
        workspace.remove_own(RECORD)
    with ExitStack() as on_exit:

        def start_reaper() -> None:
            from basehalf_tk.selection.reaper import Reaper

            on_exit.callback(Reaper(workspace, lock).close)

        root = root or _make_root()
        from basehalf_tk.ui.window.session import Session

        # A folder that cannot be written still opens; the status bar says what that costs.
        with suppress(OSError):
            workspace.prepare()
        Session(root, workspace, path).run(before_sharing=start_reaper)
    return 0


def _locate(argument: str) -> tuple[Workspace, str]:
    target = Path(os.path.abspath(os.path.expanduser(argument)))
    if not target.exists():
        raise Refusal(
            "file_missing", f"There is no folder or file {target}.", "For the commands, see: basehalf --help"
        )
    workspace = find_workspace(target)
    if workspace is None:
        workspace = Workspace(target if target.is_dir() else target.parent)
        if not target.is_dir() and workspace.root == Path.home().resolve():
            raise Refusal(
                "no_matching_workspace",
                f"{target.name} is directly in your home folder, which is not a workspace.",
                f"Move it into a folder, or make the home folder one: basehalf {Path.home()}",
            )
    return workspace, workspace.path_of(target.resolve() if target.is_dir() else target)


def _claim_or_hand_over(workspace: Workspace, path: str) -> int | None:
    """The lock, or None once the window that has it has taken the path."""
    started = time.monotonic()
    while (lock := windows.claim(workspace.root)) is None:
        from basehalf_tk.workspace import requests

        waited = time.monotonic() - started
        try:
            if requests.send(workspace, requests.Request("open", path), wait=0.25):
                return None
        except OSError:
            time.sleep(0.1)
        if waited > _ANSWER_SECONDS:
            message = f"{workspace.root} is open in another window, which does not answer."
            raise Refusal("already_open", message, "Switch to that window, or close it.")
    return lock


def _make_root() -> "Root":
    try:
        import_module("tkinter")
    except ImportError:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        remedy = {
            "darwin": f"With Homebrew: brew install python-tk@{version}",
            "win32": "Run Python's installer again, choose Modify, and tick “tcl/tk and IDLE”.",
        }.get(
            sys.platform,
            "Debian, Ubuntu: sudo apt install python3-tk. Fedora: sudo dnf install python3-tkinter. "
            "Arch: sudo pacman -S tk",
        )
        raise Refusal("no_tk", f"{sys.executable} has no Tk, which the window needs.", remedy) from None
    from basehalf_tk.ui.window.root import Root

    return Root(Settings())
