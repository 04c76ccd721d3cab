"""The project's own virtual environment, shared by the scripts in this folder.

An old Python must get far enough through this file to be told that it is too old.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "build" / "constraints.txt"
WORK = ROOT / ".build"
DIST = ROOT / "dist"

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# For each package manager: its command, and the package that holds each part.
_REMEDIES = {
    "apt-get": (
        "sudo apt install",
        {"venv": "python3-venv", "Tk": "python3-tk", "libpython": f"libpython{_VERSION}"},
    ),
    "dnf": ("sudo dnf install", {"venv": "python3-pip", "Tk": "python3-tkinter"}),
    "pacman": ("sudo pacman -S", {"Tk": "tk"}),
    "zypper": ("sudo zypper install", {"Tk": f"python{_VERSION.replace('.', '')}-tk"}),
    "brew": ("brew install", {"Tk": f"python-tk@{_VERSION}"}),
}


def run(*argv: "str | Path", aside: bool = False) -> None:
    """Runs a step in the project's folder, and stops at the first that fails.

    With `aside` it prints to standard error, to stay out of a report.
    """
    code = subprocess.call(argv, cwd=ROOT, stdout=sys.stderr if aside else None)
    if code:
        sys.exit(code)


def ensure(*extras: str) -> Path:
    """Makes or updates `.venv` with the app and the given extras, and returns its Python."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    wanted = hashlib.sha256(recipe).hexdigest()
    stamps = [VENV / f"installed-{name}" for name in ("app", *extras)]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return PYTHON
    _require_parts(for_binary="binary" in extras)
    print("Installing into .venv …", file=sys.stderr, flush=True)
    # Without this stamp it is new, or was interrupted, and may have no pip.
    if not (PYTHON.exists() and stamps[0].exists()):
        run(sys.executable, "-m", "venv", "--clear", VENV)
    target = f".[{','.join(extras)}]" if extras else "."
    # By a relative path, as pip hands it to its build step in a variable that it splits at spaces.
    options = ["--quiet", "--disable-pip-version-check", "--constraint", str(CONSTRAINTS.relative_to(ROOT))]
    if subprocess.call([str(PYTHON), "-m", "pip", "install", *options, "--editable", target], cwd=ROOT):
        sys.exit("pip could not install the dependencies, which it downloads. Its reason is above.")
    run(PYTHON, "-m", "compileall", "-q", "basehalf_tk")
    for stamp in stamps:
        stamp.write_text(wanted)
    return PYTHON


def install_debian_packages(packages: "list[str]") -> None:
    """Installs those that are missing. Other systems are told what they need."""
    if sys.platform != "linux":
        return
    if not shutil.which("apt-get"):
        print(f"This needs your system's equivalents of: {' '.join(packages)}", file=sys.stderr)
        return
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    listing = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    missing = [package for package in packages if f"{package} installed" not in listing]
    if missing:
        print(f"Installing {' '.join(missing)} …", file=sys.stderr, flush=True)
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update", "-qq", aside=True)
        run(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing, aside=True)


def _require_parts(for_binary: bool) -> None:
    """Names all that is missing at once, before anything is downloaded."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"BaseHalf Tk needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    missing = [part for part, name in (("venv", "ensurepip"), ("Tk", "tkinter")) if not _can_import(name)]
    if for_binary and sys.platform == "linux":
        if sys.base_prefix == "/usr" and not find_library(f"python{_VERSION}"):
            missing.append("libpython")
        if not shutil.which("objdump"):
            missing.append("binutils")
    if missing:
        sys.exit(f"{sys.executable} lacks {' and '.join(missing)}. {_remedy(missing)}")


def _can_import(name: str) -> bool:
    try:
        import_module(name)
    except ImportError:
        return False
    return True


def _remedy(missing: "list[str]") -> str:
    if os.name == "nt":
        return "Run Python's installer again, choose Modify, and tick pip and “tcl/tk and IDLE”."
    is_packaged = sys.base_prefix == "/usr" or "/python@" in sys.base_prefix
    if is_packaged or missing == ["binutils"]:
        for manager, (command, packages) in _REMEDIES.items():
            if shutil.which(manager):
                names = " ".join(packages.get(part, part) for part in missing)
                return f"Run this, then try again:\n\n    {command} {names}\n"
    return "Use your system's own Python, or build this one again with Tk's headers (tk-dev) installed."
