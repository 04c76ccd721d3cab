"""The steps of a build, for a Python that has the dependencies. binary.py and wine.py provide one."""

import argparse
import hashlib
import os
import platform
import re
import sys
import tarfile
import zipfile
from pathlib import Path

from environment import DIST, ROOT, WORK, run

sys.path.insert(0, str(ROOT))

from basehalf_tk import __version__

SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
MACHINE = {"amd64": "x86_64", "aarch64": "arm64"}.get(platform.machine().lower(), platform.machine().lower())
NAME = f"basehalf-{__version__}-{SYSTEM}-{MACHINE}"
PROGRAM = DIST / ("basehalf.exe" if SYSTEM == "windows" else "basehalf")
APP = DIST / "BaseHalf Tk.app"
LICENCES = WORK / SYSTEM / "THIRD-PARTY-LICENSES.txt"


def freeze() -> None:
    # Inflating would be a third of the start-up time. The release archive is compressed instead.
    os.environ["PYINSTALLER_ZLIB_COMPRESSION_LEVEL"] = "0"
    # Stripped libraries are cached here, and not in the user's home.
    os.environ["PYINSTALLER_CONFIG_DIR"] = str(WORK / SYSTEM / "cache")
    staged = WORK / SYSTEM / "dist"
    options = ("--noconfirm", "--log-level", "WARN", "--workpath", WORK / SYSTEM, "--distpath", staged)
    run(sys.executable, "-m", "PyInstaller", *options, "build/basehalf.spec")
    DIST.mkdir(exist_ok=True)
    # Renamed into place, so that a copy which is running keeps its own file.
    os.replace(staged / PROGRAM.name, PROGRAM)
    if SYSTEM == "macos":
        run("/bin/rm", "-rf", APP)
        os.replace(staged / APP.name, APP)


def oldest_glibc() -> str:
    """The newest symbol version that anything in the program asks for."""
    asked = re.findall(rb"\0GLIBC_2\.(\d+)", PROGRAM.read_bytes())
    return f"2.{max(map(int, asked))}"


def pack() -> list[Path]:
    members = {PROGRAM.name: PROGRAM, "LICENSE.txt": ROOT / "LICENSE", LICENCES.name: LICENCES}
    if SYSTEM == "windows":
        with zipfile.ZipFile(DIST / f"{NAME}.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=9) as zipped:
            for name, file in members.items():
                zipped.write(file, name)
        return [DIST / f"{NAME}.zip"]
    with tarfile.open(DIST / f"{NAME}.tar.xz", "w:xz") as tar:
        for name, file in members.items():
            tar.add(file, f"{NAME}/{name}", filter=_without_owner)
    if SYSTEM != "macos":
        return [DIST / f"{NAME}.tar.xz"]
    # Python's zipfile would lose the links that the bundle's signature covers.
    run("/usr/bin/ditto", "-c", "-k", "--keepParent", APP, DIST / f"{NAME}-app.zip")
    return [DIST / f"{NAME}.tar.xz", DIST / f"{NAME}-app.zip"]


def write_checksum(archive: Path) -> None:
    """In the form that `sha256sum --check` reads."""
    line = f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
    archive.with_name(f"{archive.name}.sha256").write_bytes(line.encode())


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def _announce(file: Path, remark: str = "") -> None:
    print(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1e6:.1f} MB{remark}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="build/binary.py")
    parser.add_argument("--no-archive", action="store_true", help="make the program only")
    wants_archive = not parser.parse_args().no_archive
    # An archive of an earlier build must not pass for this one's.
    for stale in DIST.glob(f"basehalf-*-{SYSTEM}-*"):
        stale.unlink()
    freeze()
    needs_glibc = platform.libc_ver()[0] == "glibc"
    _announce(PROGRAM, f", for glibc {oldest_glibc()} or later" if needs_glibc else "")
    for archive in pack() if wants_archive else ():
        write_checksum(archive)
        _announce(archive)


if __name__ == "__main__":
    main()
