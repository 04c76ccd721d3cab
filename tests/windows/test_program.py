"""The Windows program, from source and as the binary, driven with the system's own key events."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile

import pytest

from basehalf_tk import __version__
from basehalf_tk.system.settings import Settings
from basehalf_tk.workspace import windows
from support.documents import line, write_book, write_pdf
from support.machine import BINARY, run_cli, run_json, wait_until, write_files
from support.window import read_record

pytestmark = pytest.mark.skipif(os.name != "nt", reason="Windows; build/wine.py runs these")
NOTE = "café 文.md"
KEYS = {"ctrl": 0x11, "shift": 0x10, "enter": 0x0D, "end": 0x23, "home": 0x24, "down": 0x28}
AGENT = """\
import ctypes, json, os, pathlib, sys, time
if "--help" in sys.argv:
    sys.exit()
home = pathlib.Path.home()
console = ctypes.windll.kernel32.GetConsoleWindow()
seen = {
    "record": pathlib.Path(".bh/cache/selection.yaml").read_text(encoding="utf-8"),
    "environment": dict(os.environ),
    "is_visible": sys.stdin.isatty() and bool(ctypes.windll.user32.IsWindowVisible(console)),
}
(home / "part").write_text(json.dumps(seen))
(home / "part").rename(home / "seen.json")
deadline = time.monotonic() + 100
while not (home / "leave").exists() and time.monotonic() < deadline:
    time.sleep(0.05)
(home / "left").touch()
"""


class Running:
    def __init__(self, program, workspace, path):
        self.workspace = workspace
        self.user = ctypes.WinDLL("user32")
        self.window = None
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._output, "stderr": self._output}
        self.process = subprocess.Popen([*program, workspace.file(path)], **streams)

    def activate(self):
        self.window = wait_until(self._find, timeout=60)
        wait_until(lambda: self.user.SetForegroundWindow(self.window))

    def _find(self):
        assert self.process.poll() is None, self.errors
        text, window = ctypes.create_unicode_buffer(500), None
        while window := self.user.FindWindowExW(None, window, "TkTopLevel", None):
            self.user.GetWindowTextW(window, text, len(text))
            if text.value.endswith(f"{self.workspace.name} — BaseHalf Tk"):
                return window
        return None

    @property
    def errors(self):
        self._output.seek(0)
        log = self.workspace.data.parent.parent / "errors.log"
        return self._output.read().decode() + (log.read_text() if log.exists() else "")

    def until_record(self, **expected):
        try:
            wait_until(lambda: expected.items() <= (read_record(self.workspace) or {}).items())
        except AssertionError:
            pytest.fail(f"Wanted {expected}, and got {read_record(self.workspace)}. {self.errors}")

    def key(self, *chords):
        extended, released = 1, 2
        for chord in chords:
            codes = [KEYS.get(name) or ord(name.upper()) for name in chord.split("+")]
            for code, flags in [*((code, 0) for code in codes), *((code, released) for code in codes[::-1])]:
                flags |= extended * (0x21 <= code <= 0x28)
                self.user.keybd_event(code, self.user.MapVirtualKeyW(code, 0), flags, None)

    def kill(self):
        """The window's own process, which the binary's loader only waits for."""
        pid = ctypes.c_ulong()
        if self.user.GetWindowThreadProcessId(self.window, ctypes.byref(pid)):
            os.kill(pid.value, 9)
        else:
            self.process.kill()
        self.process.wait(30)

    def close(self):
        self.user.PostMessageW(self.window, 0x10, None, None)
        assert self.process.wait(30) == 0, self.errors


@pytest.fixture
def stand_in(home):
    (home / "agent.py").write_text(AGENT)
    settings = Settings()
    settings.set("terminal", "console")
    settings.set("agents", {"probe": {"name": "Probe", "command": [sys.executable, str(home / "agent.py")]}})
    settings.set("default_agent", "probe")
    yield
    (home / "leave").touch()


@pytest.fixture
def running(program, workspace, skill_installed, stand_in):
    write_files(workspace.root, {NOTE: "# Trip\r\nThe ferry costs 40 €.\r\n"})
    running = Running(program, workspace, NOTE)
    try:
        running.activate()
        running.until_record(path=NOTE)
        yield running
    finally:
        running.kill()
    assert running.errors == ""


def test_selecting_reaches_the_resolver_and_a_kill_removes_the_record(running, program, workspace, home):
    running.key("ctrl+home", "down", "home", "shift+end")
    running.until_record(text="The ferry costs 40 €.")
    script = [home / ".claude/skills/basehalf/scripts/basehalf.cmd"]
    for resolver in (program, script):
        assert "The ferry costs 40 €." in run_cli("this", program=resolver, cwd=workspace.root).stdout

    running.kill()
    wait_until(lambda: not windows.is_open(workspace.root))
    assert read_record(workspace) is None
    assert not run_json("this", program=program, cwd=workspace.root)["ok"]


def test_killing_the_process_that_was_started_ends_the_window(running, workspace):
    running.process.kill()
    wait_until(lambda: not windows.is_open(workspace.root))
    assert read_record(workspace) is None


def test_an_agent_gets_a_console_and_the_record_and_outlives_the_window(running, workspace, home):
    running.key("ctrl+end", "o", "k", "shift+home")
    running.until_record(text="ok")
    running.key("ctrl+enter")
    wait_until((home / "seen.json").exists, timeout=60)
    seen = json.loads((home / "seen.json").read_text())
    assert NOTE in seen["record"] and seen["is_visible"]
    assert [name for name in seen["environment"] if "PYI" in name or "_LIBRARY" in name] == []

    running.close()
    assert read_record(workspace) is None and not windows.is_open(workspace.root)
    assert workspace.file(NOTE).read_bytes().endswith("€.\r\nok".encode())
    (home / "leave").touch()
    wait_until((home / "left").exists)


def test_commands_read_pdfs_and_books(program, workspace):
    write_pdf(workspace.file("paper.pdf"), [line("Tides and ferries", 700)])
    write_book(workspace.file("story.epub"), {"one.xhtml": "<p>Café 文</p>"})
    options = {"program": program, "cwd": workspace.root}
    assert "Tides and ferries" in run_cli("text", "paper.pdf", **options).stdout
    assert "Café 文" in run_cli("text", "story.epub", **options).stdout
    assert run_json("page", "paper.pdf", 1, "page.png", **options)["ok"]


@pytest.mark.binary
def test_the_binary_has_a_version_and_an_icon_and_asks_for_no_console():
    if not BINARY.exists():
        pytest.skip("Build it first: python3 build/binary.py")
    import pefile

    with pefile.PE(data=BINARY.read_bytes()) as file:
        assert file.FileInfo[0][0].StringTable[0].entries[b"ProductVersion"] == __version__.encode()
        resources = {kind.id: kind.directory.entries for kind in file.DIRECTORY_ENTRY_RESOURCE.entries}
        assert len(resources[pefile.RESOURCE_TYPE["RT_ICON"]]) == 6
        manifest = resources[pefile.RESOURCE_TYPE["RT_MANIFEST"]][0].directory.entries[0].data.struct
        assert b">detached<" in file.get_data(manifest.OffsetToData, manifest.Size)
