"""Listing and raising other programs' windows, by asking the window manager.

Through libxcb, which is there wherever Tk's libX11 is. With libX11 itself, an error about a window that has
just closed would go to a process-wide handler that ends the program, and other threads could not call it.
"""

import ctypes
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_int, c_uint32, c_void_p

_CLIENT_MESSAGE, _TO_WINDOW_MANAGER, _FROM_A_PAGER = 33, (1 << 19) | (1 << 20), 2


class _Screens(ctypes.Structure):
    _fields_ = (("root", POINTER(c_uint32)), ("remaining", c_int), ("index", c_int))


class _Connection:
    def __init__(self, xcb: ctypes.CDLL, connection: c_void_p) -> None:
        self._xcb, self._connection = xcb, connection
        self.root: int = xcb.xcb_setup_roots_iterator(c_void_p(xcb.xcb_get_setup(connection))).root[0]

    def atom(self, name: bytes) -> int:
        cookie = self._xcb.xcb_intern_atom(self._connection, 0, len(name), name)
        reply = _take(self._xcb.xcb_intern_atom_reply(self._connection, cookie, None))
        return int(struct.unpack_from("=I", reply, 8)[0])

    def numbers(self, window: int, name: bytes) -> list[int]:
        cookie = self._xcb.xcb_get_property(self._connection, 0, window, self.atom(name), 0, 0, 1 << 14)
        reply = _take(self._xcb.xcb_get_property_reply(self._connection, cookie, None))
        return [number for (number,) in struct.iter_unpack("=I", reply[32:])]

    def activate(self, window: int) -> None:
        atom = self.atom(b"_NET_ACTIVE_WINDOW")
        event = struct.pack("=BBHII5I", _CLIENT_MESSAGE, 32, 0, window, atom, _FROM_A_PAGER, 0, 0, 0, 0)
        self._xcb.xcb_send_event(self._connection, 0, self.root, _TO_WINDOW_MANAGER, event)
        # A round trip, so that the request is not lost when the connection closes.
        self.atom(b"_NET_ACTIVE_WINDOW")


def _take(reply: int | None) -> bytes:
    """A reply's bytes, 32 and as many words more as it says; zeros after an error."""
    if not reply:
        return bytes(32)
    data = ctypes.string_at(reply, 32 + 4 * c_uint32.from_address(reply + 4).value)
    ctypes.CDLL(None).free(c_void_p(reply))
    return data


@contextmanager
def _connected() -> Iterator[_Connection | None]:
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        yield None
        return
    for name in ("connect", "get_setup", "intern_atom_reply", "get_property_reply"):
        getattr(xcb, f"xcb_{name}").restype = c_void_p
    xcb.xcb_setup_roots_iterator.restype = _Screens
    connection = c_void_p(xcb.xcb_connect(None, None))
    try:
        yield None if xcb.xcb_connection_has_error(connection) else _Connection(xcb, connection)
    finally:
        xcb.xcb_disconnect(connection)


def has_window_manager() -> bool:
    with _connected() as x:
        return bool(x and x.numbers(x.root, b"_NET_SUPPORTING_WM_CHECK"))


def windows() -> list[int]:
    """Every managed window, oldest first."""
    with _connected() as x:
        return x.numbers(x.root, b"_NET_CLIENT_LIST") if x else []


def active_window() -> int:
    with _connected() as x:
        return next(iter(x.numbers(x.root, b"_NET_ACTIVE_WINDOW")), 0) if x else 0


def activate(window: int) -> bool:
    with _connected() as x:
        if x is None or window not in x.numbers(x.root, b"_NET_CLIENT_LIST"):
            return False
        x.activate(window)
        return True
