"""Replacing a file that other programs may be writing at the same moment.

No system offers "replace only if unchanged". So the slow part, writing and flushing the new bytes, comes
first, and the comparison comes last. A writer that opened the old file just before the replacement still
writes to it afterwards, which is why the old file is kept open and read again. Where two files can be
swapped, the same goes for a file that a writer put in place just after the comparison.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import discard, read_regular, replace, write_temporary
from basehalf_tk.system.host import IS_WINDOWS
from basehalf_tk.system.swapping import swap

MAX_REWRITE_BYTES = 256 << 20
_ATTEMPTS = 40
_LATE_WRITE_WAIT = 0.002


class Outdated(Exception):
    """The file no longer holds the bytes that the new ones were made from. Nothing was written."""


class Replaced:
    """The file that a save replaced, still open where the system allows that."""

    def __init__(self, file: BinaryIO | None, content: bytes) -> None:
        self._file = file
        self.content = content

    def read_again(self) -> bytes:
        if self._file is not None:
            with suppress(OSError):
                self._file.seek(0)
                return self._file.read()
        return self.content

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None


def is_writable(file: Path) -> bool:
    """Replacing needs only the folder's permission, and root needs none, so the file's own is asked for."""
    return os.access(file, os.W_OK) and bool(os.stat(file).st_mode & 0o222)


def replace_if_unchanged(file: Path, expected: bytes, data: bytes) -> Replaced:
    """Puts `data` in the place of `expected`, keeping links, mode and owner. Raises Outdated or OSError."""
    target = Path(os.path.realpath(file)) if os.path.islink(file) else file
    status = os.stat(target)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", str(file))
    if not is_writable(target):
        raise PermissionError(errno.EACCES, "The file is read-only", str(file))
    temporary = _write_stand_in(target, status, data)
    if temporary is None:
        _overwrite(target, expected, data)
        return Replaced(None, expected)
    with ExitStack() as on_failure:
        on_failure.callback(discard, temporary)
        old = on_failure.enter_context(open(target, "rb", buffering=0))
        if old.read() != expected or not os.path.samestat(os.fstat(old.fileno()), os.stat(target)):
            raise Outdated
        if IS_WINDOWS:
            old.close()
        try:
            is_swapped = swap(target, temporary)
        except FileNotFoundError:
            raise Outdated from None
        if not is_swapped:
            replace(temporary, target)
        on_failure.pop_all()
    if is_swapped:
        return Replaced(_take_swapped_out(temporary, target, old), expected)
    return Replaced(None if IS_WINDOWS else old, expected)


def rewrite(file: Path, change: Callable[[bytes], bytes]) -> tuple[bytes, bytes]:
    """Replaces the file's bytes with `change(bytes)`, and returns them as they were and as they are.

    `change` is called again whenever another program writes in between, so it must have no side effects.
    Raises OSError, or Refusal if the file never holds still.
    """
    for attempt in range(_ATTEMPTS):
        before = read_regular(file, MAX_REWRITE_BYTES)
        after = change(before)
        if after == before:
            return before, after
        try:
            late = _replace_and_look_back(file, before, after)
        except Outdated:
            time.sleep(0.001 * min(attempt, 10))
            continue
        return (before, after) if late == before else _take_in(file, before, after, late, change)
    raise Refusal("busy", f"Another program keeps writing {file.name}.", "Try again when it has finished.")


def _take_swapped_out(temporary: Path, target: Path, compared: BinaryIO) -> BinaryIO:
    """The file that was really replaced, open. A newcomer that cannot be read and merged is put back."""
    try:
        status = os.lstat(temporary)
    except FileNotFoundError:  # Its folder has just been moved.
        return compared
    if os.path.samestat(status, os.fstat(compared.fileno())):
        discard(temporary)
        return compared
    compared.close()
    if stat.S_ISREG(status.st_mode) and os.access(temporary, os.R_OK):
        newcomer = open(temporary, "rb", buffering=0)  # noqa: SIM115
        discard(temporary)
        return newcomer
    if swap(target, temporary):
        discard(temporary)
    raise Outdated


def _replace_and_look_back(file: Path, before: bytes, after: bytes) -> bytes:
    old = replace_if_unchanged(file, before, after)
    try:
        time.sleep(_LATE_WRITE_WAIT)
        late = old.read_again()
        if late != before and before.startswith(late):  # Truncated, and about to be written.
            time.sleep(50 * _LATE_WRITE_WAIT)
            late = old.read_again() or before
        return late
    finally:
        old.close()


def _take_in(
    file: Path, before: bytes, after: bytes, late: bytes, change: Callable[[bytes], bytes]
) -> tuple[bytes, bytes]:
    """Another program made `late` of the file that was just replaced: its write goes under the change."""
    wanted = change(late)

    def redo(current: bytes) -> bytes:
        if current.startswith(after):
            return wanted + current[len(after) :]
        return current + late[len(before) :] if late.startswith(before) else current

    return late, rewrite(file, redo)[1]


def _write_stand_in(target: Path, status: os.stat_result, data: bytes) -> Path | None:
    """A new file that can take the target's place, or None if only the target itself can be that file."""
    if status.st_nlink > 1:
        return None
    try:
        temporary = write_temporary(target, data, mode=stat.S_IMODE(status.st_mode))
    except PermissionError:
        return None
    if sys.platform != "win32":
        made = os.stat(temporary)
        if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
            try:
                os.chown(temporary, status.st_uid, status.st_gid)
            except OSError:
                discard(temporary)
                return None
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(target):
                with suppress(OSError):
                    os.setxattr(temporary, name, os.getxattr(target, name))
    return temporary


def _overwrite(target: Path, expected: bytes, data: bytes) -> None:
    with open(target, "r+b", buffering=0) as file:
        if file.read() != expected:
            raise Outdated
        # The file grows first, so that a full disk is met before any old byte is touched.
        try:
            _write_all(file, data[len(expected) :])
        except OSError:
            file.truncate(len(expected))
            raise
        file.seek(0)
        _write_all(file, data[: len(expected)])
        if len(data) < len(expected):
            file.truncate(len(data))
        os.fsync(file.fileno())


def _write_all(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
