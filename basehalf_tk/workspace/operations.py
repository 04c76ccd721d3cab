"""Making, moving, copying and deleting cards. Each can be undone, and none overwrites anything."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from basehalf_tk.system import trash, yamlio
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import TEMP_SUFFIX, discard
from basehalf_tk.system.signals import Signal
from basehalf_tk.workspace import mirrors
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.items import item_at
from basehalf_tk.workspace.layout import Layouts
from basehalf_tk.workspace.naming import check_name, free_path
from basehalf_tk.workspace.paths import is_within, name_of, parent_of
from basehalf_tk.workspace.placing import Place
from basehalf_tk.workspace.root import Workspace, mirror
from basehalf_tk.workspace.undo import Step, UndoStack

COLOURS = ("default", "red", "orange", "yellow", "green", "cyan", "blue", "purple")


class Operations:
    def __init__(self, workspace: Workspace, layouts: Layouts, undo: UndoStack) -> None:
        # Before files are touched, so that typing can be saved.
        self.starting: Signal[[]] = Signal()
        # After a move and its mirror files: when done, undone (reversed) and redone.
        self.moved: Signal[[dict[str, str]]] = Signal()
        # Ahead of the watcher, so that the window need not wait for it.
        self.changed: Signal[[list[Change]]] = Signal()
        self.arranged: Signal[[list[str]]] = Signal()
        self._workspace = workspace
        self._layouts = layouts
        self._undo = undo

    def create_file(self, folder: str, name: str, content: bytes = b"", place: Place | None = None) -> str:
        """Returns its path, which has a number added if the name was taken."""
        check_name(name)
        path = free_path(self._workspace, folder, name)
        with open(self._workspace.file(path), "xb") as file:
            file.write(content)
        return self.adopt(path, "New Note", place)

    def create_folder(self, folder: str, name: str, place: Place | None = None) -> str:
        check_name(name)
        path = free_path(self._workspace, folder, name, is_folder=True)
        self._workspace.file(path).mkdir()
        return self.adopt(path, "New Folder", place)

    def adopt(self, path: str, label: str, place: Place | None = None) -> str:
        """Takes an item that has just been made, a draft too: shows it, and lets it be undone."""
        self._layouts.put(path, place)
        removal = _Removal(self._workspace, path, self.starting, self.changed)
        self._undo.push(Step(label, removal.remove, removal.restore))
        self.changed.emit([Change("created", path, self._workspace.file(path).is_dir(), ours=True)])
        return path

    def delete(self, paths: list[str]) -> None:
        with self._undo.group("Move to Trash"):
            for path in paths:
                removal = _Removal(self._workspace, path, self.starting, self.changed)
                removal.remove()
                self._undo.push(Step("", removal.restore, removal.remove))

    def move(self, moves: dict[str, str], label: str = "Move") -> None:
        with self._undo.group(label):
            for old, new in moves.items():
                if old != new:
                    check_name(name_of(new))
                    self._move_undoably(old, new)

    def stage_copy(self, source: Path, folder: str, cancelled: threading.Event) -> Path:
        """The slow half of a copy, for a thread: a hidden copy in `folder`, for `finish_copy`."""
        import shutil

        target = self._workspace.file(folder) / f".{os.urandom(6).hex()}{TEMP_SUFFIX}"
        if not source.is_symlink() and target.resolve().is_relative_to(source.resolve()):
            raise Refusal("into_itself", f"{source.name} cannot be copied into itself.")

        def copy_file(origin: str | Path, copy: str | Path) -> None:
            if cancelled.is_set():
                raise Refusal("cancelled", "The copy was cancelled.")
            shutil.copy2(origin, copy, follow_symlinks=False)

        try:
            if source.is_dir() and not source.is_symlink():
                shutil.copytree(source, target, symlinks=True, copy_function=copy_file)
            elif os.path.lexists(source):
                copy_file(source, target)
            if cancelled.is_set():
                raise Refusal("cancelled", "The copy was cancelled.")
        except BaseException:
            shutil.rmtree(target, ignore_errors=True)
            discard(target)
            raise
        return target

    def finish_copy(
        self, staged: Path, folder: str, name: str, original: str | None, place: Place | None
    ) -> str:
        """`original` is the item that was copied, if it is one of this workspace."""
        path = free_path(self._workspace, folder, name, is_folder=staged.is_dir())
        if original is None or os.path.lexists(staged):
            os.rename(staged, self._workspace.file(path))
        if original is not None:
            files = mirrors.relocated(mirrors.read_mirrors(self._workspace, original), {original: path})
            # A temporary file, such as a running job's mark, belongs to the original alone.
            mirrors.write_mirrors(
                self._workspace,
                {name: data for name, data in files.items() if not name.endswith(TEMP_SUFFIX)},
            )
        return self.adopt(path, "Copy", place)

    def arrange(self, places: dict[str, Place], label: str) -> None:
        before = {path: self._layouts.place(path) for path in places}

        def apply(chosen: dict[str, Place] | dict[str, Place | None]) -> None:
            for path, place in chosen.items():
                self._layouts.put(path, place)
            self.arranged.emit(list(chosen))

        if before != places:
            self._do(Step(label, lambda: apply(before), lambda: apply(places)))

    def colour_of(self, path: str) -> str:
        background = self._appearance(path)[1].get("background")
        return str(background) if background in COLOURS else "default"

    def set_colour(self, paths: list[str], colour: str) -> None:
        with self._undo.group("Colour"):
            for path in paths:
                before, values = self._appearance(path)
                if before and not values:
                    self._workspace.keep_recovery_copy("appearance.yaml", before)
                values = {**values, "background": colour}
                after = None if values == {"background": "default"} else yamlio.dump(values)
                name = mirror(path, "appearance.yaml")
                self._do(Step("", self._writer(name, before), self._writer(name, after)))

    def _appearance(self, path: str) -> tuple[bytes | None, dict[str, object]]:
        content = None
        try:
            content = self._workspace.read_own(mirror(path, "appearance.yaml"), 1 << 16)
            values = yamlio.load(content) if content else None
        except (OSError, yamlio.YamlError):
            values = None
        return content, values if isinstance(values, dict) else {}

    def _writer(self, name: str, content: bytes | None) -> Callable[[], None]:
        def write() -> None:
            with self._workspace.write_lock():
                if content is None:
                    self._workspace.remove_own(name)
                else:
                    self._workspace.write_own(name, content)
            self.changed.emit([Change("modified", f".bh/{name}", ours=True)])

        return write

    def _do(self, step: Step) -> None:
        step.redo()
        self._undo.push(step)

    def _move_undoably(self, old: str, new: str) -> None:
        place = self._layouts.place(old)

        def move_back() -> None:
            self._move(new, old)
            self._layouts.put(old, place)
            self.arranged.emit([old])

        self._do(Step("", move_back, lambda: self._move(old, new)))

    def _move(self, old: str, new: str) -> None:
        self.starting.emit()
        source, target = self._workspace.file(old), self._workspace.file(new)
        item = item_at(self._workspace, old)
        if item is None:
            raise Refusal("file_missing", f"{old} is no longer there.")
        if is_within(new, old):
            raise Refusal("into_itself", f"{item.name} cannot be moved into itself.")
        # On a disk that ignores letter case, the new name may be this very file.
        is_itself = old.casefold() == new.casefold() and target.name not in os.listdir(target.parent)
        if item_at(self._workspace, new) and not is_itself:
            where = parent_of(new) or self._workspace.name
            raise Refusal("exists", f"There is already a {name_of(new)} in {where}.", "Rename one of them.")
        with self._workspace.write_lock():
            if item.kind != "draft":
                os.rename(source, target)
            mirrors.move_mirrors(self._workspace, {old: new})
        self.moved.emit({old: new})
        self.changed.emit([Change("moved", new, item.is_folder, old, ours=True)])


class _Removal:
    """An item's way to the Trash and back, with its mirror files."""

    def __init__(
        self, workspace: Workspace, path: str, starting: Signal[[]], changed: Signal[[list[Change]]]
    ) -> None:
        self._workspace = workspace
        self._path = path
        self._starting = starting
        self._changed = changed
        self._had_file = False
        self._trashed: Path | None = None
        self._mirrors: mirrors.MirrorFiles = {}

    def remove(self) -> None:
        self._starting.emit()
        file = self._workspace.file(self._path)
        is_folder, self._had_file = file.is_dir(), os.path.lexists(file)
        self._mirrors = mirrors.read_mirrors(self._workspace, self._path)
        # The Trash gets only the file, and a draft's prompt is all in its mirror.
        for name, data in self._mirrors.items():
            self._workspace.keep_recovery_copy(name.replace("/", " "), data)
        if self._had_file:
            self._trashed = trash.send(file)
        mirrors.remove_mirrors(self._workspace, self._mirrors)
        self._changed.emit([Change("deleted", self._path, is_folder, ours=True)])

    def restore(self) -> None:
        file = self._workspace.file(self._path)
        is_in_trash = self._trashed is not None and os.path.lexists(self._trashed)
        if self._trashed and is_in_trash:
            if os.path.lexists(file):
                raise Refusal(
                    "exists", f"There is a new {self._path} in its place.", "Rename that one first."
                )
            file.parent.mkdir(parents=True, exist_ok=True)
            trash.restore(self._trashed, file)
        elif self._had_file and not os.path.lexists(file):
            message = f"{file.name} was not found in the Trash."
            raise Refusal("not_in_trash", message, "If it is there, put it back by hand and undo again.")
        mirrors.write_mirrors(self._workspace, self._mirrors)
        self._changed.emit([Change("created", self._path, file.is_dir(), ours=True)])
