"""The agent skill in the user's home: what is at each place, and installing, refreshing and removing it.

The window asks `is_installed` before its first paint, so whatever writes is imported late.
"""

import os
import time
from pathlib import Path
from typing import Literal, NamedTuple

from basehalf_tk.system import locks
from basehalf_tk.system.errors import reason_of
from basehalf_tk.system.files import read_regular
from basehalf_tk.system.folders import data_folder
from basehalf_tk.system.host import IS_WINDOWS

# Lists the files that we wrote, and so tells our folders from anybody else's.
MANIFEST = ".basehalf-tk.json"
_FOLDER_BY_AGENT = {"claude": ".claude", "codex": ".agents"}

State = Literal["linked", "copied", "basehalf_app", "missing", "broken", "foreign"]
_STATE_IN_WORDS: dict[State, str] = {
    "linked": "installed",
    "copied": "installed (a copy)",
    "basehalf_app": "installed (the BaseHalf app's own skill, which reads the same record)",
    "missing": "not installed",
    "broken": "not installed (a link to a copy that is gone)",
    "foreign": "not installed (something else is there)",
}


class Place(NamedTuple):
    """Where an agent looks for the skill, and what is there."""

    agent: str
    path: Path
    state: State
    error: str = ""
    set_aside: Path | None = None

    @property
    def is_ours(self) -> bool:
        return self.state in ("linked", "copied")

    @property
    def serves(self) -> bool:
        return self.is_ours or self.state == "basehalf_app"

    @property
    def summary(self) -> str:
        return _STATE_IN_WORDS[self.state] + (f": {self.error}" if self.error else "")


def own_copy() -> Path:
    return data_folder() / "skill" / "basehalf"


def place_of(agent: str) -> Place:
    path = Path.home() / _FOLDER_BY_AGENT[agent] / "skills" / "basehalf"
    return Place(agent, path, _state_at(path))


def places() -> list[Place]:
    return [place_of(agent) for agent in _FOLDER_BY_AGENT]


def is_installed() -> bool:
    """Whether at least one agent has a skill that reads our record."""
    return any(place_of(agent).serves for agent in _FOLDER_BY_AGENT)


def install(*, force: bool = False) -> list[Place]:
    """Installs at every free place. With `force`, what else is there is first moved to the data folder."""
    from basehalf_tk.agents import skill_files

    with locks.holding(_lock_file()):
        skill_files.write(own_copy())
        # One at a time, because one agent's folder may be a link to the other's.
        return [_install_at(place_of(agent), force) for agent in _FOLDER_BY_AGENT]


def refresh() -> list[Place]:
    """Brings what we installed up to this version and this program's path. Installs nothing new."""
    from basehalf_tk.agents import skill_files

    def wanted(place: Place) -> bool:
        return place.is_ours or place.state == "broken"

    if not any(map(wanted, places())):
        return places()
    with locks.holding(_lock_file()):
        skill_files.write(own_copy())
        return [_install_at(place, force=False) if wanted(place) else place for place in places()]


def remove() -> list[Place]:
    """Takes away our links and the files that we wrote, and nothing else."""
    from basehalf_tk.agents import skill_files

    errors = {}
    with locks.holding(_lock_file()):
        for place in places():
            try:
                if place.state in ("linked", "broken"):
                    place.path.unlink(missing_ok=True)
                elif place.state == "copied":
                    skill_files.erase(place.path)
            except OSError as error:
                errors[place.agent] = reason_of(error)
        if not errors:
            skill_files.erase(own_copy())
    return [place._replace(error=errors.get(place.agent, "")) for place in places()]


def script_for(place: Place) -> Path:
    """A script that runs this program: the skill's own, or else one that is written for the purpose."""
    from basehalf_tk.agents import skill_files

    if place.is_ours:
        return place.path / skill_files.SCRIPT
    folder = data_folder() / "command"
    skill_files.write(folder, skill_files.scripts())
    return folder / skill_files.SCRIPT


def _lock_file() -> Path:
    return own_copy().with_name("install.lock")


def _state_at(path: Path) -> State:
    if not os.path.lexists(path):
        return "missing"
    is_link = os.path.islink(path)
    if os.path.isfile(path / MANIFEST):
        return "linked" if is_link else "copied"
    try:
        text = read_regular(path / "SKILL.md", 1 << 20)
    except OSError:
        return "broken" if is_link and os.path.realpath(path) == os.path.realpath(own_copy()) else "foreign"
    is_theirs = b"name: basehalf" in text.splitlines()[:8] and b".bh/cache/selection.yaml" in text
    return "basehalf_app" if is_theirs else "foreign"


def _install_at(place: Place, force: bool) -> Place:
    from basehalf_tk.agents import skill_files

    set_aside = None
    try:
        if place.state in ("foreign", "basehalf_app"):
            if not force:
                return place
            set_aside = _set_aside(place)
        if place.state == "copied" or not _link(place.path):
            skill_files.write(place.path)
    except OSError as error:
        return place_of(place.agent)._replace(error=reason_of(error), set_aside=set_aside)
    return place_of(place.agent)._replace(set_aside=set_aside)


def _link(path: Path) -> bool:
    """False where links cannot be made."""
    if os.path.realpath(path) == os.path.realpath(own_copy()):
        return True
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if IS_WINDOWS:
        return False
    try:
        path.symlink_to(own_copy(), target_is_directory=True)
    except OSError:
        return False
    return True


def _set_aside(place: Place) -> Path:
    """Not beside the place, where the agent would load it as a second skill."""
    import shutil

    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}-{place.agent}"
    kept = data_folder() / "replaced-skills" / name
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(place.path, kept)
    return kept
