import pytest

from support.machine import write_files

TRIP = {
    "a.md": "# Alpha\n\nFerry **forty**\n",
    "b.md": "Beta\n",
    "c.txt": "Gamma\n",
    "maps/north.md": "The north beach\n",
}


@pytest.fixture
def trip(open_window, workspace):
    """A window on a folder and three files, all in view."""
    write_files(workspace.root, TRIP)
    return open_window()
