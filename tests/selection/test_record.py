import os
import re

import pytest
import yaml

from basehalf_tk.selection import RECORD, value
from basehalf_tk.selection.owner import SelectionOwner
from basehalf_tk.selection.record import summary
from basehalf_tk.selection.value import Passage, Position
from basehalf_tk.system.settings import Settings
from basehalf_tk.workspace.items import Item


def passage(start, end, text, **options):
    return Passage(Position(*start), Position(*end), text, **options)


def text_in(path, *passages):
    return value.in_text_file(path, list(passages), Position(0, 0), "abc")


def published(owner, workspace, selection):
    owner.propose(selection, None)
    record = yaml.safe_load(workspace.read_own(RECORD))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", record.pop("at"))
    return record


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (value.of_cards("", []), {"selected": "folder", "path": "."}),
        (value.of_card(Item("owl.png", "draft")), {"selected": "card", "path": "owl.png", "draft": True}),
        (
            value.of_cards("", [Item("b 10.md", "note"), Item("z", "folder"), Item("B 2.md", "note")]),
            {"selected": "cards", "paths": ["z", "B 2.md", "b 10.md"]},
        ),
        (
            text_in("a.md", passage((0, 0), (1, 0), " \n")),
            {"selected": "card", "path": "a.md", "cursor": {"line": 0, "character": 0}, "sha256": "abc"},
        ),
        (value.in_text_file("a.md", [], Position(1, 1), None), {"selected": "card", "path": "a.md"}),
        (
            value.in_pdf("a.pdf", "words", 2, 3),
            {"selected": "text", "path": "a.pdf", "first_page": 2, "last_page": 3, "text": "words"},
        ),
    ],
)
def test_each_row_of_the_table(hold, workspace, selection, expected):
    assert published(hold(workspace), workspace, selection) == expected


def test_several_passages_keep_their_order_and_a_line_only_reached_is_left_out(hold, workspace):
    owner = hold(workspace)
    later, earlier = passage((7, 0), (9, 0), "Ferry\nHostel\n"), passage((2, 1), (2, 4), "one", reversed=True)
    record = published(owner, workspace, text_in("trip/budget.md", later, earlier))
    assert (record["first_line"], record["last_line"], record["text"]) == (3, 9, "Ferry\nHostel\n\n\none")
    assert record["ranges"][1] == {
        "start": {"line": 2, "character": 1},
        "end": {"line": 2, "character": 4},
        "reversed": True,
    }
    assert summary(owner.record, "") == "budget, lines 3–9, 2 passages “Ferry Hostel one”"


def test_awkward_text_comes_back(hold, workspace):
    text = "\"quoted\" 'too'\n---\nkey: value\u2028\x00\x1b[31m\x85\\n 😀 "
    assert (
        published(hold(workspace), workspace, text_in("a.md", passage((0, 0), (2, 5), text)))["text"] == text
    )


@pytest.mark.parametrize(("length", "is_cut"), [(10_000, None), (10_001, True)])
def test_long_text_is_cut(hold, workspace, length, is_cut):
    record = published(
        hold(workspace), workspace, text_in("a.md", passage((0, 0), (0, length), "😀" * length))
    )
    assert (len(record["text"]), record.get("text_is_cut")) == (10_000, is_cut)


@pytest.mark.parametrize(
    ("path", "setting"),
    [(".env", {}), ("a.md", {"sharing": "pointer"}), ("diary.md", {"secret_files": ["diary*"]})],
)
def test_text_is_withheld(hold, workspace, path, setting):
    for key, chosen in setting.items():
        Settings().set(key, chosen)
    owner = hold(workspace)
    record = published(owner, workspace, text_in(path, passage((0, 4), (0, 11), "hunter2")))
    assert (record["text_withheld"], record["first_line"]) == (True, 1)
    assert b"hunter2" not in workspace.read_own(RECORD)
    assert summary(owner.record, "").endswith("line 1 (text withheld)")


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_to_a_secret_is_secret_and_the_record_is_private(hold, workspace):
    workspace.file("notes.txt").symlink_to(".env")
    assert "text" not in published(
        hold(workspace), workspace, text_in("notes.txt", passage((0, 0), (0, 1), "k"))
    )
    assert workspace.own_file(RECORD).stat().st_mode & 0o777 == 0o600


def test_the_record_exists_only_with_the_skill_and_sharing(workspace):
    settings = Settings()
    owner = SelectionOwner(workspace, settings, skill_installed=False)
    steps = [owner.publish, lambda: owner.set_skill_installed(True), lambda: settings.set("sharing", "off")]
    steps += [lambda: settings.set("sharing", "text"), owner.close]
    assert [step() or workspace.own_file(RECORD).exists() for step in steps] == [
        False,
        True,
        False,
        True,
        False,
    ]


def test_it_is_replaced_only_when_it_changes_and_only_its_source_may_revise_it(hold, workspace):
    owner, card = hold(workspace), value.of_card(Item("a.md", "note"))
    owner.propose(card, "canvas")
    before = workspace.own_file(RECORD).stat()
    owner.propose(card, "editor")
    owner.revise(value.of_cards("", []), "canvas")
    owner.verify()
    after = workspace.own_file(RECORD).stat()
    assert (after.st_ino, after.st_mtime_ns, owner.value) == (before.st_ino, before.st_mtime_ns, card)


def test_a_reference_has_path_lines_and_quote(hold, workspace):
    owner = hold(workspace, skill_installed=False)
    owner.propose(text_in("trip/budget.md", passage((7, 0), (8, 9), "Ferry 40\nHostel 65")), None)
    assert owner.reference() == "trip/budget.md, lines 8-9\n> Ferry 40\n> Hostel 65"
