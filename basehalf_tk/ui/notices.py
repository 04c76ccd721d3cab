"""Messages that float over the bottom of the work area, and never take the keyboard."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import ttk

from basehalf_tk.system.errors import Refusal, reason_of
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.theme import Theme, Tone
from basehalf_tk.ui.widgets.basics import Offer, icon_button, icon_label

_MOST = 4
_LINGER_MS, _PROGRESS_DELAY_MS = 8_000, 400


class Notice(ttk.Frame):
    def __init__(self, notices: "Notices", text: str, offers: Sequence[Offer], tone: Tone, key: str) -> None:
        theme = notices.theme
        super().__init__(notices.area, style="Float.TFrame", padding=theme.pad(14, 6, 6, 6))
        self.key = key
        self.text = text
        self.tone = tone
        self.is_sticky = False
        self.buttons: dict[str, ttk.Button] = {}
        self._notices = notices
        icon = "warning" if tone in ("danger", "warning") else "info"
        icon_label(self, theme, icon, tone).pack(side="left", padx=(0, theme.px(10)))
        icon_button(self, theme, "close", "", self.dismiss).pack(side="right")
        for label, action in reversed(offers):
            button = ttk.Button(self, text=label, style="Link.Flat.TButton", takefocus=False)
            button.configure(command=partial(self._take, action))
            button.pack(side="right")
            self.buttons[label] = button
        self.label = ttk.Label(self, text=text[:600])
        self.label.pack(side="left", padx=(0, theme.px(12)), pady=theme.px(4))
        # Its height is known only once it has been laid out.
        self.bind("<Configure>", lambda _: notices.rearranging.ensure())

    def dismiss(self) -> None:
        if self in self._notices.shown:
            self._notices.shown.remove(self)
        self.destroy()
        self._notices.arrange()

    def _take(self, action: Callable[[], object]) -> None:
        self.dismiss()
        action()


class Notices:
    def __init__(self, area: tk.Misc, theme: Theme) -> None:
        self.area = area
        self.theme = theme
        self.shown: list[Notice] = []
        self.rearranging = Later(area, 0, self.arrange)
        area.bind("<Configure>", lambda _: self.arrange(), add=True)

    def show(
        self,
        text: str,
        offers: Sequence[Offer] = (),
        *,
        tone: Tone = "accent",
        key: str = "",
        sticky: bool = False,
    ) -> Notice:
        """A notice replaces one with the same `key`, or with no key the same text."""
        self.dismiss(key or text)
        notice = Notice(self, text, offers, tone, key or text)
        notice.is_sticky = sticky
        if not sticky:
            Later(notice, _LINGER_MS * (2 if offers or tone == "danger" else 1), notice.dismiss).ensure()
        self._add(notice)
        return notice

    def error(self, error: Exception, offers: Sequence[Offer] = ()) -> Notice:
        where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        text = str(error) if isinstance(error, Refusal) else f"{where}{reason_of(error)}."
        return self.show(text, offers, tone="danger")

    def progress(self, text: str, cancel: Callable[[], object] | None = None) -> Notice:
        """Appears only if the work lasts. Dismiss it when that ends."""
        notice = Notice(self, text, [("Cancel", cancel)] if cancel else [], "accent", text)
        notice.is_sticky = True
        Later(notice, _PROGRESS_DELAY_MS, partial(self._add, notice)).ensure()
        return notice

    def dismiss(self, key: str) -> None:
        for notice in [notice for notice in self.shown if notice.key == key]:
            notice.dismiss()

    def take_latest_offer(self) -> None:
        """The keyboard's way to a notice's first button."""
        for notice in reversed(self.shown):
            if notice.buttons:
                [*notice.buttons.values()][-1].invoke()
                return

    def arrange(self) -> None:
        px = self.theme.px
        # Never placed `in_` each other: Tk 8.6 keeps pointing at a destroyed container, and later crashes.
        bottom = -px(56)
        for notice in reversed(self.shown):
            buttons = sum(button.winfo_reqwidth() for button in notice.buttons.values())
            room = self.area.winfo_width() - buttons - px(120)
            notice.label.configure(wraplength=max(px(120), min(px(520), room)))
            notice.place(relx=0.5, rely=1, y=bottom, anchor="s")
            notice.lift()
            bottom -= notice.winfo_reqheight() + px(8)

    def _add(self, notice: Notice) -> None:
        self.shown.append(notice)
        if len(self.shown) > _MOST and (old := next((n for n in self.shown[:-1] if not n.is_sticky), None)):
            old.dismiss()
        self.arrange()
