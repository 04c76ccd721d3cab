"""Which parts of a workspace are left alone by indexes and by the watcher.

Ignore files are read here rather than by git, which a repository's own settings can make run a program.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.items import Item, is_folder_entry, is_hidden, kind_of_file
from basehalf_tk.workspace.paths import join, name_of, parent_of
from basehalf_tk.workspace.root import Workspace, is_own_workspace

DEPENDENCY_FOLDERS = frozenset(
    "node_modules bower_components .venv venv __pycache__ site-packages .tox .nox .mypy_cache "  # noqa: SIM905
    ".pytest_cache .ruff_cache .gradle .terraform .next .cache .hg .svn".split()
)


class _Rule(NamedTuple):
    parts: tuple[str, ...]
    includes: bool
    folders_only: bool


def _read_rules(file: Path) -> list[_Rule]:
    try:
        text = read_regular(file, 1 << 20).decode("utf-8-sig", "replace")
    except OSError:
        return []
    rules = []
    for raw_line in text.splitlines():
        line = re.sub(r"(?<![\\ ]) +$", "", raw_line)
        if not line or line.startswith("#"):
            continue
        glob = line.removeprefix("!").rstrip("/").replace("[^", "[!")
        glob = re.sub(r"\\(.)", lambda hit: f"[{hit[1]}]" if hit[1] in "*?[" else hit[1], glob)
        parts = glob.lstrip("/").split("/") if "/" in glob else ["**", glob]
        if parts[-1] == "**":
            parts.append("*")
        rules.append(_Rule(tuple(parts), line.startswith("!"), line.endswith("/")))
    return rules


def _matches(globs: tuple[str, ...], parts: list[str]) -> bool:
    if not fnmatchcase(parts[-1], globs[-1]):
        return False
    # The set of positions reached, so that no pattern can backtrack without end.
    reached = {0}
    for glob in globs:
        if glob == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], glob)}
        if not reached:
            return False
    return len(parts) in reached


class Scope:
    """Knows what is git-ignored or a dependency, and which such folders the user has entered anyway."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.entered: set[str] = set()
        self._rules: dict[str, list[_Rule]] = {}

    def forget_rules(self) -> None:
        self._rules = {}

    def skips(self, path: str, is_folder: bool) -> bool:
        """Whether this item itself is left alone, its folder being in scope."""
        if is_folder and is_own_workspace(self.workspace.file(path)):
            return True
        if path in self.entered or (not is_folder and parent_of(path) in self.entered):
            return False
        return (is_folder and name_of(path) in DEPENDENCY_FOLDERS) or self._is_git_ignored(path, is_folder)

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether the item and every folder above it are in scope."""
        while path:
            if is_hidden(name_of(path)) or self.skips(path, is_folder):
                return False
            path, is_folder = parent_of(path), True
        return True

    def enter(self, folder: str) -> bool:
        """Brings a skipped folder, and those above it, into scope. True if that changed anything."""
        count = len(self.entered)
        while folder:
            if self.skips(folder, True):
                self.entered.add(folder)
            folder = parent_of(folder)
        return len(self.entered) > count

    def walk(self, top: str = "") -> Iterator[tuple[Item, os.DirEntry[str]]]:
        """Every file and folder in scope below `top`. Links to folders are listed but not entered."""
        pending = [top]
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(self.workspace.file(folder)) as listing:
                    entries = list(listing)
            except OSError:
                continue
            for entry in entries:
                path, is_folder = join(folder, entry.name), is_folder_entry(entry)
                if is_hidden(entry.name) or self.skips(path, is_folder):
                    continue
                yield Item(path, "folder" if is_folder else kind_of_file(entry.name)), entry
                if is_folder and not entry.is_symlink():
                    pending.append(path)

    def _is_git_ignored(self, path: str, is_folder: bool) -> bool:
        folder = path
        while folder:
            folder = parent_of(folder)
            if rules := self._rules_of(folder):
                parts = path[len(folder) :].lstrip("/").split("/")
                for rule in reversed(rules):
                    if (is_folder or not rule.folders_only) and _matches(rule.parts, parts):
                        return not rule.includes
        return False

    def _rules_of(self, folder: str) -> list[_Rule]:
        rules = self._rules.get(folder)
        if rules is None:
            rules = [] if folder else _read_rules(self.workspace.root / ".git/info/exclude")
            rules = self._rules[folder] = rules + _read_rules(self.workspace.file(folder) / ".gitignore")
        return rules
