from basehalf_tk.workspace.ignoring import Scope
from support.machine import git, write_files

RULES = "*.log\n!keep.log\n/top.md\nout/\ndocs/**/draft*\ntmp/**\n\\#hash\n[ab].txt\n*/deep/*.md  \n"
FILES = [
    *("a.log", "keep.log", "x/b.log", "top.md", "x/top.md", "out/a.md", "x/out/a.md", "y/out", "docs/draft1"),
    *("docs/a/b/draft2", "docs/final", "tmp/a/b", "#hash", "a.txt", "c.txt", "x/deep/a.md", "x/y/deep/a.md"),
    *("sub/local.md", "sub/other.md", "sub/again.log"),
]


def files_in(scope):
    return {item.path for item, _ in scope.walk() if not item.is_folder}


def test_agrees_with_git(workspace):
    write_files(
        workspace.root,
        dict.fromkeys(FILES, "") | {".gitignore": RULES, "sub/.gitignore": "local.md\n!again.log"},
    )
    git(workspace.root, "init")
    assert files_in(Scope(workspace)) == set(
        git(workspace.root, "ls-files", "--others", "--exclude-standard").split()
    )


def test_dependencies_count_once_entered_and_other_workspaces_never(workspace):
    write_files(
        workspace.root, dict.fromkeys(["a.md", "node_modules/x/i.js", "other/.bh/x", "other/b.md"], "")
    )
    scope = Scope(workspace)
    assert files_in(scope) == {"a.md"}
    scope.enter("node_modules/x")
    scope.enter("other")
    assert files_in(scope) == {"a.md", "node_modules/x/i.js"}
