"""Bullets, task boxes, quote bars, rules and pictures, laid over the text.

Embedded in it they would count as characters, and the widget's positions would no longer be the file's.
"""

import tkinter as tk
from collections.abc import Callable
from functools import partial

from basehalf_tk.ui.editor.area import TextArea
from basehalf_tk.ui.editor.look import Look
from basehalf_tk.ui.editor.pictures import Pictures
from basehalf_tk.ui.editor.styling import Styler
from basehalf_tk.workspace.text.formatting import toggle_task

Box = tuple[int, int, int, int]
_PICTURE_GAP_EMS = 0.5


class Overlays:
    def __init__(
        self,
        area: TextArea,
        look: Look,
        styler: Styler,
        pictures: Pictures,
        adopt: Callable[[tk.Misc], object],
    ) -> None:
        """`adopt` gives a new overlay the area's own response to the wheel."""
        self._area = area
        self._look = look
        self._styler = styler
        self._pictures = pictures
        self._adopt = adopt
        self._labels: list[tk.Label] = []
        self._drawn: list[tuple[Box, str, str]] = []
        self._clicks: list[Callable[[], object]] = []
        self._images: dict[bytes, tk.PhotoImage] = {}

    def refresh(self) -> None:
        area, theme = self._area, self._look.theme
        wanted: list[tuple[Box, str, str]] = []
        self._clicks = []
        images, self._images = self._images, {}
        left, right = int(area["padx"]), area.winfo_width() - int(area["padx"])

        def show(box: Box, colour: str, image: object, click: Callable[[], object]) -> None:
            wanted.append((box, colour, str(image)))
            self._clicks.append(click)

        for number in area.visible_lines():
            line, text = self._styler.line(number), area.buffer.lines[number]
            to_line_end = partial(self._place_caret, number)
            if line.block == "quote":
                top, bottom = self._extent(number)
                show((left, top, theme.px(3), bottom - top), theme.colours.strong_border, "", to_line_end)
            elif line.block == "rule" and (end := area.bbox(f"{number + 1}.end")):
                x = end[0] + self._look.em(0.5)
                show(
                    (x, end[1] + end[3] // 2 + 1, right - x, theme.px(1)),
                    theme.colours.border,
                    "",
                    to_line_end,
                )
            for start, stop, style in line.spans:
                if style == "task" and (box := self._box_over(number, start, stop)):
                    is_done = text[stop - 2] != " "
                    icon = ("box-checked", theme.colours.accent) if is_done else ("box", theme.colours.faint)
                    image = theme.images.icon(icon[0], self._look.em(1.15), icon[1])
                    show(box, self._colour_behind(number), image, partial(self._toggle, number))
                elif style == "bullet" and (box := self._box_over(number, start, start + 1)):
                    size, colour = self._look.em(0.34), theme.colours.faint
                    dot = theme.images.box(size, size, size // 2, colour, colour, 1)
                    show(box, self._colour_behind(number), dot, to_line_end)
            pictures = self._pictures.of(text) if line.block not in ("code", "header") else []
            if pictures and (last := area.dlineinfo(f"{number + 1}.end")):
                top = last[1] + last[3] - room_for(self._look, self._pictures, text)
                for picture in pictures:
                    image = images.get(picture.png) or tk.PhotoImage(master=area, data=picture.png)
                    self._images[picture.png] = images[picture.png] = image
                    top += self._look.em(_PICTURE_GAP_EMS)
                    show((left, top, *picture.size), theme.colours.surface, image, to_line_end)
                    top += picture.size[1]
        self._draw(wanted)

    def _colour_behind(self, number: int) -> str:
        tints = [tag for tag in self._area.tag_names(f"{number + 1}.0") if tag.startswith("lines:")]
        return str(self._area.tag_cget(tints[-1], "background") if tints else self._area["background"])

    def _extent(self, number: int) -> tuple[int, int]:
        """The top and bottom of the part of a line that is in view."""
        area = self._area
        first, last = area.dlineinfo(f"{number + 1}.0"), area.dlineinfo(f"{number + 1}.end")
        return first[1] if first else 0, last[1] + last[3] if last else area.winfo_height()

    def _box_over(self, number: int, start: int, stop: int) -> Box | None:
        """None while the caret or the selection is in it, so that its text can be seen and edited."""
        area = self._area
        first, last = f"{number + 1}.{start}", f"{number + 1}.{stop - 1}"
        if {"sel", "earlier", "match"} & {*area.tag_names(first), *area.tag_names(last)}:
            return None
        if area.compare(first, "<=", "insert") and area.compare("insert", "<=", last):
            return None
        opening, closing, row = area.bbox(first), area.bbox(last), area.dlineinfo(first)
        if not (opening and closing and row):
            return None
        font, edge = self._look.font(), int(area["pady"])
        if not edge <= row[1] + row[4] - font.ascent // 2 <= area.winfo_height() - edge:
            return None
        return (
            opening[0],
            row[1] + row[4] - font.ascent,
            closing[0] + closing[2] - opening[0],
            font.line_height + 2,
        )

    def _draw(self, wanted: list[tuple[Box, str, str]]) -> None:
        for number, ((x, y, width, height), colour, image) in enumerate(wanted):
            if number == len(self._labels):
                label = tk.Label(self._area, borderwidth=0, padx=0, pady=0, takefocus=False, cursor="arrow")
                label.bind("<Button-1>", partial(self._on_click, number))
                self._adopt(label)
                self._labels.append(label)
            if self._drawn[number : number + 1] != [wanted[number]]:
                self._labels[number].configure(background=colour, image=image)
                self._labels[number].place(x=x, y=y, width=width, height=height, bordermode="outside")
        for label in self._labels[len(wanted) : len(self._drawn)]:
            label.configure(image="")
            label.place_forget()
        self._drawn = wanted

    def _on_click(self, number: int, _event: object) -> None:
        if number < len(self._clicks):
            self._clicks[number]()

    def _place_caret(self, number: int) -> None:
        self._area.focus_set()
        self._area.select(self._area.point_of(f"{number + 1}.end"))

    def _toggle(self, number: int) -> None:
        if self._area.may_edit((number, 0), (number, 0)):
            toggle_task(self._area.buffer, number)
            self._area.focus_set()


def room_for(look: Look, pictures: Pictures, text: str) -> int:
    """The pixels that a line's pictures take up under it."""
    gap = look.em(_PICTURE_GAP_EMS)
    heights = [picture.size[1] + gap for picture in pictures.of(text)]
    return sum(heights) + gap if heights else 0
