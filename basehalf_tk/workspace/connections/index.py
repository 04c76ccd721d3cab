"""Every upstream list and badge of a workspace, reading only the files that changed since last time.

A warm look costs a listing of each folder and the status of each note, and little else: which names are
ignored is cached too. The cache only says where to look. Paths come from the disk, and edits read the file.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from basehalf_tk.workspace.connections.bulk import without_collecting
from basehalf_tk.workspace.ignoring import Scope
from basehalf_tk.workspace.items import is_folder_entry, is_hidden, kind_of_file
from basehalf_tk.workspace.paths import is_item_path, join
from basehalf_tk.workspace.root import Workspace

CACHE = "cache/connections.json"
_VERSION = 2
_SECOND = 10**9
_STAMPED = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_PARTS = ("listings", "headers", "sidecars", "badges")


class Facts(NamedTuple):
    """What one file says. `subject` is the `path` that a badge gives for itself."""

    texts: list[str] | None = None
    flaw: str = ""
    description: str = ""
    subject: str | None = None


class Index(NamedTuple):
    """`paths` has every item in scope. The rest are by item, and have only those with something to say."""

    paths: set[str]
    headers: dict[str, Facts]
    sidecars: dict[str, Facts]
    badges: dict[str, Facts]
    folder_links: list[str]

    def lists(self) -> dict[str, Facts]:
        return self.sidecars | {
            path: facts for path, facts in self.headers.items() if facts.texts is not None
        }


@without_collecting()
def build_index(workspace: Workspace, entered: Iterable[str] = ()) -> Index:
    """`entered` are ignored folders to take in all the same."""
    indexer = _Indexer(workspace, entered)
    pending = [("", indexer.rules_stamp(0, workspace.file(".git/info/exclude")))]
    while pending:
        with suppress(OSError):
            pending += indexer.take_folder(*pending.pop())
    indexer.take_mirrors()
    if indexer.fresh != indexer.cached:
        with suppress(OSError):
            workspace.write_own(CACHE, json.dumps(indexer.fresh, separators=(",", ":")).encode())
    return indexer.index


def stamp_of(status: os.stat_result, now: int) -> int:
    """Differs whenever the file does. It is 0 for a file too new for the clock to show another change."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    is_too_new = abs(now - changed) < (_SECOND // 40 if changed % _SECOND else 2 * _SECOND)
    return 0 if is_too_new else hash(_STAMPED(status))


class _Indexer:
    """The cache has, by folder, the names passed over in a listing, and by file a stamp and its facts."""

    def __init__(self, workspace: Workspace, entered: Iterable[str]) -> None:
        self.index = Index(set(), {}, {}, {}, [])
        self.cached = _load(workspace)
        self.fresh: dict[str, Any] = {part: {} for part in _PARTS} | {"version": _VERSION}
        self._workspace = workspace
        self._scope = Scope(workspace)
        self._scope.entered.update(entered)
        self._now = time.time_ns()

    def rules_stamp(self, inherited: int, file: Path) -> int:
        try:
            return hash((inherited, stamp_of(os.stat(file), self._now) or self._now))
        except OSError:
            return inherited

    def take_folder(self, folder: str, rules: int) -> list[tuple[str, int]]:
        """Returns its subfolders. `rules` stands for the ignore files above it."""
        place = self._workspace.file(folder)
        if sys.platform == "win32":
            return self._take_listing(folder, rules, place)
        # Through a descriptor, each file's status is asked for by its name alone, which is quicker.
        descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
        try:
            return self._take_listing(folder, rules, descriptor)
        finally:
            os.close(descriptor)

    def _take_listing(self, folder: str, rules: int, place: Path | int) -> list[tuple[str, int]]:
        prefix = join(folder, "")
        with os.scandir(place) as listing:
            entries = list(listing)
        files = {
            entry.name: entry
            for entry in entries
            if entry.is_file(follow_symlinks=False) or not is_folder_entry(entry)
        }
        if ".gitignore" in files:
            rules = self.rules_stamp(rules, self._workspace.file(f"{prefix}.gitignore"))
        names = crc32(os.fsencode("/".join(files)))
        signature = hash((rules, names, os.stat(place).st_ino, folder in self._scope.entered))
        row = self.cached["listings"].get(folder)
        if not row or row[0] != signature:
            row = [
                signature,
                [name for name in files if is_hidden(name) or self._scope.skips(prefix + name, False)],
            ]
        self.fresh["listings"][folder] = row
        passed_over = set(row[1] or ())
        paths = {prefix + name: entry for name, entry in files.items() if name not in passed_over}
        self.index.paths.update(paths)
        self._take(
            "headers",
            {
                path: entry
                for path, entry in paths.items()
                if path[-3:] == ".md" or kind_of_file(path) == "note"
            },
        )

        subfolders = []
        for entry in entries if len(entries) > len(files) else ():
            if entry.name not in files and not is_hidden(entry.name):
                path, is_link = prefix + entry.name, entry.is_symlink()
                self.index.folder_links.extend([path] * is_link)
                if not self._scope.skips(path, True):
                    self.index.paths.add(path)
                    subfolders += [(path, rules)] * (not is_link)
        return subfolders

    def take_mirrors(self) -> None:
        files = list(_mirror_files(self._workspace))
        for part, name in (("sidecars", "upstream.yaml"), ("badges", "badge.yaml")):
            self._take(part, {path: entry for path, entry in files if entry.name == name})

    def _take(self, part: str, files: dict[str, os.DirEntry[str]]) -> None:
        cached, fresh, found = self.cached[part], self.fresh[part], getattr(self.index, part)
        for path, entry in files.items():
            try:
                status = entry.stat()
            except OSError:
                continue
            row = cached.get(path)
            if not row or row[0] != hash(_STAMPED(status)):
                row = [stamp_of(status, self._now), *self._read(part, path)]
            fresh[path] = row
            if len(row) == 2:
                # The usual row. Its own constructor takes twice as long.
                found[path] = tuple.__new__(Facts, (row[1], "", "", None))
            elif len(row) > 2:
                found[path] = Facts(*row[1:])

    def _read(self, part: str, path: str) -> list[Any]:
        # Imported late: a command that finds everything in the cache needs no parser.
        from basehalf_tk.workspace.connections import facts

        read = {"headers": facts.of_header, "sidecars": facts.of_sidecar, "badges": facts.of_badge}[part]
        known = read(self._workspace, path)
        return [] if known is None else [known.texts] if known == Facts(known.texts) else list(known)


def _load(workspace: Workspace) -> dict[str, Any]:
    """A cache that is not wholly of the right shape is not used at all."""
    with suppress(OSError, ValueError, RecursionError, TypeError, LookupError, AttributeError):
        cache: dict[str, Any] = json.loads(workspace.read_own(CACHE) or b"{}")
        rows = list(chain.from_iterable(cache[part].values() for part in _PARTS))
        lists = [row[1] for row in rows if len(row) > 1 and row[1] is not None]
        rest = [row[2:] for row in rows if len(row) > 2]
        # Joining is the quickest way to learn that all are strings.
        "".join(chain(*lists, *((flaw, description, subject or "") for flaw, description, subject in rest)))
        is_whole = all(len(row) == 2 for row in cache["listings"].values())
        if cache["version"] == _VERSION and is_whole and {*map(type, rows), *map(type, lists)} <= {list}:
            return cache
    return {part: {} for part in _PARTS}


def _mirror_files(workspace: Workspace) -> Iterator[tuple[str, os.DirEntry[str]]]:
    try:
        pending = [("", str(workspace.own_file("mirror")))]
    except OSError:
        return
    while pending:
        path, folder = pending.pop()
        with suppress(OSError), os.scandir(folder) as listing:
            for entry in listing:
                if entry.is_dir(follow_symlinks=False):
                    if is_item_path(entry.name) and not is_hidden(entry.name):
                        pending.append((join(path, entry.name), entry.path))
                elif entry.name == "badge.yaml" or (path and entry.name == "upstream.yaml"):
                    yield path, entry
