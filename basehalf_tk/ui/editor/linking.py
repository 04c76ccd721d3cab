"""Links in a note: following them, completing wikilinks, and making them from pasted or dropped files."""

import re
import time
import tkinter as tk
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from basehalf_tk.system import desktop
from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.editor import clipboard
from basehalf_tk.ui.editor.page import Page
from basehalf_tk.ui.editor.pictures import resolve_in
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.widgets.completion import Completion
from basehalf_tk.ui.widgets.rows import Row
from basehalf_tk.workspace import attachments
from basehalf_tk.workspace.fuzzy import best_matches
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.links import ATTACHMENTS, Destination, fold, is_external, split_target
from basehalf_tk.workspace.paths import is_item_path, join, name_of, name_order, parent_of, suffix_of
from basehalf_tk.workspace.spot import Spot
from basehalf_tk.workspace.text.content import Point
from basehalf_tk.workspace.text.document import Document
from basehalf_tk.workspace.text.markdown import link_at

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App

_OPEN_WIKILINK = re.compile(r"\[\[([^\[\]|]{0,200})$")


class Linker:
    def __init__(self, app: "App", document: Document, page: Page) -> None:
        self._app = app
        self._document = document
        self._page = page
        self._area = page.area
        self._items: list[Item] | None = None
        self._was_typed_in = False
        self.completion: Completion | None = None
        self._area.bind("<KeyPress>", self._on_key, add=True)
        self._area.moved.connect(self._complete)
        Later(self._area, 100, partial(app.drops.accept, self._area, self.drop)).ensure()

    def follow(self, point: Point, *, side: bool = False) -> None:
        link = link_at(self._area.buffer.lines, point)
        if link is None:
            return
        target, is_wiki = link
        if is_external(target) and not is_wiki:
            desktop.open_link(target)
        else:
            find = partial(resolve_in, self._app, self._document.path, target, is_wiki)
            self._app.tasks.run(find, partial(self._open, split_target(target, is_wiki)[0], side))

    def paste_files(self) -> bool:
        if files := clipboard.files(self._area):
            self._link_files(files)
        elif picture := clipboard.picture(self._area):
            name = time.strftime("Pasted %Y-%m-%d %H.%M.%S") + picture.suffix
            self._insert_links([attachments.attach(self._app.workspace, name, picture.data)])
        else:
            return False
        return True

    def drop(self, files: list[Path], x: int, y: int) -> None:
        area = self._area
        if area.winfo_exists():
            area.focus_set()
            area.select(area.point_of(f"@{x - area.winfo_rootx()},{y - area.winfo_rooty()}"))
            if area.may_edit():
                self._link_files(files)

    def _link_files(self, files: list[Path]) -> None:
        paths = []
        for file in files:
            try:
                paths.append(attachments.bring_in(self._app.workspace, file))
            except Refusal as refusal:
                self._app.notices.error(refusal)
        if paths:
            self._insert_links(paths)

    def _insert_links(self, paths: list[str]) -> None:
        text = "\n".join(attachments.markdown_link(self._document.path, path) for path in paths)
        self._area.go(self._area.buffer.replace(*self._area.selection, text))

    def _open(self, name: str, side: bool, destination: Destination | None) -> None:
        app = self._app
        if not self._area.winfo_exists():
            return
        if destination is None:
            path = join(parent_of(self._document.path), name if suffix_of(name) == ".md" else f"{name}.md")
            can_create = is_item_path(path) and "/" not in name and suffix_of(name) in ("", ".md")
            offers = [("Create Note", partial(self._create, path))] if can_create else []
            app.notices.show(f"There is no “{name}” in this workspace.", offers, tone="warning")
        elif destination.path.startswith(ATTACHMENTS):
            desktop.open_file(app.workspace.file(destination.path))
        else:
            pane = app.panes.pane_of(self._area)
            is_at_side = pane is not None and pane is app.panes.side
            is_here = destination.path == self._document.path
            app.panes.open(
                destination.path, spot_of(destination.fragment), side=side != is_at_side and not is_here
            )

    def _create(self, path: str) -> None:
        self._app.panes.open(self._app.operations.create_file(parent_of(path), name_of(path)))

    def _on_key(self, event: "tk.Event[tk.Text]") -> None:
        self._was_typed_in = bool(event.char) and event.char.isprintable()

    def _query(self) -> str | None:
        line, at = self._area.caret
        hit = _OPEN_WIKILINK.search(self._area.buffer.lines[line], max(0, at - 210), at)
        return hit[1] if hit and self._page.blocks.role(line) != "code" else None

    def _complete(self) -> None:
        """The list opens on typing, not on moving into a link, where it would take the arrow keys."""
        was_typed_in, self._was_typed_in = self._was_typed_in, False
        if not was_typed_in and not (self.completion and self.completion.is_open):
            return
        query = self._query()
        if query is None:
            self._items = None
            if self.completion:
                self.completion.close()
            return
        if self._items is None:
            self._items = []
            self._app.tasks.run(self._app.catalogue.items, self._take_items)
        self.completion = self.completion or Completion(self._area, self._app.theme, self._pick)
        self.completion.show(self._rows(query), f"insert-{len(query)}c")

    def _take_items(self, items: list[Item]) -> None:
        if self._area.winfo_exists() and self._items is not None:
            here = parent_of(self._document.path)
            self._items = sorted(
                (item for item in items if not item.is_folder and item.path != self._document.path),
                key=lambda item: (item.kind != "note", parent_of(item.path) != here, name_order(item.name)),
            )
            self._was_typed_in = True
            self._complete()

    def _rows(self, query: str) -> list[Row]:
        if query.startswith("#"):
            headings = best_matches(query[1:], (title for _, _, title in self._page.blocks.headings()), str)
            return [Row(title, f"#{title}", "list") for title in headings]
        items = self._items or []
        uses = Counter(fold(item.name) for item in items)
        rows = []
        for item in best_matches(query, items, lambda item: item.path):
            # The name alone, unless two files share it.
            target = (item.name if uses[fold(item.name)] == 1 else item.path).removesuffix(".md")
            rows.append(Row(item.name.removesuffix(".md"), target, item.kind, parent_of(item.path)))
        return rows

    def _pick(self, row: Row) -> None:
        query, (line, at) = self._query(), self._area.caret
        if query is not None and self._area.may_edit():
            rest = re.match(r"[^\[\]|]*(\]\]|\|)", self._area.buffer.lines[line][at:])
            end, closing = (at + rest.end(), rest[1]) if rest else (at, "]]")
            self._area.go(
                self._area.buffer.replace((line, at - len(query)), (line, end), row.value + closing)
            )


def spot_of(fragment: str) -> Spot | None:
    """`page=7`, `chapter=3`, `L8-L9`, or else a heading."""
    if hit := re.match(r"(page|chapter)=(\d{1,9})(?:&|$)", fragment):
        return Spot(page=int(hit[2])) if hit[1] == "page" else Spot(chapter=int(hit[2]))
    if hit := re.fullmatch(r"L(\d{1,9})(?:-L?(\d{1,9}))?", fragment):
        return Spot(lines=(int(hit[1]), int(hit[2] or hit[1])))
    return Spot(heading=fragment.rpartition("#")[2]) if fragment else None
