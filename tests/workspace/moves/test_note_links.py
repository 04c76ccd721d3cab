import pytest

from basehalf_tk.workspace.moves import following
from basehalf_tk.workspace.moves.note_links import take_back
from support.machine import write_files
from support.moving import follow, rename

FILES = {"a.md": "A", "d/b.md": "B", "d/p q.png": "P", "e/twin.md": "T"}


@pytest.mark.parametrize(
    ("note", "moves", "before", "after"),
    [
        (
            "n.md",
            {"a.md": "c.md"},
            "[[a]] [[A#H|x]] ![[a.md]] `[[a]]`\r\n",
            "[[c]] [[c#H|x]] ![[c.md]] `[[a]]`\r\n",
        ),
        (
            "n.md",
            {"a.md": "d/a.md"},
            '[[a]] [t](a.md#h "T")\n\n[r]: ./a.md',
            '[[a]] [t](d/a.md#h "T")\n\n[r]: ./d/a.md',
        ),
        (
            "n.md",
            {"d": "x y"},
            "[[d/b]] ![](d/p%20q.png) ![](<d/p q.png>)",
            "[[x y/b]] ![](x%20y/p%20q.png) ![](<x y/p q.png>)",
        ),
        (
            "n.md",
            {"n.md": "d/n.md"},
            "[](a.md) [](d/b.md) [](/a.md) [[b]]",
            "[](../a.md) [](b.md) [](/a.md) [[b]]",
        ),
        ("d/n.md", {"d": "e/d"}, "[](b.md) [](../a.md) [](gone.md)", "[](b.md) [](../../a.md) [](gone.md)"),
        ("n.md", {"a.md": "long/twin.md"}, "[[a]] [[twin]]", "[[long/twin]] [[twin]]"),
        ("n.md", {"a.md": "twin.md"}, "[[a]] [[twin]]", "[[twin]] [[e/twin]]"),
        (
            "n.md",
            {"a.md": "c (1).md"},
            '---\nsee: "[[a]]"\n---\n[](a.md)',
            '---\nsee: "[[c (1)]]"\n---\n[](c%20%281%29.md)',
        ),
    ],
)
def test_links_are_offered_then_updated_in_their_own_style(workspace, note, moves, before, after):
    write_files(workspace.root, FILES | {note: before})
    follow(workspace)
    for old, new in moves.items():
        rename(workspace, old, new)
    follow(workspace)
    (file,) = workspace.root.rglob("n.md")
    links = following.broken_links(workspace)
    assert file.read_bytes() == before.encode()
    (done,) = following.update_links(workspace, links, [])
    assert file.read_bytes() == after.encode()
    assert following.broken_links(workspace) == []
    take_back(workspace, done)
    assert file.read_bytes() == before.encode()


def test_an_offer_outlives_further_moves_and_ends_when_the_move_is_undone(workspace):
    write_files(workspace.root, FILES | {"n.md": "[[a]]"})
    follow(workspace)
    for old, new, replacements in [("a.md", "x.md", ["x"]), ("x.md", "y.md", ["y"]), ("y.md", "a.md", [])]:
        rename(workspace, old, new)
        follow(workspace)
        assert [link.replacement for link in following.broken_links(workspace)] == replacements


def test_links_that_the_mover_has_updated_are_left_alone(workspace):
    write_files(workspace.root, FILES | {"n.md": "[](a.md) [](d/b.md)"})
    follow(workspace)
    rename(workspace, "n.md", "d/n.md")
    workspace.file("d/n.md").write_text("[](../a.md) [](b.md)")
    follow(workspace, watched={"n.md": "d/n.md"})
    assert following.broken_links(workspace) == []


def test_attachments_work_at_a_new_depth_without_asking(workspace):
    link = "![p]({}.bh/attachments/abcde12345/p%20q.png)"
    write_files(workspace.root, {".bh/attachments/abcde12345/p q.png": "P", "d/n.md": link.format("../")})
    follow(workspace)
    rename(workspace, "d", "x/y")
    follow(workspace)
    assert workspace.file("x/y/n.md").read_text() == link.format("../../")
