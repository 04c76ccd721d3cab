"""Find in a document: the bar, the marks on every match, and the steps between them."""

import tkinter as tk
from bisect import bisect_left

from basehalf_tk.documents.content import Place
from basehalf_tk.documents.reading import Match, Search
from basehalf_tk.documents.tasks import MAX_MATCHES
from basehalf_tk.system.wording import counted
from basehalf_tk.ui.reader.panel import Extent, TextPanel
from basehalf_tk.ui.reader.pointer import Pointer
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.theme import Theme
from basehalf_tk.ui.widgets.find_bar import FindBar
from basehalf_tk.workspace.search import pattern_for


def extent_of(match: Match) -> Extent:
    return Place(match.section, match.start), Place(match.section, match.end)


class Finder:
    """Finding moves the view and never the selection. The owner gives the bar its cell in a grid."""

    def __init__(self, parent: tk.Misc, theme: Theme, panel: TextPanel, pointer: Pointer) -> None:
        self.bar = FindBar(parent, theme, lambda _query: self._typing.restart(), self.step, self.close)
        self.current: Match | None = None
        self.search: Search | None = None
        self._panel, self._pointer = panel, pointer
        self._typing = Later(self.bar, 120, self._start)
        # A step that waits for the search to get far enough: where from, and which way.
        self._awaited: tuple[Place, int] | None = None
        while_alive(self.bar, self._cancel)

    def open(self, query: str = "") -> None:
        self.bar.grid()
        self.bar.begin(query)
        if self.search is None:
            self._typing.restart()

    def close(self) -> None:
        if self.current and self._pointer.is_empty:
            start = extent_of(self.current)[0]
            self._pointer.set(start, start)
        self._typing.cancel()
        self._search_for("")
        self.bar.grid_remove()
        self._panel.text.focus_set()

    def step(self, direction: int) -> None:
        if self._typing.is_pending:
            self._typing.flush()
        elif self.search is None:
            self.open()
        else:
            origin = (
                Place(self.current.section, self.current.start + (direction > 0)) if self.current else None
            )
            self._awaited = origin or self._panel.top, direction
            self._update()

    def _start(self) -> None:
        self._search_for(self.bar.field.value.get())

    def _cancel(self) -> None:
        if self.search:
            self.search.cancel()

    def _search_for(self, query: str) -> None:
        self._cancel()
        origin = self._panel.top
        self.current, self._awaited = None, (origin, 1)
        self.search = (
            Search(self._panel.reading, pattern_for(query), origin.section, self._update)
            if query.strip()
            else None
        )
        self._update()

    def _update(self) -> None:
        search, panel = self.search, self._panel
        if search and self._awaited and (match := search.beside(*self._awaited)):
            self.current, self._awaited = match, None
            panel.bring_into_view(extent_of(match)[0])
        panel.highlight("match", lambda section: map(extent_of, search.within(section)) if search else ())
        panel.highlight("current", lambda _section: [extent_of(self.current)] if self.current else ())
        self.bar.say(self._describe(search) if search else "")

    def _describe(self, search: Search) -> str:
        count = f"{len(search.matches):,}{'+' * (len(search.matches) >= MAX_MATCHES)}"
        if self.current:
            parts = [f"{bisect_left(search.matches, self.current) + 1:,} of {count}"]
        else:
            parts = [] if search.is_running else ["No matches"]
        if search.is_running:
            parts.append(f"Searching… {search.progress:.0%}")
        if search.unreadable:
            noun = "part" if self._panel.reading.facts.is_book else "page"
            parts.append(f"{counted(search.unreadable, noun)} could not be read")
        return "  ·  ".join(parts)
