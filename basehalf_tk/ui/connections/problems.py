"""The one list of everything that is broken, and the ways of putting each right."""

from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import Any

from basehalf_tk.ui.app import App
from basehalf_tk.ui.connections.actions import Actions
from basehalf_tk.ui.connections.keeper import Keeper
from basehalf_tk.ui.connections.panel import Panel, lend_undo
from basehalf_tk.ui.connections.store import Store
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.text_index import displayable
from basehalf_tk.ui.widgets.basics import rule
from basehalf_tk.ui.widgets.rows import Row, RowList
from basehalf_tk.workspace.connections.graph import Problem
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.moves import tasks
from basehalf_tk.workspace.paths import is_within

_MOST_ROWS = 8


class ProblemsPanel(Panel):
    def __init__(self, app: App, store: Store, actions: Actions, keeper: Keeper) -> None:
        super().__init__(app, "Broken connections")
        self._store = store
        self._actions = actions
        self._keeper = keeper
        # By item and entry: what was suggested, and what the user chose instead.
        self._suggested: dict[tuple[str, str | None], str] = {}
        self._chosen: dict[tuple[str, str | None], str] = {}
        self._is_asking = False
        self._ask = Later(self, 150, self._ask_for_suggestions)
        theme = app.theme
        self.list = RowList(self, theme, lambda _row: self._show_current(), 32)
        self.list.pack(fill="x", pady=theme.pad(0, 8))
        canvas = self.list.canvas
        canvas.configure(takefocus=True)
        self.list.steer_from(canvas)
        for key in ("<Up>", "<Down>", "<Prior>", "<Next>"):
            canvas.bind(key.replace("<", "<KeyRelease-"), lambda _: self._show_current())
        canvas.bind("<Button-1>", lambda _: canvas.focus_set(), add=True)
        canvas.bind("<Return>", lambda _: self._relink(everywhere=False))
        canvas.bind("<Shift-Return>", lambda _: self._relink(everywhere=True))
        canvas.bind("<Delete>", lambda _: self._remove())
        rule(self, theme).pack(fill="x")
        self._message = ttk.Label(self, style="Muted.TLabel", padding=theme.pad(16, 12, 16, 12))
        self._message.pack(fill="x")
        self._row = ttk.Frame(self, padding=theme.pad(16, 0, 16, 16))
        offers: dict[str, Callable[[], object]] = {
            "Relink": partial(self._relink, everywhere=False),
            "Relink Everywhere": partial(self._relink, everywhere=True),
            "Choose Another…": self._choose,
            "Remove": self._remove,
            "Show": self._go,
        }
        self.buttons = {
            label: ttk.Button(self._row, text=label, command=action) for label, action in offers.items()
        }
        self.buttons["Relink"].configure(style="Accent.TButton")
        for button in self.buttons.values():
            button.pack(side="left", padx=theme.pad(0, 8))
        lend_undo(app, self)
        store.changed.connect(lambda _paths: self._on_changed())

    def open(self, path: str, entry: str | None) -> None:
        """Starts at that entry, or at the first problem in that item or folder."""
        px, self.is_open = self.app.theme.px, True
        width = min(px(720), self.master.winfo_width() - px(32))
        self._message.configure(wraplength=width - px(40))
        self.place(relx=0.5, y=px(24), anchor="n", width=width)
        self.lift()
        self._fill()
        problems = (row.value for row in self.list.rows)
        is_wanted = (is_within(problem.path, path) and entry in (None, problem.entry) for problem in problems)
        self.update_idletasks()
        self.list.go_to(next((index for index, wanted in enumerate(is_wanted) if wanted), 0))
        self._show_current()
        self.list.canvas.focus_set()
        self._ask_for_suggestions()

    def _on_changed(self) -> None:
        if self.is_open:
            self._fill()
            self._ask.restart()

    def _ask_for_suggestions(self) -> None:
        if self._is_asking:
            self._ask.restart()
        elif self.list.rows:
            self._is_asking = True
            entered = sorted(self.app.scope.entered)
            self._keeper.in_background(
                tasks.suggestions, entered, done=self._on_suggestions, failed=self._on_failed
            )
            self._show_current()

    def _on_suggestions(self, rows: list[Any]) -> None:
        self._is_asking = False
        self._suggested = {(path, entry): suggestion for path, entry, suggestion in rows}
        self._fill()

    def _on_failed(self, error: Exception) -> None:
        self._on_suggestions([])
        raise error

    def _target(self, problem: Problem) -> str:
        key = (problem.path, problem.entry)
        return self._chosen.get(key) or self._suggested.get(key, "")

    def _fill(self) -> None:
        rows = [
            Row(
                problem.entry or problem.path,
                problem,
                "warning",
                f"upstream of {problem.path}"
                if problem.entry is not None
                else problem.kind.replace("_", " "),
                f"→ {target}" if (target := self._target(problem)) else "",
            )
            for problem in self._store.graph.problems()
        ]
        current = self.list.current_row
        same = (index for index, row in enumerate(rows) if current and row.value == current.value)
        self.list.show(rows, next(same, max(0, min(self.list.current or 0, len(rows) - 1))), keep_scroll=True)
        self.list.fit_height(_MOST_ROWS)
        self._show_current()

    def _show_current(self) -> None:
        if not (row := self.list.current_row):
            self._message.configure(
                text="Nothing is broken. Entries that lose their item will be listed here."
            )
            self._row.pack_forget()
            return
        problem: Problem = row.value
        if target := self._target(problem):
            advice = f"Relink it to {target}?"
        elif problem.lost is not None:
            advice = "Looking for it…" if self._is_asking else "Nothing like it was found."
        else:
            advice = (
                "Relink puts that right." if problem.kind == "misplaced_badge" else "Edit the file by hand."
            )
        self._message.configure(text=displayable(f"{problem.message} {advice}")[:600])
        is_enabled = {
            "Relink": problem.lost is not None or problem.kind == "misplaced_badge",
            "Show": problem.kind != "orphaned_badge",
        }
        for label, button in self.buttons.items():
            button.state(["!disabled" if is_enabled.get(label, problem.lost is not None) else "disabled"])
        self._row.pack(fill="x")

    def _relink(self, *, everywhere: bool) -> str:
        problem = self.list.current_row.value if self.list.current_row else None
        if problem and problem.kind == "misplaced_badge":
            self._actions.correct_badge(problem.path)
        elif problem and (target := self._target(problem)):
            self._actions.relink(problem, target, everywhere=everywhere)
        elif problem and problem.lost is not None:
            self._actions.pick_replacement(
                problem, lambda item: self._actions.relink(problem, item.path, everywhere=everywhere)
            )
        return "break"

    def _choose(self) -> None:
        if row := self.list.current_row:
            self._actions.pick_replacement(row.value, partial(self._on_chosen, row.value))

    def _on_chosen(self, problem: Problem, item: Item) -> None:
        self._chosen[problem.path, problem.entry] = item.path
        self._fill()

    def _remove(self) -> str:
        if (row := self.list.current_row) and row.value.lost is not None:
            self._actions.remove(row.value)
        return "break"

    def _go(self) -> None:
        if row := self.list.current_row:
            self.close()
            self._actions.go_to(row.value.path)
