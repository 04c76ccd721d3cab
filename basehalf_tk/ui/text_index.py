"""The one place where Tk's text indexes meet code points.

In Tk 8.6 an emoji is two columns of a `line.column` index but one step of `+N chars`; Tk 9 counts it as one.
Nothing here assumes either.
"""

import tkinter as tk

from basehalf_tk.selection.value import Position


def position_of(text: tk.Text, index: object) -> Position:
    line = str(text.index(str(index))).partition(".")[0]
    return Position(int(line) - 1, len(whole_characters(text.get(f"{line}.0", str(index)))))


def index_of(text: tk.Text, position: Position) -> str:
    """The caller keeps `character` within the line."""
    return str(text.index(f"{position.line + 1}.0+{position.character}c"))


def whole_characters(text: str) -> str:
    """Without the half of an emoji that an index inside one leaves behind."""
    return text if text.isascii() else text.encode("utf-8", "ignore").decode()


def in_drawing_order(line: str) -> str:
    """A finished line as Tk must be given it, which on X11 differs for Arabic and Hebrew."""
    if line.isascii():
        return line
    from basehalf_tk.ui.bidi import as_label

    return as_label(line)


def displayable(text: str) -> str:
    """One line that Tk can show, from a name or text that may hold anything."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d" else " " if c.isspace() else "\ufffd" for c in text
    )
