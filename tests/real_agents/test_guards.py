"""What each real agent does when a guard refuses it."""

import json
import subprocess

RULE = "Leave no marker files."
NO_TOUCH = {"on": "command", "commands": ["touch"]}


def guard(smlearn, code, definition, level):
    smlearn("guard", "set", code, "--level", level, stdin=json.dumps(definition))


def typed_messages(smlearn):
    smlearn("import", "--find")
    return [message["text"] for message in json.loads(smlearn("messages", "--json").stdout)]


def test_a_reminded_command_runs_on_the_second_try_and_a_turns_end_is_refused_once(program, smlearn, add_rules, folder):
    smlearn("connect", program.name)
    first, second = add_rules(RULE, "Change the tests with the source.")
    guard(smlearn, first, NO_TOUCH, "remind")
    guard(smlearn, second, {"on": "finish", "paths": ["*.py"], "unless_edited": ["tests/"]}, "block")
    call = program.run("touch marker; echo ran >> runs")

    turn = program.turn("Mark the spot.", call, call, program.create("cart.py", "x = 1"), "Done.", "Done, really.")

    assert (folder / "runs").read_text() == "ran\n" and (folder / "cart.py").exists()
    assert len(turn.requests) == 5, "one more than without the refusal"
    assert typed_messages(smlearn) == ["Mark the spot."]
    counts = {one["rule"]: one["breaches"] for one in json.loads(smlearn("guard", "list", "--json").stdout)}
    assert counts == {first: 1, second: 1}
    assert {"command", "edit"} <= {one["kind"] for one in json.loads(smlearn("actions", "--json").stdout)}


def test_a_scripts_edit_and_a_hidden_failure_keep_a_commit_blocked(program, smlearn, add_rules, folder):
    smlearn("connect", program.name)
    subprocess.run(["git", "init", "-q", folder], check=True)
    (rule,) = add_rules("Check before you commit.")
    checked = {"on": "command", "commands": ["git commit"], "paths": ["*.py"], "unless_ran": ["test -f"]}
    guard(smlearn, rule, checked, "block")
    lines = ["touch cart.py", "git commit; echo 1 >> runs", "test -f none | cat", "git commit; echo 2 >> runs"]
    lines += ["test -f cart.py", "git commit; echo 3 >> runs"]

    turn = program.turn("Add a cart.", *map(program.run, lines), "Done.")

    assert (folder / "runs").read_text() == "3\n" and "exit status shows" in turn.whole
