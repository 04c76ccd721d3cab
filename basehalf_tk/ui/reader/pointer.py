"""Selecting in the text panel with mouse and keyboard.

The selection is two places in the document rather than Tk's own, as its ends may be thousands of pages apart.
"""

import re
import tkinter as tk
from collections.abc import Callable
from functools import partial

from basehalf_tk.documents.content import Place
from basehalf_tk.system.host import IS_MAC
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui import keys
from basehalf_tk.ui.reader.panel import Extent, TextPanel
from basehalf_tk.ui.tasks import Later

# Past the end of any section.
END = 1 << 40
# What a second and a third click select.
_UNITS = {2: re.compile(r"\w+(?:['’]\w+)*|[^\n]"), 3: re.compile(r"[^\n]+")}
_WORD = "Alt" if IS_MAC else "Ctrl"


class Pointer:
    def __init__(self, panel: TextPanel) -> None:
        self.anchor = self.head = Place(0)
        # The user has finished selecting something, or nothing.
        self.selected: Signal[[]] = Signal()
        self.followed: Signal[[str]] = Signal()
        self._panel, self._text = panel, panel.text
        self._pressed: Extent | None = None
        self._clicks = 1
        self._mouse = (0, 0)
        # The caret shows only while the keyboard is moving it.
        self._caret_width = self._text.cget("insertwidth")
        self._text.configure(insertwidth=0)
        self._edge_scroll = Later(panel, 30, self._drag)
        for clicks, sequence in enumerate(("<Button-1>", "<Double-Button-1>", "<Triple-Button-1>"), 1):
            self._text.bind(sequence, partial(self._on_press, clicks))
        self._text.bind("<B1-Motion>", self._on_drag)
        self._text.bind("<ButtonRelease-1>", self._on_release)
        self._text.bind("<Motion>", self._on_motion)
        self._text.bind("<KeyPress>", self._on_key)
        panel.highlight("sel", lambda _section: [self.extent])
        panel.attached.connect(lambda _section: self._show_caret())
        self._moves: dict[str, Callable[[], Place]] = {
            "Left": partial(self._along, -1, r"[\s\S]"),
            "Right": partial(self._along, 1, r"[\s\S]"),
            f"{_WORD}+Left": partial(self._along, -1, r"\W*\w*"),
            f"{_WORD}+Right": partial(self._along, 1, r"\W*\w*"),
            "Up": partial(self._by_lines, -1),
            "Down": partial(self._by_lines, 1),
            "PageUp": partial(self._by_lines, -20),
            "PageDown": partial(self._by_lines, 20),
            "Home": lambda: panel.place_at("insert display linestart"),
            "End": lambda: panel.place_at("insert display lineend"),
            "Ctrl+Home": lambda: Place(0),
            "Ctrl+End": lambda: self._end,
        }
        self._scrolls: dict[str, Callable[[], object]] = {
            "Up": lambda: panel.scroll(-3 * panel.typography.em),
            "Down": lambda: panel.scroll(3 * panel.typography.em),
            **dict.fromkeys(("PageUp", "Shift+Space"), partial(panel.scroll_pages, -1)),
            **dict.fromkeys(("PageDown", "Space"), partial(panel.scroll_pages, 1)),
            **dict.fromkeys(("Ctrl+Home", "Ctrl+Up"), lambda: panel.go_to(Place(0))),
            **dict.fromkeys(("Ctrl+End", "Ctrl+Down"), lambda: panel.go_to(self._end)),
        }

    @property
    def extent(self) -> Extent:
        return min(self.anchor, self.head), max(self.anchor, self.head)

    @property
    def is_empty(self) -> bool:
        return self.anchor == self.head

    def set(self, anchor: Place, head: Place) -> None:
        """Shows a selection without announcing it."""
        self.anchor, self.head = anchor, head
        self._panel.highlight("sel", lambda _section: [self.extent])
        self._show_caret()

    def clear(self) -> None:
        self.set(self.head, self.head)

    def select_all(self) -> None:
        self.set(Place(0), self._end)
        self.selected.emit()

    @property
    def _end(self) -> Place:
        return Place(self._panel.reading.facts.length - 1, END)

    def _show_caret(self) -> None:
        if self.head.section in self._panel.sheets:
            self._text.mark_set("insert", self._panel.index_of(self.head))

    def _under_mouse(self) -> Extent:
        """The gap nearest the mouse, or after more clicks the word or paragraph under it."""
        x, y = self._mouse
        if self._clicks in _UNITS:
            section, offset = self._panel.place_at(f"@{x},{y}", of_character=True)
            text = self._panel.sheets[section].section.text
            for unit in _UNITS[self._clicks].finditer(text, text.rfind("\n", 0, offset) + 1):
                if unit.start() <= offset < unit.end() + (text[offset : offset + 1] in ("\n", "")):
                    return Place(section, unit.start()), Place(section, unit.end())
                if unit.start() > offset:
                    break
        place = self._panel.place_at(str(self._text.tk.call("tk::TextClosestGap", self._text, x, y)))
        return place, place

    def _on_press(self, clicks: int, event: "tk.Event[tk.Text]") -> None:
        self._text.focus_set()
        self._text.configure(insertwidth=0)
        if self._panel.sheets:
            self._clicks, self._mouse = clicks, (event.x, event.y)
            self._pressed = (
                (self.anchor, self.anchor) if keys.held(event, keys.SHIFT) else self._under_mouse()
            )
            self._drag()

    def _on_drag(self, event: "tk.Event[tk.Text]") -> None:
        self._mouse = event.x, event.y
        if not self._edge_scroll.is_pending:
            self._drag()

    def _drag(self) -> None:
        if self._pressed is None or not self._panel.sheets:
            return
        y = self._mouse[1]
        if beyond := min(y, 0) or max(y - self._text.winfo_height(), 0):
            self._panel.scroll(beyond)
            self._edge_scroll.ensure()
        self._extend()

    def _extend(self) -> None:
        assert self._pressed
        start, end = self._under_mouse()
        self.set(*((self._pressed[1], start) if start < self._pressed[0] else (self._pressed[0], end)))

    def _on_release(self, event: "tk.Event[tk.Text]") -> None:
        if self._pressed is None:
            return
        self._edge_scroll.cancel()
        self._mouse = event.x, event.y
        if self._panel.sheets:
            self._extend()
        self._pressed = None
        self.selected.emit()
        if self.is_empty and (target := self._link_under(event)):
            self.followed.emit(target)

    def _on_motion(self, event: "tk.Event[tk.Text]") -> None:
        cursor = "hand2" if self._link_under(event) else "xterm"
        if cursor != str(self._text.cget("cursor")):
            self._text.configure(cursor=cursor)

    def _link_under(self, event: "tk.Event[tk.Text]") -> str:
        index = f"@{event.x},{event.y}"
        box = self._text.bbox(index)
        if not box or not box[0] <= event.x <= box[0] + box[2]:
            return ""
        return self._link_at(self._panel.place_at(index, of_character=True))

    def _link_at(self, place: Place) -> str:
        sheet = self._panel.sheets.get(place.section)
        return sheet.link_at(place.offset) if sheet else ""

    def _on_key(self, event: "tk.Event[tk.Text]") -> str | None:
        chord, panel = keys.chord_of(event), self._panel
        if scroll := self._scrolls.get(chord):
            scroll()
        elif chord == "Enter" and (target := self._link_at(self.head)):
            self.followed.emit(target)
        elif (move := self._moves.get(chord.replace("Shift+", ""))) and panel.sheets:
            self._move(move, extend="Shift+" in chord)
        else:
            return None
        return "break"

    def _move(self, move: Callable[[], Place], *, extend: bool) -> None:
        panel = self._panel
        self._text.configure(insertwidth=self._caret_width)
        self._show_caret()
        is_in_view = self.head.section in panel.sheets and self._text.bbox("insert")
        if not is_in_view and (self.is_empty or not extend):
            self.set(panel.top, panel.top)
        if self.head.section in panel.sheets:
            head = move()
            self.set(self.anchor if extend else head, head)
            self.selected.emit()
        panel.bring_into_view(self.head)

    def _along(self, step: int, unit: str) -> Place:
        sheets, (section, offset) = self._panel.sheets, self.head
        text = sheets[section].section.text
        offset = min(offset, len(text))
        ahead = text[offset : offset + 200] if step > 0 else text[max(0, offset - 200) : offset][::-1]
        if ahead and (passed := re.match(unit, ahead)):
            return Place(section, offset + step * passed.end())
        if section + step not in sheets:
            return self.head
        return Place(section + step, 0 if step > 0 else len(sheets[section - 1].section.text))

    def _by_lines(self, count: int) -> Place:
        # Marks, notices and gaps are passed over, as the caret has nothing to select there.
        for extra in range(4):
            lines = count + extra * (1 if count > 0 else -1)
            index = self._text.index(f"insert {lines:+} display lines")
            place = self._panel.place_at(index)
            if place != self.head and self._text.get(f"{index} linestart") != "\n":
                break
        return place
