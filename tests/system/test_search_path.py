import os
import shutil
import subprocess
from pathlib import Path

import pytest

from basehalf_tk import __version__
from basehalf_tk.agents import skill_files
from basehalf_tk.system import search_path
from basehalf_tk.system.errors import Refusal

posix = pytest.mark.skipif(os.name == "nt", reason="Shell profiles and links")


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    """A scratch home does not cover the registry, so a scratch key stands for the user's."""
    if os.name != "nt":
        yield None
        return
    import winreg

    user, name = winreg.HKEY_CURRENT_USER, f"Software\\basehalf-tk-test-{os.getpid()}"
    with winreg.CreateKey(user, name) as scratch, winreg.CreateKey(scratch, "Environment") as key:
        monkeypatch.setattr(winreg, "HKEY_CURRENT_USER", scratch)
        yield key
        winreg.DeleteKey(scratch, "Environment")
    winreg.DeleteKey(user, name)


@pytest.fixture
def scripts():
    return {Path(name).name: script for name, script in skill_files.scripts().items()}


def test_the_script_runs_the_program_until_it_is_removed(scripts):
    search_path.install(scripts)
    assert search_path.is_installed()
    said = subprocess.run([search_path.command_file(), "--version"], capture_output=True, input=b"").stdout
    assert said.split() == [b"basehalf", __version__.encode()]
    search_path.remove()
    assert os.listdir(search_path.command_file().parent) == []


@pytest.mark.parametrize("kind", ["pip's", "the binary itself", pytest.param("a broken link", marks=posix)])
def test_another_basehalf_is_neither_replaced_nor_removed(scripts, kind):
    file = search_path.command_file()
    file.parent.mkdir(parents=True)
    if kind == "a broken link":
        file.symlink_to("gone")
    else:
        file.write_bytes(b"#!/usr/bin/python3\n" if kind == "pip's" else scripts[file.name] + bytes(1 << 20))
    before = file.lstat()
    with pytest.raises(Refusal, match="did not write it"):
        search_path.install(scripts)
    search_path.remove()
    assert not search_path.is_installed()
    assert (file.lstat().st_ino, file.lstat().st_size) == (before.st_ino, before.st_size)


@posix
@pytest.mark.parametrize(
    ("shell", "flags"), [("sh", "-lc"), ("bash", "-lic" if search_path.IS_MAC else "-ic")]
)
def test_a_new_shell_finds_it_once_the_line_is_added(scripts, home, shell, flags):
    def found():
        argv = [shutil.which(shell), flags, "command -v basehalf"]
        return subprocess.run(argv, capture_output=True, text=True, start_new_session=True).stdout.strip()

    search_path.install(scripts)
    profile, line = search_path.profile_line(shell, os.environ)
    (home / "dotfile").write_bytes(b"# caf\xe9, and no final line end")
    profile.symlink_to(home / "dotfile")
    assert found() == ""
    for _ in range(2):
        search_path.add_to_profile(profile, line)
    assert found() == str(search_path.command_file())
    content = (home / "dotfile").read_bytes()
    assert content.startswith(b"# caf\xe9, and no final line end\n") and content.count(line.encode()) == 1


@pytest.mark.skipif(os.name != "nt", reason="The registry")
def test_the_users_path_in_the_registry_gains_and_loses_only_our_folder(scripts, registry):
    import winreg

    theirs = ("%USERPROFILE%\\tools;C:\\é", winreg.REG_EXPAND_SZ)
    winreg.SetValueEx(registry, "Path", 0, theirs[1], theirs[0])
    search_path.install(scripts)
    for _ in range(2):
        search_path.add_to_windows_path()
    ours = search_path.command_file().parent
    assert winreg.QueryValueEx(registry, "Path") == (f"{theirs[0]};{ours}", theirs[1])
    search_path.remove()
    assert winreg.QueryValueEx(registry, "Path") == theirs
