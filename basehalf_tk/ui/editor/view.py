"""A note or text file in Card Detail or on its card, and what it tells the selection.

Other features may use `text`, `changed`, `is_typing`, `highlight`, `scroll_to`, `flash` and `replace`.
"""

import re
import time
import tkinter as tk
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.selection.value import Position, Selection, in_text_file
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui import keys
from basehalf_tk.ui.commands import Action
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.editor.banner import Banner
from basehalf_tk.ui.editor.finding import Finder, find_all
from basehalf_tk.ui.editor.linking import Linker
from basehalf_tk.ui.editor.look import Look
from basehalf_tk.ui.editor.outline import Outline, pick_heading
from basehalf_tk.ui.editor.page import LineStyle, Page
from basehalf_tk.ui.editor.pointing import Pointing
from basehalf_tk.ui.editor.typist import Typist
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.widgets.basics import icon_button
from basehalf_tk.ui.window.menus import show_context_menu
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.spot import Spot
from basehalf_tk.workspace.text.content import Point
from basehalf_tk.workspace.text.document import Document

if TYPE_CHECKING:
    from basehalf_tk.ui.editor.editors import Editors

_CARD_TEXT_SIZE = 13
_FLASH_MS = 2500
_TYPING_SECONDS = 2


class EditorView(DetailView):
    def __init__(
        self, parent: tk.Misc, editors: "Editors", item: Item, document: Document, card_zoom: float | None
    ) -> None:
        """`card_zoom` is the canvas's zoom for a view on a card, and None in Card Detail."""
        super().__init__(parent, editors.app, item)
        app = self.app
        self.document = document
        # The text changed. The flag says that another program did it.
        self.changed: Signal[[bool]] = Signal()
        self._editors = editors
        self._typed_at = -float("inf")
        self._finder: Finder | None = None
        is_compact = card_zoom is not None
        size = _CARD_TEXT_SIZE * card_zoom if card_zoom else editors.text_size
        look = Look(app.theme, size, item.kind == "note", is_compact)
        self.page = Page(self, app, document, look, None if is_compact else editors.change_text_size)
        self.page.pack(side="bottom", fill="both", expand=True)
        self.area = area = self.page.area
        self.banner = Banner(self, document, self.page, self._expand if is_compact else None)
        self.linker = Linker(app, document, self.page) if look.is_note else None
        self.outline = Outline(self.page) if look.is_note and not is_compact else None
        self._unflash = Later(self, _FLASH_MS, self._end_flash)
        self._revise_soon = Later(self, 0, partial(self._publish, is_choice=False))
        Pointing(area, self._follow_link, self._hint_at_link)
        app.commands.provide(area, Typist(self.page, self._paste_files).actions())
        app.commands.provide(self, self._actions())
        area.moved.connect(self.select)
        area.refused.connect(partial(app.notices.show, tone="warning", key="editor"))
        area.bind("<FocusOut>", lambda _: self.flush())
        area.bind("<FocusIn>", lambda _: document.check())
        self.configure(takefocus=False)
        keys.bind_context_menu(area, self._show_menu)
        while_alive(self, document.state_changed.connect(self._on_state))
        while_alive(self, document.buffer.changed.connect(self._on_changed))
        if not is_compact:
            while_alive(self, editors.resized.connect(self._resize_text))
        area.read_only = document.read_only
        self._return_to_place()
        if self.outline and (pane := app.panes.pane_of(parent)):
            tip = (
                f"Outline ({app.commands['view.outline'].shortcut})"
                if "view.outline" in app.commands
                else "Outline"
            )
            icon_button(pane.tools, app.theme, "list", tip, self._pick_heading).pack(side="right")

    @property
    def text(self) -> str:
        """With `\\n` line ends."""
        return self.document.buffer.text

    @property
    def is_typing(self) -> bool:
        return time.monotonic() - self._typed_at < _TYPING_SECONDS

    def highlight(self, style: LineStyle, lines: Iterable[range]) -> None:
        """Tints these runs of lines, from 0, in place of those that had the style. It follows edits."""
        self.page.highlight(style, lines)

    def scroll_to(self, line: int) -> None:
        """Brings a line, counted from 0, into view, without moving the caret."""
        if line not in self.area.visible_lines()[:-1]:
            self.page.scroll_to(line)

    def flash(self, lines: range, words: str = "") -> None:
        """Shows and tints lines for a moment, with `words` marked in them. Nothing is selected."""
        self._end_flash()
        self.scroll_to(lines.start)
        self.highlight("flash", [lines])
        for match in find_all(
            self.document.buffer.lines[lines.start : lines.stop], words.lower(), lines.start
        ):
            self.area.tag_add("match", *map(self.area.index_at, match))
        self._unflash.restart()

    def replace(self, start: Point, end: Point, text: str) -> bool:
        """An edit that one Undo takes back. False, with a notice, if the text may not be changed."""
        if allowed := self.area.may_edit(start, end):
            with self.document.buffer.one_step():
                self.document.buffer.replace(start, end, text)
        return allowed

    def take_focus(self) -> None:
        self.area.focus_set()

    def select(self) -> None:
        self._publish(is_choice=True)

    def deselect(self) -> None:
        self.document.pointed_lines = range(0)
        with self.area.quietly():
            self.area.set_earlier([])
            self.area.select(self.area.caret)
        self.page.refresh_soon()

    def reveal(self, spot: Spot) -> None:
        self._flash_spot(spot)

    def go_to(self, spot: Spot) -> None:
        """The caret comes too, or the next key would act on a place that is out of view."""
        if (line := self._flash_spot(spot)) >= 0:
            matches = find_all(self.document.buffer.lines[line : line + 1], spot.match.lower(), line)
            self.area.set_earlier([])
            self.area.select(next((start for start, _ in matches), (line, 0)))

    def _flash_spot(self, spot: Spot) -> int:
        """Its first line, or -1 if it is not there."""
        lines = self.document.buffer.lines
        if spot.lines:
            first = max(0, min(spot.lines[0], len(lines)) - 1)
        elif spot.heading:
            first = self._line_of_heading(spot.heading)
        else:
            first = next((start[0] for start, _ in find_all(lines, spot.match.lower())), -1)
        if first >= 0:
            self.flash(
                range(first, max(first + 1, min(spot.lines[1], len(lines)) if spot.lines else 0)), spot.match
            )
        elif spot.heading:
            self.app.notices.show(f"{self.item.name} has no heading “{spot.heading}”.", tone="warning")
        return first

    def flush(self) -> None:
        self.area.announce_move.flush()
        self.document.save()

    def outlives_file(self) -> bool:
        return self.document.is_dirty

    def close(self) -> None:
        self.area.announce_move.cancel()
        self._editors.places[self.document.path] = self.area.caret, self.area.visible_lines().start
        self._editors.status.leave(self.page)
        self._editors.library.release(self.document)

    def _actions(self) -> dict[str, Action]:
        editors = self._editors
        actions: dict[str, Action] = {
            "edit.find": lambda: self.finder.open(replacing=False),
            "edit.replace": lambda: self.finder.open(replacing=True),
            "edit.answer": self.banner.take_focus,
            "edit.find_next": lambda: self.finder.step(1),
            "edit.find_previous": lambda: self.finder.step(-1),
        }
        if self.linker:
            actions["edit.open_link"] = lambda: self._follow_link(self.area.caret)
            actions["edit.open_link_aside"] = lambda: self._follow_link(self.area.caret, side=True)
            actions["view.outline"] = self._pick_heading
        if not self.page.look.is_compact:
            actions["view.zoom_in"] = partial(editors.change_text_size, 1)
            actions["view.zoom_out"] = partial(editors.change_text_size, -1)
            actions["view.zoom_reset"] = partial(editors.change_text_size, 0)
        return actions

    @property
    def finder(self) -> Finder:
        if self._finder is None:
            self._finder = Finder(self, self.page)
        return self._finder

    def _publish(self, *, is_choice: bool) -> None:
        """Saves before it points at text, so that the lines it names are lines of the file."""
        owner = self.app.selection
        if not is_choice and owner.source is not self:
            return
        if (
            self.document.is_dirty
            and not self.document.trouble
            and (self.area.earlier or self.area.tag_ranges("sel"))
        ):
            self.document.save()
        (owner.propose if is_choice else owner.revise)(self._selection(), self)
        self._editors.status.show(self.document, self.page, take=is_choice)

    def _selection(self) -> Selection:
        document, passages = self.document, self.area.passages()
        unsaved = bool(document.trouble) or (document.is_dirty and bool(passages))
        value = in_text_file(
            document.path, passages, Position(*self.area.caret), document.sha256, unsaved=unsaved
        )
        first, last = value.lines or (1, 0)
        document.pointed_lines = range(first - 1, last)
        return value

    def _on_state(self) -> None:
        self.area.read_only = self.document.read_only
        self._editors.status.show(self.document, self.page, take=False)
        if self.document.is_dirty and not self.document.trouble:
            # An edit is under way, and the selection has not settled.
            self._revise_soon.ensure()
        elif self.app.selection.source is self:
            self.app.selection.revise(self._selection(), self)

    def _on_changed(self, outside: bool) -> None:
        if not outside:
            self._typed_at = time.monotonic()
        self._revise_soon.ensure()
        self.changed.emit(outside)

    def _return_to_place(self) -> None:
        content = self.document.buffer.content
        body = min((self.page.blocks.header_length if self.linker else 0, 0), content.end)
        # A card is too small to spend on frontmatter.
        first = body, body[0] if self.page.look.is_compact else 0
        caret, top = self._editors.places.get(self.document.path, first)
        with self.area.quietly():
            self.area.select(caret if content.holds(caret) else body)
        if top:
            self.page.scroll_to(top, 0)

    def _resize_text(self) -> None:
        top = self.area.index("@0,0")
        self.page.look.size = self._editors.text_size
        self.page.repaint()
        self.area.yview(top)

    def _line_of_heading(self, heading: str) -> int:
        """Written out, as a web page's anchor, or a block's `^id`."""
        if heading.startswith("^"):
            lines = enumerate(self.document.buffer.lines)
            return next((number for number, line in lines if line.rstrip().endswith(heading)), -1)
        headings = self.page.blocks.headings()
        return next((line for line, _, title in headings if _letters(title) == _letters(heading)), -1)

    def _pick_heading(self) -> None:
        def go(line: int) -> None:
            if self.winfo_exists():
                self.page.scroll_to(line, 0)
                self.area.select(self.area.point_of(f"{line + 1}.end"))
                self.take_focus()

        pick_heading(self.app, self.page, go)

    def _end_flash(self) -> None:
        self.highlight("flash", [])
        self.area.tag_remove("match", "1.0", "end")
        self.page.refresh_soon()

    def _follow_link(self, point: Point, *, side: bool = False) -> None:
        if self.linker:
            self.linker.follow(point, side=side)

    def _hint_at_link(self, is_on_link: bool) -> None:
        self.app.status.set("link", f"{keys.label('Ctrl+click')} to open" if is_on_link else "", order=2)

    def _paste_files(self) -> bool:
        return self.linker is not None and self.linker.paste_files()

    def _expand(self) -> None:
        self.after_idle(self.app.panes.open, self.document.path)

    def _show_menu(self, event: "tk.Event[tk.Misc]") -> None:
        self.take_focus()
        at = f"@{event.x},{event.y}"
        if not {"sel", "earlier"}.intersection(self.area.tag_names(at)):
            self.area.select(self.area.point_of(at))
        show_context_menu(self.app, "text", self.area, event.x_root, event.y_root)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
