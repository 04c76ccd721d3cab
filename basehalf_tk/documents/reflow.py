"""Turns the runs of text that a PDF page draws into paragraphs, headings and code.

A PDF knows only where each run is, so every rule here is a judgement from positions, sizes and font names.
"""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from basehalf_tk.documents.content import GAP, WIDE, Section, Writer

_FONT_STYLES = {
    "code": re.compile(r"mono(?!type)|courier|consol|typewriter|menlo|cm(sl|i)?tt|sftt|txtt|nimbusmon", re.I),
    "strong": re.compile(r"bold|black|demi|-medi(?!um)|cmbx|cmb\d|sfbx|sfsx", re.I),
    "emphasis": re.compile(r"ital|oblique|-it$|cmti|cmsl|cmmi|sfti|sfsl", re.I),
}
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_BULLET = re.compile(r"[•◦▪■●○‣∙・\uf0b7]|[-–*] ")
_NUMBERED = re.compile(r"(\d{1,3}[.)]|\(?[a-z]\)|\(?[ivx]+\)|\(\d+\)|\[\d+\]) ")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)\]」]*$")
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_SPACES = re.compile(r"\s+")


class Run(NamedTuple):
    """Text in one font. `x` runs along the writing and `y` up from it, in points. `\\n` ends a line."""

    text: str
    x: float
    y: float
    size: float
    font: str


class _Line:
    def __init__(self, runs: list[Run]) -> None:
        inked = [run for run in runs if run.text.strip()]
        main = max(inked, key=lambda run: len(run.text))
        sizes: Counter[float] = Counter()
        for run in inked:
            sizes[round(run.size, 1)] += len(run.text)
        self.size = max(sizes.most_common(1)[0][0], 0.1)
        self.left, self.y = min(run.x for run in inked), main.y
        self.right = max(run.x + _ems(run.text.strip(), run.font) * run.size for run in inked)
        self.styles = frozenset.intersection(*(_styles_of(run.font) for run in inked))
        self.pieces: list[tuple[str, frozenset[str]]] = []
        for run in runs:
            text = _tidy(run.text)
            if not self.pieces or self.pieces[-1][0].endswith(" "):
                text = text.lstrip()
            styles = _styles_of(run.font)
            if text and self.pieces and (self.pieces[-1][1] == styles or text == " "):
                self.pieces[-1] = self.pieces[-1][0] + text, self.pieces[-1][1]
            elif text:
                self.pieces.append((text, styles))
        shortened = [(_LEADER.sub(" … ", text), styles) for text, styles in self.pieces]
        self.has_leader = shortened != self.pieces
        self.pieces = shortened
        self.text = "".join(text for text, _ in self.pieces).strip()


@lru_cache(256)
def _styles_of(font: str) -> frozenset[str]:
    return frozenset(style for style, names in _FONT_STYLES.items() if names.search(font.rpartition("+")[2]))


def _ems(text: str, font: str = "") -> float:
    """A guess at the width, good to a few percent over a line."""
    wide = 0 if text.isascii() else len(WIDE.findall(text))
    if "code" in _styles_of(font):
        return wide + 0.55 * (len(text) - wide)
    narrow, broad = sum(map(text.count, " iljtfr.,;:'()")), sum(map(str.isupper, text)) + text.count("m")
    return 0.51 * len(text) + 0.49 * wide - 0.2 * narrow + 0.2 * broad


def _tidy(text: str) -> str:
    text = _SPACES.sub(" ", text)
    if text.isascii():
        return text
    # Characters beyond the first plane may come as two halves.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").translate(_LIGATURES)
    return _LOOSE_ACCENT.sub(
        lambda hit: unicodedata.normalize("NFC", hit[2].replace("ı", "i") + _ACCENTS[hit[1]]), text
    ).replace("\xad", "-")


def _lines_of(runs: list[Run]) -> list[_Line]:
    rows: list[list[Run]] = [[]]
    for run in runs:
        for index, text in enumerate(run.text.split("\n")):
            if index:
                rows.append([])
            rows[-1].append(run._replace(text=text))
    joined: list[list[Run]] = []
    for row in rows:
        if inked := [run for run in row if run.text.strip()]:
            if joined and _is_same_line(joined[-1], inked[0]):
                starts_word = inked[0].size > joined[-1][-1].size and inked[0].text[:2].isalpha()
                joined[-1] += [inked[0]._replace(text=" " * starts_word), *row]
            else:
                joined.append(row)
    return list(map(_Line, joined))


def _is_same_line(row: list[Run], run: Run) -> bool:
    """Both libraries may start a new line at a superscript or a subscript."""
    last = next(other for other in reversed(row) if other.text.strip())
    size = max(last.size, run.size)
    reach = last.x + _ems(last.text, last.font) * last.size + 2 * size
    return abs(run.y - last.y) < 0.7 * size and last.x <= run.x < reach


def _alike(above: _Line, below: _Line) -> bool:
    return abs(above.size - below.size) <= 0.08 * above.size


def _blocks_of(lines: list[_Line]) -> list[list[_Line]]:
    """Lines of one size that follow each other down a column at the usual distance."""
    steps = [(a.y - b.y) / a.size for a, b in pairwise(lines) if _alike(a, b)]
    steps = sorted(step for step in steps if 0.8 < step < 2.6)
    usual = steps[len(steps) // 4] if len(steps) > 2 else 1.3
    blocks = [[lines[0]]]
    for above, below in pairwise(lines):
        step = (above.y - below.y) / above.size
        if _alike(above, below) and -0.5 < step <= usual * 1.16 + 0.02:
            blocks[-1].append(below)
        else:
            blocks.append([below])
    return blocks


def _separators(block: list[_Line]) -> list[str]:
    """What goes between each line and the next. A space means that the line merely wrapped."""
    left = min(line.left for line in block)
    edges = sorted(line.right for line in block)
    width = edges[-1 - len(edges) // 8] - left
    ends = [bool(_SENTENCE_END.search(line.text)) for line in block]
    is_list = len(block) > 3 and sum(ends) > 0.7 * len(block)
    # Rows of a table, or verse.
    is_table = len(block) > 4 and all(line.text[0].isupper() or line.text[0].isdigit() for line in block)
    separators = []
    for index, (above, below) in enumerate(pairwise(block)):
        word = below.text[0] if WIDE.match(below.text) else below.text.partition(" ")[0]
        room = left + width - above.right - _ems(word) * below.size
        runs_on = not ends[index] and below.text[0].islower()
        is_short = room > width * (0.35 if runs_on else 0.1) or width < 9 * above.size
        is_indented = 0.7 < (below.left - above.left) / above.size < 4
        hangs = _BULLET.match(above.text) or _NUMBERED.match(above.text)
        starts_item = _BULLET.match(below.text) or (ends[index] and _NUMBERED.match(below.text))
        is_code = "code" in above.styles, "code" in below.styles
        if all(is_code) or is_table or above.has_leader or starts_item or (is_list and ends[index]):
            separators.append("\n")
        elif _is_hyphenated(above, below):
            separators.append(" ")
        elif is_indented and ends[index] and not hangs:
            separators.append(GAP)
        elif is_short or below.has_leader or ("strong" in above.styles - below.styles and not runs_on):
            separators.append("\n")
        else:
            separators.append(" ")
    return separators


def _is_hyphenated(above: _Line, below: _Line) -> bool:
    return above.text.endswith("-") and above.text[-2:-1].isalpha() and below.text[0].islower()


def _continues(block: list[_Line], below: _Line) -> bool:
    """Whether a sentence goes on at the top of the next column, or after a line that a formula made tall."""
    above = block[-1]
    if not _alike(above, below) or "code" in above.styles | below.styles or not below.text[0].islower():
        return False
    is_full = above.right > max(line.right for line in block) - 4 * above.size and len(above.text) > 30
    is_near = above.y - below.y < 1.7 * above.size and not _NUMBERED.match(below.text)
    return is_near and is_full and not _SENTENCE_END.search(above.text)


def _block_style(block: list[_Line], body_size: float) -> str:
    first, length = block[0], sum(len(line.text) for line in block)
    if length > 160 or len(block) > 3 or first.has_leader or not re.search(r"[^\W\d]{2}", first.text):
        return ""
    ratio = first.size / body_size
    return "h1" if ratio > 1.55 else "h2" if ratio > 1.25 else "h3" if ratio > 1.12 else ""


def _are_labels(pair: list[tuple[_Line, str, float, str]]) -> bool:
    return len(pair) == 2 and all(len(line.text) < 5 and not style for line, style, _, _ in pair)


def reflow(runs: list[Run], label: str) -> Section:
    """`label` is the page's printed number, which the page mark shows and the text can do without."""
    lines = _lines_of(runs)
    for edge in (-1, 0):
        if len(lines) > 1 and lines[edge].text == label:
            del lines[edge]
    writer = Writer()
    if not lines:
        return writer.section()
    body_size = median_low(line.size for line in lines for _ in range(1 + len(line.text) // 10))
    page_text = " ".join(line.text for line in lines)
    blocks = _blocks_of(lines)
    styled: list[tuple[_Line, str, float, str]] = []
    for block, following in zip(blocks, [*blocks[1:], []], strict=True):
        style = _block_style(block, body_size)
        words = block[0].text.split()
        if not style and block is blocks[0] and len(block) == 1 and label in (words[0], words[-1]):
            style = "aside"
        after = [" "] * (len(block) - 1) if style else _separators(block)
        after.append(" " if following and _continues(block, following[0]) else GAP)
        margin = min(line.left for line in block)
        styled += [(line, style, margin, separator) for line, separator in zip(block, after, strict=True)]
    for index, (line, style, margin, separator) in enumerate(styled):
        pieces = line.pieces
        if "code" in line.styles and writer.at_line_start:
            indent = min(40, round((line.left - margin) / (0.55 * line.size)))
            writer.write(" " * indent, [("code", "")])
        # The labels of a figure would otherwise fill a screen, one to a paragraph.
        if separator == GAP and _are_labels(styled[index : index + 2]):
            separator = " "
        if separator == " ":
            below = styled[index + 1][0]
            if line.text.endswith("-") and line.text[-2:-1].isalpha():
                separator = ""
                compound = line.text.rpartition(" ")[2] + below.text.partition(" ")[0].rstrip(".,;:)")
                if _is_hyphenated(line, below) and compound not in page_text:
                    pieces = [*pieces[:-1], (pieces[-1][0].rstrip().removesuffix("-"), pieces[-1][1])]
            elif WIDE.match(line.text[-1]) and WIDE.match(below.text):
                separator = ""
        for text, styles in pieces:
            if text.startswith(" "):
                writer.separate(" ")
            writer.write(text.strip(), [(name, "") for name in ([style] if style else sorted(styles))])
            if text.endswith(" "):
                writer.separate(" ")
        if not separator:
            writer.pending = ""
        writer.separate(separator)
    return writer.section()
