"""Starting programs: another copy of this one, or somebody else's with nothing of ours in its way."""

import os
import sys
import time
from pathlib import Path

from basehalf_tk.system.host import IS_FROZEN

PACKAGE_FOLDER = Path(__file__).parent.parent
# The one-file binary is two processes: a loader that unpacks it, and its child, which is us.
HAS_LOADER = os.path.basename(getattr(sys, "_MEIPASS", "")).startswith("_MEI")


def own_command() -> list[str]:
    """The argv that runs `basehalf`, whatever is on PATH and whatever the working folder holds."""
    if IS_FROZEN:
        return [sys.executable]
    return [sys.executable, "-P", str(PACKAGE_FOLDER / "__main__.py")]


def wait_for_loader_to_end() -> None:
    """The loader is the process that the user started, and it cannot pass a kill on to us."""
    loader = os.getppid()
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, loader), _winapi.INFINITE)
    else:
        while os.getppid() == loader:
            time.sleep(0.5)


def child_environment() -> dict[str, str]:
    """Our environment as it was before PyInstaller's loader changed it."""
    environment = dict(os.environ)
    if not IS_FROZEN:
        return environment
    for name in list(environment):
        if name.startswith(("_PYI_", "PYINSTALLER_")) or name in ("TCL_LIBRARY", "TK_LIBRARY"):
            del environment[name]
    environment.pop("LD_LIBRARY_PATH", None)
    if original := environment.pop("LD_LIBRARY_PATH_ORIG", None):
        environment["LD_LIBRARY_PATH"] = original
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetDllDirectoryW(None)
    return environment
