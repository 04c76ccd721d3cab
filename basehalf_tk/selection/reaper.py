"""Makes the record die with the window, even on `kill -9`.

A small child waits on a pipe that only the window holds, and removes the record when the pipe closes. It
holds the window's lock until then, so it can never remove the record of a newer window.
"""

import os
import subprocess
import sys
from contextlib import suppress

from basehalf_tk.selection import RECORD
from basehalf_tk.workspace.root import Workspace

_SCRIPT = 'trap "" HUP INT TERM; read _; [ -L "$1" ] || [ -L "$1/cache" ] || command -p rm -f -- "$1/$2"'
# With delayed expansion, the path is put in after the line is parsed, so it stays text.
_WINDOWS_SCRIPT = 'set /p line= >nul & del /f /q "!BASEHALF_RECORD!" >nul'


class Reaper:
    def __init__(self, workspace: Workspace, lock: int) -> None:
        self._lock = lock
        own_folder = workspace.root / ".bh"
        if sys.platform == "win32":
            shell = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
            self._child = subprocess.Popen(
                f'"{shell}" /d /v:on /s /c "{_WINDOWS_SCRIPT}"',
                stdin=subprocess.PIPE,
                stdout=lock,
                stderr=subprocess.DEVNULL,
                cwd=os.environ["SYSTEMROOT"],
                env={**os.environ, "BASEHALF_RECORD": str(own_folder / RECORD)},
                creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
            )
        else:
            self._child = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "reaper", own_folder, RECORD],
                stdin=subprocess.PIPE,
                stdout=lock,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={},
                start_new_session=True,
            )

    def close(self) -> None:
        """Removes the record and lets go of the window's lock."""
        with suppress(subprocess.TimeoutExpired):
            self._child.communicate(timeout=2)
        os.close(self._lock)
