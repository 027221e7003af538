"""Personal and promoted rules, as the real agents get them."""

import json
import shlex
import sys

from tests.builders import event
from tests.capturing.samples import write_lines
from tests.connecting.conftest import repository

RULE = "Ask before adding a dependency."
PERSONAL_JUDGE = """
import json, sys
asked, opposed = json.load(sys.stdin), "Add dependencies freely."
answer = {"pass": True}
if asked["kind"] == "draft":
    answer = {"rule": sys.argv[1], "personal": True}
elif asked["kind"] == "scan":
    found = [{"rule": rule["id"], "norm": opposed} for rule in asked["rules"] if opposed in asked["norms"]]
    answer = {"contradictions": [], "synonyms": [], "norm_conflicts": found}
elif asked["kind"] == "label":
    answer = {"labels": [{"id": event["id"], "intent": "ask first"} for event in asked["events"]]}
print(json.dumps(answer))
"""


def test_a_habit_from_three_repositories_arrives_once_in_a_fourth_and_not_where_norms_oppose_it(
    program_named, smlearn, folder, tmp_path
):
    programs = [program_named(name) for name in ("claude-code", "codex")]
    smlearn("config", "set", "judge.command", shlex.join([sys.executable, "-c", PERSONAL_JUDGE, RULE]))
    for days_ago in range(3):
        smlearn("init", cwd=(taught := repository(tmp_path / f"project {days_ago}")))
        write_lines(taught / ".learning/question-ledger.jsonl", [event(days_ago, raw="ask me first")])
        smlearn("learn", cwd=taught)
    for program in programs:
        smlearn("connect", program.name, "--user")
    assert [program.turn("Go on.").opening.count(RULE) for program in programs] == [1, 1]

    opposing = repository(tmp_path / "opposing", AGENTS="Add dependencies freely.\n")
    smlearn("init", cwd=opposing)
    smlearn("learn", cwd=opposing)
    for program in programs:
        smlearn("connect", program.name)
        program.trust(opposing)
        given = [program.turn(f"Go on, {program.name}.", at=place).opening.count(RULE) for place in (folder, opposing)]
        assert given == [1, 0], program.name
    assert len(json.loads(smlearn("messages", "--json").stdout)) == 2, "with both levels connected, a hook acts once"


def test_a_promoted_rule_arrives_once_and_its_guard_still_fires(program, smlearn, add_rules, folder):
    repository(folder, AGENTS="Prices are in euros.\n")
    smlearn("connect", program.name)
    (code,) = add_rules(RULE)
    smlearn("guard", "set", code, "--level", "block", stdin='{"on": "command", "commands": ["touch"]}')
    smlearn("promote", code, "--to", "project", "--yes")
    assert program.turn("Go on.", program.run("touch marker")).opening.count(RULE) == 1
    assert not (folder / "marker").exists()
