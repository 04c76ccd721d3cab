import os

import pytest

from basehalf_tk.system import desktop
from basehalf_tk.system.errors import Refusal
from support.machine import wait_until, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stands in for xdg-open")


@pytest.mark.parametrize("name", ["run.desktop", "setup.EXE", "script", "innocent.txt"])
def test_a_program_is_never_opened(tmp_path, name):
    write_files(tmp_path, {name: "#!/bin/sh\n"})
    (tmp_path / name).chmod(0o644 if "." in name and "txt" not in name else 0o755)
    with pytest.raises(Refusal, match="is a program"):
        desktop.open_file(tmp_path / name)


def test_only_web_and_mail_links_are_opened():
    with pytest.raises(Refusal, match="Only web and mail"):
        desktop.open_link("file:///bin/sh")


def test_a_name_reaches_the_opener_as_it_is(tmp_path, monkeypatch):
    write_files(
        tmp_path, {"xdg-open": f'#!/bin/sh\nprintf %s "$1" > {tmp_path}/opened\n', "it's $x; é.odt": ""}
    )
    (tmp_path / "xdg-open").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    desktop.open_file(tmp_path / "it's $x; é.odt")
    opened = tmp_path / "opened"
    assert wait_until(lambda: opened.exists() and opened.read_text()) == str(tmp_path / "it's $x; é.odt")
