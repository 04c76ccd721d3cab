"""Where HEAD is, what git is in the middle of, and what a commit holds."""

import hashlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.connections.entries import key_of
from basehalf_tk.workspace.git.objects import MAX_OBJECT_BYTES, GitUnreadable, ObjectStore

_OBJECT_NAME = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_OPERATIONS = {
    "MERGE_HEAD": "merging",
    "rebase-merge": "rebasing",
    "rebase-apply": "rebasing",
    "CHERRY_PICK_HEAD": "cherry-picking",
    "REVERT_HEAD": "reverting",
    "index.lock": "changing files",
    "HEAD.lock": "changing files",
}


class Head(NamedTuple):
    """`branch` is empty when HEAD is detached, and `commit` before the first commit."""

    branch: str
    commit: str


class Repository:
    """Paths are relative to the folder that the repository was found from. Commits are hexadecimal names."""

    def __init__(self, folder: Path, top: Path, git_folder: Path) -> None:
        self.git_folder = git_folder
        self._folder = folder
        self._prefix = folder.relative_to(top).parts
        # A linked worktree has its own HEAD and index, and shares the rest.
        self._common = git_folder / _line_of(git_folder / "commondir")
        self._objects = ObjectStore(self._common / "objects")
        self._trees: dict[str, dict[str, tuple[bool, str]]] = {}
        self._headers: dict[str, list[list[str]]] = {}

    def head(self) -> Head:
        """Raises GitUnreadable."""
        if (self._common / "reftable").is_dir():
            raise GitUnreadable("its references are in a reftable")
        line = _line_of(self.git_folder / "HEAD")
        if line.startswith("ref: "):
            return Head(line.removeprefix("ref: ").removeprefix("refs/heads/"), self.reference(line[5:]))
        if not _OBJECT_NAME.fullmatch(line):
            raise GitUnreadable("HEAD")
        return Head("", line)

    def reference(self, name: str) -> str:
        """The commit that a name such as `refs/stash` stands for, or empty."""
        if not name.startswith("refs/") or ".." in name:
            return ""
        found = _line_of(self._common / name)
        if not found:
            packed = _text_of(self._common / "packed-refs", MAX_OBJECT_BYTES)
            found = packed.partition(f" {name}\n")[0].rpartition("\n")[2]
        return found if _OBJECT_NAME.fullmatch(found) else ""

    def busy_with(self) -> str:
        """Completes "Git is …", or is empty."""
        for name, operation in _OPERATIONS.items():
            # Inside a commit's hook, the lock is that of the git which is waiting for us.
            is_callers = name == "index.lock" and "GIT_INDEX_FILE" in os.environ
            if not is_callers and os.path.lexists(self.git_folder / name):
                return operation
        return ""

    def seconds_since_index_changed(self) -> float:
        try:
            return abs(time.time() - os.stat(self.git_folder / "index").st_mtime)
        except OSError:
            return float("inf")

    def first_parent(self, commit: str) -> str:
        return self._header(commit, "parent")

    def object_at(self, commit: str, path: str) -> str:
        """The name of the file or folder at `path` in the commit, or empty. Raises GitUnreadable."""
        is_tree, name = bool(commit), self._header(commit, "tree")
        for part in (*self._prefix, *path.split("/")):
            is_tree, name = self._tree(name).get(key_of(part), (False, "")) if is_tree else (False, "")
        return name

    def is_unchanged(self, commit: str, path: str) -> bool:
        """Whether the file on disk is the commit's, line endings aside."""
        name = self.object_at(commit, path)
        try:
            data = read_regular(self._folder / path, MAX_OBJECT_BYTES) if name else b""
        except OSError:
            return False
        algorithm = "sha1" if len(name) == 40 else "sha256"
        return any(
            hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest() == name
            for content in (data, data.replace(b"\r\n", b"\n"))
        )

    def _header(self, commit: str, field: str) -> str:
        if commit not in self._headers:
            text = (
                self._objects.read(commit).partition(b"\n\n")[0].decode("ascii", "replace") if commit else ""
            )
            self._headers[commit] = [line.split(" ", 1) for line in text.split("\n")]
        value = next((line[-1] for line in self._headers[commit] if line[0] == field), "")
        return value if _OBJECT_NAME.fullmatch(value) else ""

    def _tree(self, name: str) -> dict[str, tuple[bool, str]]:
        if name not in self._trees:
            rows = re.findall(
                rb"(?s)([0-7]{5,6}) ([^\0]{1,4096})\0(.{%d})" % (len(name) // 2), self._objects.read(name)
            )
            self._trees[name] = {
                key_of(part.decode("utf-8", "surrogateescape")): (mode == b"40000", child.hex())
                for mode, part, child in rows
            }
        return self._trees[name]


def find_repository(folder: Path) -> Repository | None:
    """The repository that `folder` is in. Ask again for each look: it is cheap, and holds nothing open."""
    for top in (folder, *folder.parents):
        if os.path.isdir(top / ".git"):
            return Repository(folder, top, top / ".git")
        if (line := _line_of(top / ".git")).startswith("gitdir: "):
            return Repository(folder, top, top / line.removeprefix("gitdir: "))
    return None


def _line_of(file: Path) -> str:
    return _text_of(file, 1 << 16).strip().replace("\0", "")


def _text_of(file: Path, limit: int) -> str:
    try:
        return read_regular(file, limit).decode("utf-8", "surrogateescape")
    except OSError:
        return ""
