"""Reading an item's upstream list, from its own header or from its sidecar."""

import os
from typing import NamedTuple

from basehalf_tk.system.errors import reason_of
from basehalf_tk.system.files import read_regular
from basehalf_tk.system.yamlio import YamlError
from basehalf_tk.workspace.connections.entries import Entry, Finder
from basehalf_tk.workspace.connections.splicing import KEY, read_list, salvage_list
from basehalf_tk.workspace.frontmatter import find_header, opens_header
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.root import Workspace, mirror
from basehalf_tk.workspace.text.decoding import decode

SIDECAR = "upstream.yaml"
MAX_HEADER_BYTES = 1 << 20
_FIRST_READ = 4096


class Stored(NamedTuple):
    """A list as written. With a `flaw`, `texts` is what could be made out, and it cannot be edited."""

    texts: tuple[str, ...] = ()
    flaw: str = ""


def read_upstream(workspace: Workspace, path: str) -> list[Entry]:
    """The item's entries in order, each with the item it names or with its fault."""
    return Finder(workspace).check(path, read_stored(workspace, path).texts)


def read_stored(workspace: Workspace, path: str) -> Stored:
    own = read_own_key(workspace, path)
    return (read_sidecar(workspace, path) or Stored()) if own is None else own


def has_header(workspace: Workspace, path: str) -> bool:
    """Whether this is a note whose header counts. That of a file outside the workspace is never read."""
    return (
        kind_of_file(path) == "note" and os.path.isfile(workspace.file(path)) and workspace.really_holds(path)
    )


def read_own_key(workspace: Workspace, path: str) -> Stored | None:
    """None unless the item is a note with the key in its header."""
    return list_in_header(read_header(workspace, path)) if has_header(workspace, path) else None


def read_header(workspace: Workspace, path: str) -> str:
    """The YAML between a note's fences, reading no more of the file than that takes."""
    for limit in (_FIRST_READ, MAX_HEADER_BYTES):
        try:
            data = read_regular(workspace.file(path), limit, cut=True)
        except OSError:
            break
        is_cut = len(data) == limit
        decoded = decode(data, cut=is_cut) if b"-" in data[:8] else None
        if decoded is None or not opens_header(decoded.text):
            break
        header = find_header(decoded.text)
        if header and not (is_cut and header.text == decoded.text):
            return header.content if header.language == "yaml" else ""
        if not is_cut:
            break
    return ""


def list_in_header(content: str) -> Stored | None:
    if KEY not in content:
        return None
    try:
        texts = read_list(content)
    except YamlError as error:
        texts = salvage_list(content)
        return None if texts is None else Stored(tuple(texts), f"Its header cannot be read: {error}.")
    return None if texts is None else Stored(tuple(texts))


def read_sidecar(workspace: Workspace, path: str) -> Stored | None:
    """None if the item has none."""
    source = ""
    try:
        data = workspace.read_own(mirror(path, SIDECAR), MAX_HEADER_BYTES)
        if data is None:
            return None
        source = data.decode("utf-8-sig")
        return Stored(tuple(read_list(source) or ()))
    except (OSError, YamlError, UnicodeDecodeError) as error:
        return Stored(tuple(salvage_list(source) or ()), f"Its {SIDECAR} cannot be read: {reason_of(error)}.")
