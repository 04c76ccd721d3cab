"""Getting about in a document: outline, pages, links, the way back, and the place remembered."""

from bisect import bisect_right
from typing import Any

from basehalf_tk.documents import tasks
from basehalf_tk.documents.content import Entry, Place
from basehalf_tk.documents.reading import Search
from basehalf_tk.system.worker import Job
from basehalf_tk.ui import bidi
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.reader.feature import POSITIONS
from basehalf_tk.ui.reader.finding import extent_of
from basehalf_tk.ui.reader.panel import Extent, TextPanel
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.widgets.rows import Row
from basehalf_tk.workspace.fuzzy import best_matches
from basehalf_tk.workspace.search import pattern_for
from basehalf_tk.workspace.spot import Spot

_POSITIONS_KEPT = 500
_MARK_MS = 2500


class Navigation:
    def __init__(self, view: DetailView, panel: TextPanel) -> None:
        # Where each jump started, the latest last.
        self.history: list[Place] = []
        self._view, self._app, self._panel = view, view.app, panel
        self._reading, self._facts = panel.reading, panel.reading.facts
        self._outline: list[Entry] | None = self._facts.chapters if self._facts.is_book else None
        self._pending: Job | Search | None = None
        self._is_picking = False
        # Waits for the picker to get its height.
        self._marking_entry = Later(panel, 10, self._mark_current_entry)
        self._unmark = Later(panel, _MARK_MS, lambda: panel.highlight("revealed", lambda _section: ()))
        match self._positions().get(view.item.path):
            case [int(section), int(offset)]:
                panel.go_to(Place(section, max(0, offset)))

    def remember(self) -> None:
        path = self._view.item.path
        others = [pair for pair in self._positions().items() if pair[0] != path][1 - _POSITIONS_KEPT :]
        self._app.state.set(POSITIONS, {**dict(others), path: list(self._panel.top)})

    def jump(self, place: Place) -> None:
        self._stop()
        self.history.append(self._panel.top)
        self._panel.go_to(place)

    def back(self) -> None:
        if self.history:
            self._panel.go_to(self.history.pop())

    def turn(self, count: int) -> None:
        """By pages, or by chapters."""
        facts, section = self._facts, self._panel.current_section
        if facts.is_book and count > 0:
            section = facts.sections_of(facts.chapter_at(section)).stop
        elif facts.is_book:
            before = max(0, facts.sections_of(facts.chapter_at(section)).start - 1)
            section = facts.sections_of(facts.chapter_at(before)).start
        else:
            section += count
        self._panel.go_to(Place(section))

    def follow_link(self, target: str) -> None:
        self._stop()
        self._pending = self._reading.worker.submit(
            tasks.locate,
            self._reading.handle,
            target,
            done=lambda place: self.jump(Place(*place)),
            failed=self._app.notices.error,
        )

    def reveal(self, spot: Spot) -> None:
        facts = self._facts
        number, count = (spot.chapter, len(facts.chapters)) if facts.is_book else (spot.page, facts.length)
        if number is None:
            return
        if not (0 if facts.is_book else 1) <= number <= count:
            noun = "chapter" if facts.is_book else "page"
            self._app.notices.show(f"{self._view.item.name} has no {noun} {number}.", tone="warning")
            return
        start = Place(facts.sections_of(number).start if facts.is_book else number - 1)
        self.jump(start)

        def look() -> None:
            if match := search.beside(start, 1):
                self._stop()
                self._panel.bring_into_view(extent_of(match)[0])
                self._mark(extent_of(match))

        if spot.match.strip():
            search = self._pending = Search(self._reading, pattern_for(spot.match), start.section, look)
        elif not facts.is_book:
            self._mark((start, Place(start.section + 1)))

    def pick(self) -> None:
        """One picker for the outline and for pages, by their number in the file or their printed one."""

        def closed() -> None:
            self._is_picking = False

        def loaded(entries: list[list[Any]]) -> None:
            self._outline = [Entry(*entry) for entry in entries]
            if self._is_picking:
                self._app.picker.refresh()
                self._marking_entry.ensure()

        hint = (
            "Go to a chapter"
            if self._facts.is_book
            else f"Go to a page from 1 to {self._facts.length:,}, or a heading"
        )
        self._app.picker.open(
            hint, self._rows, lambda row: self.jump(Place(row.value)), empty="", closed=closed
        )
        self._is_picking = True
        self._marking_entry.ensure()
        if self._outline is None:
            self._stop()
            self._pending = self._reading.worker.submit(
                tasks.read_contents, self._reading.handle, done=loaded, failed=self._app.notices.error
            )

    def close(self) -> None:
        self._stop()
        if self._is_picking:
            self._app.picker.close()

    def _mark(self, extent: Extent) -> None:
        """For a moment, counted from when its page has been read."""

        def extents(section: int) -> list[Extent]:
            if section == extent[0].section:
                self._unmark.restart()
            return [extent]

        self._unmark.cancel()
        self._panel.highlight("revealed", extents)

    def _stop(self) -> None:
        if self._pending:
            self._pending.cancel()

    def _positions(self) -> dict[str, object]:
        return self._app.state.get(POSITIONS, dict[str, object]())

    def _mark_current_entry(self) -> None:
        picker = self._app.picker
        if picker.field.value.get() or not self._is_picking:
            return
        if self._outline:
            picker.list.go_to(
                bisect_right(self._outline, self._panel.current_section, key=lambda entry: entry.section) - 1
            )
        else:
            picker.say("Reading the outline…" if self._outline is None else "This PDF has no outline.")

    def _rows(self, query: str) -> list[Row]:
        facts, query = self._facts, query.strip()
        entries = [
            Row(
                entry.title or facts.name_of(entry.section),
                entry.section,
                trailing="" if facts.is_book else str(entry.section + 1),
                depth=0 if query else min(entry.level, 6),
            )
            for entry in self._outline or ()
        ]
        if not query:
            return _drawn(entries)
        pages = (
            []
            if facts.is_book
            else [
                Row(facts.name_of(section), section, "pdf")
                for section, label in enumerate(facts.labels)
                if query.lower() in (str(section + 1), label.lower())
            ]
        )
        pages.sort(key=lambda row: str(row.value + 1) != query)
        return [*pages, *_drawn(best_matches(query, entries, lambda row: row.title))]


def _drawn(rows: list[Row]) -> list[Row]:
    return [row._replace(title=bidi.as_label(row.title)) for row in rows]
