"""Offering, installing and removing the skill, and telling the selection whether agents have it."""

import tkinter as tk
from functools import partial
from tkinter import ttk

from basehalf_tk.agents import skill
from basehalf_tk.ui.app import App
from basehalf_tk.ui.widgets.basics import Offer

ASKING = "offer_skill"
_WIDTH = 224
_EXPLANATION = (
    "With the BaseHalf skill, Claude Code and Codex know what you mean by “this”. "
    "It is installed in ~/.claude/skills and ~/.agents/skills."
)


class SkillOffer(tk.Frame):
    """Inside the window and not one of its own, to which a window manager would give the keyboard."""

    def __init__(self, app: App, answers: list[Offer]) -> None:
        theme = app.theme
        super().__init__(app.root, highlightthickness=theme.px(1), padx=theme.px(12), pady=theme.px(12))
        self.columnconfigure((0, 1), weight=1, uniform="half")
        for words, style in (
            ("Let agents see your selection?", "Strong.TLabel"),
            (_EXPLANATION, "Small.TLabel"),
        ):
            label = ttk.Label(self, text=words, style=style, wraplength=theme.px(_WIDTH - 28))
            label.grid(columnspan=2, sticky="w", pady=(0, theme.px(8)))
        self.buttons: dict[str, ttk.Button] = {}
        for index, (title, action) in enumerate(answers):
            style = ("Accent.TButton", "TButton", "Muted.Flat.TButton")[index]
            button = self.buttons[title] = ttk.Button(
                self, text=title, command=action, style=style, takefocus=False
            )
            button.grid(row=2 + index // 2, column=index % 2, columnspan=1 + index // 2, sticky="ew")
            button.grid_configure(padx=theme.px(2), pady=(theme.px(4), 0))

        def paint() -> None:
            self.configure(background=theme.colours.surface, highlightbackground=theme.colours.accent)

        theme.follow(self, paint)
        # Over the Agent Area, clear of its bar, and clear of the zoom buttons when that area is hidden.
        self.place(relx=1, rely=1, x=-theme.px(10), y=-theme.px(88), width=theme.px(_WIDTH), anchor="se")


class SkillSetup:
    def __init__(self, app: App) -> None:
        self.is_installed = False
        self._app = app
        self._offer: SkillOffer | None = None

    def start(self) -> None:
        """This may be a new version, or the program may have moved."""
        app = self._app

        def refreshed(places: list[skill.Place]) -> None:
            self._report_errors(places)
            self.check()
            if not self.is_installed and app.settings.flag(ASKING, default=True):
                self.offer()

        app.tasks.run(skill.refresh, refreshed)
        # The command line or another window may have installed or removed it meanwhile.
        app.activated.connect(self.check)

    def check(self) -> None:
        self.is_installed = skill.is_installed()
        self._app.selection.set_skill_installed(self.is_installed)
        if self.is_installed:
            self.withdraw()

    def is_offering(self) -> bool:
        return self._offer is not None

    def offer(self) -> None:
        answers: list[Offer] = [
            ("Install", self.install),
            ("Not Now", self.withdraw),
            ("Don't Ask Again", self.never_ask),
        ]
        self._offer = self._offer or SkillOffer(self._app, answers)
        self._offer.lift()

    def withdraw(self) -> None:
        if self._offer:
            self._offer.destroy()
            self._offer = None

    def never_ask(self) -> None:
        self.withdraw()
        self._app.settings.set(ASKING, False)

    def install(self, *, force: bool = False) -> None:
        self._app.tasks.run(partial(skill.install, force=force), self._installed)

    def remove(self) -> None:
        self._app.tasks.run(skill.remove, self._removed)

    def _installed(self, places: list[skill.Place]) -> None:
        notices = self._app.notices
        self.withdraw()
        self.check()
        self._report_errors(places)
        if kept := [str(place.set_aside) for place in places if place.set_aside]:
            notices.show(f"What was there is kept in {' and '.join(kept)}.", sticky=True)
        if taken := [str(place.path) for place in places if place.state == "foreign" and not place.error]:
            notices.show(
                f"Something else is at {' and '.join(taken)}, so the skill was not installed there.",
                [("Move It Aside and Install", partial(self.install, force=True))],
                tone="warning",
                sticky=True,
            )
        elif all(place.serves for place in places):
            notices.show("The skill is installed. Agents that you start from now on can see your selection.")

    def _removed(self, places: list[skill.Place]) -> None:
        self.check()
        if self._report_errors(places):
            return
        if self.is_installed:
            self._app.notices.show(
                "The BaseHalf app's own skill is left in place, and reads your selection too."
            )
        else:
            self._app.settings.set(ASKING, False)
            self._app.notices.show("The skill is removed.", [("Undo", self.install)])

    def _report_errors(self, places: list[skill.Place]) -> bool:
        failed = [place for place in places if place.error]
        for place in failed:
            text = f"The skill at {place.path} could not be changed: {place.error}."
            self._app.notices.show(text, tone="danger")
        return bool(failed)
