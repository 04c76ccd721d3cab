"""A workspace: finding it, naming things in it, and its `.bh/` folder, which is never trusted."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from basehalf_tk.system import locks
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import patiently, read_regular, real_folder, write_atomic, write_private
from basehalf_tk.system.folders import data_folder, key_for
from basehalf_tk.system.signals import Signal
from basehalf_tk.workspace.paths import is_item_path, join, looks_secret, name_of

GITIGNORE = b"/.gitignore\ncanvas.yaml\n!canvas.yaml/\n/cache/\n*.basehalf-tmp\n"
MAX_OWN_FILE_BYTES = 64 << 20


def mirror(path: str, name: str) -> str:
    """Where, below `.bh/`, the mirror file `name` of an item is."""
    return f"mirror/{join(path, name)}"


class Workspace:
    """The `*_own` methods take a path below `.bh/`, and never follow a link there."""

    def __init__(self, root: Path) -> None:
        self.root = real_folder(root)
        self.name = self.root.name or str(self.root)
        # This process rewrote a user's file: its path, and its bytes before and after. From any thread.
        self.rewritten: Signal[[str, bytes, bytes]] = Signal()
        self._lock_holder: int | None = None

    @cached_property
    def data(self) -> Path:
        """This workspace's place in the user's data folder, for what must survive `git clean`."""
        return data_folder() / "workspaces" / key_for(self.root)

    def file(self, path: str) -> Path:
        return self.root / path

    def path_of(self, file: Path | str) -> str:
        """The item path of a file, given as on a command line. A link is an item; it is not followed."""
        absolute = Path(os.path.abspath(file))
        for candidate in (
            real_folder(absolute.parent) / absolute.name,
            Path(os.path.realpath(absolute)),
        ):
            if candidate == self.root:
                return ""
            if candidate.is_relative_to(self.root):
                path = candidate.relative_to(self.root).as_posix()
                if is_item_path(path):
                    return path
        raise Refusal(
            "outside_workspace",
            f"{file} is not an item of the workspace {self.root}.",
            "Name a file or folder inside the workspace, and not under .bh or .git.",
        )

    def really_holds(self, path: str) -> bool:
        """Whether the item is still inside the workspace once links are followed."""
        return self.is_direct(path) or Path(os.path.realpath(self.file(path))).is_relative_to(self.root)

    def is_direct(self, path: str) -> bool:
        """Whether an item path has no link on its way. Several times quicker than resolving it."""
        steps = accumulate(path.split("/"), os.path.join, initial=str(self.root))
        return is_item_path(path) and not any(map(_is_link, steps))

    def is_secret(self, path: str, extra_patterns: tuple[str, ...] = ()) -> bool:
        """Judges by the item's name and by that of the file it links to."""
        target = Path(os.path.realpath(self.file(path))).as_posix()
        return looks_secret(path, extra_patterns) or looks_secret(target, extra_patterns)

    def own_file(self, name: str) -> Path:
        """The full path of `.bh/<name>`. Raises OSError if the way there leads through a link."""
        file = str(self.root)
        for part in (".bh", *name.split("/")) if name else (".bh",):
            file = os.path.join(file, part)
            if part == ".." or _is_link(file):
                raise OSError(errno.ELOOP, f"{file} is a link, and links under .bh are not followed")
        return Path(file)

    def read_own(self, name: str, limit: int = MAX_OWN_FILE_BYTES) -> bytes | None:
        """None if there is no such file. Raises OSError for one that cannot be read."""
        try:
            return read_regular(self.own_file(name), limit)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write_own(self, name: str, data: bytes, *, mode: int | None = None) -> None:
        """Atomic, and flushed to disk unless it is under `cache/`."""
        self.prepare()
        file = self.own_file(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(file, data, mode=mode, durable=not name.startswith("cache/"))

    def remove_own(self, name: str) -> None:
        """Removes the file if it is there, then any mirror folders left empty."""
        folder = self.own_file(name.rpartition("/")[0])
        with suppress(FileNotFoundError, NotADirectoryError):
            patiently((folder / name_of(name)).unlink)
        with suppress(OSError):
            while self.root / ".bh" / "mirror" in folder.parents:
                folder.rmdir()
                folder = folder.parent

    def prepare(self) -> None:
        """Makes `.bh/` and the ignore files that keep it out of `git status`; never a deleted root."""
        for folder_name, ignore in (("", GITIGNORE), ("cache", b"*\n")):
            folder = self.own_file(folder_name)
            if not os.path.lexists(folder / ".gitignore"):
                folder.mkdir(exist_ok=True)
                write_atomic(folder / ".gitignore", ignore, durable=False)

    def keep_recovery_copy(self, name: str, data: bytes) -> Path:
        """Puts bytes that are about to be replaced where the user can find them."""
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        copy = self.data / "recovered" / f"{stamp}-{name_of(name)[-60:]}"
        write_private(copy, data)
        return copy

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """Held briefly around a change, by the window and by commands. A thread may nest it."""
        from threading import get_ident

        if self._lock_holder == get_ident():
            yield
            return
        # Inside the workspace, because a sandboxed agent can write nowhere else.
        self.prepare()
        with locks.holding(self.own_file("cache/write.lock")):
            self._lock_holder = get_ident()
            try:
                yield
            finally:
                self._lock_holder = None


def _is_link(file: str) -> bool:
    try:
        status = os.lstat(file)
    except OSError:
        return False
    symbolic_link, junction = 0o120000, 0xA0000003
    return status.st_mode & 0o170000 == symbolic_link or getattr(status, "st_reparse_tag", 0) == junction


def is_own_workspace(folder: Path | str) -> bool:
    """Whether a subfolder is a world of its own, never indexed or repaired from outside."""
    return os.path.isdir(os.path.join(folder, ".bh")) or os.path.lexists(os.path.join(folder, ".git"))


def find_workspace(start: Path | str) -> Workspace | None:
    """The nearest workspace at or above `start`, without climbing out of a git repository."""
    absolute = Path(os.path.abspath(start))
    first = Path(os.path.realpath(absolute if absolute.is_dir() else absolute.parent))
    for folder in (first, *first.parents):
        if os.path.isdir(folder / ".bh"):
            return Workspace(folder)
        if os.path.lexists(folder / ".git"):
            break
    return None


def require_workspace(start: Path | str = ".", *, create: bool = False) -> Workspace:
    """The workspace of `start`. With `create`, the working folder becomes one if there is none."""
    if workspace := find_workspace(start):
        return workspace
    workspace = Workspace(Path.cwd())
    if not create or workspace.root == Path.home().resolve():
        raise Refusal(
            "no_matching_workspace",
            f"{os.path.abspath(start)} is not in a BaseHalf workspace.",
            "Open the folder in BaseHalf Tk first: basehalf FOLDER",
        )
    workspace.path_of(start)
    workspace.prepare()
    return workspace
