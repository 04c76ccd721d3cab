"""The terminal device in front of the user, as the relay sees it on POSIX."""

import fcntl
import os
import select
import sys
import termios
import tty
from contextlib import suppress

assert sys.platform != "win32"

_HANDLES = (
    *("WINDOWID", "TMUX", "TMUX_PANE", "KITTY_WINDOW_ID", "KITTY_LISTEN_ON"),
    *("WEZTERM_PANE", "WEZTERM_UNIX_SOCKET"),
)


def own_handles() -> dict[str, str]:
    """What our terminal calls the pane that we run in."""
    return {name: os.environ[name] for name in _HANDLES if name in os.environ} | {"tty": os.ttyname(0)}


class Screen:
    """Raw from the start, so that every key, Ctrl+C included, is the agent's to interpret."""

    def __init__(self, keys: int, display: int) -> None:
        self.keys = keys
        self._display = display
        self.usual_modes = termios.tcgetattr(keys)
        tty.setraw(keys, termios.TCSANOW)

    def size(self) -> bytes:
        """Rows, columns and pixels, as the system packs them."""
        return fcntl.ioctl(self.keys, termios.TIOCGWINSZ, bytes(8))

    def read(self) -> bytes:
        """Empty once the terminal has gone."""
        try:
            return os.read(self.keys, 1 << 16)
        except OSError:
            return b""

    def write(self, data: bytes) -> None:
        # A terminal that has gone is noticed on reading.
        with suppress(OSError):
            while data:
                try:
                    data = data[os.write(self._display, data) :]
                except BlockingIOError:
                    select.select([], [self._display], [])

    def set_title(self, title: str) -> None:
        self.write(f"\x1b]0;{''.join(filter(str.isprintable, title))}\x07".encode())

    def restore(self) -> None:
        with suppress(termios.error):
            termios.tcsetattr(self.keys, termios.TCSANOW, self.usual_modes)
