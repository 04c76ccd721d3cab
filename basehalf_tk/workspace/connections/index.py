"""Every upstream list and badge of a workspace, reading only the files that changed since last time.

The cache only says where to look: entries are checked again by whoever uses them, and an edit reads the file.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from basehalf_tk.workspace.ignoring import Scope
from basehalf_tk.workspace.items import is_hidden
from basehalf_tk.workspace.paths import is_item_path, join
from basehalf_tk.workspace.root import Workspace

CACHE = "cache/connections.json"
_VERSION = 1
_SECOND = 10**9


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


class _LinkNotingScope(Scope):
    """The walk never yields a link to the workspace's own top, which looks like another workspace."""

    def __init__(self, workspace: Workspace, links: list[str]) -> None:
        super().__init__(workspace)
        self._links = links

    def skips(self, path: str, is_folder: bool) -> bool:
        if is_folder and os.path.islink(self.workspace.file(path)):
            self._links.append(path)
        return super().skips(path, is_folder)


def build_index(workspace: Workspace, entered: Iterable[str] = ()) -> Index:
    """`entered` are ignored folders to take in all the same."""
    cached, fresh = _load(workspace), {}
    index = Index(set(), {}, {}, {}, [])
    started = time.time_ns()

    def note_down(name: str, path: str, entry: os.DirEntry[str], kind: str, into: dict[str, Facts]) -> None:
        try:
            stamp = stamp_of(entry.stat(), started)
        except OSError:
            return
        row: Any = cached.get(name)
        if not (stamp and type(row) is list and row[:1] == [stamp] and _is_sound(row)):
            facts = _reader(kind)(workspace, path)
            row = [stamp, *facts] if facts else [stamp]
        fresh[name] = row
        if len(row) > 1:
            into[path] = Facts(*row[1:])

    scope = _LinkNotingScope(workspace, index.folder_links)
    scope.entered.update(entered)
    for (path, kind), entry in scope.walk():
        index.paths.add(path)
        if kind == "note":
            note_down(path, path, entry, "header", index.headers)
    for path, entry in _mirror_files(workspace):
        into = index.badges if entry.name == "badge.yaml" else index.sidecars
        note_down(f"/{path}/{entry.name}", path, entry, entry.name, into)
    if fresh != cached:
        with suppress(OSError):
            workspace.write_own(
                CACHE, json.dumps({"version": _VERSION, "files": fresh}, separators=(",", ":")).encode()
            )
    return index


def stamp_of(status: os.stat_result, now: int) -> int:
    """Differs whenever the file does. It is 0 for a file too new for the clock to show another change."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    if abs(now - changed) < (_SECOND // 40 if changed % _SECOND else 2 * _SECOND):
        return 0
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _reader(kind: str) -> Callable[[Workspace, str], Facts | None]:
    # Imported late: a command that finds everything in the cache needs no parser.
    from basehalf_tk.workspace.connections import facts

    return {"header": facts.of_header, "upstream.yaml": facts.of_sidecar, "badge.yaml": facts.of_badge}[kind]


def _load(workspace: Workspace) -> dict[str, Any]:
    with suppress(OSError, ValueError, RecursionError):
        cache = json.loads(workspace.read_own(CACHE) or b"0")
        if (
            isinstance(cache, dict)
            and cache.get("version") == _VERSION
            and isinstance(cache.get("files"), dict)
        ):
            return cache["files"]  # type: ignore[no-any-return]
    return {}


def _is_sound(row: list[Any]) -> bool:
    if len(row) != 5:
        return len(row) == 1
    _, texts, flaw, description, subject = row
    try:
        "".join((*(texts or ()), flaw, description, subject or ""))
    except TypeError:
        return False
    return texts is None or type(texts) is list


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
