"""What each part of a Markdown line is, for styling it while it is typed.

A full parser needs the whole note and does not say where the marks are. This reads one line, knowing only
whether a fence is open, so a keystroke costs the same in any size of note.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from basehalf_tk.workspace.links import find_links
from basehalf_tk.workspace.text.content import Point

_MAX_HEADER_LINES = 1000
_FENCE = re.compile(r"[ \t>]*+(?:[-*+] +|\d{1,9}[.)] +)?(`{3,}+(?!.*`)|~{3,}|\$\$(?=\s*$))")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|$)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})[ \t]*$")
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*+\1){2,}+[ \t]*$")
_TABLE_RULE = re.compile(r"[ \t|:]*+-[-|: \t]*+$")
_HEADER_KEY = re.compile(r"[ \t]*+(?:- +|[^\s:#=][^:=]{0,200}+[:=](?=\s|$))")
CELL_BAR = re.compile(r"(?<!\\)\|")
_PREFIX = re.compile(
    r"(?P<quote>(?: {0,3}> ?)*+)(?P<indent>[ \t]*+)"
    r"(?:(?P<bullet>[-*+]|(?P<number>\d{1,9})[.)])(?P<gap>[ \t]+)(?P<task>\[[ xX]\](?: |$))?)?"
)
_INLINE = re.compile(
    r"(?P<escape>\\[!-/:-@\[-`{-~])"
    r"|(?P<ticks>`++)(?P<code>.{1,1000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<comment><!--.{0,1000}?-->|%%.{1,1000}?%%|</?[a-zA-Z][a-zA-Z0-9]*+(?: [^<>]{0,500}+)?/?>)"
    r"|!?\[\[(?P<wiki>[^\[\]|]{1,500}+)(?:\|(?P<alias>[^\[\]]{0,500}+))?\]\]"
    r"|(?P<footnote>\[\^[^\]\s]{1,50}\]|(?<=> )\[![a-zA-Z-]{1,30}\])"
    r"|!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,500}+)\]"
    r"(?:\( *+(?P<target><[^<>]{0,2000}+>|(?:[^\s()]|\([^\s()]{0,200}+\)){0,2000}+)[^()]{0,500}+\)"
    r"|\[(?P<reference>[^\[\]]{0,200}+)\])"
    r"|(?P<url>(?<!\w)(?:https?://|mailto:)(?:[^\s<>()]|\([^\s<>()]{0,200}+\)){1,2000}(?<![.,:;!?'\"*_~\]]))"
    r"|(?P<math>(?<![\w$])\$(?=[^\s\d])[^$]{1,500}+(?<=\S)\$(?!\d))"
    r"|(?P<tag>(?<!\S)#[^\W\d][\w/-]*+)"
    r"|(?P<run>\*++|_++|~~|==)"
)
_EMPHASIS = {"*": "italic", "_": "italic", "**": "bold", "__": "bold", "~~": "struck", "==": "marked"}
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}][^\s{_CJK}]*+")


class Span(NamedTuple):
    start: int
    end: int
    style: str


class Line(NamedTuple):
    """`hang` is how many characters the line's wrapped parts are indented by."""

    block: str
    spans: list[Span]
    hang: int = 0


class Blocks:
    """The role that its neighbours give each line: remembered, and worked out only as far down as asked."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._fence_before = [""]
        self._header_length: int | None = None

    def forget_from(self, line: int) -> None:
        del self._fence_before[line + 1 :]
        if line <= _MAX_HEADER_LINES:
            before, self._header_length = self._header_length, None
            if before is not None and before != self.header_length:
                del self._fence_before[1:]

    @property
    def header_length(self) -> int:
        """How many lines the frontmatter has, with its fences."""
        if self._header_length is None:
            closers = {"---": ("---", "..."), "+++": ("+++",)}.get(self._lines[0].rstrip())
            rest = enumerate(self._lines[1:_MAX_HEADER_LINES], 2) if closers else ()
            self._header_length = next((n for n, line in rest if line.rstrip() in (closers or ())), 0)
        return self._header_length

    def role(self, number: int) -> str:
        lines, header = self._lines, self.header_length
        if number < header:
            return "header-fence" if number in (0, header - 1) else "header"
        before, after = self._fence_at(number), self._fence_at(number + 1)
        if before or after:
            return "code" if before and after else "fence"
        line = lines[number]
        following = lines[number + 1] if number + 1 < len(lines) else ""
        if "|" in line:
            if _is_table_rule(line):
                return "table-rule"
            if _is_table_rule(following):
                return "table-head"
            if line.lstrip().startswith("|") or self._is_under_table_rule(number):
                return "table"
        if _UNDERLINE.match(following) and _is_plain(line):
            return "h1" if "=" in following else "h2"
        if _UNDERLINE.match(line) and number > header and _is_plain(lines[number - 1]):
            return "underline"
        return ""

    def _is_under_table_rule(self, number: int) -> bool:
        for line in reversed(self._lines[max(0, number - 100) : number]):
            if "|" not in line or _is_table_rule(line):
                return "|" in line
        return False

    def _fence_at(self, number: int) -> str:
        known, header = self._fence_before, self.header_length
        fence = known[-1]
        for at, line in enumerate(self._lines[len(known) - 1 : number], len(known) - 1):
            if (
                at >= header
                and ("```" in line or "~~~" in line or "$$" in line)
                and (hit := _FENCE.match(line))
            ):
                if not fence:
                    fence = hit[1]
                elif hit[1].startswith(fence) and not line[hit.end() :].strip():
                    fence = ""
            known.append(fence)
        return known[number]

    def headings(self) -> Iterator[tuple[int, int, str]]:
        """Each heading's line, level and words."""
        lines = self._lines
        for number, line in enumerate(lines):
            if (hit := _HEADING.match(line)) and not self.role(number):
                yield number, len(hit[1]), plain_text(line[hit.end() :]).rstrip("# \t")
            elif number and _UNDERLINE.match(line) and (role := self.role(number - 1)) in ("h1", "h2"):
                yield number - 1, int(role[1]), plain_text(lines[number - 1]).strip()


def _is_table_rule(line: str) -> bool:
    return "|" in line and bool(_TABLE_RULE.match(line))


def _is_plain(line: str) -> bool:
    prefix = prefix_of(line)
    is_special = _HEADING.match(line) or _UNDERLINE.match(line) or _FENCE.match(line) or line.startswith("|")
    return bool(line.strip()) and not (prefix[0] or is_special)


def prefix_of(line: str) -> re.Match[str]:
    """The quote marks, indent, bullet and task box that a line starts with, any of which may be absent."""
    hit = _PREFIX.match(line)
    assert hit is not None
    return hit


def read_line(text: str, role: str) -> Line:
    if role == "code":
        return Line(role, [])
    if role in ("fence", "header-fence", "table-rule", "underline") or (not role and _RULE.match(text)):
        return Line(role or "rule", [Span(0, len(text), "mark")])
    if role == "header":
        start = key.end() if (key := _HEADER_KEY.match(text)) else 0
        links = [hit for hit in _INLINE.finditer(text, start) if hit["wiki"] or hit["url"]]
        return Line(
            role, [Span(0, start, "mark"), *(span for hit in links for span in _inline(text, *hit.span()))]
        )
    if role.startswith("table"):
        bars = [Span(*bar.span(), "mark") for bar in CELL_BAR.finditer(text)]
        return Line(role, bars + _inline(text, 0, len(text)))
    if heading := _HEADING.match(text):
        start = heading.end()
        return Line(f"h{len(heading[1])}", [Span(0, start, "mark"), *_inline(text, start, len(text))])
    prefix = prefix_of(text)
    block = role or ("quote" if prefix["quote"] else "item" if prefix["bullet"] else "")
    return Line(
        block, [*_prefix_spans(prefix, len(text)), *_inline(text, prefix.end(), len(text))], prefix.end()
    )


def _prefix_spans(prefix: re.Match[str], length: int) -> Iterator[Span]:
    if prefix["quote"]:
        yield Span(*prefix.span("quote"), "mark")
    if prefix["number"]:
        yield Span(*prefix.span("bullet"), "number")
    elif prefix["bullet"] and not prefix["task"]:
        yield Span(prefix.start("bullet"), prefix.start("gap") + 1, "bullet")
    if prefix["task"]:
        yield Span(prefix.start("task" if prefix["number"] else "bullet"), prefix.start("task") + 3, "task")
        if prefix["task"][1] != " ":
            yield Span(prefix.end(), length, "done")


def _inline(text: str, start: int, end: int) -> list[Span]:
    spans: list[Span] = []
    opened: dict[str, list[int]] = {mark: [] for mark in _EMPHASIS}

    def enclose(outer: tuple[int, int], inner: tuple[int, int], style: str) -> None:
        spans.extend(
            (Span(outer[0], inner[0], "mark"), Span(*inner, style), Span(inner[1], outer[1], "mark"))
        )

    for hit in _INLINE.finditer(text, start, end):
        first, last = hit.span()
        if run := hit["run"]:
            before, after = text[first - 1] if first else " ", text[last : last + 1] or " "
            closes = not before.isspace() and not (run[0] == "_" and after.isalnum())
            opens = not after.isspace() and not (run[0] == "_" and before.isalnum())
            while closes and (marks := [m for m in opened if opened[m] and text.startswith(m, first, last)]):
                mark = max(marks, key=lambda mark: opened[mark][-1])
                if len(mark) == 1 and last - first == 2 and opens:
                    break
                at = opened[mark].pop()
                enclose((at, first + len(mark)), (at + len(mark), first), _EMPHASIS[mark])
                first += len(mark)
            while opens and first < last:
                mark = text[first : first + 2 - (last - first) % 2]
                opened[mark].append(first)
                first += len(mark)
        elif hit["escape"]:
            spans.append(Span(first, first + 1, "mark"))
        elif hit["code"]:
            enclose(hit.span(), hit.span("code"), "code")
        elif hit["wiki"]:
            enclose(hit.span(), hit.span("alias" if hit["alias"] else "wiki"), "link")
        elif hit["label"] is not None:
            enclose(hit.span(), hit.span("label"), "link")
            spans += _inline(text, *hit.span("label"))
        else:
            style = "link" if hit["url"] else "mark" if hit["comment"] else "code" if hit["math"] else "tag"
            spans.append(Span(first, last, style))
    return spans


def plain_text(text: str) -> str:
    """One line without its marks."""
    marks = {
        at for start, end, style in _inline(text, 0, len(text)) if style == "mark" for at in range(start, end)
    }
    return "".join(letter for at, letter in enumerate(text) if at not in marks)


def link_at(lines: list[str], point: Point) -> tuple[str, bool] | None:
    """The target of the link at a point, and whether it is a wikilink. Bare addresses count."""
    text, at = lines[point[0]], point[1]
    for link in find_links(text):
        if link.start <= at <= link.end:
            return link.target, link.is_wiki
    for hit in _INLINE.finditer(text):
        if hit.start() <= at <= hit.end() and hit["url"]:
            return hit["url"], False
        if hit.start() <= at <= hit.end() and hit["reference"] is not None:
            start = f"[{hit['reference'] or hit['label']}]:".lower()
            definitions = (line for line in lines if line.lstrip().lower().startswith(start))
            return next(((link.target, False) for line in definitions for link in find_links(line)), None)
    return None


def count_words(text: str) -> int:
    """Marks alone are not words, and each Chinese or Japanese character is one."""
    return len(_WORD.findall(text))
