import os
import re

import pytest

from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace.attachments import attach, bring_in, markdown_link


def test_a_file_from_elsewhere_is_copied_and_linked_relative_to_the_note(workspace, tmp_path):
    picture = tmp_path / "the bay (1).png"
    picture.write_bytes(b"pixels")
    path = bring_in(workspace, picture)
    folder = re.fullmatch(r"\.bh/attachments/([a-z0-9]{10})/the bay \(1\)\.png", path)[1]
    assert workspace.file(path).read_bytes() == picture.read_bytes()
    assert (
        markdown_link("a/b.md", path)
        == f"![the bay (1)](../.bh/attachments/{folder}/the%20bay%20%281%29.png)"
    )


def test_a_file_in_the_workspace_is_linked_where_it_is(workspace):
    workspace.file("[a]#é.pdf").write_bytes(b"")
    path = bring_in(workspace, workspace.file("[a]#é.pdf"))
    assert markdown_link("note.md", path) == r"[\[a\]#é.pdf]([a]%23é.pdf)"
    assert not workspace.file(".bh/attachments").exists()


def test_a_folder_from_elsewhere_is_refused(workspace, tmp_path):
    with pytest.raises(Refusal, match="could not be attached"):
        bring_in(workspace, tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_nothing_is_written_through_a_link(workspace, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    workspace.file(".bh/attachments").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Refusal, match="is a link"):
        attach(workspace, "a.png", b"")
    assert os.listdir(tmp_path / "elsewhere") == []
