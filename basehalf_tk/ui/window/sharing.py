"""Shows what agents see, and lets the user choose how much that is."""

from functools import partial

from basehalf_tk.selection.owner import NO_SKILL, SHARING_MODES, SHARING_OFF
from basehalf_tk.selection.record import summary
from basehalf_tk.ui.app import App
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.widgets.basics import Tooltip
from basehalf_tk.ui.window.menus import show_context_menu

UNSEEN = "Agents can't see your selection"
_TITLES = {"text": "Share Selected Text", "pointer": "Share Only Where It Is", "off": "Share Nothing"}


def install(app: App) -> None:
    selection, item = app.selection, app.status.this

    def show_menu() -> None:
        show_context_menu(
            app, "this", app.commands.target, item.winfo_rootx(), item.winfo_rooty(), above=True
        )

    def explain() -> None:
        selection.verify()
        if selection.unshared:
            app.notices.error(selection.unshared)

    def show() -> None:
        reason = selection.unshared
        if reason is None:
            line = f"This: {summary(selection.record, app.workspace.name)}"
            item.show(line, "warning" if selection.value.unsaved else "text", show_menu, "eye")
        elif reason is NO_SKILL:
            item.show(UNSEEN, "warning", partial(app.commands.run, "skill.offer"), "eye-off")
        elif reason is SHARING_OFF:
            item.show(f"{UNSEEN} (sharing is off)", "muted", show_menu, "eye-off")
        else:
            item.show(f"{UNSEEN} (.bh/cache cannot be written)", "danger", explain, "eye-off")

    def copy_reference() -> None:
        app.flush()
        app.copy_text(selection.reference(), "Reference copied.")

    def is_mode(mode: str) -> bool:
        return app.settings.choice("sharing", SHARING_MODES) == mode

    app.commands.add(
        Command(
            "selection.copy_reference",
            "Copy Reference",
            copy_reference,
            ("Ctrl+Shift+C",),
            menu="Agents",
            group=70,
            context=("card", "text", "this"),
        ),
        *(
            Command(
                f"sharing.{mode}",
                title,
                partial(app.settings.set, "sharing", mode),
                menu="Agents",
                group=75,
                context=("this",),
                checked=partial(is_mode, mode),
            )
            for mode, title in _TITLES.items()
        ),
    )
    Tooltip(item, app.theme, lambda: str(selection.unshared or "What an agent takes “this” to mean"))
    selection.changed.connect(show)
    app.activated.connect(selection.verify)
    show()
