"""The selection: one immutable value that the status bar and the record both render."""

from typing import Literal, NamedTuple

from basehalf_tk.workspace.items import Item, card_order


class Position(NamedTuple):
    """Zero-based, in code points, a BOM not counted."""

    line: int
    character: int


class Passage(NamedTuple):
    """`end` is exclusive. `text` is the file's own, with line ends as `\\n`."""

    start: Position
    end: Position
    text: str
    reversed: bool = False


class Selection(NamedTuple):
    selected: Literal["folder", "card", "cards", "text"]
    path: str = ""
    paths: tuple[str, ...] = ()
    draft: bool = False
    text: str = ""
    passages: tuple[Passage, ...] = ()
    cursor: Position | None = None
    sha256: str | None = None
    unsaved: bool = False
    pages: tuple[int, int] | None = None
    page: int | None = None
    chapter: str | None = None
    chapter_number: int | None = None

    @property
    def lines(self) -> tuple[int, int] | None:
        """From 1 and inclusive. A passage that ends at the start of a line leaves that line out."""
        if not self.passages:
            return None
        first = min(passage.start.line for passage in self.passages) + 1
        last = max(passage.end.line + (passage.end.character > 0) for passage in self.passages)
        return first, max(first, last)


def of_cards(folder: str, items: list[Item]) -> Selection:
    """The cards selected on the canvas of `folder`, which may be none."""
    if not items:
        return Selection("folder", folder)
    if len(items) == 1:
        return of_card(items[0])
    return Selection("cards", paths=tuple(item.path for item in sorted(items, key=card_order)))


def of_card(item: Item) -> Selection:
    return Selection("card", item.path, draft=item.kind == "draft")


def in_text_file(
    path: str, passages: list[Passage], cursor: Position | None, sha256: str | None, *, unsaved: bool = False
) -> Selection:
    """`sha256` is of the bytes on disk that the positions refer to, and None while typing is not yet saved.

    `unsaved` says that saving failed.
    """
    kept = tuple(passage for passage in passages if passage.text.strip())
    if kept:
        text = "\n\n".join(passage.text for passage in kept)
        return Selection("text", path, text=text, passages=kept, sha256=sha256, unsaved=unsaved)
    if sha256 is None or cursor is None:
        return Selection("card", path, unsaved=unsaved)
    return Selection("card", path, cursor=cursor, sha256=sha256, unsaved=unsaved)


def in_pdf(path: str, text: str, first_page: int, last_page: int) -> Selection:
    if not text.strip():
        return Selection("card", path)
    return Selection("text", path, text=text, pages=(first_page, last_page))


def of_pdf_page(path: str, page: int) -> Selection:
    return Selection("card", path, page=page)


def in_book(path: str, text: str, chapter: str | None, chapter_number: int) -> Selection:
    if not text.strip():
        return Selection("card", path)
    return Selection("text", path, text=text, chapter=chapter or None, chapter_number=chapter_number)
