"""What is known of each file, and the versions that go with it.

It is a log of JSON lines, so that a save costs one short append however many files there are.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from basehalf_tk.system.files import read_regular, write_private
from basehalf_tk.workspace.history.versions import Versions, room_for
from basehalf_tk.workspace.paths import is_item_path

FORMAT = 1
FOLDER_STAMP = "/"
WhyNot = Literal["", "secret", "not_text", "too_large", "no_room", "unknown"]
_MAX_BYTES = 64 << 20
_SPARE_LINES = 1000


class Pending(NamedTuple):
    """An outside change that has been neither kept nor reverted."""

    kind: Literal["created", "changed", "deleted"]
    at: float
    is_seen: bool = False
    # The versions before and after it. What the file has gained since `theirs` is the user's own.
    earlier: str = ""
    theirs: str = ""
    # Why one of them is not kept.
    why_not: WhyNot = ""


class Record(NamedTuple):
    # Size and time at the last look. Empty for a file that is gone.
    stamp: str
    # Empty for a file that is not read.
    version: str = ""
    pending: Pending | None = None

    @property
    def versions(self) -> tuple[str, ...]:
        return (self.version, self.pending.earlier, self.pending.theirs) if self.pending else (self.version,)


class Ledger:
    def __init__(self, folder: Path, limit: int) -> None:
        self.records: dict[str, Record] = {}
        self.pending: dict[str, Pending] = {}
        self.facts: dict[str, Any] = {}
        self.versions = Versions(folder / "versions")
        self.limit = limit
        self._file = folder / "ledger.jsonl"
        self._users: Counter[str] = Counter()
        self._unwritten: list[object] = []
        self._released: list[str] = []
        self._line_count = 0
        self._load()
        self.hold(version for record in self.records.values() for version in record.versions)
        for version in self.versions.names - self._users.keys():
            self.versions.remove(version)

    def put(self, path: str, record: Record | None) -> None:
        before = self.records.get(path)
        if record != before:
            self._set(path, record)
            self.hold(record.versions if record else ())
            self.release(before.versions if before else ())
            self._unwritten.append([path, record])

    def note(self, **facts: object) -> None:
        if not facts.items() <= self.facts.items():
            self.facts |= facts
            self._unwritten.append(facts)

    def hold(self, versions: Iterable[str]) -> None:
        self._users.update(versions)

    def release(self, versions: Iterable[str]) -> None:
        for version in versions:
            self._users[version] -= 1
            self._released.append(version)

    def store(self, version: str, data: bytes, *, is_urgent: bool) -> None:
        """An urgent version takes the room of those of the files that have lain untouched longest."""
        if version in self.versions.names or room_for(version) > self.limit:
            return
        if is_urgent and self.versions.used + room_for(version) > self.limit:
            self.shrink_to(self.limit * 9 // 10 - room_for(version))
        if self.versions.used + room_for(version) <= self.limit:
            self.versions.add(version, data)
            self._released.append(version)

    def shrink_to(self, size: int) -> None:
        """The versions of pending changes go only when the limit itself is passed."""
        needed = {version for path in self.pending for version in self.records[path].versions}
        oldest_first = sorted(self.records.values(), key=lambda record: record.stamp)
        for version in (record.version for record in oldest_first if record.version not in needed):
            if self.versions.used > size:
                self.versions.remove(version)
        for version in list(self.versions.names):
            if self.versions.used > self.limit:
                self.versions.remove(version)

    def flush(self) -> None:
        """Writes what has been put, and only then removes the versions that nothing needs any more."""
        rows, self._unwritten = self._unwritten, []
        if rows:
            try:
                self._write(rows)
            except OSError:
                self._line_count = 0
        for version in self._released:
            if self._users[version] <= 0:
                del self._users[version]
                self.versions.remove(version)
        self._released = []

    def _write(self, rows: list[object]) -> None:
        if 0 < self._line_count < 2 * len(self.records) + _SPARE_LINES and self._file.exists():
            with open(self._file, "ab") as file:
                file.write(_lines(rows))
            self._line_count += len(rows)
        else:
            header = self.facts | {"version": FORMAT}
            write_private(self._file, _lines([header, *self.records.items()]), durable=False)
            self._line_count = len(self.records) + 1

    def _set(self, path: str, record: Record | None) -> None:
        self.pending.pop(path, None)
        if record is None:
            self.records.pop(path, None)
        else:
            self.records[path] = record
            if record.pending:
                self.pending[path] = record.pending

    def _load(self) -> None:
        try:
            for row in self._rows():
                if isinstance(row, dict):
                    self.facts |= row
                elif self.facts.get("version") == FORMAT and is_item_path(row[0]):
                    path, fields = row
                    self._set(
                        path, fields and Record(fields[0], fields[1], fields[2] and Pending(*fields[2]))
                    )
                self._line_count += 1
        except (ValueError, TypeError, LookupError):
            # A crash has cut the last line short. What came before it holds.
            self._line_count = 0
        if self.facts.get("version") != FORMAT:
            self.facts, self._line_count = {}, 0

    def _rows(self) -> Iterator[Any]:
        with suppress(OSError):
            yield from map(json.loads, read_regular(self._file, _MAX_BYTES).decode().splitlines())


def _lines(rows: Iterable[object]) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
