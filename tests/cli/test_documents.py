import os
import subprocess

import pytest
from PIL import Image

from support.documents import lock_pdf, prose, write_book, write_pdf
from support.machine import BASEHALF, run_cli, run_json

BLUE_SQUARE = "0 0 1 rg 0 0 306 396 re f"


@pytest.fixture
def folder(workspace):
    (workspace.root / "docs").mkdir()
    pages = [prose(1, 1), BLUE_SQUARE, prose(3, 1)]
    write_pdf(workspace.file("docs/a.pdf"), pages, labels="0 << /S /r >>", outline=[("End", 3)])
    texts = {"a.xhtml": '<p>before</p><p id="one">first</p>', "b.xhtml": '<p>more</p><p id="two">second</p>'}
    write_book(workspace.file("docs/b.epub"), texts, [("One", "a.xhtml#one"), ("Two", "b.xhtml#two")])
    return workspace.root / "docs"


def test_text_and_page_need_nothing_but_the_file(folder, home, program, tmp_path):
    before = sorted([*folder.parent.rglob("*"), *home.rglob("*")])
    answer = run_json("text", "a.pdf", "--pages", "1-9", cwd=folder, program=program)
    assert (answer["path"], answer["kind"], answer["page_count"]) == ("docs/a.pdf", "pdf", 3)
    first, blank, last = answer["pages"]
    assert blank == {"page": 2, "label": "ii", "text": ""}
    assert last["text"].startswith("Ferry p3n0 leaves") and "\n" not in last["text"]
    assert answer["text"] == f"{first['text']}\n\n{last['text']}"
    answer = run_json("text", "b.epub", "--chapter", 1, cwd=folder, program=program)
    assert answer["chapters"] == [{"chapter_number": 1, "chapter": "One", "text": "first\n\nmore"}]
    answer = run_json("page", "a.pdf", 2, tmp_path / "page.png", cwd=folder, program=program)
    with Image.open(answer["file"]) as image:
        assert image.size == (answer["width"], answer["height"]) == (1236, 1600)
        assert [image.getpixel((100, y)) for y in (100, 1500)] == [(255, 255, 255), (0, 0, 255)]
    assert sorted([*folder.parent.rglob("*"), *home.rglob("*")]) == before


def test_plain_output_marks_pages_and_says_when_one_has_no_text(folder):
    assert (
        "--- Page 2 (ii) ---\n\n[This page has no text layer." in run_cli("text", "a.pdf", cwd=folder).stdout
    )
    assert run_cli("text", "b.epub", "--chapter", 0, cwd=folder).stdout == "before\n"
    assert run_json("text", "b.epub", cwd=folder)["text"] == "before\n\nfirst\n\nmore\n\nsecond"


def test_contents(folder):
    assert run_json("text", "a.pdf", "--contents", cwd=folder)["contents"] == [
        {"title": "End", "level": 1, "page": 3}
    ]
    assert run_cli("text", "b.epub", "--contents", cwd=folder).stdout.split() == ["1", "One", "2", "Two"]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("text a.pdf --pages 4", "out_of_range"),
        ("text a.pdf --pages 3-1", "usage"),
        ("text a.pdf --chapter 1", "usage"),
        ("text b.epub --pages 1", "usage"),
        ("text b.epub --chapter 3", "out_of_range"),
        ("text gone.pdf", "file_missing"),
        ("text ../.bh/.gitignore", "not_a_document"),
        ("page b.epub 1 x.png", "not_a_pdf"),
        ("page a.pdf 0 x.png", "out_of_range"),
        ("page a.pdf 1 a.pdf", "usage"),
        ("page a.pdf 1 gone/x.png", "io_error"),
    ],
)
def test_refusals(folder, words, code):
    assert run_json(*words.split(), cwd=folder)["error"]["code"] == code


def test_page_replaces_only_its_own_pictures(folder):
    Image.new("RGB", (9, 9)).save(folder / "photo.png")
    photo = (folder / "photo.png").read_bytes()
    assert run_json("page", "a.pdf", 1, "photo.png", cwd=folder)["error"]["code"] == "file_exists"
    assert (folder / "photo.png").read_bytes() == photo
    assert run_json("page", "a.pdf", 1, "photo.png", "--force", cwd=folder)["ok"]
    assert run_json("page", "a.pdf", 2, "photo.png", cwd=folder)["ok"]


def test_a_password_from_standard_input_and_a_picture_to_standard_output(folder):
    lock_pdf(folder / "a.pdf", "sesame")
    assert run_json("text", "a.pdf", cwd=folder)["error"]["code"] == "password_needed"
    argv = [*BASEHALF, "page", "a.pdf", "1", "-", "--password-stdin"]
    png = subprocess.run(argv, cwd=folder, env=os.environ, input=b"sesame\n", capture_output=True).stdout
    assert png.startswith(b"\x89PNG") and png[-8:-4] == b"IEND"
