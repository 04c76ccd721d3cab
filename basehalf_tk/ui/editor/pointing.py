"""The pointer in a text area: Ctrl-drag adds a passage, and Ctrl-click follows a link."""

import tkinter as tk
from collections.abc import Callable

from basehalf_tk.ui import keys
from basehalf_tk.ui.editor.area import TextArea
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.text.content import Point

_DRAG_PIXELS = 3
_MOST_OFFERED = 50_000


class Pointing:
    def __init__(
        self, area: TextArea, follow: Callable[[Point], object], hover: Callable[[bool], object]
    ) -> None:
        """`hover` is told when the pointer comes onto a link or leaves it."""
        self._area = area
        self._follow = follow
        self._hover = hover
        self._pressed: tuple[int, int] | None = None
        self._is_on_link = False
        area.bind(f"<{keys.CONTROL_NAME}-Button-1>", self._on_control_press)
        area.bind(f"<Double-{keys.CONTROL_NAME}-Button-1>", self._on_control_double_click)
        area.bind("<B1-Motion>", self._on_drag)
        area.bind("<ButtonRelease-1>", self._on_release)
        area.bind("<Double-Button-1>", lambda event: self._select_unit(event, "word"))
        area.bind("<Triple-Button-1>", lambda event: self._select_unit(event, "line"))
        area.bind("<Motion>", self._on_motion)
        if area.tk.call("tk", "windowingsystem") == "x11":
            # A widget that offers its selection for middle-click pasting loses it when another program
            # selects something. So a hidden one offers a copy.
            self._stand_in = tk.Text(area, wrap="none")
            area.moved.connect(Later(area, 120, self._offer_selection).restart)

    def _on_control_press(self, event: "tk.Event[tk.Text]") -> str:
        self._pressed = event.x, event.y
        self._area.focus_set()
        return "break"

    def _begin_passage(self, x: int, y: int) -> None:
        area = self._area
        area.is_adding_passage = True
        passages = area.passages()
        area.set_earlier(
            [(end, start) if backwards else (start, end) for start, end, _, backwards in passages]
        )
        area.tk.call("tk::TextButton1", str(area), x, y)
        area.tag_remove("sel", "1.0", "end")

    def _on_control_double_click(self, event: "tk.Event[tk.Text]") -> str:
        self._begin_passage(event.x, event.y)
        return self._select_unit(event, "word")

    def _on_drag(self, event: "tk.Event[tk.Text]") -> str | None:
        area, pressed = self._area, self._pressed
        if pressed and max(abs(event.x - pressed[0]), abs(event.y - pressed[1])) > _DRAG_PIXELS:
            self._begin_passage(*pressed)
            self._pressed = None
        if area.is_adding_passage:
            area.setvar("tk::Priv(x)", str(event.x))
            area.setvar("tk::Priv(y)", str(event.y))
            area.tk.call("tk::TextSelectTo", str(area), event.x, event.y)
        return "break" if pressed or area.is_adding_passage else None

    def _on_release(self, event: "tk.Event[tk.Text]") -> None:
        area, pressed, self._pressed = self._area, self._pressed, None
        if area.is_adding_passage:
            kept = {frozenset(passage[:2]) for passage in area.passages()}
            area.set_earlier([sweep for sweep in area.earlier if frozenset(sweep) in kept])
        area.is_adding_passage = False
        area.announce_move.flush()
        if pressed:
            self._follow(area.point_of(f"@{event.x},{event.y}"))

    def _select_unit(self, event: "tk.Event[tk.Text]", unit: str) -> str:
        """As Tk does, but with the caret left at the end."""
        area = self._area
        area.setvar("tk::Priv(selectMode)", unit)
        area.tk.call("tk::TextSelectTo", str(area), event.x, event.y)
        area.select(*area.selection)
        return "break"

    def _on_motion(self, event: "tk.Event[tk.Text]") -> None:
        is_on_link = "span:link" in self._area.tag_names(f"@{event.x},{event.y}")
        cursor = "hand2" if is_on_link and keys.held(event, keys.CONTROL) else "xterm"
        if str(self._area["cursor"]) != cursor:
            self._area.configure(cursor=cursor)
        if is_on_link != self._is_on_link:
            self._is_on_link = is_on_link
            self._hover(is_on_link)

    def _offer_selection(self) -> None:
        text = "\n\n".join(passage.text for passage in self._area.passages())
        if 0 < len(text) <= _MOST_OFFERED:
            self._stand_in.delete("1.0", "end")
            self._stand_in.insert("1.0", text)
            self._stand_in.tag_add("sel", "1.0", "end-1c")
