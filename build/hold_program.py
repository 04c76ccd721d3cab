"""Runs first in the binary, so that an open window survives the file being moved, updated or deleted.

PyInstaller opens the file by name for each import, and exits if it has gone. We import much of the app late.
"""


def _hold_program() -> None:
    import os
    import sys

    archive = sys.modules["pyimod02_importers"].pyz_archive
    # Windows does not let an open file be moved at all.
    held = f"/proc/self/fd/{os.open(archive._filename, os.O_RDONLY)}"
    if sys.platform == "linux" and os.path.exists(held):
        archive._filename = held


_hold_program()
