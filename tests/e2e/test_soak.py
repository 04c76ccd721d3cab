import sys

import pytest

from support.soak import soak


@pytest.mark.skipif(sys.platform != "linux", reason="uses the Trash, which only here is the scratch home's")
@pytest.mark.timeout(240)
def test_random_work_beside_an_agent_loses_nothing(display, tmp_path):
    actions, typed, written, _ = soak(tmp_path, seed=1, lives=3, actions_per_life=70)
    assert min(actions["check"], typed, written) > 0
