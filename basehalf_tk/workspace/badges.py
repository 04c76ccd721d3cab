"""An item's one-line description, in `.bh/mirror/<path>/badge.yaml`."""

from typing import Any

from basehalf_tk.system import yamlio
from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace.connections.entries import key_of, require_item
from basehalf_tk.workspace.mirrors import relocated
from basehalf_tk.workspace.paths import join
from basehalf_tk.workspace.root import Workspace, mirror

BADGE = "badge.yaml"
MAX_BYTES = 1 << 20
MAX_DESCRIPTION = 2000


def read_description(workspace: Workspace, path: str) -> str:
    """Empty if the item has none, or its badge cannot be read."""
    try:
        return description_in(read_badge(workspace, path))
    except (OSError, yamlio.YamlError):
        return ""


def read_badge(workspace: Workspace, path: str) -> dict[str, Any]:
    """Raises OSError or YamlError."""
    badge = yamlio.load(workspace.read_own(mirror(path, BADGE), MAX_BYTES) or b"")
    if yamlio.is_null(badge):
        return {}
    if not isinstance(badge, dict):
        raise yamlio.YamlError("it is not a list of `key: value` lines")
    return badge


def description_in(badge: dict[str, Any]) -> str:
    value = badge.get("description")
    return one_line(value) if isinstance(value, str) and not yamlio.is_null(value) else ""


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def correct_badge(workspace: Workspace, path: str) -> bool:
    """Makes a badge give the path it is filed under, without which the BaseHalf app ignores it."""
    try:
        if key_of(str(read_badge(workspace, path).get("path", path))) == key_of(path):
            return False
    except yamlio.YamlError:
        return False
    name = mirror(path, BADGE)
    workspace.write_own(
        name, relocated({join(path, BADGE): workspace.read_own(name) or b""}, {})[join(path, BADGE)]
    )
    return True


def describe(workspace: Workspace, path: str, description: str) -> str:
    """Sets the description, or with empty text removes it. Returns the one it had."""
    description = one_line(description)
    if len(description) > MAX_DESCRIPTION:
        raise Refusal(
            "description_too_long",
            f"A description is one line of at most {MAX_DESCRIPTION:,} characters.",
            "Shorten it, and put the rest in a note.",
        )
    # The badge of an item that is gone can still be cleared.
    item = require_item(workspace, path) if description else None
    name = mirror(path, BADGE)
    with workspace.write_lock():
        try:
            badge = read_badge(workspace, path)
        except yamlio.YamlError:
            workspace.keep_recovery_copy(name, workspace.read_own(name) or b"")
            badge = {}
        before = description_in(badge)
        if item:
            wanted = {
                "path": path,
                "kind": "folder" if item.is_folder else "file",
                "description": description,
            }
            if "orphan" not in badge and wanted.items() <= badge.items():
                return before
            badge = {key: value for key, value in (badge | wanted).items() if key != "orphan"}
        else:
            badge.pop("description", None)
        if badge.keys() <= {"path", "kind", "orphan"}:
            workspace.remove_own(name)
        elif item or before:
            workspace.write_own(name, yamlio.dump(badge))
    return before
