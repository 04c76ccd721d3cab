"""The editor's part of the status bar: whether the file is saved, and how long it is."""

from functools import lru_cache
from typing import TYPE_CHECKING

from basehalf_tk.ui.editor.page import Page
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.text.document import Document
from basehalf_tk.workspace.text.markdown import count_words

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App

_LINE_ENDS = {"\r\n": "CRLF", "\r": "CR"}


class Status:
    """Shows the editor that the user was in last."""

    def __init__(self, app: "App") -> None:
        self._bar = app.status
        self._shown: tuple[Document, Page] | None = None
        self._count = Later(app.root, 200, self._show_count)
        # By line, so that typing in a long note does not count all of it again.
        self._words_in = lru_cache(maxsize=None)(count_words)

    def show(self, document: Document, page: Page, *, take: bool) -> None:
        if not take and self._shown != (document, page):
            return
        self._shown = document, page
        if document.trouble:
            self._bar.set("save", "Not saved", tone="danger", order=0)
        else:
            state = "Read-only" if document.read_only else "Editing" if document.is_dirty else "Saved"
            self._bar.set("save", state, order=0)
        self._count.restart()

    def leave(self, page: Page) -> None:
        if self._shown and self._shown[1] is page:
            self._shown = None
            self._words_in.cache_clear()
            for key in ("save", "words", "link"):
                self._bar.set(key, "")

    def _show_count(self) -> None:
        if self._shown is None:
            return
        document, page = self._shown
        if page.look.is_note:
            words = sum(map(self._words_in, document.buffer.lines[page.blocks.header_length :]))
            selected = sum(count_words(passage.text) for passage in page.area.passages())
            facts = [f"{f'{selected:,} of ' if selected else ''}{words:,} word{'s' * (words != 1)}"]
        else:
            line, character = page.area.caret
            facts = [f"Line {line + 1:,}, column {character + 1:,}"]
        facts += [document.encoding.name] * (document.encoding.name != "UTF-8")
        facts += filter(None, [_LINE_ENDS.get(document.buffer.content.ends[0])])
        self._bar.set("words", " · ".join(facts), order=1)
