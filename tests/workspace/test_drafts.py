import pytest

from basehalf_tk.system import yamlio
from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace import drafts
from support.machine import write_files


@pytest.mark.parametrize(
    ("before", "renames", "after"),
    [
        ("@[a.png] and @[a.png.md] a.png", {"a.png": "b.png"}, "@[b.png] and @[a.png.md] a.png"),
        ("@[a] @[b]", {"a": "b", "b": "a"}, "@[b] @[a]"),
        ("@[a [1].png] [x]", {"a [1].png": 'say "hi"\\.png'}, '@[say "hi"\\.png] [x]'),
        ("@[e\u0301.md]", {"é.md": "f.md"}, "@[f.md]"),
    ],
)
def test_a_rename_rewrites_mentions(before, renames, after):
    data = drafts.with_mentions_renamed(yamlio.dump({"prompt": before, "other": [1]}), renames)
    assert yamlio.typed(yamlio.load(data)) == {"prompt": after, "other": [1]}


def test_a_rename_keeps_comments_and_leaves_damage_alone():
    assert (
        drafts.with_mentions_renamed(b"prompt: '@[a]' # why\r\n", {"a": "b"}) == b"prompt: '@[b]' # why\r\n"
    )
    assert drafts.with_mentions_renamed(b"prompt: [@[a]", {"a": "b"}) == b"prompt: [@[a]"


def test_a_change_keeps_unknown_keys_and_bare_values(workspace):
    workspace.write_own("mirror/a.png/generation.yaml", b"prompt: 2024\nparams: {ratio: 16:9}\nseed: 7\n")
    assert drafts.read_draft(workspace, "a.png") == drafts.Draft("2024", params={"ratio": "16:9"})
    drafts.change_draft(workspace, "a.png", {"prompt": "An owl"})
    expected = b'prompt: "An owl"\nparams:\n  ratio: 16:9\nseed: 7\n'
    assert workspace.read_own("mirror/a.png/generation.yaml") == expected


def test_a_change_never_brings_a_draft_back(workspace):
    with pytest.raises(Refusal, match="not a draft"):
        drafts.change_draft(workspace, "a.png", {"prompt": "An owl"})


def test_a_free_name_passes_over_files_drafts_and_leftovers(workspace):
    write_files(workspace.root, {"owl.png": "", "trip-2026.png": "", ".bh/mirror/owl-3.png/made.yaml": ""})
    drafts.create_draft(workspace, "owl-2.png", drafts.Draft())
    names = [
        drafts.free_name(workspace, name) for name in ("owl.png", "owl-2.png", "trip-2026.png", "new.png")
    ]
    assert names == ["owl-4.png", "owl-4.png", "trip-2026-2.png", "new.png"]
