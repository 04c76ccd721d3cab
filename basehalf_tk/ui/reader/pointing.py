"""Turns what is selected in the reader, a passage or a page's picture, into the window's selection."""

from collections.abc import Callable
from typing import NamedTuple

from basehalf_tk.documents.reading import Excerpt, Gathering, Reading
from basehalf_tk.selection.record import MAX_TEXT
from basehalf_tk.selection.value import Selection, in_book, in_pdf, of_card, of_pdf_page
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.notices import Notice
from basehalf_tk.ui.reader.panel import Extent
from basehalf_tk.ui.reader.pointer import Pointer


class Pointed(NamedTuple):
    """A selection as it can be made again in the next version of the file."""

    extent: Extent
    excerpt: Excerpt | None
    page: int | None


class Pointing:
    def __init__(self, view: DetailView, reading: Reading, pointer: Pointer) -> None:
        # The page, from 0, whose picture is selected.
        self.page: int | None = None
        # The beginning of the selected text: as much as the record takes.
        self.excerpt: Excerpt | None = None
        self.changed: Signal[[]] = Signal()
        self._view, self._reading, self._pointer = view, reading, pointer
        self._gathering: Gathering | None = None
        self._whole: tuple[Gathering, Notice] | None = None
        pointer.selected.connect(self._on_text_selected)

    @property
    def pointed(self) -> Pointed:
        return Pointed(self._pointer.extent, self.excerpt, self.page)

    def publish(self) -> None:
        self._view.app.selection.propose(self._value(), self._view)
        self.changed.emit()

    def select_page(self, section: int) -> None:
        self.clear()
        self.page = section
        self.publish()

    def clear(self) -> None:
        self._stop_gathering()
        self._pointer.clear()
        self.page = self.excerpt = None
        self.changed.emit()

    def restore(self, pointed: Pointed) -> None:
        """Only if the same text still stands in the same place."""

        def compare(excerpt: Excerpt) -> None:
            if excerpt == pointed.excerpt:
                self._pointer.set(*pointed.extent)
                self.excerpt = excerpt
                self.publish()

        if pointed.page is not None and pointed.page < self._reading.facts.length:
            self.select_page(pointed.page)
        elif pointed.excerpt and pointed.extent[1].section < self._reading.facts.length:
            self._gathering = Gathering(self._reading, pointed.extent, MAX_TEXT, compare, lambda _: None)

    def with_whole_text(self, limit: int, use: Callable[[Excerpt], object]) -> None:
        """Reads all that is selected, however far it runs. Past `limit` characters it refuses."""
        notices = self._view.app.notices

        def done(excerpt: Excerpt) -> None:
            notice.dismiss()
            if len(excerpt.text) > limit:
                message = f"The passage is longer than the limit of {limit:,} characters."
                notices.error(Refusal("too_large", message, "Select less."))
            elif excerpt.text:
                use(excerpt)

        def failed(refusal: Refusal) -> None:
            notice.dismiss()
            notices.error(refusal)

        self._stop_reading_whole()
        notice = notices.progress("Reading the passage…", self._stop_reading_whole)
        self._whole = Gathering(self._reading, self._pointer.extent, limit, done, failed), notice

    def close(self) -> None:
        self._stop_gathering()
        self._stop_reading_whole()

    def _stop_gathering(self) -> None:
        if self._gathering:
            self._gathering.cancel()
        self._gathering = None

    def _stop_reading_whole(self) -> None:
        if self._whole:
            gathering, notice = self._whole
            gathering.cancel()
            if notice.winfo_exists():
                notice.dismiss()

    def _on_text_selected(self) -> None:
        def take(excerpt: Excerpt) -> None:
            self.excerpt = excerpt if excerpt.text else None
            self.publish()

        latest = self._gathering
        if latest and latest.extent == self._pointer.extent and (self.excerpt or latest.job):
            self.publish()
            return
        self._stop_gathering()
        self.page = self.excerpt = None
        failed = self._view.app.notices.error
        self._gathering = Gathering(self._reading, self._pointer.extent, MAX_TEXT, take, failed)
        if self._gathering.job:
            # Until the text has been read, "this" is the document, never the passage before.
            self.publish()

    def _value(self) -> Selection:
        path, facts, excerpt = self._view.item.path, self._reading.facts, self.excerpt
        if self.page is not None:
            return of_pdf_page(path, self.page + 1)
        if excerpt is None:
            return of_card(self._view.item)
        if not facts.is_book:
            return in_pdf(path, excerpt.text, excerpt.first + 1, excerpt.last + 1)
        number = facts.chapter_at(excerpt.first)
        return in_book(path, excerpt.text, facts.chapter_title(number), number)
