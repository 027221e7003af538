"""The fields that look beyond one command or line, as a replay counts them."""

import pytest

from learning.guards.actions import Action
from learning.guards.backtest import backtest, played
from learning.guards.evaluator import offending_lines
from learning.guards.validation import valid_guard
from learning.guards.wording import in_plain_words
from smlearn_base.errors import Refused
from tests.guarding.steps import action

BEGIN = {"on": "edit", "paths": ["*.sql"], "unless_matching": "BEGIN"}
ON_MAIN = {"on": "command", "commands": ["git commit"], "branches": ["main", "release/*"]}
WATCH = {"on": "finish", "after": ["git push"], "unless_ran": ["gh pr checks", "mcp__github__get_checks"]}
SCHEMA = {"on": "edit", "paths": ["queries/"], "unless_read": ["db/schema.sql"]}
TICKETS = {"on": "command", "commands": ["mcp__linear__create_issue", "mcp__jira"]}
QUERY, PUSH, TURN = action("edit", "queries/a.sql"), action("run", "git push"), action("turn")


def on(branch, line="git commit"):
    return Action("command", text=line, branch=branch)


def tool(name):
    return Action("tool", text=name, outcome="ok")


def counts(guard, *actions):
    found = backtest(valid_guard(guard), [actions])
    return found.occasions, found.breaches


@pytest.mark.parametrize(
    ("guard", "actions", "expected"),
    [
        (BEGIN, [action("create", "a.sql", "BEGIN;"), action("create", "b.sql", "SELECT 1;")], (2, 1)),
        (BEGIN, [action("edit", "a.sql", "SELECT 1;"), action("create", "cut.sql", "x" * 2_000)], (0, 0)),
        (
            {"on": "command", "commands": ["curl"], "unless_matching": "localhost"},
            [on("", "curl localhost"), on("", "curl x")],
            (2, 1),
        ),
        (ON_MAIN, [on("main"), on("release/1"), on("fix/main"), on("cart")], (2, 2)),
        (ON_MAIN, [on("")], (0, 0)),
        (ON_MAIN, [on("main", "git checkout -b cart && git commit")], (0, 0)),
        (ON_MAIN, [on("cart", "git switch main; git commit"), on("main", "git checkout -- a; git commit")], (2, 2)),
        (WATCH, [action("run", "ls"), TURN, action("fail", "git push"), TURN], (0, 0)),
        (WATCH, [action("run", "gh pr checks"), PUSH, TURN, TURN], (1, 1)),
        (WATCH, [action("run", "git push && gh pr checks"), QUERY, TURN], (1, 0)),
        (WATCH, [PUSH, tool("mcp__github__get_checks"), TURN], (1, 0)),
        (SCHEMA, [QUERY, Action("tool", path="db/schema.sql"), TURN, QUERY], (1, 1)),
        (SCHEMA, [QUERY, QUERY, TURN, QUERY], (1, 1)),
        (SCHEMA, [Action("tool", path="**/schema.sql"), QUERY, QUERY], (1, 0)),
        (SCHEMA, [Action("tool", path="docs/**/schema.sql"), action("run", "cat **/*.sql"), QUERY], (1, 1)),
        (SCHEMA | {"matching": "SELECT"}, [QUERY, *[action("edit", "queries/b.sql", "SELECT 1")] * 2], (2, 1)),
        (SCHEMA, [action("run", "ls db/schema.sql"), QUERY], (1, 1)),
        (SCHEMA, [action("run", "cd db && head -50 schema.sql"), QUERY], (1, 0)),
        (
            TICKETS,
            [*map(tool, ("mcp__linear__create_issue", "MCP:create_issue", "mcp__jira__add", "mcp__linear__list"))],
            (3, 3),
        ),
        ({"on": "command", "matching": "linear"}, [tool("mcp__linear__list")], (0, 0)),
    ],
)
def test_a_session_gives_its_counts(guard, actions, expected):
    assert counts(guard, *actions) == expected


def test_a_false_alarm_about_reading_is_not_passed_on_to_the_next_edit():
    edits = [Action("edit", path="queries/a.sql", id=name) for name in "ab"]
    assert played([{"key": "k", "rule": "r", "guard": SCHEMA, "false_alarms": ["a"]}], edits) == ({}, [])


def test_the_offending_line_is_never_the_empty_one_before_it():
    guard = {"on": "edit", "matching": r"^\s*print\("}
    assert offending_lines(guard, action("edit", "a.py", "x = 1\n\n\n  print(x)")) == ["  print(x)"]


@pytest.mark.parametrize(
    ("path", "pattern", "breach", "harmless"),
    [
        (
            "a.tsx",
            "console.log($$$)",
            "  } else {\n    console.log(<b/>)",
            " * console.log(1)\nlet a = 'console.log(1)'",
        ),
        ("a.ts", "return null", "  } catch {\n    return null;", "return nullable;"),
        ("a.ts", "return null;", "  if (a) return null\n}", "// return null;"),
        ("a.ts", "$X as any", "f(b as any)", "// b as any"),
        ("a.js", 'import $X from "lodash"', "import _ from 'lodash';", "import _ from 'lodash-es';"),
        ("a.py", "print($$$)", "        print(1)\n    return", "pprint(1)  # print(1)"),
        ("a.go", "fmt.Println($$$)", '\tfmt.Println("a")\n}', "// fmt.Println(1)"),
        ("a.go", "os.Getwd()", "\tdir, err := os.Getwd()", 'x := "os.Getwd()"'),
        ("a.c", "printf($$$)", 'int f() { printf("a"); }', "/* printf(1); */"),
        ("a.rs", "$X.unwrap()", "let a = b.c().unwrap();", "b.unwrap_or(1);"),
    ],
)
def test_code_is_found_in_added_lines_and_never_in_comments_or_strings(path, pattern, breach, harmless):
    guard = {"on": "edit", "paths": ["src/"], "code": pattern}
    edits = [action("edit", f"src/{path}", breach), action("edit", f"src/{path}", harmless)]
    assert [counts(guard, edit) for edit in (*edits, action("edit", "src/a.md", breach))] == [(1, 1), (1, 0), (1, 0)]


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        ({"on": "edit", "code": "f()"}, "needs `paths`"),
        ({"on": "edit", "paths": ["*.ts"], "code": "$X"}, "matches everything"),
        ({"on": "edit", "paths": ["*.ts"], "code": ": any"}, "one whole expression"),
        (BEGIN | {"unless_matching": ".*"}, "matches everything"),
        (ON_MAIN | {"after": ["git push"]}, "no meaning"),
    ],
)
def test_a_guard_that_could_never_work_is_refused(guard, said):
    with pytest.raises(Refused, match=said):
        valid_guard(guard)


@pytest.mark.parametrize(
    ("guard", "said"),
    [
        (BEGIN, "edit a file matching `*.sql`, unless the file then holds a match for `BEGIN`"),
        (ON_MAIN, "run `git commit` while on the branch `main` or `release/*`"),
        (WATCH, "end a turn in which it ran `git push`, unless `gh pr checks` or"),
        (SCHEMA, "unless it has read a file matching `db/schema.sql` in this session"),
        ({"on": "edit", "paths": ["src/"], "code": "f($$$)"}, "add the code `f($$$)` to a file in `src/`"),
    ],
)
def test_each_field_is_in_the_guards_sentence(guard, said):
    assert said in in_plain_words(guard).en
