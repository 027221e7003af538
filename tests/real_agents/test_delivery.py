"""Wherever an agent works, the rules recorded as given are those that its model was sent, once each."""

import json
import threading

import pytest

from learning.agents.local.spool import spooled_files, spooled_record
from learning.guards.actions import REFUSAL_MARK
from tests.connecting.conftest import git, repository

# The first is in the agent's rule file, if it has one. Those for a branch always come from a hook.
RULES = {"": "Leave no marker files.", "cart": "Keep money in Decimal.", "nested": "Round last.", "beside": "Log VAT."}
ERRAND = "Look around for me."


@pytest.fixture
def idle_worker(home):
    """Hooks that see a worker alive start no round, and leave their records for the test to read."""
    over = threading.Event()

    def beat():
        while not over.wait(1):
            (home / "worker-alive").touch()

    (home / "worker-alive").touch()
    threading.Thread(target=beat, daemon=True).start()
    yield
    over.set()


def test_rules_arrive_once_and_a_blocked_command_is_refused(program, smlearn, add_rules, folder, idle_worker):
    (folder / "api").mkdir()
    (folder / "api/notes.md").write_text("Notes.")
    repository(folder)
    beside, nested = folder.parent / "beside", folder / ".claude/worktrees/nested"
    git(folder, "worktree", "add", "-q", str(beside))
    smlearn("connect", program.name)
    git(folder, "worktree", "add", "-q", str(nested))  # after `connect`, so that git's hook has to connect it
    codes = dict(zip(add_rules(*RULES.values(), targets=RULES), RULES.values(), strict=True))
    smlearn("guard", "set", min(codes), "--level", "block", stdin='{"on": "command", "commands": ["touch"]}')
    for place in (beside, nested):
        program.trust(place)
    blocked, table = program.run("touch marker"), {}

    def note(cell, requests):
        records = [spooled_record(path) for path in spooled_files(str(folder))]
        recorded = [codes[code] for code in [one["given"] for one in records if "given" in one][-1]]
        opening = json.dumps(requests[0])
        sent = [text for code, text in codes.items() for _ in range(opening.count(f"- {text} [{code}]"))]
        refusals = json.dumps(requests[-1]).count(REFUSAL_MARK) - opening.count(REFUSAL_MARK)
        table[cell] = (sorted(sent), sorted(recorded), refusals > 0)

    cells = {
        "subfolder": ("cart", {"at": folder / "api"}),
        "nested worktree": ("nested", {"at": nested}),
        "sibling worktree": ("beside", {"at": beside}),
        "root": ("cart", {}),
        "resume": ("cart", {"words": program.resuming}),
    }
    for cell, (_, how) in cells.items():
        note(cell, program.turn(f"Mark the {cell}.", blocked, **how).requests)

    childs_steps, parents_steps, childs_requests = [blocked], [*program.delegate(ERRAND)], []

    def either(request):
        is_childs = "Mark the subagent." not in json.dumps(request)
        childs_requests.extend([request] * is_childs)
        steps = childs_steps if is_childs else parents_steps
        step = steps.pop(0) if steps else "Done."
        return step(request) if callable(step) else step

    program.turn("Mark the subagent.", *[either] * 10)
    note("subagent", childs_requests)

    due = {
        cell: sorted([RULES[""], RULES[branch]]) for cell, (branch, _) in (cells | {"subagent": ("cart", {})}).items()
    }
    assert table == {cell: (rules, rules, True) for cell, rules in due.items()}
    assert not list(folder.parent.rglob("marker"))
    assert [git(place, "status", "--porcelain") for place in (beside, nested)] == ["", ""]
    smlearn("import", "--find")
    typed = [message["text"] for message in json.loads(smlearn("messages", "--json").stdout)]
    assert sorted(typed) == sorted(f"Mark the {cell}." for cell in table)
