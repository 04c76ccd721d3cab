"""How far our text agrees with that of poppler's `pdftotext`."""

import re
import subprocess
import unicodedata
from collections import Counter

from support.machine import run_json


def agreement(file, *, by_characters=False):
    """Words (or characters) that both have on the same page, over the count of whichever has more."""
    argv = ["pdftotext", file, "-"]
    theirs = subprocess.run(argv, capture_output=True, encoding="utf-8", check=True).stdout.split("\f")
    ours = [page["text"] for page in run_json("text", file, cwd=".")["pages"]]
    shared = total = 0
    for pair in zip(ours, theirs[:-1], strict=True):
        normal = [unicodedata.normalize("NFKC", text) for text in pair]
        first, second = (Counter(re.findall(r"\w" if by_characters else r"\w+", text)) for text in normal)
        shared += (first & second).total()
        total += max(first.total(), second.total())
    return shared / total
