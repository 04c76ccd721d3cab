import os

import pytest

from basehalf_tk.workspace.fuzzy import best_matches
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.previews import Span, markdown_blocks, preview_of
from basehalf_tk.workspace.search import pattern_for, search_file
from support.machine import write_files


def test_names_rank_as_people_expect():
    paths = ["old/budget notes.md", "build/widget.md", "trip/budget.md", "Café menu.md", "budget/plan.md"]
    assert best_matches("budget", paths, str)[:3] == [
        "trip/budget.md",
        "old/budget notes.md",
        "budget/plan.md",
    ]
    assert best_matches("cafe", paths, str) == ["Café menu.md"]
    assert best_matches("bn", paths, str)[0] == "old/budget notes.md"
    assert best_matches("]^\\", paths, str) == []


def test_search_gives_the_line_in_any_encoding(workspace):
    write_files(workspace.root, {"a.md": "one\r\ntwo Café\r\nau lait\r\n".encode("utf-16")})
    (hit,) = search_file(workspace, Item("a.md", "note"), pattern_for("café au"))
    assert (hit.spot.lines, hit.excerpt[slice(*hit.marked)]) == ((2, 3), "Café au")


def test_a_preview_formats_markdown():
    blocks = markdown_blocks("# T\nA **b** [[x|y]] `c_d`\nsnake_case_name\n\n- [x] done\n```\n# code\n```\n")
    assert [block.kind for block in blocks] == ["title", "text", "gap", "item", "code", "gap"]
    assert {Span("b", "b"), Span("y", "l"), Span("c_d", "c"), Span("snake_case_name")} <= set(blocks[1].spans)


def test_a_secret_or_binary_file_shows_no_content(workspace):
    write_files(workspace.root, {".env": "KEY=hunter2", "a.zip": bytes(range(32)) * 64})
    secret, binary = (preview_of(workspace, Item(name, "file")) for name in (".env", "a.zip"))
    assert (secret.blocks, secret.icon, binary.blocks, binary.caption) == ((), "lock", (), "ZIP · 2 KB")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_search_does_not_follow_a_link_out_of_the_workspace(workspace, tmp_path):
    write_files(tmp_path, {"diary.md": "ferry"})
    workspace.file("a.md").symlink_to(tmp_path / "diary.md")
    assert not list(search_file(workspace, Item("a.md", "note"), pattern_for("ferry")))
