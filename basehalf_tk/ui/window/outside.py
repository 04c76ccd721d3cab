"""Brings what happens outside the window into it: changes on disk, and other processes' requests."""

import time
from typing import TYPE_CHECKING

from basehalf_tk.system.files import real_folder
from basehalf_tk.ui.app import App
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace import requests
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.paths import is_within, name_of, parent_of
from basehalf_tk.workspace.settling import Burst

if TYPE_CHECKING:
    from basehalf_tk.workspace.watching import Watcher

# A burst ends after a moment of quiet. One that leaves a file gone or empty waits longer for it to return.
_QUIET_MS, _GAP_SECONDS, _LONGEST_SECONDS = 40, 0.25, 1.0


class Outside:
    def __init__(self, app: App) -> None:
        self.watcher: Watcher | None = None
        self._app = app
        self._burst = Burst()
        self._began = self._last_event = 0.0
        self._own_moves: dict[tuple[str, str], float] = {}
        self._settle = Later(app.root, _QUIET_MS, self._on_quiet)
        self._take_more = Later(app.root, _QUIET_MS // 2, self._on_events)
        self._is_closed = False
        app.operations.moved.connect(self._note_own_moves)
        app.canvas.folder_changed.connect(lambda: self._cover(app.canvas.folder))
        app.panes.opened.connect(lambda pane: self._cover(parent_of(pane.item.path)))
        app.activated.connect(self._look_at_linked_folder)
        app.closing.connect(self._stop)

    def start(self) -> None:
        def watch() -> "Watcher":
            from basehalf_tk.workspace.watching import Watcher

            watcher = Watcher(self._app.scope, lambda: self._app.tasks.post(self._on_wake))
            watcher.start()
            if self._is_closed:
                watcher.stop()
            return watcher

        self._app.tasks.run(watch, self._on_started)

    def _on_started(self, watcher: "Watcher") -> None:
        app, self.watcher = self._app, watcher
        if watcher.polling_because:
            text = f"This folder cannot be watched ({watcher.polling_because}), so it is polled."
            app.notices.show(f"{text} Outside changes will show after a few seconds.", tone="warning")
        for folder in app.scope.entered:
            watcher.widen(folder)
        # What changed between the first look and now.
        app.changes.emit([Change("rescan", app.canvas.folder, True, ours=True)])
        self._on_events()
        self._take_requests()
        app.watching.emit()

    def _stop(self) -> None:
        self._is_closed = True
        if self.watcher:
            self.watcher.stop()

    def _cover(self, folder: str) -> None:
        before = set(self._app.scope.entered)
        if self._app.scope.enter(folder):
            self._app.catalogue.forget()
            for entered in sorted(self._app.scope.entered - before) if self.watcher else ():
                self._widen(entered)

    def _widen(self, folder: str) -> None:
        if watcher := self.watcher:
            self._app.tasks.run(lambda: watcher.widen(folder))

    def _look_at_linked_folder(self) -> None:
        """What lies behind a link is not watched."""
        folder = self._app.workspace.file(self._app.canvas.folder)
        if real_folder(folder) != folder or not folder.exists():
            self._app.changes.emit([Change("rescan", self._app.canvas.folder, True)])

    def _note_own_moves(self, moves: dict[str, str]) -> None:
        """The watcher will report these too, and they must not be followed twice."""
        now = time.monotonic()
        self._own_moves = {move: at for move, at in self._own_moves.items() if now - at < 10}
        for old, new in moves.items():
            # Quick moves in a row may arrive as one.
            origins = [old, *(first for first, last in self._own_moves if last == old)]
            self._own_moves |= {(origin, new): now for origin in origins}

    def _on_wake(self) -> None:
        # Waking for each event of a flood would take the GIL from whichever thread is causing it.
        (self._take_more.ensure if self._burst else self._on_events)()

    def _on_events(self) -> None:
        if not self.watcher:
            return
        was_empty = not self._burst
        own = self.watcher.take(self._burst)
        if self._burst:
            self._last_event = time.monotonic()
            self._began = self._last_event if was_empty else self._began
            self._settle.ensure()
        if own - {".bh/cache/write.lock"}:
            self._app.selection.verify()
            self._take_requests()
        if ".bh" in own:
            self._burst.note("deleted", ".bh/mirror", True)
            self._burst.note("rescan", ".bh/mirror", True)
            self._settle.ensure()

    def _on_quiet(self) -> None:
        self._take_more.flush()
        app, now = self._app, time.monotonic()
        quiet = now - self._last_event
        if now - self._began < _LONGEST_SECONDS and (
            quiet < _QUIET_MS / 1000 or (quiet < _GAP_SECONDS and self._burst.leaves_a_gap(app.workspace))
        ):
            self._settle.ensure()
            return
        burst, self._burst = self._burst, Burst()
        changes = [self._marked(change) for change in burst.settle(app.workspace)]
        moved_away = {change.old_path for change in changes}
        changes = [c for c in changes if not (c.kind == "deleted" and c.path in moved_away)]
        # A move and its undo, say, have come to nothing, and must not explain a later one.
        self._own_moves = {move: at for move, at in self._own_moves.items() if at > self._last_event}
        if any(name_of(change.path) == ".gitignore" for change in changes):
            app.scope.forget_rules()
            app.catalogue.forget()
            self._widen("")
        if not app.workspace.root.is_dir():
            text = f"{app.workspace.root} has been moved or deleted. Open it again where it is now."
            app.notices.show(text, tone="danger", key="root", sticky=True)
        moves = {
            change.old_path: change.path
            for change in changes
            if change.kind == "moved" and not change.ours and not is_within(change.path, ".bh")
        }
        try:
            if moves:
                app.moved.emit(moves)
        finally:
            if changes:
                app.changes.emit(changes)

    def _marked(self, change: Change) -> Change:
        if change.kind != "moved":
            return change
        steps = [new for old, new in self._own_moves if old == change.old_path]
        for step in steps:
            del self._own_moves[change.old_path, step]
        if change.path in steps:
            return change._replace(ours=True)
        # We may have moved it part of the way, and somebody else the rest.
        return change._replace(old_path=steps[-1]) if steps else change

    def _take_requests(self) -> None:
        app = self._app
        for request in list(requests.take(app.workspace)):
            if request.action == "show":
                app.pointed_at.emit(request.path, request.spot)
                continue
            app.root.deiconify()
            app.root.lift()
            (app.root.focus_lastfor() or app.root).focus_force()
            if request.path:
                app.panes.open(request.path)
