"""The files of an installed skill: the bundled pages, and scripts that run this very program."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from basehalf_tk.agents.skill import MANIFEST
from basehalf_tk.system.files import read_regular, write_atomic
from basehalf_tk.system.host import IS_FROZEN, IS_WINDOWS
from basehalf_tk.system.program import PACKAGE_FOLDER, own_command

SCRIPT = "scripts/basehalf"
_MAX_BYTES = 1 << 20
_MOVED = "BaseHalf Tk has been moved or removed. Open it once, and this script is put right."

_SCRIPT = """\
#!/bin/sh
# Written by BaseHalf Tk, and again whenever it is moved or updated.
if [ ! -e {program} ]; then
  echo '{moved}' >&2
  exit 127
fi
{unpacking}exec {command} "$@"
"""
_UNPACKING = """\
# The program unpacks itself, and a read-only sandbox leaves only /dev/shm for that.
probe="${TMPDIR:-/tmp}/.basehalf-$$"
if mkdir "$probe" 2>/dev/null; then
  rmdir "$probe"
elif [ -d /dev/shm ]; then
  export TMPDIR=/dev/shm
fi
"""


def source_folder() -> Path:
    bundled = PACKAGE_FOLDER / "skill" / "basehalf"
    return bundled if bundled.is_dir() else PACKAGE_FOLDER.parent / "skill" / "basehalf"


def wanted_files() -> dict[str, bytes]:
    source = source_folder()
    files = {"SKILL.md": (source / "SKILL.md").read_bytes()}
    for page in sorted(source.glob("references/*.md")):
        files[page.relative_to(source).as_posix()] = page.read_bytes()
    return files | scripts()


def scripts() -> dict[str, bytes]:
    return {SCRIPT: _shell_script(own_command()), f"{SCRIPT}.cmd": _batch_script(own_command())}


def is_current(folder: Path) -> bool:
    return all(_read(folder / name) == data for name, data in wanted_files().items())


def write(folder: Path, files: dict[str, bytes] | None = None) -> None:
    """Writes only what differs, a whole file at a time, so an agent never finds the skill half there."""
    files = files or wanted_files()
    _delete(folder, [name for name in _listed(folder) if name not in files])
    manifest = json.dumps({"version": 1, "files": list(files)}, indent=2).encode()
    for name, data in {MANIFEST: manifest, **files}.items():
        file = folder / name
        if _read(file) != data:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(file, data, mode=0o755 if name == SCRIPT else 0o644)


def erase(folder: Path) -> None:
    """Files that the user added stay, and with them their folders."""
    _delete(folder, [*_listed(folder), MANIFEST])


def _delete(folder: Path, names: list[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
    for parent in sorted({(folder / name).parent for name in names}, reverse=True):
        with suppress(OSError):
            parent.rmdir()


def _read(file: Path) -> bytes | None:
    try:
        return read_regular(file, _MAX_BYTES)
    except OSError:
        return None


def _listed(folder: Path) -> list[str]:
    try:
        names = json.loads(_read(folder / MANIFEST) or b"")["files"]
        return [name for name in names if folder.resolve() in (folder / name).resolve().parents]
    except (ValueError, LookupError, TypeError):
        return []


def _shell_script(command: list[str]) -> bytes:
    text = _SCRIPT.format(
        program=shlex.quote(command[-1]),
        moved=_MOVED,
        unpacking=_UNPACKING if IS_FROZEN and not IS_WINDOWS else "",
        command=shlex.join(command),
    )
    return text.encode("utf-8", "surrogateescape")


def _batch_script(command: list[str]) -> bytes:
    words = ['"' + word.replace("%", "%%") + '"' for word in command]
    lines = [
        "@echo off",
        # cmd.exe reads each further line in the console's code page.
        *([] if "".join(words).isascii() else ["chcp 65001 >nul"]),
        f"if not exist {words[-1]} (echo {_MOVED} 1>&2 & exit /b 127)",
        f"{' '.join(words)} %*",
    ]
    return "".join(f"{line}\r\n" for line in lines).encode("utf-8", "surrogateescape")
