"""Turns one XHTML file of a book into styled text. Nothing in it is run, expanded or fetched."""

import posixpath
import re
from collections.abc import Callable, Iterator
from html.entities import html5
from typing import Any
from urllib.parse import unquote

from lxml import etree

from basehalf_tk.documents.content import GAP, Place, Section, Writer, one_line

Styles = tuple[tuple[str, str], ...]
# The styles that a style sheet gives to `tag`, `.class` or `tag.class`.
Rules = dict[str, list[str]]

_UNREAD = {"head", "script", "style", "template", "rp", "rt", "iframe", "title", "desc", "annotation"}
_PARAGRAPHS = {
    *("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "section", "article", "aside", "header"),
    *("footer", "figure", "figcaption", "table", "hr", "dl", "ul", "ol", "nav", "address", "hgroup"),
}
_LINES = {"div", "li", "tr", "dt", "dd", "caption", "summary"}
_STYLES = {
    **dict.fromkeys(("em", "i", "cite", "dfn", "var"), "emphasis"),
    **dict.fromkeys(("strong", "b", "th", "dt"), "strong"),
    **dict.fromkeys(("code", "pre", "tt", "kbd", "samp"), "code"),
    **dict.fromkeys(("h3", "h4", "h5", "h6"), "h3"),
    **dict.fromkeys(("blockquote", "dd"), "quote"),
    "h1": "h1",
    "h2": "h2",
    "sup": "raised",
    "sub": "lowered",
    "figcaption": "aside",
}
_DECLARATIONS = {
    "emphasis": re.compile(r"font-style\s*:\s*(italic|oblique)"),
    "strong": re.compile(r"font-weight\s*:\s*(bold|[6-9]00)"),
    "aside": re.compile(r"float\s*:\s*right"),
}
_WHITE = re.compile("[ \t\r\n\f\u2028\u2029]+")
_ENTITY = re.compile(rb"&([A-Za-z][A-Za-z0-9]{1,31};)")
_SELF_CLOSED = re.compile(rb"<(script|title|style|textarea|iframe|a)\b([^<>]*)/>")
_PICTURES = ("img", "image")
# A block with more text than this wraps, and needs a gap to be told from the next.
_VERSE_LENGTH = 110


def parse(data: bytes) -> Any:
    """The root element. Entities that the file declares for itself are left out."""

    def numeric(entity: re.Match[bytes]) -> bytes:
        return b"".join(b"&#%d;" % ord(mark) for mark in html5.get(entity[1].decode(), "")) or entity[0]

    try:
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
        return etree.fromstring(_ENTITY.sub(numeric, data).lstrip(), parser)
    except etree.XMLSyntaxError:
        is_utf8 = data.decode("utf-8", "ignore").encode() == data
        parser = etree.HTMLParser(no_network=True, encoding="utf-8" if is_utf8 else None)
        root = etree.fromstring(_SELF_CLOSED.sub(rb"<\1\2></\1>", data) or b" ", parser)
        return etree.Element("html") if root is None else root


def name_of(element: Any) -> str:
    """Without its namespace. Empty for a comment or an entity."""
    return element.tag.rpartition("}")[2].rpartition(":")[2].lower() if isinstance(element.tag, str) else ""


def resolve(base: str, address: str) -> str:
    """A link as `file#fragment` inside the archive; empty if it leads anywhere else."""
    if re.match(r"[A-Za-z][\w+.-]*:|//", address := address.strip()):
        return ""
    file, _, fragment = map(unquote, address.partition("#"))
    file = posixpath.normpath(posixpath.join(posixpath.dirname(base), file)).lstrip("/") if file else base
    return f"{file}#{fragment}"


def _is_read(element: Any, name: str) -> bool:
    return bool(name) and name not in _UNREAD and element.get("hidden") is None


def _anchors_of(element: Any) -> list[str]:
    return [anchor for anchor in (element.get("id"), element.get("name")) if anchor]


def anchor_ranks(root: Any) -> dict[str, int]:
    """For each anchor, how many pieces of content precede it. Equal ranks are the same place."""
    ranks, rank = {"": 0}, 0

    def visit(element: Any) -> None:
        nonlocal rank
        if _is_read(element, name := name_of(element)):
            for anchor in _anchors_of(element):
                ranks.setdefault(anchor, rank)
            rank += name in _PICTURES or bool((element.text or "").strip())
            for child in element:
                visit(child)
        rank += bool((element.tail or "").strip())

    visit(root)
    return ranks


def read_rules(root: Any, file: str, read: Callable[[str], bytes]) -> Rules:
    """Many books mark emphasis only with a class, so the simplest rules are followed."""
    rules: Rules = {}
    for sheet in _style_sheets(root, file, read):
        for rule in re.sub(r"/\*.*?(\*/|\Z)", "", sheet, flags=re.DOTALL).split("}"):
            selectors, _, body = rule.rpartition("{")
            if styles := _declared(body):
                for selector in selectors.rpartition(";")[2].split(","):
                    rules.setdefault(selector.strip(), []).extend(styles)
    return rules


def _style_sheets(root: Any, file: str, read: Callable[[str], bytes]) -> Iterator[str]:
    for element in root.iter("{*}link", "{*}style"):
        if name_of(element) == "style":
            yield element.text or ""
        elif element.get("rel") == "stylesheet":
            yield read(resolve(file, element.get("href", "")).rpartition("#")[0]).decode("utf-8", "replace")


def _declared(declarations: str) -> list[str]:
    return [style for style, pattern in _DECLARATIONS.items() if pattern.search(declarations)]


class Typesetter:
    """`sections` is the file's text, cut at each of `cuts`. `places` has every anchor in it."""

    def __init__(self, root: Any, file: str, cuts: list[str], rules: Rules) -> None:
        self.places: dict[str, Place] = {}
        self._file, self._cuts, self._rules = file, set(cuts), rules
        self._writers = [Writer()]
        self._counters: list[int | None] = []
        self._marker = ""
        self._visit(root, (), preformatted=False)
        self.sections: list[Section] = [writer.section() for writer in self._writers]

    def _visit(self, element: Any, styles: Styles, *, preformatted: bool) -> None:
        name = name_of(element)
        if not _is_read(element, name):
            return
        separator = self._separator(element, name)
        self._separate(separator)
        for anchor in _anchors_of(element):
            if anchor not in self.places:
                if anchor in self._cuts:
                    self._writers.append(Writer())
                writer = self._writers[-1]
                self.places[anchor] = Place(len(self._writers) - 1, writer.length + len(writer.pending))
        added = self._styles_of(element, name)
        styles = tuple(dict.fromkeys((*styles, *added)))
        if ("aside", "") in added:
            self._separate(" ")
        is_list = name in ("ul", "ol")
        if is_list:
            start = element.get("start", "1")
            self._counters.append(
                None if name == "ul" else int(start) if re.fullmatch("[0-9]{1,9}", start) else 1
            )
        elif name == "li":
            styles = self._start_item(styles)
        elif name == "br":
            self._separate(GAP if self._writers[-1].pending == "\n" else "\n")
        elif name in ("td", "th") and not self._writers[-1].at_line_start:
            self._write(" | ", (("aside", ""),), preformatted=False)
        elif name in _PICTURES:
            self._picture(element, styles)
        preformatted = preformatted or name == "pre"
        self._write(element.text, styles, preformatted=preformatted)
        for child in element:
            self._visit(child, styles, preformatted=preformatted)
            self._write(child.tail, styles, preformatted=preformatted)
        if is_list:
            self._counters.pop()
        elif name == "li":
            self._marker = ""
        self._separate(separator)

    def _separator(self, element: Any, name: str) -> str:
        if self._counters and name in ("ul", "ol", "p"):
            return "\n"
        if name == "div" and (
            any(name_of(child) == "div" for child in element)
            or len(_WHITE.sub(" ", "".join(element.itertext()))) > _VERSE_LENGTH
        ):
            return GAP
        return GAP if name in _PARAGRAPHS else "\n" if name in _LINES else ""

    def _styles_of(self, element: Any, name: str) -> list[tuple[str, str]]:
        names = [_STYLES[name]] if name in _STYLES else []
        for kind in element.get("class", "").split():
            names += self._rules.get(f".{kind}", []) + self._rules.get(f"{name}.{kind}", [])
        if inline := element.get("style"):
            names += _declared(inline)
        styles = [(style, "") for style in names]
        if name == "a" and element.get("href") and (target := resolve(self._file, element.get("href"))):
            styles.append(("link", target))
        return styles

    def _start_item(self, styles: Styles) -> Styles:
        number = self._counters[-1] if self._counters else None
        self._marker = "• " if number is None else f"{number}. "
        if number is not None:
            self._counters[-1] = number + 1
        depth = min(max(len(self._counters), 1), 4)
        return (*(style for style in styles if not style[0].startswith("item")), (f"item{depth}", ""))

    def _picture(self, element: Any, styles: Styles) -> None:
        names = ("src", "{http://www.w3.org/1999/xlink}href", "xlink:href", "href")
        address = next(filter(None, map(element.get, names)), "")
        description = one_line(element.get("alt"))
        if len(description) == 1:  # A decorated initial, or a letter that fonts lack.
            self._write(description, styles, preformatted=False)
            return
        self._separate(GAP)
        target = resolve(self._file, address).rpartition("#")[0] if address else ""
        self._writers[-1].write(
            f"[Picture: {description}]" if description else "[Picture]", [("picture", target)]
        )
        self._separate(GAP)

    def _separate(self, separator: str) -> None:
        self._writers[-1].separate(separator)

    def _write(self, text: str | None, styles: Styles, *, preformatted: bool) -> None:
        if not text:
            return
        writer = self._writers[-1]
        if preformatted:
            for index, line in enumerate(text.expandtabs(4).split("\n")):
                if index:
                    writer.separate(GAP if "\n" in writer.pending else "\n")
                writer.write(line, styles)
            return
        text = _WHITE.sub(" ", text.replace("\xad", ""))
        if text.startswith(" "):
            writer.separate(" ")
        if text.strip() or not writer.at_line_start:
            if self._marker and text.strip():
                writer.write(self._marker, [style for style in styles if style[0].startswith("item")])
                self._marker = ""
            writer.write(text.strip(" "), styles)
        if text.endswith(" "):
            writer.separate(" ")
