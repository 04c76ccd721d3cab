"""Find and replace. A match becomes the selection only when the bar is closed on it."""

import re
import tkinter as tk
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from tkinter import ttk

from basehalf_tk.ui import keys
from basehalf_tk.ui.editor.page import Page
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.widgets.basics import Field, rule
from basehalf_tk.ui.widgets.find_bar import FindBar
from basehalf_tk.workspace.text.content import Content, Point

_MOST = 50_000


class Finder(ttk.Frame):
    def __init__(self, parent: tk.Misc, page: Page) -> None:
        super().__init__(parent)
        theme = page.look.theme
        self._page = page
        self._area = page.area
        self._matches: list[tuple[Point, Point]] = []
        self._from: Point = (0, 0)
        self._again = Later(self, 120, self._search)
        self.bar = FindBar(self, theme, lambda _query: self._search(reveal=True), self.step, self.close)
        self.bar.pack(fill="x")
        rule(self, theme).pack(fill="x")
        self.replacement = Field(self.bar, theme, "Replace with", width=1)
        self.replacement.bind("<Return>", self._on_enter)
        self._buttons = ttk.Frame(self.bar, padding=theme.pad(4, 0))
        for label, action in (("Replace", self.replace_one), ("Replace All", self.replace_all)):
            ttk.Button(self._buttons, text=label, command=action, style="Flat.TButton").pack(side="left")
        while_alive(self, self._area.buffer.changed.connect(self._on_changed))
        page.settled.connect(self._mark_visible)
        for widget in (self.replacement, self._area, *self._buttons.winfo_children()):
            widget.bind("<Escape>", self._on_escape)

    @property
    def is_open(self) -> bool:
        return bool(self.winfo_manager())

    def open(self, *, replacing: bool) -> None:
        start, end = self._area.selection
        self._from = start
        self.pack(fill="x", before=self._page)
        if replacing:
            gap = (self._page.look.theme.px(4), 0)
            self.replacement.grid(row=1, column=0, sticky="ew", pady=gap)
            self._buttons.grid(row=1, column=1, columnspan=4, sticky="w", pady=gap)
            self.replacement.lift(self.bar.field)
        else:
            self.replacement.grid_remove()
            self._buttons.grid_remove()
        self.bar.begin(self._area.buffer.content.text_between(start, end) if start[0] == end[0] else None)
        self._search()

    def close(self, *, select: bool = True) -> None:
        self._again.flush()
        if select and (match := self._current()):
            self._area.select(*match)
        self._matches = []
        self._mark_visible()
        self.pack_forget()
        self._area.focus_set()

    def step(self, direction: int) -> None:
        if not self.is_open:
            self.open(replacing=False)
        self._again.flush()
        if self._matches:
            self._from = self._matches[(self._number() + direction) % len(self._matches)][0]
            self._show(reveal=True)

    def replace_one(self) -> None:
        self._again.flush()
        if (match := self._current()) and self._area.may_edit(*match):
            with self._area.buffer.one_step():
                self._from = self._area.buffer.replace(*match, self.replacement.value.get())
            self._search(reveal=True)

    def replace_all(self) -> None:
        buffer, query, text = self._area.buffer, self.bar.field.value.get(), self.replacement.value.get()
        if query and self._area.may_edit((0, 0), (0, 0)):
            pattern, template = _pattern(query), " ".join(text.replace("\\", "\\\\").splitlines())
            replaced = [pattern.subn(template, line) for line in buffer.lines]
            buffer.become(Content([line for line, _ in replaced], buffer.content.ends.copy()), outside=False)
            self._search()
            self.bar.say(f"Replaced {sum(count for _, count in replaced):,}")

    def _on_enter(self, event: "tk.Event[tk.Misc]") -> None:
        if not keys.held(event, keys.CONTROL):
            self.replace_one()

    def _on_escape(self, event: "tk.Event[tk.Misc]") -> str | None:
        if not self.is_open:
            return None
        self.close(select=event.widget is not self._area)
        return "break"

    def _on_changed(self, _outside: bool) -> None:
        if self.is_open:
            self._matches = []
            self._again.restart()

    def _search(self, *, reveal: bool = False) -> None:
        self._again.cancel()
        self._matches = list(islice(find_all(self._area.buffer.lines, self.bar.field.value.get()), _MOST + 1))
        self._show(reveal=reveal)

    def _number(self) -> int:
        return bisect_left(self._matches, (self._from,)) % len(self._matches)

    def _current(self) -> tuple[Point, Point] | None:
        return self._matches[self._number()] if self._matches else None

    def _show(self, *, reveal: bool) -> None:
        if match := self._current():
            count = f"over {_MOST:,}" if len(self._matches) > _MOST else f"{len(self._matches):,}"
            self.bar.say(f"{self._number() + 1:,} of {count}")
            if reveal:
                self._area.see(self._area.index_at(match[0]))
        else:
            self.bar.say("No matches" if self.bar.field.value.get() else "")
        self._mark_visible()

    def _mark_visible(self) -> None:
        if not self.is_open:
            return
        area, visible = self._area, self._area.visible_lines()
        first, last = (bisect_left(self._matches, ((line, 0),)) for line in (visible.start, visible.stop))
        current = self._current()
        for tag, matches in (("match", self._matches[first:last][:2000]), ("current-match", [current])):
            area.tag_remove(tag, "1.0", "end")
            if ends := [area.index_at(point) for match in matches if match for point in match]:
                area.tag_add(tag, *ends)


def _pattern(query: str) -> re.Pattern[str]:
    """Letter case counts only if the query has a capital."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def find_all(lines: list[str], query: str, first_line: int = 0) -> Iterator[tuple[Point, Point]]:
    pattern = _pattern(query)
    for number, line in enumerate(lines if query else (), first_line):
        for hit in pattern.finditer(line):
            yield (number, hit.start()), (number, hit.end())
