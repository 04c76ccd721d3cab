"""Checked with the desktop's own validator and launcher."""

import subprocess
import sys

import pytest

from basehalf_tk.system import menu_entry
from basehalf_tk.system.errors import Refusal
from support.machine import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux desktops")


@pytest.fixture
def place_program(tmp_path, monkeypatch):
    def place(folder):
        program = tmp_path / folder / "basehalf"
        program.parent.mkdir()
        program.write_text(
            '#!/bin/sh\nprintf "%s\\n" "$0" "$@" > "$HOME/part" && mv "$HOME/part" "$HOME/ran"\n'
        )
        program.chmod(0o755)
        monkeypatch.setattr(menu_entry, "own_command", lambda: [str(program)])
        return str(program)

    return place


def launch(home, *files):
    subprocess.run(["desktop-file-validate", menu_entry.entry_file()], check=True)
    subprocess.run(["gio", "launch", menu_entry.entry_file(), *files], check=True)
    wait_until((home / "ran").exists)
    return (home / "ran").read_text().splitlines()


@pytest.mark.parametrize("folder", ["plain", 'it\'s $x; "é" `文` \\n', "100%f a=b"])
def test_the_entry_starts_the_program_wherever_it_is(home, tmp_path, place_program, folder):
    program = place_program(folder)
    menu_entry.install(b"picture")
    assert launch(home, tmp_path) == [program, str(tmp_path)]


def test_the_entry_follows_a_move_and_keeps_the_users_edits(home, place_program):
    place_program("old")
    menu_entry.follow_program()
    assert not menu_entry.is_installed()
    menu_entry.install(b"picture")
    entry = menu_entry.entry_file()
    entry.write_text(entry.read_text().replace("Name=BaseHalf Tk", "Name=Notes"))
    program = place_program("new \\1")
    menu_entry.follow_program()
    assert launch(home) == [program]
    assert "Name=Notes" in entry.read_text()


def test_a_path_that_would_add_a_line_is_refused(place_program):
    place_program("two\nlines")
    with pytest.raises(Refusal, match="cannot hold"):
        menu_entry.install(b"picture")
    assert not menu_entry.is_installed()
