"""Undo and redo for everything done to cards. Text has its own, in the editor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

MAX_STEPS = 200


class Step(NamedTuple):
    """Something already done. `label` completes "Undo …", as in "Rename"."""

    label: str
    undo: Callable[[], object]
    redo: Callable[[], object]


class UndoStack:
    """A step may be made of parts. If one refuses, the parts done so far can be redone, the rest retried."""

    def __init__(self) -> None:
        self._done: list[list[Step]] = []
        self._undone: list[list[Step]] = []
        self._group: list[Step] | None = None

    @property
    def undo_label(self) -> str | None:
        return self._done[-1][-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1][-1].label if self._undone else None

    def push(self, step: Step) -> None:
        if self._group is not None:
            self._group.append(step)
        else:
            self._add([step])

    @contextmanager
    def group(self, label: str) -> Iterator[None]:
        """Everything pushed inside is undone as one, even if the block fails half way."""
        if self._group is not None:
            yield
            return
        parts: list[Step] = []
        self._group = parts
        try:
            yield
        finally:
            self._group = None
            if parts:
                self._add([part._replace(label=label) for part in parts])

    def undo(self) -> None:
        self._replay(self._done, self._undone, lambda part: part.undo())

    def redo(self) -> None:
        self._replay(self._undone, self._done, lambda part: part.redo())

    def skipper(self, *, undoing: bool) -> Callable[[], None]:
        """For a part that has just refused: forgets it, so that the steps behind it can be reached."""
        parts = (self._done if undoing else self._undone)[-1]
        refusing = parts[-1]

        def skip() -> None:
            parts[:] = [part for part in parts if part is not refusing]
            self._done, self._undone = [*filter(None, self._done)], [*filter(None, self._undone)]

        return skip

    def undoer(self) -> Callable[[], None]:
        """For a notice's Undo button: takes back the latest step, whatever has been done since."""
        parts = self._done[-1]

        def undo_that() -> None:
            if any(other is parts for other in self._done):
                self._done = [*(other for other in self._done if other is not parts), parts]
                self.undo()

        return undo_that

    def _add(self, parts: list[Step]) -> None:
        self._done = [*self._done[1 - MAX_STEPS :], parts]
        self._undone.clear()

    @staticmethod
    def _replay(source: list[list[Step]], target: list[list[Step]], run: Callable[[Step], object]) -> None:
        if not source:
            return
        parts = source[-1]
        replayed: list[Step] = []
        try:
            while parts:
                run(parts[-1])
                replayed.append(parts.pop())
        finally:
            if replayed:
                target.append(replayed)
            if not parts:
                source.pop()
