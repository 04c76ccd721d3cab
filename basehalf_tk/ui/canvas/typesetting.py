"""Sets a preview's blocks into a box. A canvas cannot clip text or mix fonts in one item, so lines are
broken here."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from basehalf_tk.ui.fonts import Font, Fonts
from basehalf_tk.ui.text_index import displayable
from basehalf_tk.ui.theme import Tone
from basehalf_tk.workspace.previews import Block, Span

_SIZES = {"title": 1.25, "heading": 1.08}
# A run of text on one line: where it starts, the text, its font and its tone.
_Run = tuple[int, str, Font, Tone]


class Piece(NamedTuple):
    """`y` is the middle of its line. For a bar or a panel, `size` is its width and height from `x`, `y`."""

    kind: Literal["text", "icon", "bar", "panel"]
    x: int
    y: int
    content: str = ""
    font: Font | None = None
    tone: Tone = "text"
    size: tuple[int, int] = (0, 0)


def typeset(blocks: tuple[Block, ...], fonts: Fonts, size: int, width: int, height: int) -> list[Piece]:
    pieces: list[Piece] = []
    y = 0
    for block in blocks:
        if block.kind == "gap":
            y += size // 2 if y else 0
            continue
        block_size = round(size * _SIZES.get(block.kind, 1))
        pitch = round(block_size * (1.7 if block.icon and block.kind == "line" else 1.5))
        if y + pitch > height:
            break
        x = left = round(block.depth * size * 1.2)
        if block.kind == "rule":
            pieces.append(Piece("bar", 0, y + pitch // 2, size=(width, 1)))
        elif block.icon:
            pieces.append(
                Piece("icon", x, y + pitch // 2, block.icon, tone="faint", size=(size + 1, size + 1))
            )
            left += round(size * 1.6)
        elif block.marker:
            pieces.append(Piece("text", x, y + pitch // 2, block.marker, fonts.get(size), "faint"))
            left += max(size, fonts.get(size).measure(f"{block.marker} "))
        elif block.kind == "quote":
            left += size
        elif block.kind == "code":
            pieces.append(Piece("panel", -size // 3, y, size=(width + 2 * (size // 3), pitch)))
        most = 1 if block.kind in ("line", "code") else (height - y) // pitch
        lines = list(
            _lines(
                block.spans,
                fonts,
                block_size,
                max(size, width - left),
                most,
                wraps=block.kind not in ("line", "code"),
            )
        )
        if block.kind == "quote":
            pieces.append(Piece("bar", x, y, size=(max(1, size // 6), pitch * len(lines))))
        for line in lines:
            pieces += [
                Piece("text", left + at, y + pitch // 2, text, font, tone) for at, text, font, tone in line
            ]
            y += pitch
    return pieces


def _lines(
    spans: tuple[Span, ...], fonts: Fonts, size: int, width: int, most: int, *, wraps: bool
) -> Iterator[list[_Run]]:
    """At most that many lines, the last ending in an ellipsis if there was more."""
    line: list[_Run] = []
    x = 0
    for text, style in spans:
        is_code = "c" in style
        font = fonts.get(size - is_code, "b" in style and not is_code, "i" in style and not is_code, is_code)
        tone: Tone = "accent" if "l" in style else "muted" if "m" in style else "text"
        rest = displayable(text)
        while rest:
            count = font.fitting(rest, width - x)
            if count == len(rest):
                line.append((x, rest, font, tone))
                x += font.measure(rest)
                break
            if most == 1 or not wraps:
                yield [*line, (x, font.shorten(rest, width - x), font, tone)]
                return
            # At a space; failing that before the span, or in a long word or CJK where the line is full.
            space = rest.rfind(" ", 0, count + 1)
            cut = space if space >= 0 else 0 if line and rest[:1] < "\u2e80" else max(count, not line)
            yield [*line, (x, rest[:cut], font, tone)] if cut else line
            line, x, most, rest = [], 0, most - 1, rest[cut:].lstrip(" ")
    yield line
