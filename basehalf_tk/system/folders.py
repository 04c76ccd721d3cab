"""The user's own folders. None is created here."""

import os
from pathlib import Path

APP_NAME = "basehalf-tk"


def config_folder() -> Path:
    import platformdirs

    return platformdirs.user_config_path(APP_NAME, appauthor=False)


def data_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path(APP_NAME, appauthor=False)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path(APP_NAME, appauthor=False)


def registry_folder() -> Path:
    """Fixed, because the window and an agent's shell may disagree about `XDG_*`."""
    return Path.home() / f".{APP_NAME}" / "windows"


def key_for(path: Path | str) -> str:
    """A file name that stands for a path."""
    import hashlib

    return hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:24]
