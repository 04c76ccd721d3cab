from support.machine import run_json, write_files
from support.moving import entries, listing, prose, write_then_delete


def test_the_selection_and_entries_follow_an_agents_move(workspace, launch, program):
    write_files(workspace.root, {"budget.md": prose(1), "plan.md": listing("budget.md")})
    assert run_json("check", "--fix", cwd=workspace.root, program=program)["ok"]
    running = launch("budget.md", program=program)
    running.until_record(path="budget.md")
    write_then_delete(workspace, "budget.md", "money/costs.md", lambda text: text + "And the ferry.\n")
    running.until_record(path="money/costs.md")
    running.until(lambda: entries(workspace, "plan.md") == ["money/costs.md"])
    assert run_json("check", cwd=workspace.root, program=program)["ok"]
