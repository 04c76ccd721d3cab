"""The strip in Card Detail that says what happened to the file, and lets each change be kept or reverted."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING

from basehalf_tk.system.files import describe_size
from basehalf_tk.ui.editor.view import EditorView
from basehalf_tk.ui.history.listing import restore, when
from basehalf_tk.ui.history.marking import EarlierText, Tints, lines_of
from basehalf_tk.ui.pane import Pane
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.widgets.basics import Offer, Tooltip, icon_button, icon_label, rule
from basehalf_tk.workspace.history import reverting
from basehalf_tk.workspace.history.ledger import Pending
from basehalf_tk.workspace.history.review import Review
from basehalf_tk.workspace.history.versions import MAX_FILE_BYTES
from basehalf_tk.workspace.text.diff import Hunk

if TYPE_CHECKING:
    from basehalf_tk.ui.history.tracker import Tracker

_WHY_NOT = {
    "secret": "it looks secret",
    "not_text": "it is not a text file",
    "too_large": f"it is larger than {describe_size(MAX_FILE_BYTES)}",
    "no_room": "there was no room for one",
    "unknown": "it had not been read before the change",
}


class Strip(ttk.Frame):
    def __init__(self, parent: tk.Misc, tracker: "Tracker", pane: Pane, *, scroll: bool) -> None:
        super().__init__(parent)
        self.review: Review | None = None
        self.message = ""
        self.buttons: dict[str, ttk.Button] = {}
        # What the commands of these names do just now.
        self.actions: dict[str, Callable[[], object]] = {}
        self._app, self._tracker, self._history, self._pane = tracker.app, tracker, tracker.history, pane
        self._path = self._history.real_path(pane.item.path)
        self._view = pane.view if isinstance(pane.view, EditorView) else None
        self._tints = Tints(self._view) if self._view else None
        self._index = 0
        self._is_outdated = False
        self._build()
        self._refresh_soon = Later(self, 200, self.refresh)
        if view := self._view:
            while_alive(self, view.changed.connect(self._on_text_changed))
            while_alive(self, view.document.state_changed.connect(self._refresh_soon.ensure))
            while_alive(self, view.area.moved.connect(self._follow_caret))
            while_alive(self, self._app.theme.changed.connect(self._show))
        self.refresh()
        self.pack(fill="x")
        if scroll:
            self._scroll()
        else:
            self._follow_caret()

    @property
    def hunk(self) -> Hunk | None:
        return self.review.hunks[self._index] if self.review and self.review.hunks else None

    @property
    def _is_in_conflict(self) -> bool:
        return self._view is not None and self._view.document.trouble == "conflict"

    def refresh(self) -> None:
        self._refresh_soon.cancel()
        view = self._view
        if self._is_in_conflict:
            self.review, self._is_outdated = None, False
        elif view and reverting.is_in_step(self._history, view.document):
            self.review, self._is_outdated = reverting.review_of(self._history, view.document), False
            self._index = max(0, min(self._index, len(self.review.hunks) - 1)) if self.review else 0
        self._show()

    def step(self, direction: int, *, wrap: bool = True) -> bool:
        """False if there is no further change that way."""
        if self._is_outdated:
            self.refresh()
        if not (self.review and self.hunk and self._view):
            return False
        # The current change has not been seen until it is in view.
        if self.hunk.new_start <= self._view.area.visible_lines().stop or direction < 0:
            if not wrap and self._index + direction not in range(len(self.review.hunks)):
                return False
            self._index = (self._index + direction) % len(self.review.hunks)
        self._show()
        self._scroll()
        return True

    def close(self) -> None:
        if self._tints:
            self._tints.close()
        if str(self.tk.call("focus")).startswith(str(self)):
            self._pane.view.take_focus()
        self.destroy()

    def _build(self) -> None:
        theme = self._app.theme
        rule(self, theme).pack(fill="x")
        head = ttk.Frame(self, padding=theme.pad(16, 6, 12, 6))
        head.pack(fill="x")
        self._whole = ttk.Frame(head)
        self._whole.pack(side="right")
        self._steps = ttk.Frame(head)
        self._count = ttk.Label(self._steps, style="Muted.TLabel", padding=theme.pad(4, 0))
        self._count.pack(side="left")
        for icon, name, direction in (("up", "previous", -1), ("down", "next", 1)):
            command = self._app.commands[f"changes.{name}"]
            tip = f"{command.title} ({command.shortcut})"
            label = "Next" if direction > 0 else ""
            icon_button(self._steps, theme, icon, tip, partial(self.step, direction), label).pack(side="left")
        self._icon = icon_label(head, theme, "history", "accent")
        self._icon.pack(side="left", padx=(0, theme.px(8)))
        self._label = ttk.Label(head, width=1)
        self._label.pack(side="left", fill="x", expand=True)
        self._label.bind("<Configure>", lambda _: self._show_message())
        Tooltip(self._icon, theme, lambda: self.message)
        self._detail = ttk.Frame(self, padding=theme.pad(16, 0, 12, 10))
        ttk.Label(self._detail, text="Before", style="Muted.TLabel", padding=theme.pad(0, 6, 10, 0)).pack(
            side="left", anchor="n"
        )
        self._single = ttk.Frame(self._detail)
        self._single.pack(side="right", anchor="n")
        self.earlier = EarlierText(self._detail, theme, is_code=self._pane.item.kind != "note")
        self.earlier.pack(fill="x")

    def _show_message(self) -> None:
        """Where the buttons leave no room for whole words, the icon's tooltip has it."""
        width = self._label.winfo_width()
        self._label.configure(text=self.message if width >= self._app.theme.px(90) else "", wraplength=width)

    def _show(self) -> None:
        change = self._history.pending.get(self._path)
        if change is None:
            return
        review, hunk = self.review, self.hunk
        is_one_of_many = bool(review and len(review.hunks) > 1)
        keep_file, revert_file = (
            partial(self._tracker.keep, [self._path]),
            partial(self._revert, is_whole=True),
        )
        single: list[Offer] = []
        self.actions = {"keep": keep_file}
        words, whole = self._describe(change)
        if (review and review.restored != review.current) or (review and self._encoding_differs(review)):
            self.actions |= {"revert": partial(self._revert, is_whole=False), "revert_file": revert_file}
            whole = [("Keep", keep_file), ("Revert", revert_file)]
            if is_one_of_many:
                self.actions["keep"] = self._keep_one
                whole = [("Keep All", keep_file), ("Revert All", revert_file)]
                single = [("Keep", self._keep_one), ("Revert", self.actions["revert"])]
        self.message = f"{change.kind.capitalize()} from outside, {when(change.at)}. {words}".strip()
        self._show_message()
        self._set_buttons(whole, single)
        if review and is_one_of_many:
            self._count.configure(text=f"{self._index + 1:,} of {len(review.hunks):,}")
            self._steps.pack(side="right", before=self._icon)
        else:
            self._steps.pack_forget()
        if review and hunk:
            self._detail.pack(fill="x")
            self.earlier.show(review, hunk)
        else:
            self._detail.pack_forget()
        if self._tints and not self._is_outdated:
            self._tints.show(review, hunk)

    def _describe(self, change: Pending) -> tuple[str, list[Offer]]:
        """For when there are no lines to show."""
        keep: Offer = ("Keep", partial(self._tracker.keep, [self._path]))
        if self._is_in_conflict:
            # A second Keep above the conflict's own three would seem to settle it.
            return "Choose below first.", []
        if change.kind == "created":
            return "", [keep, ("Move to Trash", self._trash)]
        if self.review and self.hunk:
            return "", [keep]
        if review := self.review:
            is_subtle = review.restored != review.current or self._encoding_differs(review)
            return (
                "Only its line ends or its encoding differ." if is_subtle else "You have replaced it since.",
                [keep],
            )
        if change.earlier in self._history.ledger.versions.names:
            offer = ("Restore as a Copy", partial(restore, self._tracker, self._path))
            return "It cannot be compared with its earlier version.", [keep, offer]
        return f"No earlier version was kept: {_WHY_NOT.get(change.why_not, _WHY_NOT['no_room'])}.", [keep]

    def _encoding_differs(self, review: Review) -> bool:
        return self._view is not None and review.encoding != self._view.document.encoding

    def _set_buttons(self, whole: list[Offer], single: list[Offer]) -> None:
        wanted = [(self._whole, *offer) for offer in whole] + [(self._single, *offer) for offer in single]
        if [label for _, label, _ in wanted] == list(self.buttons):
            return
        for button in self.buttons.values():
            button.destroy()
        for frame in (self._whole, self._single):
            frame.configure(width=1)
        self.buttons = {}
        for parent, label, action in wanted:
            button = self.buttons[label] = ttk.Button(parent, text=label, command=action, takefocus=False)
            button.pack(side="left", padx=(self._app.theme.px(6), 0))

    def _scroll(self) -> None:
        if self._view and self.review and self.hunk:
            self._view.scroll_to(lines_of(self.review, self.hunk).start)

    def _on_text_changed(self, _outside: bool) -> None:
        self._is_outdated = True
        self._refresh_soon.restart()

    def _follow_caret(self) -> None:
        if self._view and (review := self.review) and not self._is_outdated:
            line = self._view.area.selection[0][0]
            index = next((at for at, hunk in enumerate(review.hunks) if line in lines_of(review, hunk)), None)
            if index is not None and index != self._index:
                self._index = index
                self._show()

    def _current(self) -> tuple[EditorView, Review] | None:
        """With what has been typed in the last moment taken in."""
        if self._is_outdated and self._view and self._view.is_typing:
            self.refresh()
        return (self._view, self.review) if self._view and self.review else None

    def _keep_one(self) -> None:
        if (current := self._current()) and (hunk := self.hunk):
            reverting.keep_hunk(self._history, current[0].document, current[1], hunk)
            self._move_on()

    def _revert(self, *, is_whole: bool) -> None:
        if not (current := self._current()):
            return
        (view, review), app = current, self._app
        take_back = reverting.revert(self._history, view.document, review, None if is_whole else self.hunk)

        def undo() -> None:
            pane = app.panes.open(view.document.path)
            if pane and isinstance(pane.view, EditorView):
                take_back(pane.view.document)

        what = "the change" if len(review.hunks) < 2 or not is_whole else f"{len(review.hunks):,} changes"
        app.notices.show(f"Reverted {what} in {view.item.name}.", [("Undo", undo)], key="changes")
        self._move_on()

    def _move_on(self) -> None:
        self._tracker.publish()
        if self.winfo_exists():
            self._scroll()

    def _trash(self) -> None:
        app, item = self._app, self._pane.item
        app.operations.delete([item.path])
        app.notices.show(f"{item.name} is in the Trash.", [("Undo", app.undo.undoer())], key="changes")
