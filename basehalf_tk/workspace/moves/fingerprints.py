"""What is remembered of a file's content: a digest, and for text a sample of its phrases.

A phrase is kept as a number whose low bits are its weight: how much it says about which note this is.
Headings, labels, questions and check boxes weigh next to nothing, as notes from one template share them.
"""

import hashlib
import os
import re
import stat
from array import array
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.frontmatter import split_note
from basehalf_tk.workspace.text.decoding import decode_text

SAMPLE_SIZE = 128
WEIGHT = 0x3F
BLANK = b"blank"
_WHOLE_BYTES = 1 << 20
_TEXT_BYTES = 256 << 10
_PROBES, _PROBE_BYTES = 16, 16 << 10
_SKELETON = re.compile(r"#|!\[\[|[-*+] \[.\]|.*[:?][*_]*$|\*\*[^*]*\*\*$|[-|:=*_ ]*$")
_PHRASE_END = re.compile(r"[.,;:!?|] |[。，；！？]")


def fingerprint(file: Path) -> tuple[bytes, bytes]:
    """The digest and the sample, both empty if the file cannot be read. A link is not followed."""
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            return _digest(b"link\0" + os.fsencode(os.readlink(file))), b""
        if _is_only_in_the_cloud(status):
            return b"", b""
        data = read_regular(file, _WHOLE_BYTES, cut=True)
        digest = _digest(data + _probes(file, status.st_size))
    except OSError:
        return b"", b""
    if not data.strip():
        return BLANK, b""
    text = decode_text(data[:_TEXT_BYTES], cut=len(data) > _TEXT_BYTES)
    return digest, array("I", sorted(_phrases(text))[:SAMPLE_SIZE]).tobytes() if text else b""


def phrases_in(sample: bytes) -> "array[int]":
    return array("I", sample)


def weight_of(phrases: Iterable[int]) -> int:
    return sum(phrase & WEIGHT for phrase in phrases)


def _is_only_in_the_cloud(status: os.stat_result) -> bool:
    """Reading such a file would download it."""
    dataless, offline_or_recalled = 0x40000000, 0x441000
    return bool(
        getattr(status, "st_flags", 0) & dataless
        or getattr(status, "st_file_attributes", 0) & offline_or_recalled
    )


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()


def _probes(file: Path, size: int) -> bytes:
    """Stands for the rest of a large file: its size, and pieces from all through it, the end included."""
    if size <= _WHOLE_BYTES:
        return b""
    pieces = [b"%d" % size]
    with open(file, "rb", buffering=0) as opened:
        for step in range(1, _PROBES + 1):
            opened.seek((size - _PROBE_BYTES) * step // _PROBES)
            pieces.append(opened.read(_PROBE_BYTES))
    return b"".join(pieces)


def _phrases(text: str) -> set[int]:
    header, body = split_note(text)
    weighed = []
    for line in header.split("\n")[1:-2]:
        value = line.strip().removeprefix("- ").split(": ", 1)[-1].strip("\"'[] ")
        if value and not value.endswith(":"):
            weighed.append((line.strip(), len(value) // 2 + 1))
    for line in filter(None, map(str.strip, body.split("\n"))):
        if _SKELETON.match(line):
            weighed.append((line, 1))
        else:
            weighed += [(part, len(part.encode())) for part in _PHRASE_END.split(line) if len(part) > 3]
    return {crc32(phrase.encode()) & ~WEIGHT | min(weight, WEIGHT) for phrase, weight in weighed}
