"""Registers the two commands. The rest is loaded when one is used."""

from typing import TYPE_CHECKING

from basehalf_tk.ui.commands import Command

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App


def install(app: "App") -> None:
    def import_canvas() -> None:
        from basehalf_tk.ui.exchange.transfers import choose_canvas

        choose_canvas(app)

    def export_canvas() -> None:
        from basehalf_tk.ui.exchange.transfers import export_canvas

        export_canvas(app)

    app.commands.add(
        Command("canvas.import", "Import JSON Canvas…", import_canvas, menu="File", group=60),
        Command("canvas.export", "Export as JSON Canvas", export_canvas, menu="File", group=60),
    )
