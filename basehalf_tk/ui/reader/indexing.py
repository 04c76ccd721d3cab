"""Keeps the index of documents up to date in the background, and answers workspace search from it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.ui.app import App
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.items import kind_of_file

if TYPE_CHECKING:
    from basehalf_tk.workspace.document_index import DocumentIndex
    from basehalf_tk.workspace.search import Hit

_KINDS = ("pdf", "book")
# Starting up, and a burst of changes, come first.
_REST_MS = 3000


class Indexing:
    def __init__(self, app: App) -> None:
        self._app = app
        self._index: DocumentIndex | None = None
        self._is_running = self._is_stale = False
        self._resting = Later(app.root, _REST_MS, self._start)
        self._resting.ensure()
        app.changes.connect(self._on_changes)
        app.search_providers.append(self._search)

    def _made_index(self) -> "DocumentIndex":
        """Not made, nor the worker with it, in a workspace that has no documents."""
        from basehalf_tk.workspace.document_index import DocumentIndex

        self._index = self._index or DocumentIndex(self._app.workspace, self._app.worker)
        return self._index

    def _documents(self) -> list[str]:
        return [item.path for item in self._app.catalogue.items() if item.kind in _KINDS]

    def _on_changes(self, changes: list[Change]) -> None:
        items = (change for change in changes if not change.path.startswith(".bh/"))
        if any(change.is_folder or kind_of_file(change.path) in _KINDS for change in items):
            self._resting.restart()

    def _start(self) -> None:
        self._is_stale = self._is_running
        if not self._is_running:
            self._is_running = True
            self._app.tasks.run(self._documents, self._update, self._finish)

    def _update(self, paths: list[str]) -> None:
        tasks = self._app.tasks
        if paths or self._index:
            work = partial(
                self._made_index().update, paths, lambda left: tasks.post(partial(self._say, left))
            )
            # A cache that cannot be written is reported when somebody searches.
            tasks.run(work, self._finish, self._finish)
        else:
            self._finish(None)

    def _finish(self, _outcome: object) -> None:
        self._is_running = False
        self._say(0)
        if self._is_stale:
            self._resting.ensure()

    def _say(self, left: int) -> None:
        text = f"Indexing {left:,} document{'s' * (left != 1)}…" if left else ""
        self._app.status.set("indexing", text, order=80)

    def _search(self, query: str, deliver: "Callable[[list[Hit], bool], None]") -> Callable[[], object]:
        app, cancelled = self._app, threading.Event()

        def look(index: "DocumentIndex", paths: list[str]) -> None:
            for hits in index.search(paths, query, cancelled):
                app.tasks.post(partial(deliver, hits, False))

        def failed(error: Exception) -> None:
            deliver([], True)
            app.notices.show(f"PDFs and books could not be searched: {error}", tone="warning")

        def listed(paths: list[str]) -> None:
            if paths:
                app.tasks.run(partial(look, self._made_index(), paths), lambda _: deliver([], True), failed)
            else:
                deliver([], True)

        app.tasks.run(self._documents, listed, failed)
        return cancelled.set
