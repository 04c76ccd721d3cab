"""An open document: its text, the page's picture beside it, and the buttons and commands that work them."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from basehalf_tk.documents.reading import Excerpt, Reading
from basehalf_tk.ui import bidi, keys
from basehalf_tk.ui.reader.feature import SHOWS_PAGE, TEXT_SIZE
from basehalf_tk.ui.reader.file_view import FileView
from basehalf_tk.ui.reader.finding import Finder
from basehalf_tk.ui.reader.illustrations import Illustrations
from basehalf_tk.ui.reader.navigation import Navigation
from basehalf_tk.ui.reader.page_pane import PagePane
from basehalf_tk.ui.reader.panel import TextPanel
from basehalf_tk.ui.reader.pointer import Pointer
from basehalf_tk.ui.reader.pointing import Pointing
from basehalf_tk.ui.reader.quoting import MAX_QUOTE, Quote
from basehalf_tk.ui.reader.typography import DEFAULT_SIZE, SIZES
from basehalf_tk.ui.tasks import Later, while_alive
from basehalf_tk.ui.widgets.basics import icon_button
from basehalf_tk.ui.window.menus import show_context_menu

MAX_COPY = 10_000_000
_ROOM_FOR_PAGE = 700


class Reader(ttk.Frame):
    def __init__(self, view: FileView, reading: Reading) -> None:
        super().__init__(view)
        self._view, self._app, self._facts = view, view.app, reading.facts
        app, theme = view.app, view.app.theme
        self._split = tk.PanedWindow(self, borderwidth=0, sashwidth=theme.px(4), opaqueresize=True)
        self._split.grid(row=1, sticky="nsew")
        self.rowconfigure(1, weight=1)
        self.columnconfigure(0, weight=1)
        theme.follow(self, lambda: self._split.configure(background=theme.colours.backdrop))
        size = app.state.get(TEXT_SIZE, DEFAULT_SIZE)
        self.panel = TextPanel(self._split, theme, reading, size if size in SIZES else DEFAULT_SIZE)
        self._split.add(self.panel, stretch="always", width=theme.px(54), minsize=theme.px(54))
        self.pointer = Pointer(self.panel)
        self.pointing = Pointing(view, reading, self.pointer)
        self.navigation = Navigation(view, self.panel)
        self.illustrations = Illustrations(self.panel)
        self.finder = Finder(self, theme, self.panel, self.pointer)
        self.finder.bar.grid(row=0, sticky="ew")
        self.finder.bar.grid_remove()
        self.page: PagePane | None = None
        self._waiting = ttk.Label(self.panel, style="Muted.TLabel", padding=theme.pad(16, 8))
        self._saying_waiting = Later(
            self, 300, lambda: self._waiting.place(relx=0.5, rely=0.4, anchor="center")
        )
        self._add_tools()
        self._provide_commands()
        self._is_wide: bool | None = None
        self.bind("<Configure>", self._on_resize)
        self.panel.settled.connect(self._refresh)
        self.pointing.changed.connect(self._refresh)
        self.pointer.followed.connect(self.navigation.follow_link)
        self.panel.zoomed.connect(self._step_size)
        # Catches a change that the watcher cannot see, which a failed read may be the first sign of.
        reading.arrived.connect(Later(self, 0, view.check_file).ensure)
        keys.bind_context_menu(self.panel.text, lambda event: self._show_menu(event.x_root, event.y_root))
        for end in (
            self.pointing.close,
            self.navigation.close,
            lambda: reading.want([]),
            self._tools.destroy,
        ):
            while_alive(self, end)

    def _add_tools(self) -> None:
        app, theme = self._app, self._app.theme
        tools = self._tools = ttk.Frame(self._view.tools)
        tools.pack(side="right")

        def button(column: int, icon: str, command_id: str, text: str = "") -> ttk.Button:
            def run() -> None:
                self.panel.text.focus_set()
                if action := app.commands.action_for(command_id, self):
                    action()

            command = app.commands[command_id]
            made = icon_button(
                tools, theme, icon, f"{command.title.rstrip('…')} ({command.shortcut})", run, text
            )
            made.grid(row=0, column=column)
            return made

        self._quote_button = button(0, "quote", "reader.note_from_passage", "Note")
        self._back_button = button(1, "arrow-left", "reader.back")
        self.position = button(2, "list", "view.outline", " ")
        button(3, "search", "edit.find")
        button(4, "minus", "view.zoom_out")
        button(5, "plus", "view.zoom_in")
        if not self._facts.is_book:
            self._page_button = button(6, "picture", "reader.show_page")

    def _provide_commands(self) -> None:
        app, navigation, text = self._app, self.navigation, self.panel.text
        actions: dict[str, Callable[[], object]] = {
            "edit.find": lambda: self.finder.open(self._short_selection()),
            "edit.find_next": partial(self.finder.step, 1),
            "edit.find_previous": partial(self.finder.step, -1),
            "view.zoom_in": partial(self._step_size, 1),
            "view.zoom_out": partial(self._step_size, -1),
            "view.zoom_reset": partial(self._set_size, DEFAULT_SIZE),
            "view.outline": navigation.pick,
            "view.back_out": self._back_out,
            "reader.next": partial(navigation.turn, 1),
            "reader.previous": partial(navigation.turn, -1),
            "reader.note_from_passage": partial(self._quote, Quote.make_note),
            "reader.add_passage": partial(self._quote, Quote.pick_note),
        }
        if not self._facts.is_book:
            actions["reader.go_to_page"] = navigation.pick
            actions["reader.show_page"] = self._toggle_page
            actions["reader.select_page"] = lambda: self.pointing.select_page(self.panel.current_section)
        app.commands.provide(self, actions)
        # These keys mean something else in the find field.
        in_text: dict[str, Callable[[], object]] = {
            "edit.copy": lambda: self.pointing.with_whole_text(MAX_COPY, self._copy),
            "edit.select_all": self.pointer.select_all,
            "edit.undo": app.undo.undo,
            "edit.redo": app.undo.redo,
            "reader.back": navigation.back,
            "card.menu": lambda: self._show_menu(
                text.winfo_rootx() + text.winfo_width() // 2, text.winfo_rooty()
            ),
        }
        app.commands.provide(text, in_text)

    def _show_menu(self, x: int, y: int) -> None:
        self.panel.text.focus_set()
        show_context_menu(self._app, "reader", self.panel.text, x, y)

    def _short_selection(self) -> str:
        excerpt = self.pointing.excerpt
        return excerpt.text if excerpt and len(excerpt.text) < 80 and "\n" not in excerpt.text else ""

    def _copy(self, excerpt: Excerpt) -> None:
        self.clipboard_clear()
        self.clipboard_append(excerpt.text)

    def _quote(self, use: Callable[[Quote], object]) -> None:
        self.pointing.with_whole_text(
            MAX_QUOTE, lambda excerpt: use(Quote(self._app, self._view.item.path, self._facts, excerpt))
        )

    def _back_out(self) -> None:
        if self.finder.bar.grid_info():
            self.finder.close()
        elif close := self._app.commands.action_for("view.back_out", self._view):
            close()

    def _step_size(self, step: int) -> None:
        self._set_size(SIZES[min(max(SIZES.index(self.panel.typography.size) + step, 0), len(SIZES) - 1)])

    def _set_size(self, size: int) -> None:
        self._app.state.set(TEXT_SIZE, size)
        self.panel.set_size(size)

    def _on_resize(self, event: "tk.Event[ttk.Frame]") -> None:
        """Beside a note there is room only for the text, unless the user asks for the picture."""
        is_wide = event.width >= self._app.theme.px(_ROOM_FOR_PAGE)
        if is_wide != self._is_wide:
            self._is_wide = is_wide
            self._show_page(is_wide and self._app.state.get(SHOWS_PAGE, True))

    def _toggle_page(self) -> None:
        self._app.state.set(SHOWS_PAGE, self.page is None)
        self.panel.text.focus_set()
        self._show_page(self.page is None)

    def _show_page(self, is_shown: bool) -> None:
        if self._facts.is_book or is_shown == (self.page is not None):
            return
        theme = self._app.theme
        if self.page:
            self.page.destroy()
            self.page = None
        if is_shown:
            page = self.page = PagePane(self._split, theme, self.panel.reading, self.navigation.turn)
            self._split.add(self.panel, width=theme.px(54))
            self._split.add(page, stretch="always", width=theme.px(46), minsize=theme.px(46))
            page.picked.connect(self.pointing.select_page)
            self._app.commands.provide(page, page.viewport.actions)
        self._page_button.state(["selected" if is_shown else "!selected"])
        self._refresh()

    def _refresh(self) -> None:
        facts, panel, section = self._facts, self.panel, self.panel.current_section
        name = facts.name_of(section)
        position = name if facts.is_book else f"{name} of {facts.length:,}"
        theme = self._app.theme
        position = theme.font().shorten(position, max(self.winfo_width() // 3, theme.px(120)))
        self.position.configure(text=bidi.as_label(position))
        shown = (self._quote_button, self.pointing.excerpt), (self._back_button, self.navigation.history)
        for button, is_wanted in shown:
            (button.grid if is_wanted else button.grid_remove)()
        self._waiting.configure(text=f"Reading {name if facts.is_book else name.lower()}…")
        if panel.is_waiting:
            self._saying_waiting.ensure()
        else:
            self._saying_waiting.cancel()
            self._waiting.place_forget()
        if self.page:
            self.page.mark(self.pointing.page)
            if not panel.is_waiting:
                self.page.follow(section)
