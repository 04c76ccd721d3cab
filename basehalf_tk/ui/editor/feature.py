"""Registers the editor. Its modules are loaded when a text file is first opened."""

import os
import tkinter as tk
from functools import cache, partial
from typing import TYPE_CHECKING

from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.workspace.items import Item

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App
    from basehalf_tk.ui.editor.editors import Editors


def install(app: "App") -> None:
    @cache
    def editors() -> "Editors":
        from basehalf_tk.ui.editor.editors import Editors

        return Editors(app)

    def make_view(parent: tk.Misc, item: Item, card_zoom: float | None = None) -> DetailView:
        return editors().make_view(parent, item, card_zoom)

    def offer_what_was_left() -> None:
        folder = app.workspace.data / "typing"
        if os.path.isdir(folder) and os.listdir(folder):
            editors().offer_what_was_left()

    app.panes.views["note"] = app.panes.views["file"] = app.canvas.in_place.make_editor = make_view
    app.watching.connect(offer_what_was_left)
    marks, lines = partial(Command, menu="Format", group=10), partial(Command, menu="Format", group=20)
    link = partial(Command, menu="Go", group=20)
    app.commands.add(
        Command("edit.replace", "Replace", keys=("Ctrl+H",), mac_keys=("Ctrl+Alt+F",), menu="Edit", group=30),
        link("edit.open_link", "Open Link", keys=("Alt+Enter",)),
        link("edit.open_link_aside", "Open Link on the Other Side", keys=("Alt+Shift+Enter",)),
        Command("edit.answer", "Answer the Editor’s Question", keys=("Shift+F8",), menu="Go", group=30),
        marks("format.bold", "Bold", keys=("Ctrl+B",)),
        marks("format.italic", "Italic", keys=("Ctrl+I",)),
        marks("format.code", "Code", keys=("Ctrl+E",)),
        marks("format.strikethrough", "Strikethrough", keys=("Ctrl+Shift+X",)),
        marks("format.highlight", "Highlight"),
        marks("format.link", "Link", keys=("Ctrl+K",)),
        lines("format.task", "Make or Tick a Task", keys=("Ctrl+L",)),
        lines("format.indent", "Indent"),
        lines("format.outdent", "Outdent"),
    )
