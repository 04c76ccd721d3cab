"""The text with its dress: margins, scrollbar, and either Markdown styling or line numbers."""

import tkinter as tk
from collections.abc import Callable, Iterable
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING, Literal

from basehalf_tk.system.signals import Signal
from basehalf_tk.ui import keys
from basehalf_tk.ui.editor.area import TextArea
from basehalf_tk.ui.editor.gutter import Gutter
from basehalf_tk.ui.editor.look import Look
from basehalf_tk.ui.editor.overlays import Overlays, room_for
from basehalf_tk.ui.editor.pictures import Pictures
from basehalf_tk.ui.editor.styling import Styler
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.theme import blend
from basehalf_tk.workspace.text.document import Document
from basehalf_tk.workspace.text.markdown import Blocks

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App

LineStyle = Literal["added", "changed", "flash"]
_STYLED_AT_FIRST = 200


class Page(ttk.Frame):
    def __init__(
        self,
        parent: tk.Misc,
        app: "App",
        document: Document,
        look: Look,
        zoom: Callable[[int], object] | None,
    ) -> None:
        super().__init__(parent)
        self.look = look
        self.area = area = TextArea(self, document.buffer)
        self.blocks = Blocks(document.buffer.lines)
        # After a scroll, a resize or an edit, once the text is laid out.
        self.settled: Signal[[]] = Signal()
        self._zoom = zoom
        self._settle = Later(self, 0, self._on_settle)
        self._fit_pictures = Later(self, 150, self._on_fit_pictures)
        self._scrollbar = ttk.Scrollbar(self, command=area.yview)
        self._scrollbar.pack(side="right", fill="y")
        # Where to scroll once there is a size to scroll in.
        self._wanted_line: tuple[int, float] | None = None
        self._in_view = range(0)
        self._height = 0
        self._gutter: Gutter | None = None
        self._styler: Styler | None = None
        self.pictures = Pictures(app, lambda: document.path, self._on_pictures)
        while_alive(self, document.buffer.edited.connect(lambda edit: self.blocks.forget_from(edit.start[0])))
        if look.is_note:
            self._styler = Styler(area, look, self.blocks, partial(room_for, look, self.pictures))
            self.settled.connect(Overlays(area, look, self._styler, self.pictures, self.take_wheel).refresh)
            while_alive(self, app.changes.connect(self.pictures.take_changes))
            while_alive(self, self.pictures.close)
        else:
            self._gutter = Gutter(self, area, look)
            self._gutter.pack(side="left", fill="y")
            self.settled.connect(self._gutter.refresh)
            self.take_wheel(self._gutter)
        area.pack(fill="both", expand=True)
        self.pack_propagate(False)
        area.configure(yscrollcommand=self._on_scroll)
        area.bind("<Configure>", lambda _: self._lay_out())
        area.shifted.connect(self._restyle)
        area.moved.connect(self._settle.ensure)
        self.take_wheel(area)
        look.theme.style_text(area)
        look.theme.follow(self, self.repaint)

    def take_wheel(self, widget: tk.Misc) -> None:
        keys.bind_wheel(widget, self._on_wheel)

    def repaint(self) -> None:
        area, look, colours = self.area, self.look, self.look.theme.colours
        font = look.font()
        leading = max(0, look.em(1.45 if look.is_compact or not look.is_note else 1.6) - font.line_height)
        if not look.is_note:
            leading = look.em(0.25)
        area.configure(font=font, spacing1=leading - leading // 2, spacing2=leading, spacing3=leading // 2)
        area.configure(tabs=look.em(1.6) if look.is_note else font.measure("    "))
        area.configure(pady=look.em(0.5 if look.is_compact or not look.is_note else 1))
        if self._styler:
            self._styler.repaint()
            self._styler.refresh(_STYLED_AT_FIRST)
        tints = {"added": colours.success, "changed": colours.warning}
        backgrounds = {f"lines:{style}": blend(colours.surface, tint, 0.14) for style, tint in tints.items()}
        backgrounds |= {
            "lines:flash": blend(colours.surface, colours.highlight, 0.5),
            "match": colours.highlight,
        }
        backgrounds |= {
            "current-match": blend(colours.highlight, "#f08c1e", 0.55),
            "earlier": colours.selection,
        }
        for tag, background in backgrounds.items():
            area.tag_configure(tag, background=background)
            area.tag_raise(tag)
        area.tag_configure("cut", foreground=colours.faint)
        area.tag_raise("sel")
        self._lay_out()

    def highlight(self, style: LineStyle, lines: Iterable[range]) -> None:
        self.area.tag_remove(f"lines:{style}", "1.0", "end")
        for run in lines:
            self.area.tag_add(f"lines:{style}", f"{run.start + 1}.0", f"{run.stop + 1}.0")
        self._settle.ensure()

    def scroll_to(self, line: int, share: float = 0.3) -> None:
        """Puts a line that far down the view."""
        line = max(0, min(line, len(self.area.buffer.lines) - 1))
        area, index = self.area, f"{line + 1}.0"
        self._wanted_line = (line, share) if area.winfo_height() <= 1 else None
        area.yview(index)
        if self._styler:
            self._styler.refresh()
        area.yview(index)
        if share and (row := area.dlineinfo(index)):
            area.yview_scroll(min(0, row[1] - round(area.winfo_height() * share)), "pixels")

    def refresh_soon(self) -> None:
        self._settle.ensure()

    def _lay_out(self) -> None:
        margin = self.look.margin(self.area.winfo_width())
        if margin != int(self.area["padx"]):
            self.area.configure(padx=margin)
        height, self._height = self._height, self.area.winfo_height()
        if self._wanted_line:
            self.scroll_to(*self._wanted_line)
        elif self._height < height and self.area.caret[0] in self._in_view:
            # A bar has appeared above the text, and must not push the caret out of sight.
            self.area.see("insert")
        self._fit_pictures.restart()
        if not self.pictures.width and self.area.winfo_width() > 1:
            self._fit_pictures.flush()
        self._settle.ensure()

    def _on_fit_pictures(self) -> None:
        # In steps, so that resizing the window does not scale every picture at every pixel.
        step = self.look.theme.px(48)
        width = max(step, (self.area.winfo_width() - 2 * int(self.area["padx"])) // step * step)
        if width != self.pictures.width and self.area.winfo_width() > 1:
            self.pictures.width = width
            self._on_pictures()

    def _on_pictures(self) -> None:
        if self._styler:
            self._styler.forget("![")
            self._styler.forget("<img")
            self._restyle()

    def _restyle(self) -> None:
        if self._styler:
            self._styler.refresh(0)
        self._settle.ensure()

    def _on_scroll(self, first: float, last: float) -> None:
        self._scrollbar.set(first, last)
        self._settle.ensure()

    def _on_settle(self) -> None:
        before, self._in_view = self._in_view, self.area.visible_lines()
        if self._styler and self._in_view != before:
            self._styler.refresh()
        self.settled.emit()

    def _on_wheel(self, event: "tk.Event[tk.Misc]", _right: float, down: float) -> None:
        if self._zoom and keys.held(event, keys.CONTROL) and down:
            self._zoom(-1 if down > 0 else 1)
        else:
            self.area.yview_scroll(round(down * self.look.em(4.8)), "pixels")
            self._on_settle()
