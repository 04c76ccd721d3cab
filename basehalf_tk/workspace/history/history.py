"""Tells the user's own writes from those of other programs, and keeps what the latter replaced."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.history.ledger import FOLDER_STAMP, Ledger, Pending, Record, WhyNot
from basehalf_tk.workspace.history.versions import MAX_FILE_BYTES, version_of
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.paths import after_moves, looks_secret
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.text.decoding import decode

DEFAULT_MEGABYTES = 64
SEEN_DAYS = 7
# What a file that has no record is: there all along, made from outside, or changed from outside.
Novelty = Literal["old", "created", "changed"]
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]{0,30}PRIVATE KEY")
_SAMPLE = 8192
_MOST_REVERTS = 24


class _Sight(NamedTuple):
    stamp: str
    at: float
    data: bytes | None
    why_not: WhyNot


def stamp_of(status: os.stat_result) -> str:
    """Stamps sort by age."""
    return FOLDER_STAMP if stat.S_ISDIR(status.st_mode) else f"{status.st_mtime_ns:020}:{status.st_size}"


def touched_at(status: os.stat_result) -> float:
    return max(status.st_mtime, status.st_ctime)


class History:
    """Nothing is on disk until `ledger.flush()`."""

    def __init__(self, workspace: Workspace, limit: int, secret_patterns: tuple[str, ...] = ()) -> None:
        self.workspace = workspace
        self.ledger = Ledger(workspace.data / "history", limit)
        self.pending = self.ledger.pending
        self._secret_patterns: tuple[str, ...] = ()
        # The earlier version on each side of a revert, by file and version, for when it is undone or redone.
        self._reverts: dict[tuple[str, str], bytes] = {}
        self._last_kept: dict[str, Record] = {}
        self.configure(limit, secret_patterns)
        expiry = time.time() - SEEN_DAYS * 86_400
        self.forget([path for path, change in self.pending.items() if change.is_seen and change.at < expiry])

    def configure(self, limit: int, secret_patterns: tuple[str, ...]) -> None:
        ledger = self.ledger
        ledger.limit, self._secret_patterns = limit, secret_patterns
        if ledger.versions.used > limit:
            ledger.shrink_to(limit)
        if ledger.facts.get("secret_files", []) != list(secret_patterns):
            for path in list(ledger.records):
                self._purge_if_secret(path)
            ledger.note(secret_files=list(secret_patterns))

    def real_path(self, path: str) -> str:
        """A file that is reached through a link has one history, under its own name."""
        if self.workspace.is_direct(path):
            return path
        file = Path(os.path.realpath(self.workspace.file(path)))
        root = self.workspace.root
        return file.relative_to(root).as_posix() if root in file.parents else path

    def look(self, path: str, novelty: Novelty = "old", *, is_urgent: bool = True) -> None:
        """Compares the item with its record. Whatever differs is an outside change."""
        if sight := self._see(path):
            self._take_in(path, sight, novelty, is_urgent)
        elif record := self.ledger.records.get(path):
            self._lose(path, record)

    def adopt(self, path: str, *, is_urgent: bool = True) -> None:
        """The item is as it is, or is gone, by the user's own doing."""
        self.ledger.put(path, None)
        self.look(path, is_urgent=is_urgent)

    def note_own_write(self, path: str, before: bytes, after: bytes) -> None:
        path = self.real_path(path)
        record, sight = self.ledger.records.get(path), self._see(path)
        if sight is None:
            return
        # A file that is not read is known by its stamp alone.
        old, new = (
            sight if sight.data is None else _as_text("?", sight.at, data) for data in (before, after)
        )
        if record and record.version and new.data is not None and record.version == version_of(after):
            # The watcher was quicker than the thread that wrote.
            if record.pending and record.pending.earlier == version_of(before):
                self.forget([path])
            return
        if record and record.version and old.data is not None:
            self._take_in(path, old, "old", True)
        change = self.pending.get(path)
        version = self._store(new.data)
        if change and (change.kind != "changed" or (version and version == change.earlier)):
            change = None
        # If the file has moved on already, the next look must find it different.
        stamp = sight.stamp if sight.data == new.data else "?"
        self.ledger.put(path, Record(stamp, version, change))
        if (earlier := self._reverts.get((path, version))) is not None:
            self.set_earlier(path, earlier)

    def versions_of(self, path: str) -> tuple[bytes | None, bytes | None]:
        """Before and after the pending change."""
        change, read = self.pending.get(path), self.ledger.versions.read
        return (read(change.earlier), read(change.theirs)) if change else (None, None)

    def set_earlier(self, path: str, earlier: bytes) -> None:
        """Makes the pending change all that lies between `earlier` and the file as it is."""
        record, version = self.ledger.records[path], self._store(earlier)
        at = record.pending.at if record.pending else time.time()
        change = Pending("changed", at, True, version, record.version, "no_room")
        self.ledger.put(path, record._replace(pending=None if version == record.version else change))

    def expect_revert(self, path: str, before: bytes, after: bytes, earlier: bytes) -> None:
        """Whenever the user's own write gives either side, what is pending is measured from `earlier`."""
        self._reverts |= {(path, version_of(data)): earlier for data in (before, after)}
        self._reverts = dict(list(self._reverts.items())[-_MOST_REVERTS:])

    def forget_reverts(self, path: str) -> None:
        self._reverts = {key: earlier for key, earlier in self._reverts.items() if key[0] != path}

    def mark_seen(self, paths: Iterable[str]) -> None:
        for path in paths:
            if change := self.pending.get(path):
                self.ledger.put(
                    path, self.ledger.records[path]._replace(pending=change._replace(is_seen=True))
                )

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self.pending:
                record = self.ledger.records[path]
                self.ledger.put(path, record._replace(pending=None) if record.stamp else None)
                self.forget_reverts(path)

    def keep(self, paths: Iterable[str]) -> Callable[[], None]:
        """Accepts those changes. Returns what takes that back, which works until the next `keep`."""
        ledger = self.ledger
        ledger.release(version for record in self._last_kept.values() for version in record.versions)
        kept = self._last_kept = {path: ledger.records[path] for path in paths if path in self.pending}
        ledger.hold(version for record in kept.values() for version in record.versions)
        self.forget(kept)

        def take_back() -> None:
            for path, record in kept.items() if kept is self._last_kept else ():
                now = ledger.records.get(path, Record(""))
                if not now.pending and bool(now.stamp) == bool(record.stamp):
                    ledger.put(path, now._replace(pending=record.pending))

        return take_back

    def follow_moves(self, moves: dict[str, str]) -> None:
        ledger = self.ledger
        moved = {path: new for path in ledger.records if (new := after_moves(path, moves)) != path}
        records = {new: ledger.records[old] for old, new in moved.items()}
        for old in moved:
            ledger.put(old, None)
        for new, record in records.items():
            if _is_free_for(record, ledger.records.get(new)):
                ledger.put(new, record)
                if not record.stamp:
                    self.look(new)
                if record.stamp != FOLDER_STAMP:
                    self._purge_if_secret(new)

    def _see(self, path: str) -> _Sight | None:
        file = self.workspace.file(path)
        try:
            status = os.lstat(file)
        except OSError:
            return None
        stamp, at = stamp_of(status), min(time.time(), touched_at(status))
        if not stat.S_ISREG(status.st_mode) or kind_of_file(path) not in ("note", "file"):
            return _Sight(stamp, at, None, "not_text")
        if self._is_secret(path):
            return _Sight(stamp, at, None, "secret")
        if status.st_size > MAX_FILE_BYTES:
            return _Sight(stamp, at, None, "too_large")
        with suppress(OSError):
            if self.workspace.really_holds(path):
                return _as_text(stamp, at, read_regular(file, MAX_FILE_BYTES))
        return _Sight(stamp, at, None, "unknown")

    def _is_secret(self, path: str) -> bool:
        """By the whole path, as the workspace itself may be a folder of keys."""
        return looks_secret(f"{self.workspace.root.as_posix()}/{path}", self._secret_patterns)

    def _purge_if_secret(self, path: str) -> None:
        record = self.ledger.records[path]
        if any(record.versions) and self._is_secret(path):
            change = record.pending and record.pending._replace(earlier="", theirs="", why_not="secret")
            self.ledger.put(path, Record(record.stamp, "", change) if record.stamp else None)
            self.forget_reverts(path)

    def _store(self, data: bytes | None) -> str:
        if data is None:
            return ""
        version = version_of(data)
        self.ledger.store(version, data, is_urgent=True)
        return version

    def _take_in(self, path: str, sight: _Sight, novelty: Novelty, is_urgent: bool) -> None:
        ledger, record = self.ledger, self.ledger.records.get(path)
        version = "" if sight.data is None else version_of(sight.data)
        change = record.pending if record else None
        if record is None:
            if novelty != "old":
                change = Pending(novelty, sight.at, theirs=version, why_not=sight.why_not or "unknown")
        elif version != record.version if version and record.version else sight.stamp != record.stamp:
            change = self._changed(path, record, sight, version)
        # Recorded first, so that making room for the new version spares the earlier one.
        ledger.put(path, Record(sight.stamp, version, change))
        if sight.data is not None:
            ledger.store(version, sight.data, is_urgent=is_urgent)

    def _changed(self, path: str, record: Record, sight: _Sight, version: str) -> Pending | None:
        self.forget_reverts(path)
        before = record.pending
        if sight.stamp == FOLDER_STAMP or (before and before.kind == "created" and not before.is_seen):
            return Pending("created", sight.at, theirs=version)
        earlier = self._accepted_version(record)
        if version and version == earlier:
            return None
        why_not = sight.why_not or (before.why_not if before and not earlier else "")
        return Pending(
            "changed", sight.at, False, earlier, version, why_not or ("no_room" if earlier else "unknown")
        )

    def _lose(self, path: str, record: Record) -> None:
        if not record.stamp:
            return
        was_unseen = record.pending and record.pending.kind == "created" and not record.pending.is_seen
        earlier = "" if was_unseen else self._accepted_version(record)
        change = Pending("deleted", time.time(), earlier=earlier)
        self.ledger.put(path, Record("", "", change) if earlier in self.ledger.versions.names else None)

    def _accepted_version(self, record: Record) -> str:
        """The file as the user knows it: without what is pending, and with all that they have typed."""
        change = record.pending
        if change is None or change.kind == "created":
            return record.version
        if change.theirs == record.version:
            return change.earlier
        earlier, theirs, current = map(
            self.ledger.versions.read, (change.earlier, change.theirs, record.version)
        )
        if earlier is None or theirs is None or current is None:
            # Going back further would take the typing along.
            return record.version
        from basehalf_tk.workspace.history.review import earlier_with_typing

        return self._store(earlier_with_typing(earlier, theirs, current))


def _is_free_for(moved: Record, there: Record | None) -> bool:
    """A file that was moved onto another is a change to that one. But `there` may be its own first sight."""
    if there is None or not there.stamp:
        return True
    return there.pending.kind == "created" if there.pending else there.stamp == moved.stamp


def _as_text(stamp: str, at: float, data: bytes) -> _Sight:
    if len(data) > MAX_FILE_BYTES:
        return _Sight(stamp, at, None, "too_large")
    if _PRIVATE_KEY.search(data):
        return _Sight(stamp, at, None, "secret")
    is_text = decode(data[:_SAMPLE], cut=len(data) > _SAMPLE)
    return _Sight(stamp, at, data, "") if is_text else _Sight(stamp, at, None, "not_text")
