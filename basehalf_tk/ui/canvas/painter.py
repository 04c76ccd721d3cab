"""Draws one card, in as much detail as its size on screen can show."""

import tkinter as tk
from collections.abc import Callable
from typing import NamedTuple

from basehalf_tk.selection.record import title_of
from basehalf_tk.ui.canvas.faces import Face, Faces
from basehalf_tk.ui.canvas.hooks import Mark
from basehalf_tk.ui.canvas.typesetting import Piece, typeset
from basehalf_tk.ui.canvas.viewport import Viewport
from basehalf_tk.ui.fonts import Font
from basehalf_tk.ui.text_index import displayable, in_drawing_order
from basehalf_tk.ui.theme import BODY_SIZE, Theme, blend
from basehalf_tk.ui.widgets.shapes import draw_box
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.previews import Block, Span

# Below these zooms a card is only its title, and then only a box.
CONTENT_ZOOM, TITLE_ZOOM = 0.5, 0.2
PADDING, HEADER, FOOTER, RADIUS = 14, 40, 30, 10

Box = tuple[int, int, int, int]


class Look(NamedTuple):
    colour: str
    is_selected: bool
    description: str
    marks: list[Mark]
    # Shown in the header of the only selected card.
    tools: list[Mark]


class Drawn(NamedTuple):
    items: list[int]
    buttons: list[tuple[Box, Callable[[], object]]]


class Painter:
    def __init__(self, surface: tk.Canvas, theme: Theme, viewport: Viewport, faces: Faces) -> None:
        self._surface = surface
        self._theme = theme
        self._viewport = viewport
        self._faces = faces
        # Tkinter's own wrappers cost more than Tk's work for so many small items.
        self._call, self._name = surface.tk.call, str(surface)
        self._card_colours: dict[tuple[bool, str], tuple[str, str]] = {}
        self._drawn = Drawn([], [])

    def colours_of(self, colour: str) -> tuple[str, str]:
        key = (self._theme.is_dark, colour)
        if key not in self._card_colours:
            self._card_colours[key] = self._theme.card_colours(colour)
        return self._card_colours[key]

    def flat(self, box: Box, colour: str, is_selected: bool) -> Drawn:
        self._drawn = Drawn([], [])
        fill, border = self.colours_of(colour)
        colours = self._theme.colours
        if is_selected:
            fill, border = colours.accent_soft, colours.accent
        self._add(
            "rectangle",
            box,
            "-fill",
            fill,
            "-outline",
            colours.strong_border if colour == "default" and not is_selected else border,
        )
        return self._drawn

    def card(self, item: Item, box: Box, look: Look) -> Drawn:
        if self._viewport.zoom < CONTENT_ZOOM:
            return self._titled(item, box, look)
        theme, colours = self._theme, self._theme.colours
        fill, border = self.colours_of(look.colour)
        border, thickness = (colours.accent, theme.px(2)) if look.is_selected else (border, theme.px(1))
        radius = max(4, self._px(RADIUS) // 2 * 2)
        self._drawn = Drawn(
            draw_box(self._surface, theme, box, radius, fill, border, thickness, colours.backdrop), []
        )
        pad = self._px(PADDING)
        left, top, right, bottom = box[0] + pad, box[1], box[2] - pad, box[3] - pad * 2 // 3
        self._header(item, left, top + self._px(HEADER * 0.55), right, look.tools)
        top += self._px(HEADER)
        if look.description:
            top = self._description(look.description, (left, top, right, bottom))
        face = self._faces.of(item, (right - left, bottom - top - self._px(FOOTER)))
        caption = (
            face.preview.caption if face.preview and (face.preview.blocks or face.preview.picture) else ""
        )
        if (look.marks or caption) and bottom - top >= self._px(FOOTER * 0.7):
            self._footer(look.marks, caption, fill, (left, bottom - self._px(FOOTER - 6), right, bottom))
            bottom -= self._px(FOOTER - 4)
        self._body(face, (left, top, right, bottom), fill)
        return self._drawn

    def _titled(self, item: Item, box: Box, look: Look) -> Drawn:
        self.flat(box, look.colour, look.is_selected)
        theme, pad = self._theme, self._theme.px(5)
        left, top, right, bottom = box[0] + pad, box[1] + pad, box[2] - pad, box[3] - pad
        size = theme.px(12 if self._viewport.zoom > 0.3 else 10)
        if item.kind in ("picture", "pdf", "book"):
            room = (right - left, bottom - top - size * 3 // 2)
            if image := self._faces.image_of(self._faces.of(item, room), room):
                self._add("image", (left + right) // 2, bottom - room[1] // 2, "-image", image.name)
                bottom = top + size * 3 // 2
        title = Block("text", (Span(title_of(item.path), "b" * item.is_folder),))
        self._pieces(
            typeset((title,), theme.fonts, size, right - left, min(bottom - top, size * 5)), left, top, ""
        )
        if mark := next((mark for mark in look.marks if mark.tone != "muted"), None):
            self._add("image", box[2], box[1], "-image", theme.icon("dot", mark.tone, 20).name)
        return self._drawn

    def _header(self, item: Item, left: int, middle: int, right: int, tools: list[Mark]) -> None:
        size, colours = self._px(16), self._theme.colours
        self._icon(item.kind, left, middle, size, colours.accent if item.is_folder else colours.faint)
        for tool in reversed(tools):
            right -= size
            self._icon(tool.icon, right, middle, size, colours.muted)
            if tool.action:
                self._drawn.buttons.append(
                    ((right - size // 4, middle - size, right + size * 5 // 4, middle + size), tool.action)
                )
            right -= size // 2
        left += self._px(22)
        font = self._theme.fonts.get(self._px(BODY_SIZE), True)
        self._text(
            font.shorten(displayable(title_of(item.path)), right - left), left, middle, font, colours.text
        )

    def _description(self, description: str, box: Box) -> int:
        left, top, right, bottom = box
        size = self._px(BODY_SIZE - 1)
        block = Block("text", (Span(description[:300], "im"),))
        pieces = typeset(
            (block,), self._theme.fonts, size, right - left, min(bottom - top, round(size * 1.5) * 2)
        )
        self._pieces(pieces, left, top - size // 3, "")
        return top + pieces[-1].y + size if pieces else top

    def _body(self, face: Face, box: Box, fill: str) -> None:
        left, top, right, bottom = box
        width, height, preview = right - left, bottom - top, face.preview
        if preview is None or height <= 0:
            return
        size, colours = self._px(BODY_SIZE), self._theme.colours
        if preview.blocks:
            if face.measures != (size, width, height):
                face.measures = (size, width, height)
                face.pieces = typeset(preview.blocks, self._theme.fonts, *face.measures)
            self._pieces(face.pieces, left, top, fill)
        elif image := self._faces.image_of(face, (width, height)):
            x, y = left + (width - image.width()) // 2, top + (height - image.height()) // 2
            self._add(
                "rectangle", x - 1, y - 1, x + image.width(), y + image.height(), "-outline", colours.border
            )
            self._add("image", x, y, "-image", image.name, "-anchor", "nw")
        elif height > 5 * size and not preview.picture:
            icon_size, middle = self._px(10) * 4, (left + right) // 2
            self._icon(
                preview.icon,
                middle - icon_size // 2,
                top + height // 2 - size * 3 // 2,
                icon_size,
                colours.strong_border,
            )
            font = self._theme.fonts.get(size)
            caption = font.shorten(displayable(preview.caption), width)
            self._text(
                caption,
                middle - font.measure(caption) // 2,
                top + height // 2 + size * 3 // 2,
                font,
                colours.muted,
            )

    def _footer(self, marks: list[Mark], caption: str, fill: str, box: Box) -> None:
        left, top, right, bottom = box
        theme, font = self._theme, self._theme.fonts.get(self._px(BODY_SIZE - 1))
        middle, gap, icon_size = (top + bottom) // 2, self._px(6), self._px(13)
        for mark in marks:
            lead = gap + (icon_size + gap // 2 if mark.icon else 0)
            if right - left < lead + 5 * gap:
                break
            text = font.shorten(displayable(mark.text), right - left - lead - gap)
            chip, tone = (
                (left, top + 1, left + lead + font.measure(text) + gap, bottom - 1),
                theme.tone(mark.tone),
            )
            tint = blend(fill, tone, 0.12)
            self._drawn.items.extend(draw_box(self._surface, theme, chip, gap, tint, tint, 1, fill))
            if mark.icon:
                self._icon(mark.icon, left + gap, middle, icon_size, tone)
            self._text(text, left + lead, middle, font, tone)
            if mark.action:
                self._drawn.buttons.append((chip, mark.action))
            left = chip[2] + gap
        if caption and right - left > 8 * gap:
            self._text(
                font.shorten(displayable(caption), right - left), left, middle, font, theme.colours.faint
            )

    def _pieces(self, pieces: list[Piece], left: int, top: int, fill: str) -> None:
        theme = self._theme
        for kind, x, y, content, font, tone, (width, height) in pieces:
            if font:
                self._text(content, left + x, top + y, font, theme.tone(tone))
            elif kind == "icon":
                self._icon(content, left + x, top + y, width, theme.tone(tone))
            else:
                colour = (
                    blend(fill, theme.colours.text, 0.06) if kind == "panel" else theme.colours.strong_border
                )
                self._add(
                    "rectangle",
                    left + x,
                    top + y,
                    left + x + width,
                    top + y + height,
                    "-fill",
                    colour,
                    "-outline",
                    "",
                )

    def _text(self, text: str, left: int, middle: int, font: Font, colour: str) -> None:
        if text:
            self._add(
                "text",
                left,
                middle,
                "-text",
                in_drawing_order(text),
                "-font",
                font,
                "-fill",
                colour,
                "-anchor",
                "w",
            )

    def _icon(self, name: str, left: int, middle: int, size: int, colour: str) -> None:
        image = self._theme.images.icon(name, max(6, size // 2 * 2), colour)
        self._add("image", left, middle, "-image", image.name, "-anchor", "w")

    def _add(self, *words: object) -> None:
        self._drawn.items.append(self._call(self._name, "create", *words))

    def _px(self, distance: float) -> int:
        return round(distance * self._viewport.factor)
