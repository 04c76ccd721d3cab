"""A process that works the real window at random until it is killed or told to stop. See `soak`."""

import os
import random
import sys
from pathlib import Path

from basehalf_tk.selection import RECORD, resolver
from basehalf_tk.selection.reaper import Reaper
from basehalf_tk.selection.record import MAX_TEXT, summary
from basehalf_tk.system import locks
from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.keys import SHIFT
from basehalf_tk.workspace import windows
from basehalf_tk.workspace.root import Workspace
from support.window import Window


class User:
    def __init__(self, window, folder, seed):
        self.window = window
        self.app = window.app
        self.folder = folder
        self.chance = random.Random(seed)
        self.seed = seed
        self.count = 0

    def step(self):
        on_canvas = [self.click, self.click, self.drag, self.connect, self.undo, self.open, self.open]
        on_canvas += [
            self.look_around,
            self.new_note,
            self.rename,
            self.delete,
            self.edit_on_card,
            self.go_up,
        ]
        in_editor = [self.type, self.type, self.type, self.select_text, self.undo_typing, self.back_out]
        self.window.pump()
        action = self.chance.choice([*(in_editor if self.editor else on_canvas), self.check, self.answer])
        self.note("actions", action.__name__)
        if not self.editor and action in on_canvas:
            self.app.panes.show_folder(self.app.canvas.folder, list(self.app.canvas.board.selected))
        action()

    def note(self, name, line):
        with open(self.folder / name, "a") as file:
            file.write(f"{line}\n")

    @property
    def editor(self):
        pane = self.app.panes.active
        view = self.app.canvas.in_place.editor or (pane and pane.view)
        return view if hasattr(view, "area") and self.window.root.focus_lastfor() is view.area else None

    def card(self):
        """A point on some card in view, or on the empty canvas."""
        self.window.pump()
        canvas = self.app.canvas
        places = [place for place in canvas.board.places.values() if canvas.viewport.holds(place)]
        if not places:
            canvas.zoom_to_fit()
            return self.anywhere()
        left, top, right, bottom = canvas.viewport.window_box(self.chance.choice(places))
        return (left + right) // 2, (top + bottom) // 2

    def anywhere(self):
        viewport = self.app.canvas.viewport
        return self.chance.randrange(viewport.width), self.chance.randrange(viewport.height)

    def click(self):
        self.window.click(self.card(), state=self.chance.choice([0, 0, SHIFT]))

    def drag(self):
        self.window.drag(self.chance.choice([self.card, self.anywhere])(), self.anywhere(), self.anywhere())

    def connect(self):
        self.window.click(self.card())
        canvas = self.app.canvas
        for path in list(canvas.board.selected)[:1]:
            _, top, right, bottom = canvas.viewport.window_box(canvas.board.places[path])
            self.window.drag((right + 1, (top + bottom) // 2), self.anywhere(), self.card())
        canvas.stop_editing()

    def undo(self):
        self.window.key(self.chance.choice(["Control-z", "Control-z", "Control-Shift-Z"]))

    def open(self):
        self.window.click(self.card())
        self.window.key(self.chance.choice(["Return", "Return", "Control-backslash"]))

    def go_up(self):
        self.app.commands.run("go.up")

    def look_around(self):
        self.window.key(self.chance.choice(["Control-equal", "Control-minus", "exclam", "Right", "Down"]))

    def new_note(self):
        self.window.key("Control-n")
        self.name_it()

    def rename(self):
        self.window.click(self.card())
        self.window.key("F2")
        self.name_it()

    def name_it(self):
        if field := self.app.canvas.in_place.field:
            field.value.set(f"note {self.chance.randrange(40)}")
            self.window.key("Return")
        if self.app.canvas.in_place.field:
            self.window.key("Escape")

    def delete(self):
        self.window.click(self.card())
        self.window.key("Delete")

    def edit_on_card(self):
        self.window.click(self.card())
        self.window.key("e")

    def type(self):
        """A word that is never removed again, at the end of some line."""
        editor = self.editor
        self.count += 1
        word = f"user{self.seed}x{self.count}z"
        self.window.key("Control-End", *["Up"] * self.chance.randrange(4))
        # One key at a time, as the file may be deleted, and the editor closed, at any of them.
        for key in ["End", "space", *word, "Return"]:
            self.window.pump()
            if self.editor is not editor:
                return
            if key == "End":
                editor.area.select(editor.area.point_of("insert lineend"))
            else:
                editor.area.event_generate(f"<KeyPress-{key}>")
        if word in editor.text:
            self.note("typed", word)

    def select_text(self):
        keys = self.chance.choices(["Shift-Up", "Shift-Left", "Control-Shift-Right", "Shift-Home", "Up"], k=3)
        self.window.key(*keys)

    def undo_typing(self):
        """And redo, with no event in between, so that no word is meant to go."""
        editor, text = self.editor, self.editor.text
        self.app.commands.action_for("edit.undo", editor.area)()
        if editor.text != text:
            self.app.commands.action_for("edit.redo", editor.area)()

    def back_out(self):
        self.window.key("Escape")

    def answer(self):
        self.app.commands.run("go.notice")
        self.window.pump()
        self.app.picker.close()

    def check(self):
        """With the agent paused, the status bar, the record and the disk must come to agree."""
        lock = self.window.until(lambda: locks.acquire(self.folder / "pause"))
        try:
            self.window.until(lambda: not self.disagreement())
        except AssertionError:
            lately = (self.folder / "actions").read_text().split()[-8:]
            raise AssertionError(
                f"{self.disagreement()} from {self.app.selection.source!r}, after {lately}"
            ) from None
        finally:
            os.close(lock)

    def disagreement(self):
        workspace = self.app.workspace
        try:
            record = resolver.resolve(workspace.root)["record"]
        except Refusal as refusal:
            says_so = refusal.code == "document_dirty" and "not saved" in self.app.status.this.text
            return None if says_so else f"{refusal.code}: {self.window.record}"
        if self.app.status.this.text != f"This: {summary(record, workspace.name)}":
            return f"The status bar says {self.app.status.this.text}, and the record {record}"
        if "ranges" in record:
            lines = workspace.file(record["path"]).read_text().split("\n")
            text = "\n".join(lines)
            offsets = [
                [
                    sum(len(line) + 1 for line in lines[: span[end]["line"]]) + span[end]["character"]
                    for end in ("start", "end")
                ]
                for span in record["ranges"]
            ]
            if "\n\n".join(text[start:end] for start, end in offsets)[:MAX_TEXT] != record["text"]:
                return f"The file does not hold {record}"
        return None


def main(folder, seed):
    resolver.CATCH_UP_SECONDS = 0
    workspace = Workspace(folder / "notes")
    lock = None
    while lock is None:
        lock = windows.claim(workspace.root)
    workspace.remove_own(RECORD)
    reaper = Reaper(workspace, lock)
    user = User(Window(workspace), folder, seed)
    while not (folder / "stop").exists():
        user.step()
    user.check()
    user.window.close()
    reaper.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
