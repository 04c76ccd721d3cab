"""From bytes to text, in such a way that the same text gives the same bytes back."""

import codecs
import re
from typing import NamedTuple

_SAMPLE = 8192
_CONTROLS = re.compile("[\0-\x06\x0e-\x19\x1c-\x1f]")
_SIGNATURES = (
    b"%PDF-",
    b"\x89PNG",
    b"PK\x03\x04",
    b"\x7fELF",
    b"\xff\xd8\xff",
    b"\x1f\x8b",
    b"SQLite format 3\0",
)


class Encoding(NamedTuple):
    name: str
    codec: str
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """Raises UnicodeEncodeError for a character that this encoding lacks."""
        return self.bom + text.encode(self.codec)


UTF8 = Encoding("UTF-8", "utf-8")
WINDOWS_1252 = Encoding("Windows-1252", "cp1252")
# UTF-32 comes first, as its little-endian mark begins with that of UTF-16.
_MARKED = (
    Encoding("UTF-32", "utf-32-le", codecs.BOM_UTF32_LE),
    Encoding("UTF-32", "utf-32-be", codecs.BOM_UTF32_BE),
    Encoding("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE),
    Encoding("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
    Encoding("UTF-8", "utf-8", codecs.BOM_UTF8),
)


class Decoded(NamedTuple):
    """`text` has the file's own line ends. `flaw` says why it must not be saved, if it must not."""

    text: str
    encoding: Encoding
    flaw: str = ""


def decode_text(data: bytes, *, cut: bool = False) -> str | None:
    """The text to show, with `\\n` line ends and no BOM, or None for a binary file.

    `cut` says that `data` is only the beginning of the file, and so may end inside a character.
    """
    decoded = decode(data, cut=cut)
    return None if decoded is None else with_newlines(decoded.text)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes, *, cut: bool = False) -> Decoded | None:
    if data.startswith(_SIGNATURES):
        return None
    encoding = next((marked for marked in _MARKED if data.startswith(marked.bom)), None)
    encoding = encoding or _unmarked_utf16(data[:_SAMPLE]) or UTF8
    body = data[len(encoding.bom) :]
    decoder = codecs.getincrementaldecoder(encoding.codec)
    try:
        decoded = Decoded(decoder().decode(body, final=not cut), encoding)
    except UnicodeDecodeError:
        if body.count(0, 0, _SAMPLE) > 2 and encoding == UTF8:
            return None
        decoded = _decode_invalid(body, decoder("replace").decode(body, final=not cut), encoding)
    sample = decoded.text[:_SAMPLE]
    controls = len(_CONTROLS.findall(sample))
    return None if controls > 2 and controls * 20 > len(sample) else decoded


def _unmarked_utf16(sample: bytes) -> Encoding | None:
    """Latin text in UTF-16 has a zero in most high bytes, and in hardly any low ones."""
    even, odd, pairs = sample[::2].count(0), sample[1::2].count(0), len(sample) // 2
    if pairs < 2 or max(even, odd) * 2 <= pairs or min(even, odd) * 10 > pairs:
        return None
    return Encoding("UTF-16", "utf-16-le" if odd > even else "utf-16-be")


def _decode_invalid(body: bytes, patched: str, encoding: Encoding) -> Decoded:
    """Tells damaged Unicode from Windows-1252, and that from the older encodings of other scripts."""
    damaged = patched.count("\ufffd")
    intact = len(patched) - len(patched.encode("ascii", "ignore")) - damaged
    if encoding != UTF8 or intact >= damaged:
        line = with_newlines(patched.partition("\ufffd")[0]).count("\n") + 1
        return Decoded(patched, encoding, f"Line {line} has bytes that are not valid {encoding.name}.")
    text = body.decode(WINDOWS_1252.codec, "replace")
    # Western languages do not put four accented letters in a row; Cyrillic and CJK read this way do.
    foreign = "\ufffd" in text or re.search(rb"[\xc0-\xff]{4}|(?!(.)\1)[\x80-\xff]{6}", body[: 8 * _SAMPLE])
    flaw = "Its encoding is not UTF-8, UTF-16 or Windows-1252, so some letters may be shown wrongly."
    return Decoded(text, WINDOWS_1252, flaw if foreign else "")
