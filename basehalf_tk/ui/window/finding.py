"""The three uses of the picker: commands, cards by name, and text in the workspace."""

import threading
from collections.abc import Callable
from functools import partial

from basehalf_tk.selection.record import title_of
from basehalf_tk.ui.app import App
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.widgets.rows import Row
from basehalf_tk.workspace.fuzzy import best_matches
from basehalf_tk.workspace.items import Item, card_order, kind_of_file
from basehalf_tk.workspace.paths import name_order, parent_of
from basehalf_tk.workspace.search import Hit, pattern_for, search_file

MOST_HITS = 500


def show_palette(app: App) -> None:
    app.picker.close()
    recent = app.state.get("recent_commands", [""])
    commands = [c for c in app.commands if c.in_palette and app.commands.action_for(c.id)]
    commands.sort(key=lambda c: (recent.index(c.id) if c.id in recent else len(recent), _full_title(c)))

    def rows(query: str) -> list[Row]:
        return [
            Row(_full_title(c), c, detail="on" if c.checked and c.checked() else "", trailing=c.shortcut)
            for c in best_matches(query, commands, _full_title, 200)
        ]

    def run(row: Row) -> None:
        app.state.set(
            "recent_commands", [row.value.id, *(other for other in recent if other != row.value.id)][:6]
        )
        app.commands.run(row.value.id)

    app.picker.open("Run a command", rows, run, empty="No command matches.")


def _full_title(command: Command) -> str:
    submenu = command.menu.partition("/")[2]
    return f"{submenu}: {command.title}" if submenu else command.title


def pick_item(
    app: App, hint: str, pick: Callable[[Item], object], allowed: Callable[[Item], bool] = lambda _item: True
) -> None:
    """Lets the user choose any item of the workspace by name."""
    items: list[Item] = []
    is_current = True

    def take(found: list[Item]) -> None:
        near = list(app.canvas.board.items.values())
        recent = app.state.get("recent_files", [""])
        by_path = {
            item.path: item for item in (*sorted(near[:200], key=card_order), *near, *found) if allowed(item)
        }
        items[:] = {**{path: by_path[path] for path in recent if path in by_path}, **by_path}.values()

    def rows(query: str) -> list[Row]:
        matches = best_matches(query, items, lambda item: item.path)
        return [Row(title_of(item.path), item, item.kind, parent_of(item.path)) for item in matches]

    def on_closed() -> None:
        nonlocal is_current
        is_current = False

    def on_listed(found: list[Item]) -> None:
        if is_current:
            take(found)
            app.picker.refresh()

    quick = app.catalogue.items_within(0.05)
    take(quick or [])
    app.picker.open(
        hint, rows, lambda row: pick(row.value), empty="No card has such a name.", closed=on_closed
    )
    if quick is None:
        app.picker.say("Listing the workspace…")
        app.tasks.run(app.catalogue.items, on_listed)


class TextSearch:
    def __init__(self, app: App) -> None:
        self._app = app
        self._query = ""
        self._hits: list[Hit] = []
        self._running = 0
        self._cancels: list[Callable[[], object]] = []
        self._round = 0
        self._start_later = Later(app.root, 120, self._start)
        self._show_later = Later(app.root, 30, self._show)

    def open(self) -> None:
        query, self._query = self._query, ""
        hint = "Search the text of every note and document"
        self._app.picker.open(hint, self._rows, self._go, query=query, empty="", closed=self._stop)

    def _rows(self, query: str) -> list[Row]:
        if query.strip() != self._query:
            self._stop()
            self._query, self._hits = query.strip(), []
            if self._query:
                self._start_later.restart()
        return [
            Row(
                hit.excerpt,
                hit,
                kind_of_file(hit.path),
                trailing=f"{title_of(hit.path)}, {hit.place}",
                marked=hit.marked,
            )
            for hit in self._hits[:MOST_HITS]
        ]

    def _go(self, row: Row) -> None:
        self._app.panes.open(row.value.path, row.value.spot)

    def _stop(self) -> None:
        self._round += 1
        self._start_later.cancel()
        self._show_later.cancel()
        while self._cancels:
            self._cancels.pop()()

    def _start(self) -> None:
        self._app.flush()
        providers = [self._search_files, *self._app.search_providers]
        self._running = len(providers)
        self._cancels = [provider(self._query, partial(self._on_hits, self._round)) for provider in providers]
        self._show_later.ensure()

    def _search_files(self, query: str, deliver: Callable[[list[Hit], bool], None]) -> Callable[[], object]:
        app, cancelled, pattern = self._app, threading.Event(), pattern_for(query)

        def search() -> None:
            count = 0
            for item in sorted(
                app.catalogue.items(), key=lambda item: (item.kind != "note", name_order(item.path))
            ):
                if cancelled.is_set() or count > MOST_HITS:
                    return
                if hits := list(search_file(app.workspace, item, pattern)):
                    count += len(hits)
                    app.tasks.post(partial(deliver, hits, False))

        app.tasks.run(search, lambda _: deliver([], True))
        return cancelled.set

    def _on_hits(self, search_round: int, hits: list[Hit], is_last: bool) -> None:
        if search_round == self._round:
            self._hits += hits
            self._running -= is_last
            self._show_later.ensure()

    def _show(self) -> None:
        count = len(self._hits)
        footer = f"{count:,} match{'es' * (count != 1)}" if count else "No text matches."
        if count > MOST_HITS:
            footer = f"The first {MOST_HITS} matches. Type more to narrow them."
        self._app.picker.refresh(
            keep_place=True, footer="Searching…" if self._running and count <= MOST_HITS else footer
        )
