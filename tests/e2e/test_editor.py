"""The editor in a process of its own, with real keys, a real xterm and a real kill."""

import subprocess
import sys

from support.desktop import xdotool
from support.machine import wait_until, write_files

NOTE = "Ferry 40\nHostel 65\n"


def test_the_selection_stays_when_another_program_selects(launch, workspace, program):
    write_files(workspace.root, {"note.md": NOTE})
    running = launch("note.md", program=program)
    running.until_record(path="note.md")
    running.key("shift+End")
    record = running.until_record(text="Ferry 40")
    with subprocess.Popen(["xterm", "-T", "other", "-e", "sh", "-c", "echo elsewhere; cat"]) as xterm:
        try:
            other = wait_until(lambda: xdotool("search", "--onlyvisible", "--name", "^other$"))
            xdotool("windowactivate", "--sync", other)

            def select_there():
                xdotool("mousemove", "--window", other, 12, 8, "click", "--repeat", 2, "--delay", 20, 1)
                return primary_selection() == "elsewhere"

            wait_until(select_there)
            assert running.record == record
        finally:
            xterm.terminate()
    # Typing replaces the passage only if it is still selected.
    running.activate()
    running.type("Bus")
    running.until(lambda: workspace.file("note.md").read_text() == "Bus\nHostel 65\n")


def primary_selection():
    script = "import tkinter; root = tkinter.Tk(); root.withdraw(); print(root.selection_get())"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip()


def test_typing_survives_a_kill(launch, workspace):
    write_files(workspace.root, {"note.md": NOTE})
    note = workspace.file("note.md")
    running = launch("note.md")
    running.until_record(path="note.md")
    running.key("End")
    running.until_record(cursor={"line": 0, "character": 8})
    # If a slow machine saves before the kill, writing the old text back undoes that, and is offered too.
    running.key("shift+ctrl+Left", "ctrl+c", "End", "ctrl+v")
    running.until(
        lambda: (
            any(b'"40"]' in file.read_bytes() for file in workspace.data.glob("typing/*.journal"))
            or "4040" in note.read_text()
        )
    )
    running.process.kill()
    running.process.wait()
    note.write_text(NOTE)

    running = launch()
    running.until(lambda: list(workspace.data.glob("typing/*.offer")))
    running.key("F8")
    running.until_record(path="note.md")
    running.key("shift+F8", "Tab", "space")
    running.until(lambda: note.read_text() == "Ferry 4040\nHostel 65\n")


def test_keys_typed_at_once_after_find_do_not_land_in_the_note(launch, workspace):
    write_files(workspace.root, {"note.md": NOTE})
    running = launch("note.md")
    running.until_record(path="note.md")
    xdotool("key", "--delay", 0, "ctrl+f", *"stel", "Escape")
    running.until_record(text="stel", first_line=2)
    assert workspace.file("note.md").read_text() == NOTE
