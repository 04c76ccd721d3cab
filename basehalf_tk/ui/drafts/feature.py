"""Registers what drafts add to the window. The rest is imported when the first draft is met."""

import os
import tkinter as tk
from functools import cached_property, partial
from typing import TYPE_CHECKING

from basehalf_tk.ui.app import App
from basehalf_tk.ui.canvas.hooks import Mark
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.pane import Pane
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.root import mirror

if TYPE_CHECKING:
    from basehalf_tk.ui.drafts.studio import Studio

_RESULT_KINDS = ("picture", "video", "sound")


def install(app: App) -> None:
    _Feature(app)


class _Feature:
    def __init__(self, app: App) -> None:
        self._app = app
        for media in ("image", "video", "sound"):
            title, action = f"New {media.title()} Draft", partial(self._new, media)
            app.commands.add(
                Command(f"draft.new_{media}", title, action, menu="File", group=15, context=("canvas",))
            )
        card = partial(Command, menu="Card", group=20, context=("card",))
        app.commands.add(
            card(
                "draft.generate",
                "Generate",
                lambda: self._studio.generate(app.cards()[0].path),
                enabled=lambda: self._phase() in ("idle", "failed", "paused"),
            ),
            card(
                "draft.cancel",
                "Cancel Generating",
                lambda: self._studio.cancel(app.cards()[0].path),
                enabled=lambda: self._phase() in ("running", "paused"),
            ),
            card(
                "draft.new_version",
                "New Version",
                lambda: self._studio.new_version(app.cards()[0].path),
                enabled=lambda: len(cards := app.cards()) == 1 and self._is_result(cards[0]),
            ),
            Command(
                "draft.providers", "Providers…", lambda: self._studio.show_providers(), menu="File", group=70
            ),
        )
        app.panes.views |= {"draft": self._draft_view, "video": self._player_view, "sound": self._player_view}
        app.panes.strips.append(self._strip)
        app.canvas.faces.providers["draft"] = lambda item: self._studio.cards.face(item)
        app.canvas.mark_providers.append(self._marks)
        shown = [item.path for item in app.canvas.board.items.values() if item.kind == "draft"]
        for path in shown:
            app.canvas.faces.expire(path)
        app.canvas.refresh(shown)
        jobs = app.workspace.data / "jobs"
        if os.path.isdir(jobs) and os.listdir(jobs):
            self._studio.pick_up_left_over()

    @cached_property
    def _studio(self) -> "Studio":
        from basehalf_tk.ui.drafts.studio import Studio

        return Studio(self._app)

    def _new(self, media: str) -> None:
        self._studio.new(media)

    def _phase(self) -> str:
        cards = self._app.cards()
        return self._studio.state(cards[0].path).phase if [card.kind for card in cards] == ["draft"] else ""

    def _is_result(self, item: Item) -> bool:
        made = self._app.workspace.root / ".bh" / mirror(item.path, "made.yaml")
        return item.kind in _RESULT_KINDS and os.path.isfile(made)

    def _marks(self, item: Item) -> list[Mark]:
        if item.kind == "draft":
            return self._studio.cards.marks(item)
        if item.kind in ("video", "sound"):
            from basehalf_tk.system.desktop import open_file

            return [Mark("Play", "play", "accent", lambda: open_file(self._app.workspace.file(item.path)))]
        return []

    def _draft_view(self, parent: tk.Misc, item: Item) -> DetailView:
        from basehalf_tk.ui.drafts.view import DraftView

        return DraftView(parent, self._app, item, self._studio)

    def _player_view(self, parent: tk.Misc, item: Item) -> DetailView:
        from basehalf_tk.ui.drafts.results import PlayerView

        return PlayerView(parent, self._app, item)

    def _strip(self, parent: tk.Misc, pane: Pane) -> None:
        if self._is_result(pane.item):
            from basehalf_tk.ui.drafts.results import MadeStrip

            MadeStrip(parent, self._app, pane.item.path, self._studio).pack(fill="x")
