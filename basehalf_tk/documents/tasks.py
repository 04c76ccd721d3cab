"""What the worker does with documents. Importing this is cheap: the parsers load only in the worker."""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, cast

from basehalf_tk.documents.content import Entry, Facts, Handle, Place, Section
from basehalf_tk.documents.opening import stamp_of
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.wording import counted
from basehalf_tk.system.worker import task

if TYPE_CHECKING:
    from PIL.Image import Image

    from basehalf_tk.documents.book import Book
    from basehalf_tk.documents.pdf import Pdf

# A task that covers many sections stops after this long, so that an urgent one never waits longer.
SLICE_SECONDS = 0.15
MAX_MATCHES = 10_000
MAX_KEPT_CHARACTERS = 16_000_000
# Both PDF libraries keep every object they have parsed.
USES_BEFORE_REOPENING = 150
PAGE_MARK = "BaseHalf Tk page"


class _Open:
    """The document that the last task was about, and the text that has been read from it."""

    def __init__(self) -> None:
        self.handle: Handle | None = None
        self._document: Pdf | Book | None = None
        self._uses = 0
        self._texts: dict[int, str] = {}
        self._kept = 0

    def document(self, handle: Handle) -> "Pdf | Book":
        handle = Handle(*handle)
        if stamp_of(handle.file) != handle.stamp:
            raise Refusal(
                "changed", f"{os.path.basename(handle.file)} changed while it was read.", "Try again."
            )
        self._uses += 1
        is_worn = self._uses > USES_BEFORE_REOPENING and not is_book(handle.file)
        if self._document and (handle != self.handle or is_worn):
            self._document.close()
            self._document = None
        if handle != self.handle:
            self.handle, self._texts, self._kept = handle, {}, 0
        if self._document is None:
            self._document, self._uses = _open(handle), 0
        return self._document

    def texts(self, handle: Handle, first: int, stop: int) -> Iterator[str]:
        """From `first` on, for one slice of time."""
        self.document(handle)
        deadline = time.monotonic() + SLICE_SECONDS
        for index in range(first, stop):
            text = self._texts.get(index)
            if text is None:
                try:
                    text = self.document(handle).section(index).text
                except Refusal:
                    # The next slice starts here, and reports it.
                    if index == first:
                        raise
                    return
                if self._kept < MAX_KEPT_CHARACTERS:
                    self._texts[index], self._kept = text, self._kept + len(text)
            yield text
            if time.monotonic() > deadline:
                return


_last = _Open()


def is_book(file: str) -> bool:
    return file.lower().endswith(".epub")


def _open(handle: Handle) -> "Pdf | Book":
    if is_book(handle.file):
        from basehalf_tk.documents.book import Book

        return Book(handle)
    from basehalf_tk.documents.pdf import Pdf

    return Pdf(handle)


def _pdf(handle: Handle) -> "Pdf":
    return cast("Pdf", _last.document(handle))


def _book(handle: Handle) -> "Book":
    return cast("Book", _last.document(handle))


@task
def read_facts(handle: Handle) -> Facts:
    return _last.document(handle).facts()


@task
def read_contents(handle: Handle) -> list[Entry]:
    return _last.document(handle).contents()


@task
def read_section(handle: Handle, index: int) -> Section:
    return _last.document(handle).section(index)


@task
def read_texts(handle: Handle, first: int, stop: int) -> list[str]:
    """At least the first section's text, and as many more as a slice of time allows."""
    return list(_last.texts(handle, first, stop))


@task
def find(
    handle: Handle, source: str, flags: int, first: int, stop: int
) -> tuple[int, list[tuple[int, int, int]]]:
    """The section to go on from, and each match as its section, start and end."""
    pattern, matches = re.compile(source, flags), list[tuple[int, int, int]]()
    for text in _last.texts(handle, first, stop):
        matches += ((first, *hit.span()) for hit in islice(pattern.finditer(text), MAX_MATCHES))
        first += 1
        if len(matches) >= MAX_MATCHES:
            break
    return first, matches


@task
def locate(handle: Handle, target: str) -> Place:
    return _book(handle).locate(target)


@task
def read_book_picture(handle: Handle, name: str, width: int, height: int) -> bytes:
    """On white, because many are black line drawings on nothing."""
    from basehalf_tk.documents import pictures

    return pictures.as_ppm(_book(handle).picture(name, (width, height)), "white")


@task
def measure_page(handle: Handle, index: int) -> tuple[float, float]:
    """In points."""
    return _pdf(handle).page_size(index)


@task
def draw_page(handle: Handle, index: int, whole: tuple[int, int], region: list[int]) -> bytes:
    from basehalf_tk.documents import pictures

    return pictures.as_ppm(_pdf(handle).draw(index, whole, region), "white")


@task
def measure_picture(file: str, stamp: str) -> tuple[int, int]:
    from basehalf_tk.documents import pictures

    return pictures.measure(file, stamp)


@task
def draw_picture(file: str, stamp: str, background: str, whole: tuple[int, int], region: list[int]) -> bytes:
    from basehalf_tk.documents import pictures

    return pictures.as_ppm(pictures.draw(file, stamp, whole, region), background)


@task
def export_page(handle: Handle, index: int, longer_side: int) -> tuple[bytes, tuple[int, int]]:
    from basehalf_tk.documents import pictures

    image = _fitted_page(_pdf(handle), index, (longer_side, longer_side))
    return pictures.as_png(image, software=PAGE_MARK), image.size


def _fitted_page(pdf: "Pdf", index: int, box: tuple[int, int]) -> "Image":
    from basehalf_tk.documents import pictures

    return pdf.draw(index, pictures.fit(pdf.page_size(index), box, enlarge=True))


def cover_of(file: str, box: tuple[int, int]) -> "tuple[Image | None, str, str]":
    """A document's cover, title and length in words."""
    handle = Handle(file, stamp_of(file))
    if not is_book(file):
        pdf = _pdf(handle)
        return _fitted_page(pdf, 0, box), pdf.title, counted(pdf.length, "page")
    book = _book(handle)
    try:
        cover = book.picture(book.cover_name(), box)
    except (Refusal, OSError, ValueError, SyntaxError):
        cover = None
    return cover, book.title, counted(len(book.contents()), "chapter")
