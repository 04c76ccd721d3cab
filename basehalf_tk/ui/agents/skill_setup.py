"""Offering, installing and removing the skill, and telling the selection whether agents have it."""

import tkinter as tk
from functools import partial
from tkinter import ttk

from basehalf_tk.agents import skill
from basehalf_tk.ui.app import App
from basehalf_tk.ui.widgets.basics import Offer

ASKING = "offer_skill"
_EXPLANATION = (
    "With the BaseHalf skill, Claude Code and Codex know what you mean by “this”. "
    "It goes in ~/.claude/skills and ~/.agents/skills, and changes nothing in your folders."
)


class SkillOffer(tk.Frame):
    """Inside the window and not one of its own, to which a window manager would give the keyboard."""

    def __init__(self, app: App, answers: list[Offer]) -> None:
        theme = app.theme
        super().__init__(app.root, highlightthickness=theme.px(1), padx=theme.px(16), pady=theme.px(14))
        ttk.Label(self, text="Let agents see your selection?", style="Strong.TLabel").pack(anchor="w")
        text = ttk.Label(self, text=_EXPLANATION, style="Muted.TLabel", wraplength=theme.px(300))
        text.pack(anchor="w", pady=theme.pad(6, 14))
        self.buttons: dict[str, ttk.Button] = {}
        for index, (label, action) in enumerate(answers):
            style = ("Accent.TButton", "TButton", "Muted.Flat.TButton")[index]
            self.buttons[label] = ttk.Button(self, text=label, command=action, style=style, takefocus=False)
            self.buttons[label].pack(side="left", padx=(0, theme.px(8)))

        def paint() -> None:
            self.configure(background=theme.colours.surface, highlightbackground=theme.colours.accent)

        theme.follow(self, paint)
        self.place(relx=1, rely=1, x=-theme.px(12), y=-theme.px(44), anchor="se")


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
        answers = [("Install", self.install), ("Not Now", self.withdraw), ("Don't Ask Again", self.never_ask)]
        self._offer = self._offer or SkillOffer(self._app, list(answers))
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
