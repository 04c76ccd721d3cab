"""Every sample document, in the real program, with real mouse and key events."""

import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("xdotool"), reason="needs X11")

# Where to go in each, as typed into the outline, and what a selection there must then say.
PDF_PAGES = {
    "GeoTopo-komprimiert.pdf": 50,
    "google-doc-document.pdf": 1,
    "habibi.pdf": 1,
    "libreoffice-writer-password.pdf": 1,
    "multicolumn.pdf": 2,
    "owner-password-aes256.pdf": 3,
    "pdflatex-4-pages.pdf": 2,
    "pdflatex-outline.pdf": 3,
}
PICTURES_ONLY = "imagemagick-images.pdf"
BOOK_CHAPTERS = {
    "childrens-literature.epub": ("194 THE NIGHTINGALE", "nightingale"),
    "moby-dick.epub": ("Chapter 3. The Spouter-Inn.", "spouter"),
    "regime-anticancer-arabic.epub": ("Commencer la lecture", "الفصل"),
    "wasteland.epub": ("III. THE FIRE SERMON", "sermon"),
}


def repeat(running, action, unlike=None, **expected):
    """Keys and clicks do nothing while a document is loading, so they are sent until they do."""

    def attempt():
        action()
        record = running.record or {}
        is_stale = unlike and record.get("text") == unlike["text"]
        return expected.items() <= record.items() and not is_stale and record

    return running.until(attempt)


def open_by_name(running, name):
    repeat(running, lambda: (running.key("ctrl+p"), running.type(f"{name}\n")), path=name)


def select_after_going_to(running, name, place, **expected):
    def select_all():
        running.key("ctrl+a")
        if name.startswith("libreoffice"):
            running.type("openpassword\n")

    def go_and_drag():
        running.key("ctrl+shift+o")
        running.type(f"{place}\n")
        running.drag((40, 165), (900, 290) if name.endswith(".epub") else (500, 215))

    open_by_name(running, name)
    whole = repeat(running, select_all, selected="text")
    # In a document of one page, only the text tells the passage from the whole.
    return repeat(running, go_and_drag, unlike=whole, **expected)


def test_every_sample_gives_the_right_pages_or_chapter(samples, workspace, launch, program):
    for file in (*(samples / "pdf").iterdir(), *(samples / "epub").iterdir()):
        shutil.copyfile(file, workspace.file(file.name))
        assert file.name in (*PDF_PAGES, *BOOK_CHAPTERS, PICTURES_ONLY)
    running = launch(program=program)
    running.until_record(selected="folder")
    for name, page in PDF_PAGES.items():
        record = select_after_going_to(running, name, page, first_page=page, last_page=page)
        argv = [
            "pdftotext",
            *["-upw", "openpassword"] * ("password.pdf" in name),
            "-f",
            page,
            "-l",
            page,
            name,
            "-",
        ]
        theirs = subprocess.run(
            list(map(str, argv)), cwd=workspace.root, capture_output=True, text=True
        ).stdout
        words = re.findall(r"[^\W\d_]{4,}", record["text"])
        # pdftotext gives the Arabic sample's letters from left to right.
        found = [word for word in words if word in theirs or (name == "habibi.pdf" and word[::-1] in theirs)]
        assert words and len(found) >= 0.9 * len(words), (record, theirs)
    open_by_name(running, PICTURES_ONLY)
    repeat(running, lambda: running.drag((820, 450)), page=1)
    running.key("ctrl+Next")
    repeat(running, lambda: running.drag((820, 450)), page=2)
    for name, (chapter, word) in BOOK_CHAPTERS.items():
        record = select_after_going_to(running, name, chapter, chapter=chapter)
        assert word in record["text"].lower()
