"""Draws a review: tints in the note, and the earlier text of one change in a box."""

import tkinter as tk
from tkinter import ttk

from basehalf_tk.ui.editor.area import shown
from basehalf_tk.ui.editor.page import LineStyle
from basehalf_tk.ui.editor.view import EditorView
from basehalf_tk.ui.theme import Theme, blend
from basehalf_tk.ui.widgets.basics import Scrollbar
from basehalf_tk.workspace.history.review import Review
from basehalf_tk.workspace.text.content import Point
from basehalf_tk.workspace.text.diff import Hunk, edits_between

_MOST_LINES, _TALLEST = 2000, 5


def lines_of(review: Review, hunk: Hunk) -> range:
    """Lines that were removed are found at the line that has taken their place."""
    first = min(hunk.new_start, len(review.current.lines) - 1)
    return range(first, max(first + 1, hunk.new_stop))


class Tints:
    """Every change lightly, the current one more, and the words that are new in it most."""

    def __init__(self, view: EditorView) -> None:
        self._view = view
        # A removal has no lines to tint, so it is a rule laid over the text.
        self._rules: list[tk.Frame] = []
        self._stop_following = view.page.settled.connect(self._place_rules)

    def show(self, review: Review | None, current: Hunk | None) -> None:
        view, area, colours = self._view, self._view.area, self._view.app.theme.colours
        runs: dict[LineStyle, list[range]] = {"added": [], "changed": []}
        for tag in ("change:current", "change:words", "change:gap"):
            area.tag_remove(tag, "1.0", "end")
        for hunk in review.hunks if review else ():
            if hunk.new_start < hunk.new_stop:
                runs["added" if hunk.start == hunk.stop else "changed"].append(range(*hunk[2:]))
            else:
                # A tag follows the typing.
                area.tag_add("change:gap", f"{min(hunk.new_start + 1, len(area.buffer.lines))}.0")
        for style, lines in runs.items():
            view.highlight(style, lines)
        if review and current and current.new_start < current.new_stop:
            hue = colours.success if current.start == current.stop else colours.warning
            for tag, share in (("change:current", 0.2), ("change:words", 0.36)):
                area.tag_configure(tag, background=blend(colours.surface, hue, share))
                area.tag_lower(tag, "lines:flash")
            area.tag_add("change:current", f"{current.new_start + 1}.0", f"{current.new_stop + 1}.0")
            old, new = _sides(review, current)
            for ends in _words_only_in(new, old):
                area.tag_add(
                    "change:words", *(area.index_at((line + current.new_start, at)) for line, at in ends)
                )
        view.page.refresh_soon()

    def close(self) -> None:
        self._stop_following()
        self.show(None, None)
        self._place_rules()

    def _place_rules(self) -> None:
        area, theme = self._view.area, self._view.app.theme
        rows, at = [], "@0,0"
        while (found := area.tag_nextrange("change:gap", at)) and (row := area.dlineinfo(found[0])):
            rows.append(row)
            at = found[1]
        for rule in self._rules[len(rows) :]:
            rule.destroy()
        self._rules = [*self._rules[: len(rows)], *(tk.Frame(area) for _ in rows[len(self._rules) :])]
        margin = int(area["padx"])
        for rule, row in zip(self._rules, rows, strict=True):
            rule.configure(background=blend(theme.colours.surface, theme.colours.danger, 0.7))
            width = area.winfo_width() - 2 * margin
            rule.place(
                x=margin, y=row[1] - theme.px(1), width=width, height=theme.px(2), bordermode="outside"
            )


class EarlierText(ttk.Frame):
    def __init__(self, parent: tk.Misc, theme: Theme, *, is_code: bool) -> None:
        super().__init__(parent)
        self.text = text = tk.Text(self, wrap="word", width=1, height=1, takefocus=False, state="disabled")
        text.configure(font=theme.font(mono=is_code), padx=theme.px(10), pady=theme.px(6))
        Scrollbar(self, text).pack(side="right", fill="y")
        text.pack(fill="both", expand=True)
        text.bind("<Configure>", lambda _: self._fit())
        text.bind("<Button-1>", lambda _: text.focus_set())
        self._theme = theme
        self._sides: tuple[list[str], list[str]] | None = None
        theme.style_text(text)
        theme.follow(self, self._paint)

    def show(self, review: Review, hunk: Hunk) -> None:
        text, sides = self.text, _sides(review, hunk)
        if sides == self._sides:
            return
        old, new = self._sides = sides
        text.configure(state="normal")
        text.delete("1.0", "end")
        text.insert("end", "\n".join(map(shown, old[:_MOST_LINES])))
        for ends in _words_only_in(old, new):
            text.tag_add("gone", *(f"{line + 1}.0+{at}c" for line, at in ends))
        if len(old) > _MOST_LINES:
            text.insert("end", f"\n… and {len(old) - _MOST_LINES:,} more lines", "aside")
        elif not any(map(str.strip, old)):
            text.insert("1.0", "Only white space." if old else "Nothing: these lines are new.", "aside")
        text.configure(state="disabled")
        self._fit()

    def _fit(self) -> None:
        text = self.text
        if text.winfo_width() > 1:
            breaks = text.tk.call(str(text), "count", "-update", "-displaylines", "1.0", f"{_TALLEST}.0+600c")
            text.configure(height=max(1, min(_TALLEST, int(breaks))))

    def _paint(self) -> None:
        colours = self._theme.colours
        self.text.configure(background=colours.raised)
        self.text.tag_configure("gone", background=blend(colours.raised, colours.danger, 0.22))
        self.text.tag_configure("aside", foreground=colours.muted)
        self.text.tag_raise("sel")


def _sides(review: Review, hunk: Hunk) -> tuple[list[str], list[str]]:
    return review.restored.lines[hunk.start : hunk.stop], review.current.lines[hunk.new_start : hunk.new_stop]


def _words_only_in(lines: list[str], others: list[str]) -> list[tuple[Point, Point]]:
    if not lines or not others or len(lines) > _MOST_LINES:
        return []
    return [(edit.start, edit.end) for edit in edits_between(lines, others)]
