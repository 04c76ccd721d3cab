"""Commits and trees from a repository's object store: loose, packed, or borrowed from an alternate."""

import os
import struct
import zlib
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from basehalf_tk.system.files import read_regular

MAX_OBJECT_BYTES = 64 << 20
_MAX_DELTA_CHAIN = 5000
_OFFSET_DELTA, _NAMED_DELTA = 6, 7
_INDEX_MAGIC = b"\xfftOc\0\0\0\2"
_NAMES_START = 8 + 256 * 4


class GitUnreadable(Exception):
    """The repository is damaged, incomplete, or in a format that we do not read."""


class ObjectStore:
    def __init__(self, folder: Path) -> None:
        self._folders = [folder]
        with suppress(OSError):
            alternates = read_regular(folder / "info/alternates", 1 << 16).splitlines()
            self._folders += [folder / os.fsdecode(line) for line in alternates if line]

    def read(self, name: str) -> bytes:
        """The content of the object with this hexadecimal name."""
        try:
            for folder in self._folders:
                with suppress(FileNotFoundError):
                    packed = read_regular(folder / name[:2] / name[2:], MAX_OBJECT_BYTES)
                    return zlib.decompressobj().decompress(packed, MAX_OBJECT_BYTES).partition(b"\0")[2]
                for index in folder.glob("pack/*.idx"):
                    pack = index.with_suffix(".pack")
                    if index.is_file() and pack.is_file() and (at := _offset_in(index, bytes.fromhex(name))):
                        with open(pack, "rb") as file:
                            return _unpack(file, at, index, len(name) // 2)
        except (OSError, ValueError, IndexError, OverflowError, struct.error, zlib.error) as error:
            raise GitUnreadable(name) from error
        raise GitUnreadable(name)


def _offset_in(index: Path, name: bytes) -> int:
    """Where the object is in the index's pack, or 0."""
    with open(index, "rb") as file:

        def read(at: int, count: int) -> bytes:
            file.seek(at)
            return file.read(count)

        if read(0, 8) != _INDEX_MAGIC:
            return 0
        size, count = len(name), int.from_bytes(read(_NAMES_START - 4, 4))
        row = bisect_left(range(count), name, key=lambda row: read(_NAMES_START + row * size, size))
        if row == count or read(_NAMES_START + row * size, size) != name:
            return 0
        offsets = _NAMES_START + count * (size + 4)
        offset = int.from_bytes(read(offsets + row * 4, 4))
        if offset >> 31:
            return int.from_bytes(read(offsets + count * 4 + (offset & 0x7FFFFFFF) * 8, 8))
        return offset


def _unpack(pack: BinaryIO, offset: int, index: Path, name_size: int) -> bytes:
    deltas: list[bytes] = []
    budget = MAX_OBJECT_BYTES
    while len(deltas) < _MAX_DELTA_CHAIN:
        pack.seek(offset)
        byte = pack.read(1)[0]
        kind = byte >> 4 & 7
        while byte & 0x80:
            byte = pack.read(1)[0]
        if kind == _OFFSET_DELTA:
            distance, byte = -1, 0x80
            while byte & 0x80 and distance < offset:
                byte = pack.read(1)[0]
                distance = (distance + 1) << 7 | byte & 0x7F
            offset -= distance
        elif kind == _NAMED_DELTA:
            offset = _offset_in(index, pack.read(name_size))
        content = _inflate(pack, budget)
        if kind not in (_OFFSET_DELTA, _NAMED_DELTA):
            for delta in reversed(deltas):
                content = _patched(content, delta)
            return content
        deltas.append(content)
        budget -= len(content)
    raise ValueError("The chain of deltas does not end")


def _inflate(pack: BinaryIO, limit: int) -> bytes:
    inflater, content = zlib.decompressobj(), bytearray()
    while not inflater.eof:
        block = pack.read(8192)
        content += inflater.decompress(block)
        if not block or len(content) > limit:
            raise ValueError("The object is cut short, or too large")
    return bytes(content)


def _patched(base: bytes, delta: bytes) -> bytes:
    at = 0
    for _ in ("base size", "result size"):
        while delta[at] & 0x80:
            at += 1
        at += 1
    result = bytearray()
    while at < len(delta):
        command, at = delta[at], at + 1
        if command & 0x80:
            fields = bytearray(7)
            for bit in range(7):
                if command >> bit & 1:
                    fields[bit], at = delta[at], at + 1
            start = int.from_bytes(fields[:4], "little")
            result += base[start : start + (int.from_bytes(fields[4:], "little") or 0x10000)]
        else:
            result += delta[at : at + command]
            at += command
        if len(result) > MAX_OBJECT_BYTES:
            raise ValueError("The object is too large")
    return bytes(result)
