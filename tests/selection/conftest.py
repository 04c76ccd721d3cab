import os

import pytest

from basehalf_tk.selection.owner import SelectionOwner
from basehalf_tk.system.settings import Settings
from basehalf_tk.workspace import windows


@pytest.fixture
def hold():
    """Does for a workspace what its window does, without the widgets. Returns the selection's owner."""
    locks = []

    def hold_it(workspace, skill_installed=True):
        workspace.prepare()
        locks.append(windows.claim(workspace.root))
        owner = SelectionOwner(workspace, Settings(), skill_installed=skill_installed)
        owner.publish()
        return owner

    yield hold_it
    for lock in locks:
        os.close(lock)
