"""The project's own virtual environment, shared by the scripts in this folder."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "build" / "constraints.txt"


def run(*argv: str | Path) -> None:
    """Runs a step in the project's folder, and stops at the first that fails."""
    if code := subprocess.call(argv, cwd=ROOT):
        sys.exit(code)


def ensure(*extras: str) -> Path:
    """Makes or updates `.venv` with the app and the given extras, and returns its Python."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"BaseHalf Tk needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not PYTHON.exists() and subprocess.call([sys.executable, "-m", "venv", "--clear", VENV]):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    wanted = hashlib.sha256(recipe).hexdigest()
    stamps = [VENV / f"installed-{name}" for name in ("app", *extras)]
    if not all(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        print("Installing into .venv …", file=sys.stderr, flush=True)
        target = f".[{','.join(extras)}]" if extras else "."
        run(PYTHON, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS, "--editable", target)
        run(PYTHON, "-m", "compileall", "-q", "basehalf_tk")
        for stamp in stamps:
            stamp.write_text(wanted)
    return PYTHON


def install_debian_packages(packages: list[str]) -> None:
    """Installs those that are missing. Other systems are told what they need."""
    if sys.platform != "linux":
        return
    if not shutil.which("apt-get"):
        print(f"This needs your system's equivalents of: {' '.join(packages)}", file=sys.stderr)
        return
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    listing = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    if missing := [package for package in packages if f"{package} installed" not in listing]:
        print(f"Installing {' '.join(missing)} …", file=sys.stderr, flush=True)
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "--yes", "--no-install-recommends", *missing)
