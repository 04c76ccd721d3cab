"""The console on Windows.

The binary is a console program, so that shells wait for its commands and show what they print. Started from
Explorer, it gets no console on Windows 11 24H2 and later, and on older versions its loader hides it.
"""

import sys

_NO_WINDOW, _SHOW_NORMAL, _PARENT_PROCESS = 2, 1, -1


def keep_children_windowless() -> None:
    """With no console to inherit, each console program that we run, such as git, would open its own."""
    if sys.platform == "win32":
        import ctypes

        # It does nothing if there is a console, and exists wherever there may be none.
        if allocate := getattr(ctypes.windll.kernel32, "AllocConsoleWithOptions", None):
            allocate((ctypes.c_int * 3)(_NO_WINDOW), None)


def show() -> None:
    """Makes sure of a console that the user can see."""
    if sys.platform == "win32":
        import ctypes

        kernel, user = ctypes.WinDLL("kernel32"), ctypes.WinDLL("user32")
        # Both fail harmlessly if there is one.
        if not kernel.AttachConsole(_PARENT_PROCESS):
            kernel.AllocConsole()
        kernel.GetConsoleWindow.restype = ctypes.c_void_p
        window = ctypes.c_void_p(kernel.GetConsoleWindow())
        if not user.IsWindowVisible(window) or user.IsIconic(window):
            user.ShowWindow(window, _SHOW_NORMAL)
