"""Shows the history in the window: marks on cards, a count in the status bar, and a strip on open files."""

import threading
import tkinter as tk
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.system.wording import counted
from basehalf_tk.system.yamlio import as_number
from basehalf_tk.ui.app import App
from basehalf_tk.ui.canvas.hooks import Mark
from basehalf_tk.ui.history.scanning import Scanner
from basehalf_tk.ui.pane import Pane
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.history.history import DEFAULT_MEGABYTES, History
from basehalf_tk.workspace.items import Item, kind_of_file
from basehalf_tk.workspace.paths import is_within, parent_of

if TYPE_CHECKING:
    from basehalf_tk.ui.history.strip import Strip

SETTING = "earlier_versions_mb"
_MOST_SECURED = 20


class Tracker:
    def __init__(self, app: App) -> None:
        self.app = app
        self.history = History(app.workspace, self._limit(), app.secret_patterns)
        self.scanner = Scanner(app, self.history, self.publish)
        self.strips: dict[Pane | None, Strip] = {}
        # The text of each card's mark.
        self.marks: dict[str, str] = {}
        self._slots: dict[Pane, tk.Misc] = {}
        self._secured: tuple[str, ...] = ()
        self._publish_soon = Later(app.root, 0, self.publish)
        app.workspace.rewritten.connect(self._on_own_write)
        app.moved.connect(self._on_moved)
        app.settings.changed.connect(self._on_setting)
        app.selection.changed.connect(Later(app.root, 50, self._secure_selection).ensure)
        app.activated.connect(self._publish_soon.ensure)
        app.canvas.folder_changed.connect(self._publish_soon.ensure)
        app.canvas.mark_providers.append(self._marks_of)
        app.panes.closing.connect(self._on_pane_closing)
        app.closing.connect(self.scanner.finish)
        app.closing.connect(self.history.ledger.flush)

    def add_pane(self, parent: tk.Misc, pane: Pane) -> None:
        # After a move the pane's strips are made again.
        if strip := self.strips.pop(pane, None):
            strip.close()
        self._slots[pane] = parent
        self.history.look(self.history.real_path(pane.item.path))
        self._update_strip(pane, has_just_opened=True)
        self._publish_soon.ensure()

    def publish(self) -> None:
        """Brings everything that is shown, and the disk, up to date with the history."""
        self._publish_soon.cancel()
        self._note_what_is_seen()
        self.history.ledger.flush()
        before, self.marks = self.marks, self._count_marks()
        if (
            cards := {path for path, _ in before.items() ^ self.marks.items()}
            & self.app.canvas.board.items.keys()
        ):
            self.app.canvas.refresh(cards)
        pending = self.history.pending
        unseen = sum(not change.is_seen for change in pending.values())
        text = f"{unseen:,} changed" if unseen else f"{len(pending):,} to review" if pending else ""
        self.app.status.set(
            "changes", text, tone="accent" if unseen else "muted", action=self.show_list, order=30
        )
        for pane in self._slots:
            self._update_strip(pane)

    def show_list(self, folder: str = "") -> None:
        from basehalf_tk.ui.history.listing import show_list

        show_list(self, folder)

    def step(self, direction: int) -> None:
        """Within the open file, and from its last change or the canvas on to another file."""
        pane = self.app.panes.active
        strip = self.strips.get(pane)
        here = self.history.real_path(pane.item.path) if pane else None
        others = [
            (change.is_seen, -change.at, path)
            for path, change in self.history.pending.items()
            if change.kind != "deleted" and path != here and not (strip and change.is_seen)
        ]
        if strip and strip.step(direction, wrap=not others):
            return
        if others:
            self.app.panes.open(min(others)[2], side=pane is not None and pane is self.app.panes.side)
        elif not strip:
            self.show_list()

    def pending_in_cards(self) -> list[str]:
        if not self.history.pending:
            return []
        cards = self.app.cards()
        files = {self.history.real_path(item.path) for item in cards[:_MOST_SECURED]} | {
            item.path for item in cards
        }
        folders = [item.path for item in cards if item.is_folder]
        return [
            path for path in self.history.pending if path in files or any(is_within(path, f) for f in folders)
        ]

    def keep(self, paths: list[str]) -> None:
        take_back = self.history.keep(paths)

        def undo() -> None:
            take_back()
            self.publish()

        self.publish()
        self.app.notices.show(
            f"Kept the changes to {counted(len(paths), 'item')}.", [("Undo", undo)], key="changes"
        )

    def _limit(self) -> int:
        value = self.app.settings.get(SETTING)
        megabytes = DEFAULT_MEGABYTES if value is None else as_number(value)
        if megabytes is None or megabytes < 0:
            self.app.settings.complain(f"`{SETTING}` must be a number of megabytes, or 0.")
            megabytes = DEFAULT_MEGABYTES
        return int(megabytes * (1 << 20))

    def _on_setting(self, key: str) -> None:
        if key in (SETTING, "secret_files"):
            self.history.configure(self._limit(), self.app.secret_patterns)
            self.publish()

    def _on_own_write(self, path: str, before: bytes, after: bytes) -> None:
        if threading.current_thread() is threading.main_thread():
            self.scanner.take_in_writes()
            self.history.note_own_write(path, before, after)
            self._publish_soon.ensure()
        else:
            self.app.tasks.post(partial(self.scanner.note_batch_write, path, before, after))

    def _on_moved(self, moves: dict[str, str]) -> None:
        self.scanner.take_in_writes()
        self.history.follow_moves(moves)
        self._publish_soon.ensure()

    def _secure_selection(self) -> None:
        """What is selected is what an agent is about to change, so it gets room first."""
        value = self.app.selection.value
        paths = (value.paths or (value.path,))[:_MOST_SECURED]
        if paths != self._secured and value.selected != "folder":
            self._secured = paths
            for path in paths:
                if kind_of_file(path) in ("note", "file") and not self.scanner.has_reports:
                    self.history.look(self.history.real_path(path))
            self._publish_soon.ensure()

    def _note_what_is_seen(self) -> None:
        app, history = self.app, self.history
        if history.pending and app.root.tk.call("focus"):
            history.mark_seen(history.real_path(pane.item.path) for pane in app.panes.all)
            if not app.panes.main:
                history.forget([app.canvas.folder])

    def _count_marks(self) -> dict[str, str]:
        marks: dict[str, str] = {}
        below: Counter[str] = Counter()
        for path, change in self.history.pending.items():
            if not change.is_seen and change.kind != "deleted":
                marks[path] = "New" if change.kind == "created" else "Changed"
                while path := parent_of(path):
                    below[path] += 1
        return {folder: f"{count:,} changed" for folder, count in below.items()} | marks

    def _marks_of(self, item: Item) -> list[Mark]:
        if text := self.marks.get(item.path):
            is_list = item.is_folder and text != "New"
            action = partial(self.show_list if is_list else self.app.panes.open, item.path)
            return [Mark(text, "history", "success" if text == "New" else "accent", action)]
        return []

    def _update_strip(self, pane: Pane, *, has_just_opened: bool = False) -> None:
        change = self.history.pending.get(self.history.real_path(pane.item.path))
        if not change or change.kind == "deleted":
            if strip := self.strips.pop(pane, None):
                strip.close()
        elif pane in self.strips:
            self.strips[pane].refresh()
        elif self._slots[pane].winfo_exists():
            from basehalf_tk.ui.history.strip import Strip

            self.strips[pane] = Strip(self._slots[pane], self, pane, scroll=has_just_opened)

    def _on_pane_closing(self, pane: Pane) -> None:
        """Once it has been seen, a change that cannot be reverted has nothing more to offer."""
        self._slots.pop(pane, None)
        self.strips.pop(pane, None)
        path = self.history.real_path(pane.item.path)
        change = self.history.pending.get(path)
        if change and change.is_seen and change.earlier not in self.history.ledger.versions.names:
            self.history.forget([path])
        self._publish_soon.ensure()
