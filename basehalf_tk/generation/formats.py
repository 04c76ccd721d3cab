"""Telling what bytes are by how they begin, whatever a name or a header says."""

import io

from basehalf_tk.workspace.paths import suffix_of

PICTURE_FORMATS = ("png", "jpeg", "webp")


def format_of_name(path: str) -> str:
    suffix = suffix_of(path)[1:]
    return "jpeg" if suffix == "jpg" else suffix


def format_of_bytes(data: bytes) -> str | None:
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png"
    if data.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    if data.startswith(b"RIFF"):
        return {b"WEBP": "webp", b"WAVE": "wav"}.get(data[8:12])
    if data[4:8] == b"ftyp":
        return "mp4"
    # Without a tag, an MP3 begins with a frame: eleven set bits, a version, and layer III.
    if data.startswith(b"ID3") or (len(data) > 3 and data[0] == 0xFF and data[1] & 0xE6 == 0xE2):
        return "mp3"
    return None


def in_format(data: bytes, wanted: str) -> bytes | None:
    """`data` if it has that format, converted if it is another kind of picture, else None."""
    found = format_of_bytes(data)
    if found == wanted:
        return data
    if found not in PICTURE_FORMATS or wanted not in PICTURE_FORMATS:
        return None
    from PIL import Image

    converted = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data), formats=[found]) as picture:
            mode = "RGBA" if picture.has_transparency_data and wanted != "jpeg" else "RGB"
            picture.convert(mode).save(converted, wanted, quality=95)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return converted.getvalue()
