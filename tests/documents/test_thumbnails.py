import io
import struct
import zlib
from queue import SimpleQueue

import pytest
from PIL import Image

from basehalf_tk.documents.thumbnails import FOLDER, Thumbnails, make_thumbnail
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.worker import Worker
from support.documents import picture, prose, write_book, write_pdf


def thumbnail_of(tmp_path, data):
    (tmp_path / "a.png").write_bytes(data)
    return make_thumbnail(str(tmp_path / "a.png"), 100, 100)


def test_pictures_shrink_to_fit_and_stand_upright(tmp_path):
    assert thumbnail_of(tmp_path, picture((60, 40))).size == (60, 40)
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = thumbnail_of(tmp_path, picture((800, 400), kind="JPEG", exif=exif))
    assert (turned.size, turned.extent) == ((50, 100), "400 × 800")


@pytest.mark.parametrize(
    ("mode", "colour", "pixel"),
    [
        ("RGBA", (9, 9, 9, 0), (9, 9, 9, 0)),
        ("RGBA", (9, 9, 9, 255), (9, 9, 9)),
        ("I;16", 25700, (100, 100, 100)),
    ],
)
def test_depth_and_transparency(tmp_path, mode, colour, pixel):
    made = thumbnail_of(tmp_path, picture(mode=mode, colour=colour))
    assert Image.open(io.BytesIO(made.png)).getpixel((0, 0)) == pixel


def claiming(width, height):
    data = picture()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "damaged"),
        (picture()[:60], "damaged"),
        (picture(kind="EPS"), "damaged"),
        (claiming(12000, 12000), "too_large"),
        (claiming(90000, 90000), "too_large"),
    ],
    ids=["empty", "cut", "postscript", "large", "huge"],
)
@pytest.mark.filterwarnings("ignore:Image size")
def test_bad_pictures_are_refused(tmp_path, data, code):
    with pytest.raises(Refusal) as raised:
        thumbnail_of(tmp_path, data)
    assert raised.value.code == code


def test_documents_give_cover_title_and_length(tmp_path):
    paper = make_thumbnail(str(write_pdf(tmp_path / "a.pdf", [prose(1)] * 7, title="Ferries")), 300, 396)
    assert (paper.size, paper.title, paper.extent) == ((300, 388), "Ferries", "7 pages")
    for extra, size in (({"OPS/cover.png": picture((600, 900))}, (200, 300)), (None, (0, 0))):
        book = make_thumbnail(
            str(write_book(tmp_path / f"{size}.epub", {"a.xhtml": "a"}, extra=extra)), 300, 300
        )
        assert (book.size, book.title, book.extent) == (size, "Island Tales", "1 chapter")


def test_the_cache_answers_until_the_file_changes_or_it_is_tampered_with(workspace):
    worker, answers, file = Worker(), SimpleQueue(), workspace.file("a.png")
    thumbnails = Thumbnails(worker, workspace)

    def ask():
        job = thumbnails.request(file, (30, 30), answers.put, answers.put)
        return "made" if job else "kept", answers.get(timeout=30).size

    file.write_bytes(picture((60, 40)))
    assert [ask(), ask()] == [("made", (30, 20)), ("kept", (30, 20))]
    file.write_bytes(picture((40, 120)))
    assert ask() == ("made", (10, 30))
    (kept,) = workspace.own_file(FOLDER).iterdir()
    kept.write_bytes(kept.read_bytes().partition(b"\n")[0] + b"\n" + claiming(90000, 90000))
    assert ask() == ("made", (10, 30))
    worker.close()
