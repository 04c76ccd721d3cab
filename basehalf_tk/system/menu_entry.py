"""The program's entry in a Linux desktop's applications menu."""

import os
import re
from contextlib import suppress
from pathlib import Path

from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import read_regular, write_atomic
from basehalf_tk.system.folders import APP_NAME, data_folder
from basehalf_tk.system.program import own_command

_MAX_BYTES = 1 << 16
# No MimeType: some desktops would make whatever claims folders the default file manager.
_ENTRY = """\
[Desktop Entry]
Type=Application
Name=BaseHalf Tk
Comment=A canvas for a folder that tells your agent what “this” is
Exec={command}
Icon={icon}
Terminal=false
Categories=Office;
Keywords=notes;canvas;markdown;agent;
StartupWMClass=Basehalf-tk
"""


def entry_file() -> Path:
    return data_folder().parent / "applications" / f"{APP_NAME}.desktop"


def _icon_file() -> Path:
    return data_folder() / "icon.png"


def is_installed() -> bool:
    return entry_file().exists()


def install(icon: bytes) -> None:
    entry = _ENTRY.format(command=_command_line(own_command()), icon=_escaped(str(_icon_file())))
    for file in (entry_file(), _icon_file()):
        file.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(_icon_file(), icon)
    write_atomic(entry_file(), os.fsencode(entry))


def follow_program() -> None:
    """Points the entry at this copy of the program. Its other lines may be the user's, and stay."""
    with suppress(OSError, Refusal):
        before = read_regular(entry_file(), _MAX_BYTES)
        line = os.fsencode(f"Exec={_command_line(own_command())}")
        if (after := re.sub(rb"(?m)^Exec=.*", lambda _: line, before, count=1)) != before:
            write_atomic(entry_file(), after)


def remove() -> None:
    for file in (entry_file(), _icon_file()):
        file.unlink(missing_ok=True)


def _command_line(argv: list[str]) -> str:
    """The format escapes twice: each word within quotes, and then the whole value."""
    if re.search(r"[\x00-\x1f\ud800-\udfff]", "".join(argv)):
        message = f"A menu entry cannot hold this program's path, {argv[-1]!r}."
        raise Refusal("bad_path", message, "Move it to a folder with a plainer name.")
    # Launchers look for the first word before they undo `%%`, and the format forbids `=` there.
    words = ["/usr/bin/nice", "-n", "0", *argv] if {"%", "="} & set(argv[0]) else argv
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%") + '"' for word in words)
    return f"{_escaped(' '.join(quoted))} %f"


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n")
