"""The Agent Area's widgets: buttons that start agents, a row for each session, and the tab and split bar."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING

from basehalf_tk.agents.catalog import KNOWN, SHELL, Agent
from basehalf_tk.ui.agents.area import AgentArea
from basehalf_tk.ui.app import App
from basehalf_tk.ui.text_index import displayable
from basehalf_tk.ui.theme import Theme, Tone
from basehalf_tk.ui.widgets.basics import Tooltip, icon_button, make_menu, rule
from basehalf_tk.ui.widgets.scrolled import Scrolled

if TYPE_CHECKING:
    from basehalf_tk.agents.roster import Session

_LOOKS: dict[str, tuple[str, Tone]] = {
    "starting": ("ring", "accent"),
    "running": ("dot", "success"),
    "working": ("dot", "accent"),
    "quiet": ("dot", "success"),
    "attention": ("bell", "warning"),
}
_BAR = {"tab": "plus", "right": "split", "down": "split-down", "zoom": "fit"}


class SessionRow(ttk.Frame):
    def __init__(self, parent: tk.Misc, theme: Theme, area: AgentArea, session: "Session") -> None:
        super().__init__(parent, padding=theme.pad(16, 8, 0, 2))
        self.session = session
        self._theme = theme
        self._is_current = False
        self.columnconfigure(1, weight=1)
        self._mark = ttk.Label(self)
        self._mark.grid(row=0, column=0)
        self.name = ttk.Label(self, width=1, padding=theme.pad(6, 0, 0, 0))
        self.name.grid(row=0, column=1, sticky="ew")
        self.name.bind("<Configure>", lambda _: self._paint())
        self.name.bind("<Double-Button-1>", lambda _: area.rename(self.session))
        self.summary = ttk.Label(self, style="Small.TLabel", width=1, padding=theme.pad(6, 0, 0, 0))
        self.summary.grid(row=1, column=1, sticky="ew")
        Tooltip(self.summary, theme, lambda: self.session.status.message)
        rename = icon_button(self, theme, "pencil", "Rename", lambda: area.rename(self.session))
        rename.grid(row=0, column=2, rowspan=2, sticky="n")
        line = ttk.Frame(self)
        line.grid(row=2, column=1, columnspan=2, sticky="w", pady=(theme.px(2), 0))
        self.buttons: dict[str, ttk.Button] = {}
        for label, act in (("Switch", area.switch), ("Restart", area.restart), ("Stop", area.stop)):
            style = "Link.Flat.TButton" if label == "Switch" else "Muted.Flat.TButton"
            self.buttons[label] = ttk.Button(line, text=label, style=style, takefocus=False)
            self.buttons[label].configure(command=lambda act=act: act(self.session))  # type: ignore[misc]
            self.buttons[label].pack(side="left")
        theme.follow(self, self._paint)

    def show(self, session: "Session", is_current: bool) -> None:
        self.session, self._is_current = session, is_current
        self._paint()

    def _paint(self) -> None:
        session, theme = self.session, self._theme
        ended: tuple[str, Tone] = ("warning", "danger") if session.status.message else ("ring", "faint")
        self._mark.configure(image=theme.icon(*_LOOKS.get(session.status.state, ended)))
        font = theme.font(bold=self._is_current)
        name = font.shorten(displayable(session.record.name), self.name.winfo_width() - theme.px(8))
        self.name.configure(text=name, font=font)
        self.summary.configure(text=session.summary)
        self.buttons["Switch"].state(["!disabled" if session.is_open else "disabled"])
        self.buttons["Stop"].configure(text="Stop" if session.is_running else "Remove")


class AgentPanel(ttk.Frame):
    def __init__(self, app: App, area: AgentArea) -> None:
        super().__init__(app.frame.right, name="agents")
        self.rows: dict[str, SessionRow] = {}
        self.buttons: dict[str, ttk.Button] = {}
        self.menu: tk.Menu | None = None
        self._app = app
        self._area = area
        theme = app.theme
        self._build_head()
        self._bar = self._build_bar()
        self.hint = ttk.Label(self, style="Small.TLabel", padding=theme.pad(16, 12, 16, 4))
        self.hint.pack(fill="x")
        self.bind("<Configure>", lambda event: self.hint.configure(wraplength=event.width - theme.px(32)))
        self._list = Scrolled(self, theme)
        self._list.pack(fill="both", expand=True)
        area.changed.connect(self._show)
        app.settings.changed.connect(lambda _key: self._show())
        self._show()

    def _build_head(self) -> None:
        app, theme = self._app, self._app.theme
        head = ttk.Frame(self, padding=theme.pad(16, 8, 8, 4))
        head.pack(fill="x")
        ttk.Label(head, text="Agents", style="Section.TLabel").pack(side="left")
        icon_button(head, theme, "settings", "Settings", partial(app.commands.run, "settings.open")).pack(
            side="right"
        )
        grid = ttk.Frame(self, padding=theme.pad(12, 0))
        grid.pack(fill="x")
        grid.columnconfigure((0, 1), weight=1, uniform="half")
        for agent in KNOWN:
            if not agent.optional:
                self.buttons[agent.name] = ttk.Button(
                    grid, text=agent.name, command=partial(self._area.start, agent.id)
                )
        more = ttk.Button(
            grid, text="More", compound="right", command=partial(self._area.with_choices, self._post_menu)
        )
        theme.follow(more, lambda: more.configure(image=theme.icon("down", size=12)))
        self.buttons["More"] = more
        for index, button in enumerate(self.buttons.values()):
            button.configure(takefocus=False, padding=theme.pad(2, 6))
            button.grid(row=index // 2, column=index % 2, sticky="ew", padx=theme.px(4), pady=theme.px(4))

    def _build_bar(self) -> ttk.Frame:
        app, theme = self._app, self._app.theme
        bar = ttk.Frame(self)
        rule(bar, theme).pack(fill="x")
        for action, icon in _BAR.items():
            command = app.commands[f"agents.{action}"]
            button = self.buttons[action] = icon_button(
                bar, theme, icon, "", partial(app.commands.run, command.id)
            )
            button.pack(side="left", padx=(theme.px(10), 0), pady=theme.px(6))
            Tooltip(button, theme, partial(self._explain, action, command.title.rstrip("…")))
        return bar

    def _explain(self, action: str, title: str) -> str:
        obstacle, current = self._area.obstacle(action), self._area.current
        return f"{title}: {obstacle}" if obstacle or not current else f"{title} ({current.record.name})"

    def _post_menu(self, choices: list[tuple[str, Agent, bool]]) -> None:
        commands, more = self._app.commands, self.buttons["More"]
        menu = self.menu = self.menu or make_menu(self, self._app.theme)
        menu.delete(0, "end")
        for title, agent, resume in choices:
            if resume or agent.id not in ("claude", "codex", SHELL):
                menu.add_command(label=title, command=partial(self._area.start, agent.id, resume=resume))
        for group in (
            ("agents.extension.claude", "agents.extension.codex"),
            ("agents.copy_bind", "settings.open"),
        ):
            menu.add_separator()
            for command_id in group:
                menu.add_command(label=commands[command_id].title, command=partial(commands.run, command_id))
        menu.update_idletasks()
        left = more.winfo_rootx() + more.winfo_width() - menu.winfo_reqwidth()
        menu.tk_popup(left, more.winfo_rooty() + more.winfo_height())

    def _show(self) -> None:
        area = self._area
        sessions, current = {session.id: session for session in area.sessions}, area.current
        for gone in self.rows.keys() - sessions.keys():
            self.rows.pop(gone).destroy()
        for session in sessions.values():
            if session.id not in self.rows:
                row = self.rows[session.id] = SessionRow(self._list.inside, self._app.theme, area, session)
                row.pack(fill="x")
                self._list.adopt(row)
            self.rows[session.id].show(session, session is current)
        for action in _BAR:
            self.buttons[action].state(["!disabled" if area.can(action) else "disabled"])
        if sessions:
            self._bar.pack(side="bottom", fill="x", before=self.hint)
        else:
            self._bar.pack_forget()
        self.hint.configure(text=displayable(self._hint()))

    def _hint(self) -> str:
        key, destination = self._app.commands["agents.go"].shortcut, self._area.destination
        if destination is None:
            return "Select something, then ask your agent about “this”."
        if isinstance(destination, Agent):
            return f"Select something and press {key} to ask {destination.name} about “this”."
        return f"{key} goes to {destination.record.name}."
