"""Item paths: workspace-relative, with forward slashes. The root is the empty string."""

import os
import posixpath
import re
from fnmatch import translate
from functools import lru_cache

from basehalf_tk.system.host import IS_WINDOWS

SECRET_PATTERNS = (
    *(".env*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass"),
    *(".htpasswd", ".git-credentials", "credentials", "credentials.json", ".credentials.json", "*.tfvars"),
    *("secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", "*.tfstate"),
    *(".ssh/*", ".gnupg/*", ".aws/*", ".kube/config"),
)


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return posixpath.splitext(name_of(path))[0]


def suffix_of(path: str) -> str:
    return os.path.splitext(name_of(path))[1].lower()


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def after_move(path: str, old: str, new: str) -> str:
    """Where `path` is once `old` has become `new`."""
    return new + path[len(old) :] if is_within(path, old) else path


def after_moves(path: str, moves: dict[str, str]) -> str:
    """Where `path` is after moves that happened at once, so that a swap is two entries."""
    ancestor = path
    while ancestor and ancestor not in moves:
        ancestor = parent_of(ancestor)
    return after_move(path, ancestor, moves[ancestor]) if ancestor else path


def is_item_path(path: object) -> bool:
    """Whether untrusted text names something below the root and outside `.bh` and `.git`."""
    if not isinstance(path, str) or "\0" in path or (IS_WINDOWS and ("\\" in path or ":" in path)):
        return False
    return all(part.lower() not in ("", ".", "..", ".bh", ".git") for part in path.split("/"))


def name_order(name: str) -> tuple[str, str]:
    """Sorts as people do: letter case aside, and 2 before 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name.casefold()), name


def looks_secret(path: str, extra_patterns: tuple[str, ...] = ()) -> bool:
    """Patterns are globs for a name, or for the last parts of a path."""
    parts = path.lower().split("/")
    return any(pattern.match("/".join(parts[-count:])) for count, pattern in _by_part_count(extra_patterns))


@lru_cache(maxsize=2)
def _by_part_count(extra_patterns: tuple[str, ...]) -> list[tuple[int, re.Pattern[str]]]:
    groups: dict[int, list[str]] = {}
    for pattern in (*SECRET_PATTERNS, *extra_patterns):
        groups.setdefault(pattern.count("/") + 1, []).append(translate(pattern.lower()))
    return [(count, re.compile("|".join(group))) for count, group in groups.items()]
