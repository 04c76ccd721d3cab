"""The beginning of a note, a text file or a folder, as the few styled lines that fit on a card.

This reads Markdown line by line and approximately: a full parser would cost more to import than the
whole first screen takes to draw.
"""

import re
from typing import Literal, NamedTuple

from basehalf_tk.system.errors import reason_of
from basehalf_tk.system.files import describe_size, read_regular
from basehalf_tk.workspace.items import Item, card_order, list_folder
from basehalf_tk.workspace.paths import stem_of, suffix_of
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.text.decoding import decode_text

READ_BYTES = 6_000
MOST_BLOCKS = 80
_PROSE_SUFFIXES = (".txt", ".text", ".rst", ".org", ".adoc")

_HEADER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_ITEM = re.compile(r"([ \t]*)(?:[-*+]|(\d{1,9})[.)]) +(?:\[([ xX])\] +)?(.*)")
_RULE = re.compile(r"([-*_])( *\1){2,}")
_INLINE = re.compile(
    r"\\(?P<escaped>[^\w\s])|`(?P<code>[^`]+)`"
    r"|!?\[\[(?:[^\[\]|]*\|)?(?P<wikilink>[^\[\]]+)\]\]|!?\[(?P<link>[^\[\]]*)\]\([^()]*\)"
    r"|(?:\*\*|(?<!\w)__)(?P<bold>\S.{0,400}?)(?:\*\*|__(?!\w))"
    r"|\*(?P<italic>[^*\s][^*]*)\*|(?<!\w)_(?P<underscored>[^_\s][^_]*)_(?!\w)"
    r"|(?:~~|==)(?P<plain>[^\s=~][^=~]*)(?:~~|==)|</?[a-z]+(?: [^<>]*)?/?>|<!--.*?-->"
)


class Span(NamedTuple):
    text: str
    # Letters: bold, italic, code, link, muted.
    style: str = ""


class Block(NamedTuple):
    kind: Literal["text", "title", "heading", "quote", "item", "code", "line", "rule", "gap"]
    spans: tuple[Span, ...] = ()
    depth: int = 0
    # What stands before it: a bullet or a number, or an icon's name.
    marker: str = ""
    icon: str = ""


class Preview(NamedTuple):
    blocks: tuple[Block, ...] = ()
    # A PNG, in place of blocks.
    picture: bytes = b""
    # Shown large when there is neither.
    icon: str = ""
    caption: str = ""


def preview_of(workspace: Workspace, item: Item, secret_patterns: tuple[str, ...] = ()) -> Preview:
    file = workspace.file(item.path)
    try:
        if item.is_folder:
            return _folder_preview(list_folder(workspace, item.path))
        if item.kind == "draft":
            return Preview(icon="draft", caption="Draft")
        if workspace.is_secret(item.path, secret_patterns):
            return Preview(icon="lock", caption="Looks secret, so not shown")
        size = file.stat().st_size
        is_textual = item.kind in ("note", "file")
        text = (
            decode_text(read_regular(file, READ_BYTES, cut=True), cut=size > READ_BYTES)
            if is_textual
            else None
        )
    except OSError as error:
        return Preview(icon="warning", caption=reason_of(error))
    if text is None:
        label = suffix_of(item.path)[1:].upper() or "File"
        return Preview(icon=item.kind, caption=f"{label} · {describe_size(size)}")
    if item.kind == "note":
        blocks = markdown_blocks(text)
        # The card's header already says it.
        if len(blocks) > 2 and blocks[0].spans == (Span(stem_of(item.path), "b"),):
            del blocks[0]
    elif suffix_of(item.path) in _PROSE_SUFFIXES:
        blocks = [Block("text", (Span(line),)) if line.strip() else Block("gap") for line in text.split("\n")]
    else:
        blocks = [Block("line", (Span(line[:240].expandtabs(4), "c"),)) for line in text.split("\n")]
    if not text.strip() or not blocks:
        blocks = [Block("text", (Span("Empty", "m"),))]
    return Preview(tuple(blocks[:MOST_BLOCKS]))


def _folder_preview(items: list[Item]) -> Preview:
    if not items:
        return Preview(icon="folder", caption="Empty")
    shown = sorted(items[:500], key=card_order)[:40]
    names = (stem_of(item.path) if item.kind == "note" else item.name for item in shown)
    blocks = (Block("line", (Span(name),), icon=item.kind) for name, item in zip(names, shown, strict=True))
    return Preview(tuple(blocks), caption=f"{len(items):,} item{'s' * (len(items) != 1)}")


def markdown_blocks(text: str) -> list[Block]:
    header = _HEADER.match(text)
    blocks: list[Block] = []
    fence = ""
    for raw in text[header.end() if header else 0 :].split("\n")[: 2 * MOST_BLOCKS]:
        line = raw.strip()
        if fence or line.startswith(("```", "~~~")):
            if fence and not line.startswith(fence):
                blocks.append(Block("code", (Span(raw[:240].expandtabs(4), "c"),)))
            else:
                fence = "" if fence else line[:3]
        elif not line:
            if blocks and blocks[-1].kind != "gap":
                blocks.append(Block("gap"))
        elif block := _block_of(raw, line[:1500]):
            # A hard-wrapped paragraph flows again at the card's width.
            if block.kind == "text" and blocks and blocks[-1].kind in ("text", "item"):
                blocks[-1] = blocks[-1]._replace(spans=(*blocks[-1].spans, Span(" "), *block.spans))
            else:
                blocks.append(block)
    # Many notes are little more than their properties.
    if header and sum(len(span.text) for block in blocks for span in block.spans) < 80:
        return [*_properties(header[2]), Block("gap"), *blocks] if header[2].strip() else blocks
    return blocks


def _block_of(raw: str, line: str) -> Block | None:
    if heading := _HEADING.fullmatch(line):
        return Block("title" if len(heading[1]) == 1 else "heading", spans_of(heading[2].rstrip("# "), "b"))
    if _RULE.fullmatch(line):
        return Block("rule")
    if item := _ITEM.match(raw[:1500]):
        indent, number, task, rest = item.groups()
        depth = min(4, len(indent.expandtabs(2)) // 2)
        if task:
            is_done = task != " "
            return Block(
                "item", spans_of(rest, "m" * is_done), depth, icon="box-checked" if is_done else "box"
            )
        return Block("item", spans_of(rest), depth, marker=f"{number}." if number else "•")
    if line.startswith(">"):
        return Block("quote", spans_of(line.lstrip("> "), "m"))
    if line.startswith("|"):
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        return Block("line", spans_of("  ·  ".join(cells))) if line.strip("|-: ") else None
    spans = spans_of(line)
    return Block("text", spans) if spans else None


def spans_of(text: str, style: str = "") -> tuple[Span, ...]:
    spans: list[Span] = []
    at = 0
    for found in _INLINE.finditer(text):
        spans.append(Span(text[at : found.start()], style))
        at, kind = found.end(), found.lastgroup
        if kind in ("escaped", "code", "wikilink"):
            spans.append(Span(found[kind], style + {"code": "c", "wikilink": "l"}.get(kind, "")))
        elif kind and len(style) < 4:
            added = {"link": "l", "bold": "b", "plain": " "}.get(kind, "i")
            spans += spans_of(found[kind] or "picture", style + added)
    spans.append(Span(text[at:], style))
    return tuple(span for span in spans if span.text)


def _properties(header: str) -> list[Block]:
    values: dict[str, list[str]] = {}
    key = ""
    for line in header.split("\n"):
        if pair := re.match(r"([\w -]+?) *[:=](.*)", line) if not line.startswith((" ", "-")) else None:
            key, line = pair[1], pair[2]
        value = line.strip().removeprefix("- ").strip("\"' ")
        # The canvas shows connections itself.
        if key not in ("", "upstream") and value not in ("", "[]"):
            values.setdefault(key, []).append(value[:200])
    return [
        Block("line", (Span(f"{key}  ", "m"), *spans_of(", ".join(found)))) for key, found in values.items()
    ]
