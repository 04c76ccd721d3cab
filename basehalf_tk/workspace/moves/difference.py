"""How the disk differs from the snapshot."""

import os
import stat
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from basehalf_tk.workspace.connections.bulk import without_collecting
from basehalf_tk.workspace.connections.index import stamp_of
from basehalf_tk.workspace.ignoring import Scope
from basehalf_tk.workspace.links import fold
from basehalf_tk.workspace.moves.fingerprints import fingerprint
from basehalf_tk.workspace.moves.sampling import is_outdated
from basehalf_tk.workspace.moves.snapshot import FOLDER_SIZE, Record, Snapshot
from basehalf_tk.workspace.paths import name_of, parent_of
from basehalf_tk.workspace.root import Workspace


class Difference(NamedTuple):
    """Records by path. An item that changed is in both `before` and `after`.

    `refreshed` are the same as ever but for their times, and `unwatched` still exist but are now ignored.
    """

    before: dict[str, Record]
    after: dict[str, Record]
    refreshed: list[Record]
    unwatched: list[str]


@without_collecting()
def compare(
    workspace: Workspace,
    snapshot: Snapshot,
    touched: Collection[str],
    *,
    read: bool = True,
    renamed: dict[str, str] | None = None,
) -> Difference:
    """Looks at the touched paths and below them. Without `read`, new files get no fingerprint yet.

    A file that was seen to be `renamed`, and has not been written, keeps its fingerprint.
    """
    known = {record.path: record for path in touched for record in snapshot.below(path) if not record.gone}
    origins = {new: known[old] for old, new in (renamed or {}).items() if old in known}
    difference = Difference({}, {}, [], [])
    for record in {record.path: record for record in _on_disk(workspace, touched)}.values():
        old = known.pop(record.path, None)
        if old and (old[:5] == record[:5] and (record.stamp or record.is_folder)):
            if read and (old.digest is None or is_outdated(old.sample)):
                difference.refreshed.append(with_fingerprint(workspace, old))
            continue
        origin = origins.get(record.path)
        if origin and origin.stamp and origin.digest and origin.identity == record.identity:
            record = record._replace(digest=origin.digest, sample=origin.sample)
        elif read:
            record = with_fingerprint(workspace, record)
        if (
            old
            and old.is_folder == record.is_folder
            and old.inode == record.inode
            and old.digest == record.digest
        ):
            difference.refreshed.append(record._replace(born=old.born))
            continue
        difference.after[record.path] = record
        if old:
            difference.before[record.path] = old
    # Where letter case is not told apart, the old spelling of a renamed item still seems to exist.
    respelt = {fold(path) for path in difference.after} if known else ()
    for path, record in known.items():
        if fold(path) not in respelt and _may_exist(workspace, path):
            difference.unwatched.append(path)
        else:
            difference.before[path] = record
    return difference


def with_fingerprint(workspace: Workspace, record: Record) -> Record:
    digest, sample = (b"", b"") if record.is_folder else fingerprint(workspace.file(record.path))
    return record._replace(digest=digest, sample=sample)


def _may_exist(workspace: Workspace, path: str) -> bool:
    try:
        os.lstat(workspace.file(path))
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _on_disk(workspace: Workspace, touched: Collection[str]) -> Iterator[Record]:
    scope, now = Scope(workspace), time.time_ns()
    spellings = Counter(map(fold, touched))
    for top in touched:
        with suppress(OSError):
            if top:
                status = os.lstat(workspace.file(top))
                if spellings[fold(top)] > 1 and name_of(top) not in os.listdir(
                    workspace.file(parent_of(top))
                ):
                    continue
                if not scope.covers(top, stat.S_ISDIR(status.st_mode)):
                    continue
                yield _record(top, status, now)
                if not stat.S_ISDIR(status.st_mode):
                    continue
            for item, entry in scope.walk(top):
                with suppress(OSError):
                    # Not the entry's own status, which on Windows has no file number.
                    yield _record(item.path, os.lstat(entry.path), now)


def _record(path: str, status: os.stat_result, now: int) -> Record:
    inode, mtime = hash(status.st_ino), hash(status.st_mtime_ns)
    if stat.S_ISDIR(status.st_mode):
        return Record(path, FOLDER_SIZE, mtime, inode, 0, b"")
    return Record(path, status.st_size, mtime, inode, stamp_of(status, now))
