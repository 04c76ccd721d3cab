"""A Text widget that shows a buffer and never holds text of its own.

Its Tcl command is wrapped, so that whatever edits it (a key binding, an input method, a middle click) edits
the buffer instead. The buffer then tells every area that shows it.
"""

import tkinter as tk
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from basehalf_tk.selection.value import Passage, Position
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.text_index import index_of, position_of
from basehalf_tk.workspace.text.buffer import Buffer
from basehalf_tk.workspace.text.content import Content, Edit, Point
from basehalf_tk.workspace.text.decoding import with_newlines
from basehalf_tk.workspace.text.following import follow_caret, follow_passage

# Tk lays a whole line out at each keystroke, and hangs on a very long one. So only its start is shown.
LONGEST_LINE, SHOWN_OF_LONG_LINE = 20_000, 1_000
_LONG_LINE = (
    f"A line of over {LONGEST_LINE:,} characters is shown in part, and its hidden part cannot be edited."
)
# Tk drops whatever follows a NUL. Each control character is shown as its one-character picture.
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_WRAPPER = """{real edit moved operation args} {
    switch -glob -- "$operation [lindex $args 0]" {
        "insert *" - "delete *" - "replace *" { return [$edit $operation {*}$args] }
        "mark set" - "tag add" - "tag remove" { if {[lindex $args 1] in {insert sel}} $moved }
    }
    tailcall $real $operation {*}$args
}"""

# Where a selection was begun, and where it was ended.
Sweep = tuple[Point, Point]


def shown(line: str) -> str:
    if len(line) > LONGEST_LINE:
        line = f"{line[:SHOWN_OF_LONG_LINE]} … {len(line) - SHOWN_OF_LONG_LINE:,} more characters"
    return line.translate(_PICTURES)


class TextArea(tk.Text):
    def __init__(self, parent: tk.Misc, buffer: Buffer) -> None:
        super().__init__(parent, wrap="word", width=1, height=1, undo=False, tabstyle="wordprocessor")
        self.buffer = buffer
        self.read_only = ""
        # The passages selected before the latest one, which alone is Tk's selection.
        self.earlier: list[Sweep] = []
        self.is_adding_passage = False
        # The user moved the caret or changed the selection.
        self.moved: Signal[[]] = Signal()
        # What is in view may have changed. It comes before Tk draws, except after a scroll.
        self.shifted: Signal[[]] = Signal()
        self.refused: Signal[[str]] = Signal()
        self.announce_move = Later(self, 0, self.moved.emit)
        self._real = f"{self}:real"
        self._is_quiet = False
        self._emptied_at: Point | None = None
        self._held: list[tuple[Sweep, str]] | None = None
        self._edits: list[Edit] = []
        self.tk.call("rename", str(self), self._real)
        callbacks = self.register(self._on_command), self.register(self._on_move)
        self.tk.call("interp", "alias", "", str(self), "", "apply", _WRAPPER, self._real, *callbacks)
        self._show_lines("1.0", buffer.lines, 0)
        self.raw("mark", "set", "insert", "1.0")
        for signal_off in (
            buffer.changing.connect(self._on_changing),
            buffer.edited.connect(self._on_edited),
            buffer.changed.connect(self._on_changed),
        ):
            while_alive(self, signal_off)

    def destroy(self) -> None:
        super().destroy()
        self.tk.call("rename", str(self), "")

    def raw(self, *arguments: object) -> Any:
        """Calls the widget itself, past the wrapper."""
        return self.tk.call(self._real, *arguments)

    def point_of(self, index: object) -> Point:
        lines = self.buffer.lines
        line, character = position_of(self, index)
        if line >= len(lines):
            return self.buffer.content.end
        is_hidden = len(lines[line]) > LONGEST_LINE and character > SHOWN_OF_LONG_LINE
        return line, len(lines[line]) if is_hidden else character

    def index_at(self, point: Point) -> str:
        if point[1] > SHOWN_OF_LONG_LINE and len(self.buffer.lines[point[0]]) > LONGEST_LINE:
            return f"{point[0] + 1}.end"
        return index_of(self, Position(*point))

    @property
    def caret(self) -> Point:
        return self.point_of("insert")

    @property
    def selection(self) -> tuple[Point, Point]:
        """The latest passage, start first, or the caret twice."""
        ends = self.tag_ranges("sel")
        return (self.point_of(ends[0]), self.point_of(ends[-1])) if ends else (self.caret,) * 2

    @property
    def sweep(self) -> Sweep:
        start, end = self.selection
        return (end, start) if self.caret <= start else (start, end)

    def passages(self) -> list[Passage]:
        """In the order selected. A later one takes the place of those that it overlaps."""
        found: list[Passage] = []
        for anchor, head in (*self.earlier, self.sweep):
            start, end = Position(*min(anchor, head)), Position(*max(anchor, head))
            if start < end:
                found = [other for other in found if other.end <= start or other.start >= end]
                found.append(Passage(start, end, self.buffer.content.text_between(start, end), head < anchor))
        return found

    def visible_lines(self) -> range:
        first, last = (str(self.raw("index", f"@0,{y}")).partition(".")[0] for y in (0, self.winfo_height()))
        return range(int(first) - 1, min(int(last), len(self.buffer.lines)))

    def select(self, anchor: Point, head: Point | None = None) -> None:
        """As the user would, from `anchor` to `head`."""
        first, last = self.index_at(anchor), self.index_at(head or anchor)
        self.tag_remove("sel", "1.0", "end")
        self.mark_set("insert", last)
        # Where Shift with an arrow or a click extends the selection from.
        self.mark_set(str(self.tk.call("tk::TextAnchor", str(self))), first)
        self.tag_add("sel", *((first, last) if anchor <= (head or anchor) else (last, first)))

    def go(self, anchor: Point, head: Point | None = None) -> None:
        self.select(anchor, head)
        self.see("insert")

    def set_earlier(self, sweeps: list[Sweep]) -> None:
        self.earlier = sweeps
        self.raw("tag", "remove", "earlier", "1.0", "end")
        for sweep in sweeps:
            self.raw("tag", "add", "earlier", *map(self.index_at, sorted(sweep)))

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """What is done to the selection inside is not the user's doing."""
        was_quiet, self._is_quiet = self._is_quiet, True
        try:
            yield
        finally:
            self._is_quiet = was_quiet

    def may_edit(self, *points: Point) -> bool:
        """If not, says why. With no points it asks about the selection."""
        start, end = points or self.selection
        lines = self.buffer.lines
        is_hidden = any(
            len(lines[line]) > LONGEST_LINE and at > SHOWN_OF_LONG_LINE for line, at in (start, end)
        )
        if reason := self.read_only or (_LONG_LINE if is_hidden and start[1] > 0 else ""):
            self.refused.emit(reason)
        return not reason

    def _on_command(self, operation: str, first: str, *rest: str) -> str:
        if operation == "insert":
            last, text = first, "".join(rest[::2])
        else:
            last, text = (
                rest[0] if rest else f"{first}+1c",
                "".join(rest[1::2]) if operation == "replace" else "",
            )
        start, end = self.point_of(first), self.point_of(last)
        if start <= end and (text or start < end) and self.may_edit(start, end):
            # Windows sends an emoji as two halves, and a half alone cannot be saved.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            had_selection = bool(self.tag_ranges("sel"))
            completes_replacement = self._emptied_at == start == end and self.announce_move.is_pending
            self.buffer.replace(start, end, text)
            if completes_replacement:  # Tk types over a selection by deleting and then inserting.
                self.buffer.history.join_last_two()
            self._emptied_at = start if had_selection and not text else None
            self._on_move()
        return ""

    def _on_move(self) -> None:
        if not self._is_quiet:
            if self.earlier and not self.is_adding_passage:
                self.set_earlier([])
            self.announce_move.ensure()

    def _on_changing(self, outside: bool) -> None:
        self._edits, self._held, self._emptied_at = [], None, None
        if outside or self.earlier:
            text_between = self.buffer.content.text_between
            self._held = [(sweep, text_between(*sorted(sweep))) for sweep in (*self.earlier, self.sweep)]

    def _on_edited(self, edit: Edit) -> None:
        self._edits.append(edit)
        first, last = edit.start[0], edit.end[0]
        lines = self.buffer.lines[first : edit.new_end[0] + 1]
        region = f"{first + 1}.0", f"{last + 1}.end"
        if max(map(len, lines)) > LONGEST_LINE or self.raw("tag", "nextrange", "cut", *region):
            caret = position_of(self, "insert")
            self.raw("delete", *region)
            self._show_lines(region[0], lines, first)
            if first <= caret.line <= last:
                caret_now = (
                    follow_caret(caret, [edit]) if caret < edit.start or caret > edit.end else edit.new_end
                )
                self.raw("mark", "set", "insert", self.index_at(caret_now))
            return
        start, end = (index_of(self, Position(*point)) for point in (edit.start, edit.end))
        self.raw("delete", start, end)
        self.raw("insert", start, with_newlines(edit.text).translate(_PICTURES))

    def _on_changed(self, outside: bool) -> None:
        if self._held and self._edits:
            *earlier, (latest, text) = self._held
            with self.quietly():
                self.set_earlier([sweep for held in earlier if (sweep := self._follow(*held))])
                self.select(*(self._follow(latest, text) or (follow_caret(latest[1], self._edits),)))
        self._edits, self._held = [], None
        self.shifted.emit()

    def _follow(self, sweep: Sweep, text: str) -> Sweep | None:
        content: Content = self.buffer.content
        moved = follow_passage(min(sweep), max(sweep), text, self._edits, content) if text else None
        return (moved[1], moved[0]) if moved and sweep[1] < sweep[0] else moved

    def _show_lines(self, index: str, lines: list[str], first: int) -> None:
        if max(map(len, lines)) <= LONGEST_LINE:
            self.raw("insert", index, "\n".join(lines).translate(_PICTURES), ())
            return
        self.raw("insert", index, "\n".join(map(shown, lines)), ())
        for number, line in enumerate(lines, first):
            if len(line) > LONGEST_LINE:
                start = index_of(self, Position(number, SHOWN_OF_LONG_LINE))
                self.raw("tag", "add", "cut", start, f"{number + 1}.end")
