"""Registers the reader's views and commands, and keeps documents searchable. The rest loads on first use."""

import tkinter as tk
from functools import partial

from basehalf_tk.ui.app import App
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.reader.indexing import Indexing
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.paths import after_moves

# The keys of the window's state: reading positions by path, and how the reader looks.
POSITIONS, TEXT_SIZE, SHOWS_PAGE = "reading_positions", "reader_text_size", "reader_shows_page"


def install(app: App) -> None:
    def document_view(parent: tk.Misc, item: Item) -> DetailView:
        from basehalf_tk.ui.reader.document_view import DocumentView

        return DocumentView(parent, app, item)

    def picture_view(parent: tk.Misc, item: Item) -> DetailView:
        from basehalf_tk.ui.reader.picture_view import PictureView

        return PictureView(parent, app, item)

    def has_passage() -> bool:
        return app.selection.value.pages is not None or app.selection.value.chapter_number is not None

    def follow_moves(moves: dict[str, str]) -> None:
        if positions := app.state.get(POSITIONS, dict[str, object]()):
            app.state.set(POSITIONS, {after_moves(path, moves): place for path, place in positions.items()})

    app.panes.views.update({"pdf": document_view, "book": document_view, "picture": picture_view})
    passage = partial(Command, menu="Card", group=25, context=("reader",), enabled=has_passage)
    go = partial(Command, menu="Go", group=15)
    app.commands.add(
        passage("reader.note_from_passage", "Note from Passage", keys=("Ctrl+Alt+N",)),
        passage("reader.add_passage", "Add Passage to Note…", keys=("Ctrl+Alt+A",)),
        go("reader.go_to_page", "Go to Page…", keys=("Ctrl+L",)),
        go("reader.next", "Next Page or Chapter", keys=("Ctrl+PageDown",)),
        go("reader.previous", "Previous Page or Chapter", keys=("Ctrl+PageUp",)),
        go("reader.back", "Back to Where You Were Reading", keys=("Backspace",)),
        Command(
            "reader.select_page", "Select This Page's Picture", menu="Edit", group=20, context=("reader",)
        ),
        Command(
            "reader.show_page",
            "Page Picture",
            keys=("Ctrl+Alt+P",),
            menu="View",
            group=30,
            checked=lambda: app.state.get(SHOWS_PAGE, True),
        ),
    )
    app.moved.connect(follow_moves)
    Indexing(app)
