"""Styles the Markdown that is in view, and restyles only the lines that changed."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from basehalf_tk.ui.editor.area import LONGEST_LINE, TextArea
from basehalf_tk.ui.editor.look import HEADINGS, MONO_BLOCKS, Look
from basehalf_tk.ui.tasks import while_alive
from basehalf_tk.ui.theme import blend
from basehalf_tk.workspace.text.content import Edit
from basehalf_tk.workspace.text.markdown import Blocks, Line, read_line

# Lines styled beyond those in view, so that scrolling does not show them bare.
_AHEAD, _LONGEST_AHEAD = 50, 1500
_MOST_SPANS = 450
_FONT_STYLES = ("bold", "italic", "code", "bullet")
_UNTAG = "{area tags first last} {foreach tag $tags {$area tag remove $tag $first $last}}"


class Styled(NamedTuple):
    text: str
    role: str
    line: Line


class Styler:
    def __init__(self, area: TextArea, look: Look, blocks: Blocks, room_below: Callable[[str], int]) -> None:
        """`room_below` gives the pixels to leave under a line for its pictures."""
        self._area = area
        self._look = look
        self._blocks = blocks
        self._room_below = room_below
        self._styled: list[Styled | None] = [None] * len(area.buffer.lines)
        self._tags: set[str] = set()
        while_alive(area, area.buffer.edited.connect(self._on_edited))

    def line(self, number: int) -> Line:
        """How a line is styled, styling it first if need be."""
        text, role, styled = self._area.buffer.lines[number], self._blocks.role(number), self._styled[number]
        if styled is None or styled.role != role or styled.text != text:
            line = read_line(text, role) if len(text) <= LONGEST_LINE else Line("", [])
            del line.spans[_MOST_SPANS:]
            styled = self._styled[number] = Styled(text, role, line)
            self._apply(number, text, line)
        return styled.line

    def refresh(self, ahead: int = _AHEAD) -> None:
        visible = self._area.visible_lines()
        for number in range(max(0, visible.start - ahead), min(len(self._styled), visible.stop + ahead)):
            if number in visible or len(self._area.buffer.lines[number]) <= _LONGEST_AHEAD:
                self.line(number)

    def forget(self, part: str = "") -> None:
        """Has the lines that contain `part` styled again."""
        self._styled = [styled if styled and part not in styled.text else None for styled in self._styled]

    def repaint(self) -> None:
        """For a new theme or text size."""
        look, colours, em = self._look, self._look.theme.colours, self._look.em
        if self._tags:
            self._area.tag_delete(*self._tags)
            self._tags.clear()
        self.forget()
        shade = blend(colours.surface, colours.raised, 0.75)
        box = {"background": shade, "lmargincolor": shade, "rmargincolor": shade}
        box |= dict.fromkeys(("lmargin1", "lmargin2", "rmargin"), str(em(0.9)))
        tight = dict.fromkeys(("spacing1", "spacing3"), em(0.14))
        # Each overrides those before it.
        styles: dict[str, dict[str, object]] = {
            **{
                block: {"spacing1": em(0.3 if look.is_compact else 0.6), "spacing2": em(0.1)}
                for block in HEADINGS
            },
            **{block: {**tight} for block in MONO_BLOCKS},
            "header": {**tight, "foreground": colours.muted},
            "code": {**box, **tight},
            "fence": {**box, "spacing1": em(0.3), "spacing3": em(0.3)},
            "quote": {"foreground": colours.muted},
            "span:code": {"background": colours.raised},
            "span:marked": {"background": colours.highlight},
            "span:struck": {"overstrike": True, "foreground": colours.muted},
            "span:link": {"foreground": colours.accent},
            "span:tag": {"foreground": colours.accent},
            "span:done": {"overstrike": True, "foreground": colours.faint},
            "span:bullet": {"foreground": colours.muted},
            "span:number": {"foreground": colours.muted},
            "span:task": {"foreground": colours.muted},
            "span:mark": {"foreground": blend(colours.surface, colours.faint, 0.85)},
        }
        for name, options in reversed(styles.items()):
            self._define(name, **options, **({"font": look.font(name)} if ":" not in name else {}))
            self._area.tag_lower(name)

    def _define(self, name: str, **options: object) -> str:
        if name not in self._tags:
            self._tags.add(name)
            self._area.tag_configure(name, options)
        return name

    def _on_edited(self, edit: Edit) -> None:
        first = edit.start[0]
        self._styled[first : edit.end[0] + 1] = [None] * (edit.new_end[0] - first + 1)

    def _apply(self, number: int, text: str, line: Line) -> None:
        area, look = self._area, self._look
        whole = f"{number + 1}.0", f"{number + 2}.0"
        area.tk.call("apply", _UNTAG, str(area), tuple(self._tags), *whole)
        tags = [line.block] if line.block in self._tags else []
        if line.hang:
            tags.append(self._indent_tag(text[: line.hang], line.block))
        if line.block not in ("code", "header") and (room := self._room_below(text)):
            tags.append(self._define(f"room:{room}", spacing3=room))
        elif line.block == "header-fence" and number:
            tags.append(self._define("after-header", spacing3=look.em(0.6)))
        for tag in tags:
            area.raw("tag", "add", tag, *whole)
        ranges: dict[str, list[str]] = {}

        def add(tag: str, start: int, end: int) -> None:
            ranges.setdefault(tag, []).extend(
                f"{number + 1}.{at}" if text.isascii() else area.index_at((number, at)) for at in (start, end)
            )

        for start, end, style in line.spans:
            if style == "task":  # So that ticking it moves nothing.
                font = look.font(mono=True)
                add(self._define(f"font:{font}", font=font), end - 2, end - 1)
            if f"span:{style}" in self._tags:
                add(f"span:{style}", start, end)
        # Tk's fonts do not combine, so each run gets the one font that all its styles make.
        fonts = [span for span in line.spans if span.style in _FONT_STYLES]
        for start, end in pairwise(sorted({edge for span in fonts for edge in span[:2]})):
            if styles := {span.style for span in fonts if span.start <= start < span.end}:
                is_mono = "code" in styles or "bullet" in styles
                font = look.font(line.block, bold="bold" in styles, italic="italic" in styles, mono=is_mono)
                add(self._define(f"font:{font}", font=font), start, end)
        if line.block in HEADINGS and line.spans and text.lstrip().startswith("#"):
            font = look.font()
            add(self._define(f"font:{font}", font=font), *line.spans[0][:2])
        for tag, indexes in ranges.items():
            area.raw("tag", "add", tag, *indexes)

    def _indent_tag(self, prefix: str, block: str) -> str:
        """Wrapped lines start under the item's text. Nesting is widened, as spaces are too narrow."""
        look, font = self._look, self._look.font()
        first = look.em(0.9) if block == "quote" else 0
        if block == "item":
            first = look.em(0.4) + look.em(0.35) * (len(prefix) - len(prefix.lstrip(" ")))
        tab, hang = look.em(1.6), first
        for number, part in enumerate(re.split(r"(\t|[-*+] (?!\[)|(?<=\[).)", prefix)):
            if part == "\t":
                hang += tab - hang % tab
            else:
                hang += (look.font(mono=True) if number % 2 else font).measure(part)
        hang = min(hang, look.em(14))
        return self._define(f"indent:{first}:{hang}", lmargin1=first, lmargin2=hang)
