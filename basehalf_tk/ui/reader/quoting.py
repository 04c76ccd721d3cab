"""Note from Passage, and Add Passage to Note."""

from functools import partial

from basehalf_tk.documents.content import Facts
from basehalf_tk.documents.reading import Excerpt
from basehalf_tk.selection.record import title_of
from basehalf_tk.ui.app import App
from basehalf_tk.ui.widgets.basics import Offer
from basehalf_tk.ui.window.finding import pick_item
from basehalf_tk.workspace import passages
from basehalf_tk.workspace.connections.editing import connect, replay
from basehalf_tk.workspace.naming import name_from_text
from basehalf_tk.workspace.paths import join, parent_of
from basehalf_tk.workspace.undo import Step

MAX_QUOTE = 200_000


class Quote:
    def __init__(self, app: App, document: str, facts: Facts, excerpt: Excerpt) -> None:
        self._app, self._document, self._text = app, document, excerpt.text
        first, last = excerpt.first + 1, excerpt.last + 1
        if facts.is_book:
            self._source = facts.name_of(excerpt.first), f"chapter={facts.chapter_at(excerpt.first)}"
        elif first == last:
            self._source = facts.name_of(excerpt.first).replace("Page", "page", 1), f"page={first}"
        else:
            self._source = f"pages {first}–{last}", f"page={first}"

    def make_note(self) -> None:
        """Beside the document, and named after the passage's first words."""
        folder = parent_of(self._document)
        name = name_from_text(" ".join(self._text.split(maxsplit=6)[:6]), "Passage").rstrip(",;:") + ".md"
        with self._app.undo.group("Note from Passage"):
            note = self._app.operations.create_file(folder, name, self._for(join(folder, name)).encode())
            self._connect(note)
        self._announce(f"Made the note “{title_of(note)}”.", note)

    def pick_note(self) -> None:
        hint = "Add the passage to which note?"
        pick_item(self._app, hint, lambda item: self._add_to(item.path), lambda item: item.kind == "note")

    def _add_to(self, note: str) -> None:
        app = self._app
        app.flush()
        with app.undo.group("Add Passage"):
            app.undo.push(passages.append(app.workspace, note, self._for(note)))
            self._connect(note)
        self._announce(f"Added the passage to “{title_of(note)}”.", note)

    def _for(self, note: str) -> str:
        return passages.quotation(note, self._document, self._text, *self._source)

    def _connect(self, note: str) -> None:
        workspace = self._app.workspace
        if (edit := connect(workspace, self._document, note)).changed:
            undo, redo = (partial(replay, workspace, way) for way in (edit.reversed(), edit))
            self._app.undo.push(Step("", undo, redo))

    def _announce(self, text: str, note: str) -> None:
        panes = self._app.panes
        is_beside = bool(panes.main and panes.main.item.path == self._document)
        offers: list[Offer] = [
            ("Open", partial(panes.open, note, side=is_beside)),
            ("Undo", self._app.undo.undoer()),
        ]
        self._app.notices.show(text, offers, key="passage")
