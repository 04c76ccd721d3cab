"""Carrying an item's mirror files along with it, those we do not know included.

Layouts are left to `layout.Layouts`: they are not in git, so they follow even moves that git made.
"""

import os
import re
from collections.abc import Iterator

from basehalf_tk.system import yamlio
from basehalf_tk.workspace.paths import after_moves, join, name_of, parent_of
from basehalf_tk.workspace.root import Workspace

_PATH_KEY = re.compile(rb"^path:.*?(?=\r?$)(?:\r?\n[ \t]+\S.*?(?=\r?$))*", re.MULTILINE)

# Mirror files by their path below `.bh/mirror/`.
MirrorFiles = dict[str, bytes]


def mirror_names(workspace: Workspace, path: str) -> Iterator[str]:
    """The mirror files of an item and of everything in it. Links are passed over."""
    try:
        with os.scandir(workspace.own_file(f"mirror/{path}".rstrip("/"))) as listing:
            entries = list(listing)
    except OSError:
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from mirror_names(workspace, join(path, entry.name))
        elif entry.is_file(follow_symlinks=False):
            yield join(path, entry.name)


def read_mirrors(workspace: Workspace, path: str) -> MirrorFiles:
    names = [name for name in mirror_names(workspace, path) if name_of(name) != "canvas.yaml"]
    return {name: data for name in names if (data := workspace.read_own(f"mirror/{name}")) is not None}


def write_mirrors(workspace: Workspace, files: MirrorFiles) -> None:
    for name, data in files.items():
        existing = workspace.read_own(f"mirror/{name}")
        if existing != data:
            if existing is not None:
                workspace.keep_recovery_copy(name, existing)
            workspace.write_own(f"mirror/{name}", data)


def remove_mirrors(workspace: Workspace, files: MirrorFiles) -> None:
    for name in files:
        workspace.remove_own(f"mirror/{name}")


def relocated(files: MirrorFiles, moves: dict[str, str]) -> MirrorFiles:
    """The same files as they must be after the moves."""
    result = {}
    for name, data in files.items():
        item = after_moves(parent_of(name), moves)
        result[join(item, name_of(name))] = _with_path(data, item) if name_of(name) == "badge.yaml" else data
    return result


def _with_path(badge: bytes, path: str) -> bytes:
    return _PATH_KEY.sub(lambda _: f"path: {yamlio.quote(path)}".encode(), badge, count=1)


def move_mirrors(workspace: Workspace, moves: dict[str, str], files: MirrorFiles | None = None) -> None:
    """Follows moves that happened at once. The new files are written before the old ones go.

    Given the `files` as they were before the moves, it is safe to repeat.
    """
    with workspace.write_lock():
        if files is None:
            files = {name: data for old in moves for name, data in read_mirrors(workspace, old).items()}
        moved = relocated(files, moves)
        # Where letter case is not told apart, the old name and the new are one file: it must go first.
        folded = {name.casefold() for name in moved}
        leaving = {name: data for name, data in files.items() if name not in moved}
        remove_mirrors(workspace, {name: data for name, data in leaving.items() if name.casefold() in folded})
        write_mirrors(workspace, moved)
        remove_mirrors(
            workspace, {name: data for name, data in leaving.items() if name.casefold() not in folded}
        )
