"""Moves that are recognised late. The window may have let go of the item, and must take it up again."""

import os

from basehalf_tk.selection.value import Selection
from basehalf_tk.ui.app import App
from basehalf_tk.workspace.paths import after_moves, parent_of

_MOST_CHECKED = 20


class Returning:
    def __init__(self, app: App) -> None:
        self._app = app
        # A selection, and whether it was in the pane at the side, the main one, or (None) on the canvas.
        self._last: tuple[Selection, bool | None] = (app.selection.value, None)
        self._lost: tuple[Selection, bool | None] | None = None
        app.selection.changed.connect(self._on_selection)

    def follow(self, moves: dict[str, str]) -> None:
        """The selection comes back only if the user has selected nothing since it was lost."""
        if not moves:
            return
        app, lost = self._app, self._lost
        app.moved.emit(moves)
        if lost is None:
            return
        before = _paths_of(lost[0])
        paths = [after_moves(path, moves) for path in before]
        if paths == before or not os.path.lexists(app.workspace.file(paths[0])):
            self._lost = self._lost or lost
        elif lost[0].selected == "folder":
            app.panes.show_folder(paths[0])
        elif lost[1] is not None:
            app.panes.open(paths[0], side=lost[1])
        elif parent_of(paths[0]) == app.canvas.folder:
            app.canvas.select(paths)

    def _on_selection(self) -> None:
        app, value = self._app, self._app.selection.value
        pane = next((pane for pane in app.panes.all if pane.view is app.selection.source), None)
        if value != self._last[0]:
            paths = _paths_of(self._last[0])[:_MOST_CHECKED]
            is_gone = not all(os.path.lexists(app.workspace.file(path)) for path in paths)
            self._lost = self._last if is_gone else None
        self._last = value, pane is app.panes.side if pane else None


def _paths_of(selection: Selection) -> list[str]:
    return list(selection.paths) or [selection.path]
