"""Putting `basehalf` on the user's PATH: a script in a folder of theirs, and that folder on PATH."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import read_regular, write_atomic
from basehalf_tk.system.folders import data_folder
from basehalf_tk.system.host import IS_MAC, IS_WINDOWS

# The shell script also serves Git Bash.
_NAMES = ("basehalf", "basehalf.cmd") if IS_WINDOWS else ("basehalf",)
_MARK = b"BaseHalf Tk has been moved"
_MAX_SCRIPT_BYTES = 1 << 14


def command_file() -> Path:
    return (data_folder() if IS_WINDOWS else Path.home() / ".local") / "bin" / _NAMES[-1]


def is_installed() -> bool:
    return _own_script(command_file()) is not None


def install(scripts: Mapping[str, bytes]) -> None:
    """`scripts` are by file name. Never replaces a file that is not ours."""
    files = [command_file().with_name(name) for name in _NAMES]
    for file in files:
        if os.path.lexists(file) and _own_script(file) is None:
            raise Refusal(
                "exists",
                f"{file} is already there, and BaseHalf Tk did not write it.",
                "Move it away if you want it replaced, then try again.",
            )
    for file in files:
        if _own_script(file) != scripts[file.name]:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(file, scripts[file.name], mode=0o755)


def remove() -> None:
    for name in _NAMES:
        if _own_script(file := command_file().with_name(name)) is not None:
            file.unlink()
    # Elsewhere the folder is not ours alone.
    if IS_WINDOWS:
        _edit_windows_path(lambda folders: [name for name in folders if not _is_our_folder(name)])


def is_searched(environment: Mapping[str, str]) -> bool:
    return any(map(_is_our_folder, environment.get("PATH", "").split(os.pathsep)))


def add_to_windows_path() -> None:
    own = str(command_file().parent)
    _edit_windows_path(lambda folders: folders if any(map(_is_our_folder, folders)) else [*folders, own])


def profile_line(shell: str, environment: Mapping[str, str]) -> tuple[Path, str]:
    """The start-up file of that shell, and the line that would put our folder on its PATH."""
    home, name = Path.home(), os.path.basename(shell)
    export = 'export PATH="$HOME/.local/bin:$PATH"'
    if name == "fish":
        folder = Path(environment.get("XDG_CONFIG_HOME") or home / ".config")
        return folder / "fish" / "config.fish", 'set -gx PATH "$HOME/.local/bin" $PATH'
    if name in ("csh", "tcsh"):
        return _first_of(".tcshrc", ".cshrc"), 'setenv PATH "${HOME}/.local/bin:${PATH}"'
    if name == "zsh":
        return Path(environment.get("ZDOTDIR") or home) / ".zshrc", export
    if name == "bash":
        # Terminals on macOS start login shells, which read only the first of these.
        return _first_of(".bash_profile", ".bash_login", ".profile") if IS_MAC else home / ".bashrc", export
    return home / ".profile", export


def add_to_profile(profile: Path, line: str) -> None:
    """Appends, so that the file keeps its bytes, its mode and any link to it."""
    profile.parent.mkdir(parents=True, exist_ok=True)
    with open(profile, "a+b") as file:
        file.seek(0)
        if line.encode() not in file.read().splitlines():
            file.write(f"\n# Added by BaseHalf Tk\n{line}\n".encode())


def _first_of(*names: str) -> Path:
    files = [Path.home() / name for name in names]
    return next(filter(Path.exists, files), files[-1])


def _own_script(file: Path) -> bytes | None:
    with suppress(OSError):
        if not file.is_symlink() and _MARK in (script := read_regular(file, _MAX_SCRIPT_BYTES)):
            return script
    return None


def _is_our_folder(name: str) -> bool:
    name = os.path.expandvars(name)
    return os.path.isabs(name) and Path(name).resolve() == command_file().parent.resolve()


def _edit_windows_path(edit: Callable[[list[str]], list[str]]) -> None:
    if sys.platform == "win32":
        import ctypes
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                value, kind = winreg.QueryValueEx(key, "Path")
            except FileNotFoundError:
                value, kind = "", winreg.REG_EXPAND_SZ
            winreg.SetValueEx(key, "Path", 0, kind, ";".join(edit(value.split(";") if value else [])))
        # Explorer, which starts the user's terminals, reads the registry again only when told.
        everyone, setting_change, unless_hung = ctypes.c_void_p(0xFFFF), 0x1A, 2
        ctypes.windll.user32.SendMessageTimeoutW(
            everyone, setting_change, None, "Environment", unless_hung, 1000, None
        )
