"""Sending a file to the system's Trash, and finding it there again for undo."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from basehalf_tk.system.files import discard


def send(file: Path) -> Path | None:
    """Where the file is now, if that can be told."""
    from send2trash import send2trash

    status = os.lstat(file)
    # send2trash refuses a read-only file, although moving one needs no right to write it.
    is_locked = stat.S_ISREG(status.st_mode) and not os.access(file, os.W_OK)
    before, now = _contents(file), None
    if is_locked:
        file.chmod(status.st_mode | stat.S_IWUSR)
    try:
        send2trash(file)
        arrived = _contents(file) - before
        # A Trash on another disk gets a copy, with a new inode.
        matches = [found for found in arrived if os.lstat(found).st_ino == status.st_ino] or list(arrived)
        now = Path(matches[0]) if len(matches) == 1 else None
    finally:
        if is_locked:
            with suppress(OSError):
                (now or file).chmod(status.st_mode)
    return now


def restore(trashed: Path, file: Path) -> None:
    import shutil

    shutil.move(trashed, file)
    if sys.platform == "win32":
        discard(trashed.with_name("$I" + trashed.name[2:]))
    elif sys.platform != "darwin":
        discard(trashed.parent.parent / "info" / f"{trashed.name}.trashinfo")


def _contents(file: Path) -> set[str]:
    found: set[str] = set()
    for folder in _trash_folders(file):
        try:
            found |= {os.path.join(folder, name) for name in os.listdir(folder) if not name.startswith("$I")}
        except OSError:
            # macOS does not let the Trash be listed, only asked for a name.
            if os.path.lexists(folder / file.name):
                found.add(str(folder / file.name))
    return found


def _trash_folders(file: Path) -> list[Path]:
    disk = next((folder for folder in file.parents if os.path.ismount(folder)), Path(file.anchor))
    if sys.platform == "win32":
        return list((disk / "$Recycle.Bin").glob("S-*"))
    if sys.platform == "darwin":
        return [Path.home() / ".Trash", disk / ".Trashes" / str(os.getuid())]
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return [data / "Trash/files", disk / f".Trash-{os.getuid()}/files", disk / f".Trash/{os.getuid()}/files"]
