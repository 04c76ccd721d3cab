"""The context that every part of the window is handed. It holds the parts, and does little itself."""

import tkinter as tk
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from basehalf_tk.selection.owner import SelectionOwner
from basehalf_tk.system.settings import Settings
from basehalf_tk.system.signals import Signal
from basehalf_tk.system.state import State
from basehalf_tk.ui.canvas.view import CanvasView
from basehalf_tk.ui.commands import Commands
from basehalf_tk.ui.drops import Drops
from basehalf_tk.ui.notices import Notices
from basehalf_tk.ui.panes import Panes
from basehalf_tk.ui.tasks import Tasks
from basehalf_tk.ui.theme import Theme
from basehalf_tk.ui.window.frame import Frame
from basehalf_tk.ui.window.status import StatusBar
from basehalf_tk.workspace.catalogue import Catalogue
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.ignoring import Scope
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.layout import Layouts
from basehalf_tk.workspace.operations import Operations
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.spot import Spot
from basehalf_tk.workspace.undo import UndoStack

if TYPE_CHECKING:
    from basehalf_tk.documents.thumbnails import Thumbnails
    from basehalf_tk.system.worker import Worker
    from basehalf_tk.ui.widgets.picker import Picker
    from basehalf_tk.workspace.search import Hit

# Takes the query, and a function to call on the main thread with more hits and whether they are the last.
# Returns the function that cancels it.
SearchProvider = Callable[[str, "Callable[[list[Hit], bool], None]"], Callable[[], object]]


class App:
    def __init__(
        self, root: tk.Tk, theme: Theme, workspace: Workspace, settings: Settings, selection: SelectionOwner
    ) -> None:
        self.root = root
        self.theme = theme
        self.workspace = workspace
        self.settings = settings
        self.selection = selection
        self.state = State(workspace.data / "window.json")

        # Settled changes on disk. Listeners may hear of one change twice.
        self.changes: Signal[[list[Change]]] = Signal()
        # Items, old path to new, that are known to have moved. Places, views and the selection follow.
        self.moved: Signal[[dict[str, str]]] = Signal()
        # Everything typed must be saved now.
        self.flushing: Signal[[]] = Signal()
        # The user has come back to the window.
        self.activated: Signal[[]] = Signal()
        # Outside changes are reported from here on.
        self.watching: Signal[[]] = Signal()
        # Another process points at a place.
        self.pointed_at: Signal[[str, Spot]] = Signal()
        self.closing: Signal[[]] = Signal()
        # Each is given the way to quit anyway, and returns True if it is asking the user first.
        self.quit_guards: list[Callable[[Callable[[], object]], bool]] = []
        self.search_providers: list[SearchProvider] = []

        self.tasks = Tasks(root)
        self.commands = Commands(root)
        self.undo = UndoStack()
        self.scope = Scope(workspace)
        self.catalogue = Catalogue(self.scope)
        self.layouts = Layouts(workspace)
        self.operations = Operations(workspace, self.layouts, self.undo)
        self.operations.starting.connect(self.flush)
        self.operations.moved.connect(self.moved.emit)
        self.operations.changed.connect(self.changes.emit)
        self.moved.connect(self.layouts.follow_moves)
        self.moved.connect(selection.follow_moves)
        self.changes.connect(self.catalogue.apply)

        self.frame = Frame(root, theme, self.state)
        self.notices = Notices(self.frame.work, theme)
        self.status = StatusBar(self.frame.bottom, theme)
        self.drops = Drops(root)
        self.canvas = CanvasView(self.frame.work, self)
        self.panes = Panes(self)

    def flush(self) -> None:
        """Saves all typing, so that the record and the disk agree."""
        self.flushing.emit()

    def cards(self) -> list[Item]:
        """What a command about cards acts on: the item in the active Card Detail, or the selected cards."""
        pane = self.panes.active
        return [pane.item] if pane else self.canvas.selected_items

    def copy_text(self, text: str, notice: str) -> None:
        self.root.clipboard_clear()
        self.root.clipboard_append(text)
        self.notices.show(notice, key="clipboard")

    @property
    def secret_patterns(self) -> tuple[str, ...]:
        return tuple(self.settings.strings("secret_files"))

    @cached_property
    def picker(self) -> "Picker":
        from basehalf_tk.ui.widgets.picker import Picker

        return Picker(self.root, self.theme, self.commands)

    @cached_property
    def worker(self) -> "Worker":
        from basehalf_tk.system.worker import Worker

        worker = Worker(deliver=self.tasks.post)
        self.closing.connect(worker.close)
        return worker

    @cached_property
    def thumbnails(self) -> "Thumbnails":
        from basehalf_tk.documents.thumbnails import Thumbnails

        return Thumbnails(self.worker, self.workspace)
