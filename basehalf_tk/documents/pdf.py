"""A PDF, open in the worker. pypdf reads the text of most; PDFium draws the pages and reads the rest.

Which of the two reads a page depends on the file alone, so the reader and the command always agree.
"""

import ctypes
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import pypdfium2
from pypdfium2 import raw

from basehalf_tk.documents.content import Entry, Facts, Handle, Section, one_line
from basehalf_tk.documents.opening import damaged, locked_with_drm, open_regular
from basehalf_tk.documents.reflow import Run, reflow
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.serving import OPEN_ELSEWHERE

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdf import PdfReader

MAX_PAGES = 50_000
MAX_OUTLINE_ENTRIES = 20_000
# pypdf walks every page before it gives the first, and parses drawings at about a megabyte in five seconds.
PYPDF_MAX_PAGES = 200
PYPDF_MAX_PAGE_BYTES = 400_000
# What PDFium puts in place of a hyphen and the line end after it.
_BREAKING_HYPHEN = 2


class Pdf:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._stream = open_regular(handle.file)
        try:
            self._pdfium = pypdfium2.PdfDocument(self._stream, password=handle.password or None)
        except pypdfium2.PdfiumError as error:
            self._stream.close()
            raise _refusal(handle, getattr(error, "err_code", None)) from None
        self.length = len(self._pdfium)
        if self.length > MAX_PAGES:
            raise Refusal("too_large", f"It has more than the limit of {MAX_PAGES:,} pages.", OPEN_ELSEWHERE)

    def close(self) -> None:
        self._pdfium.close()
        self._stream.close()

    @property
    def title(self) -> str:
        try:
            return one_line(self._pdfium.get_metadata_value("Title"))
        except UnicodeError:
            return ""

    def facts(self) -> Facts:
        return Facts(False, self.title, list(map(self._label, range(self.length))), [1] * self.length, [])

    def contents(self) -> list[Entry]:
        entries = []
        for mark in islice(self._pdfium.get_toc(), MAX_OUTLINE_ENTRIES):
            destination = mark.get_dest()
            page = destination.get_index() if destination else None
            if page is not None and page < self.length:
                try:
                    entries.append(Entry(one_line(mark.get_title()), mark.level, page))
                except UnicodeError:
                    entries.append(Entry("", mark.level, page))
        return entries

    def section(self, index: int) -> Section:
        runs = self._pypdf_runs(index)
        if not any(run.text.strip() for run in runs):
            runs = list(self._pdfium_runs(index))
        return reflow(runs, self._label(index) or str(index + 1))

    def page_size(self, index: int) -> tuple[float, float]:
        with closing(self._page(index)) as page:
            width, height = page.get_size()
        return max(width, 1), max(height, 1)

    def draw(self, index: int, whole: tuple[int, int], region: Sequence[int] | None = None) -> "Image":
        """The page at the size `whole`, or the left, top, width and height of it that `region` names."""
        left, top, width, height = region or (0, 0, *whole)
        bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        with closing(self._page(index)) as page, closing(bitmap):
            flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
            raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *whole, 0, flags)
            image: Image = bitmap.to_pil().copy()
        return image

    def _page(self, index: int) -> Any:
        try:
            return self._pdfium[index]
        except pypdfium2.PdfiumError:
            raise damaged(self._handle.file, "PDF", f"page {index + 1} cannot be read") from None

    def _label(self, index: int) -> str:
        try:
            return one_line(self._pdfium.get_page_label(index))[:40]
        except UnicodeError:
            return ""

    @cached_property
    def _pypdf(self) -> "PdfReader | None":
        # An AES file needs a package that we do not ship, and must not read differently where it is present.
        if self.length > PYPDF_MAX_PAGES or raw.FPDF_GetSecurityHandlerRevision(self._pdfium) > 3:
            return None
        from pypdf import PdfReader

        try:
            reader = PdfReader(self._stream, password=self._handle.password or None)
            return reader if len(reader.pages) == self.length else None
        except Exception:
            return None

    def _pypdf_runs(self, index: int) -> list[Run]:
        runs: list[Run] = []

        def visit(text: str, page_matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
            if text.strip() and font and _has_private_encoding(font):
                raise LookupError("pypdf would guess these letters")
            a, b, c, d, e, f = page_matrix
            pairs = zip(text_matrix[::2], text_matrix[1::2], strict=True)
            *turn, x, y = (value for u, v in pairs for value in (u * a + v * c, u * b + v * d))
            if text.strip() and not _is_inside(x + e, y + f, box):
                raise LookupError("pypdf cannot tell hidden text from that of an embedded drawing")
            runs.append(_run(text, turn, x + e, y + f, size, str(font.get("/BaseFont", "")) if font else ""))

        if self._pypdf is None:
            return []
        try:
            page = self._pypdf.pages[index]
            box = list(map(float, page.cropbox))
            if _drawing_bytes(page) <= PYPDF_MAX_PAGE_BYTES:
                page.extract_text(visitor_text=visit)
        except Exception:
            return []
        return runs

    def _pdfium_runs(self, index: int) -> Iterator[Run]:
        """One run for each word."""
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        font = ctypes.create_string_buffer(256)
        with closing(self._page(index)) as page, closing(page.get_textpage()) as text_page:
            letters, word, start = text_page.raw, "", 0
            count, box = raw.FPDFText_CountChars(letters), page.get_bbox()
            for at in range(count + 1):
                code = raw.FPDFText_GetUnicode(letters, at) if at < count else 10
                if code == _BREAKING_HYPHEN and raw.FPDFText_IsHyphen(letters, at):
                    word += "-\n"
                elif code != 13:
                    word += chr(code) if code <= 0x10FFFF else "\ufffd"
                if word[-1:] in (" ", "\n"):
                    raw.FPDFText_GetCharOrigin(letters, start, x, y)
                    raw.FPDFText_GetMatrix(letters, start, matrix)
                    font.value = b""
                    raw.FPDFText_GetFontInfo(letters, start, font, len(font), None)
                    turn, size = (
                        (matrix.a, matrix.b, matrix.c, matrix.d),
                        raw.FPDFText_GetFontSize(letters, start),
                    )
                    if not _is_inside(x.value, y.value, box):
                        word = "\n" * word.endswith("\n")
                    yield _run(word, turn, x.value, y.value, size, font.value.decode("latin-1"))
                    word, start = "", at + 1


def _run(text: str, turn: Sequence[float], x: float, y: float, size: float, font: str) -> Run:
    """Measured along the writing, so that a page that lies on its side reads like any other."""
    angle = math.atan2(turn[1], turn[0])
    along, up = math.cos(angle), math.sin(angle)
    return Run(text, x * along + y * up, y * along - x * up, abs(size) * math.hypot(*turn[2:]), font)


def _is_inside(x: float, y: float, box: Sequence[float]) -> bool:
    """Text beyond the page's edges was cropped away, and no viewer shows it."""
    return box[0] - 1 <= x <= box[2] and box[1] - 1 <= y <= box[3]


def _has_private_encoding(font: Any) -> bool:
    """Whether only the embedded font program knows its letters, as in much typeset mathematics."""
    if "/ToUnicode" in font or "/Encoding" in font or "/FontDescriptor" not in font:
        return False
    return "/FontFile3" in font["/FontDescriptor"]


def _drawing_bytes(page: Any) -> int:
    contents, resources = page.get_contents(), page["/Resources"]
    forms = [item.get_object() for item in resources["/XObject"].values()] if "/XObject" in resources else []
    streams = [contents, *(form for form in forms if form.get("/Subtype") == "/Form")]
    return sum(len(stream.get_data()) for stream in streams)


def _refusal(handle: Handle, code: int | None) -> Refusal:
    name = os.path.basename(handle.file)
    if code == raw.FPDF_ERR_PASSWORD:
        if handle.password:
            return Refusal("wrong_password", f"That is not the password of {name}.", "Try again.")
        return Refusal("password_needed", f"{name} needs a password.", "Give it with --password-stdin.")
    if code == raw.FPDF_ERR_SECURITY:
        return locked_with_drm(handle.file)
    return damaged(handle.file, "PDF", "it is cut short, has no pages, or its structure cannot be read")
