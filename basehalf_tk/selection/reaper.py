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
_WINDOWS_WAIT = "set /p line= >nul"
# With delayed expansion, the path is put in after the line is parsed, so it stays text.
_WINDOWS_SCRIPT = f'{_WINDOWS_WAIT} & del /f /q "!BASEHALF_RECORD!" >nul'


class Reaper:
    def __init__(self, workspace: Workspace, lock: int) -> None:
        self._lock = lock
        if sys.platform == "win32":
            shell = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
            # `del` would follow a link, and where there is one no record is written.
            record, script = "", _WINDOWS_WAIT
            with suppress(OSError):
                record, script = str(workspace.own_file(RECORD)), _WINDOWS_SCRIPT
            self._child = subprocess.Popen(
                f'"{shell}" /d /v:on /s /c "{script}"',
                stdin=subprocess.PIPE,
                stdout=lock,
                stderr=subprocess.DEVNULL,
                cwd=os.environ["SYSTEMROOT"],
                env={**os.environ, "BASEHALF_RECORD": record},
                creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
            )
        else:
            self._child = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "reaper", workspace.root / ".bh", RECORD],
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
