"""Keys, buttons and the wheel, named the same on every system."""

import tkinter as tk
from collections.abc import Callable

from basehalf_tk.system.host import IS_MAC, IS_WINDOWS

SHIFT = 0x1
# Cmd on macOS.
CONTROL = 0x8 if IS_MAC else 0x4
CONTROL_NAME = "Command" if IS_MAC else "Control"
ALT = 0x10 if IS_MAC else 0x20000 if IS_WINDOWS else 0x8
# Tk before 8.7 numbers the Mac's right and middle buttons the other way round.
RIGHT_BUTTON, MIDDLE_BUTTON = (2, 3) if IS_MAC and tk.TkVersion < 8.7 else (3, 2)

_NAMES = {
    "Return": "Enter",
    "KP_Enter": "Enter",
    "BackSpace": "Backspace",
    "ISO_Left_Tab": "Tab",
    "space": "Space",
    "equal": "=",
    "plus": "=",
    "KP_Add": "=",
    "minus": "-",
    "KP_Subtract": "-",
    "KP_0": "0",
    "exclam": "1",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "backslash": "\\",
    "bracketleft": "[",
    "bracketright": "]",
    "Prior": "PageUp",
    "Next": "PageDown",
    "App": "Menu",
    "at": "2",
    "quotedbl": "2",
    "grave": "`",
}
_MAC_KEYS_BY_POSITION = "ASDFHGZXCV BQWERYT123465=97-80]OU[IP LJ'K;\\,/NM."
_X11_LETTER_ROWS = ((24, "QWERTYUIOP"), (38, "ASDFGHJKL"), (52, "ZXCVBNM"))


def held(event: "tk.Event[tk.Misc]", modifier: int) -> bool:
    return isinstance(event.state, int) and bool(event.state & modifier)


def chord_of(event: "tk.Event[tk.Misc]") -> str:
    """As in "Ctrl+Alt+Shift+P"."""
    key = _NAMES.get(event.keysym, event.keysym)
    # Another script, or on a Mac the Option key, hides which letter is meant.
    is_disguised = IS_MAC and held(event, ALT) and held(event, CONTROL)
    if is_disguised or key.startswith(("Cyrillic", "Greek", "hebrew", "Arabic", "Thai", "??")):
        key = _latin_letter(event.keycode) or key
    # Many layouts need Shift to reach + and 0 at all.
    shifted = held(event, SHIFT) and key not in ("=", "0")
    modifiers = ("Ctrl+" * held(event, CONTROL), "Alt+" * held(event, ALT), "Shift+" * shifted)
    return "".join(modifiers) + (key.upper() if len(key) == 1 else key)


def _latin_letter(keycode: int) -> str | None:
    if IS_MAC:
        position = keycode >> 24 & 0xFF
        return _MAC_KEYS_BY_POSITION[position : position + 1].strip() or None
    if IS_WINDOWS:
        return chr(keycode) if ord("A") <= keycode <= ord("Z") else None
    return next(
        (row[keycode - first] for first, row in _X11_LETTER_ROWS if 0 <= keycode - first < len(row)), None
    )


def label(chord: str) -> str:
    """A chord as this system's users read it."""
    return chord.replace("Ctrl+", "Cmd+").replace("Alt+", "Option+") if IS_MAC else chord


def bind_context_menu(widget: tk.Misc, show: Callable[["tk.Event[tk.Misc]"], object]) -> None:
    widget.bind(f"<Button-{RIGHT_BUTTON}>", show)
    if IS_MAC:
        widget.bind("<Control-Button-1>", show)


def bind_wheel(widget: tk.Misc, turn: Callable[["tk.Event[tk.Misc]", float, float], object]) -> None:
    """Calls `turn(event, right, down)` in notches of a wheel, or parts of one from a touchpad."""

    def along(event: "tk.Event[tk.Misc]", notches: float) -> str:
        # Tk reports a sideways wheel as one with Shift held.
        turn(event, *((notches, 0) if held(event, SHIFT) else (0, notches)))
        return "break"

    def touchpad(event: "tk.Event[tk.Misc]") -> str:
        right, down = widget.tk.splitlist(widget.tk.call("tk::PreciseScrollDeltas", event.delta))
        turn(event, -int(right) / 64, -int(down) / 64)
        return "break"

    per_notch = 4 if IS_MAC and tk.TkVersion < 8.7 else 120
    widget.bind("<MouseWheel>", lambda event: along(event, -event.delta / per_notch))
    if tk.TkVersion >= 8.7:
        widget.bind("<TouchpadScroll>", touchpad)
    elif not (IS_MAC or IS_WINDOWS):
        widget.bind("<Button-4>", lambda event: along(event, -1))
        widget.bind("<Button-5>", lambda event: along(event, 1))
