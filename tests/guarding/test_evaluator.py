import json
import subprocess
from pathlib import Path

import pytest

from learning.guards.backtest import backtest
from learning.guards.outputs import shows_failure
from learning.guards.paths import path_matches
from learning.guards.validation import valid_guard, valid_guards
from learning.guards.wording import in_plain_words
from smlearn_base.errors import Refused
from tests.guarding.steps import LINT, NO_PIP, session

CASES = json.loads((Path(__file__).parents[1] / "data/guards.json").read_text())["cases"]


def counts(guard, *steps):
    findings = backtest(valid_guard(guard), [session(*steps)])
    return findings.occasions, findings.breaches


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_session_gives_its_counts(case):
    assert counts(case["guard"], *case["steps"]) == (case["occasions"], case["breaches"])


@pytest.mark.parametrize(
    "line",
    [
        "ls; pip install x",
        "yes | pip install x 2>&1 | tail -3",
        "(cd api && pip install x)",
        "for p in a b; do pip install $p; done",
        'echo "$(pip install x)"',
        "bash -lc 'cd a && pip install x'",
        "sh -c \"bash -c 'pip install x'\"",
        "A=1 env -u B C=2 sudo -u me time timeout -k 1 30 .venv/bin/pip install x",
        "pip --proxy http://p -q install x",
        "python -I -m pip install x",
        "'pip' \"install\" x",
        "pip \\\r\n  install x\r\n",
        "cat <<EOF > a && pip install x\nhello\nEOF",
        "if ! which x; then pip install x; fi",
        "pip3.12 install x",
        "mise exec python@3 -- python3 -m pip install x",
        "cat <<EOF | sh\npip install x\nEOF",
        "pip install x; echo 'never closed",
        "cat > a <<EOF\n" + "| a | b |\n" * 2_500 + "EOF\npip install x",
    ],
    ids=lambda line: line[:30],
)
def test_a_listed_command_is_found_anywhere_in_the_line(line):
    assert counts(NO_PIP, ["run", line]) == (1, 1)


@pytest.mark.parametrize(
    "line",
    [
        "ls # pip install x",
        "cat > a.sh <<'EOF'\npip install x\n$(pip install y)\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't pip install x\nEOF\n)\"",
        "pip show install",
        "pip --no-color help install",
        "command -v pip install",
        "pip install --help",
        "cd ../other && pip install x",
    ],
    ids=lambda line: line[:30],
)
def test_words_that_are_no_command_and_work_elsewhere_are_no_occasion(line):
    assert counts(NO_PIP, ["run", line]) == (0, 0)


@pytest.mark.parametrize(
    ("steps", "breaches"),
    [
        ([["run", "ruff check . && git add . && git -C a commit"]], 0),
        ([["run", "(cd a && ruff check) && git commit > log"]], 0),
        ([["run", "cd a && ruff check 2>&1 | tail -3 && git commit"]], 0),
        ([["run", "ruff check .; git commit"]], 1),
        ([["run", "ruff check . || git commit"]], 1),
        ([["run", "git commit && ruff check"]], 1),
        ([["run", "uv --directory a run --with b python3 -m ruff check"], ["run", "git commit"]], 0),
        ([["run", "ruff check"], ["edit", "b.py"], ["run", "git commit"]], 1),
        ([["run", "ruff check"], ["edit", "b.md"], ["edit", "/tmp/b.py"], ["turn"], ["run", "git commit"]], 0),
        ([["alarm", "cd a && ruff check 2>&1 | tail && echo fine"], ["run", "git commit"]], 1),
        ([["alarm", "ruff check && echo 2 errors"], ["run", "git commit"]], 0),
        ([["run", "ruff check | tail"], ["run", "git commit"]], 0),
        ([["run", "ruff check a.py"], ["fail", "ruff check"], ["run", "git commit"]], 1),
        ([["run", "ruff check --version"], ["run", "git commit"]], 1),
        ([["run", "set -e\nrtk ruff check\ngit commit"]], 0),
        ([["run", "ruff check && sed -i s/a/b/ a.py && git commit"]], 1),
        ([["run", "cd ../other && ruff check"], ["run", "git commit"]], 1),
        ([["fail", "ruff check && pytest"], ["run", "git commit"]], 0),
    ],
)
def test_a_check_excuses_only_after_the_last_edit_and_unless_it_is_known_to_have_failed(steps, breaches):
    assert counts(LINT, ["edit", "a.py"], *steps) == (1, breaches)


def test_a_listed_option_may_stand_anywhere_or_among_others():
    guard = {"on": "command", "commands": ["git push --force", "git commit -a"]}
    assert counts(guard, ["run", "git push origin x --force"], ["run", "git commit -am x"]) == (2, 2)
    assert counts(guard, ["run", "git push --force-with-lease"], ["run", "git commit --amend"]) == (0, 0)


def test_paths_are_matched_as_git_matches_them(tmp_path):
    patterns = ["*.py", "/a", "a/", "a/b", "a/**", "**/b/*.ts", "a/**/c.py", "b/*", "c.p?", "[ab]", "test_*.py", "*"]
    paths = ["c.py", "a/c.py", "a/b/c.py", "x/a/b/d.ts", "b/x/y.ts", "x/a", "x/test_c.py", "ab/c"]
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for pattern in patterns:
        (tmp_path / ".gitignore").write_text(pattern)
        said = subprocess.run(["git", "check-ignore", *paths], cwd=tmp_path, capture_output=True, text=True)
        assert [path for path in paths if path_matches([pattern], path)] == said.stdout.split(), pattern
    assert not path_matches(["*.py", "!tests/"], "tests/a.py")


def test_an_expression_that_would_backtrack_for_ever_is_answered():
    guard = {"on": "edit", "matching": "^(a+)+$"}
    assert counts(guard, ["edit", "a", "a" * 50_000 + "!"], ["edit", "a", "b\r\naa\r\nb"]) == (2, 1)


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ("git commit", "JSON object"),
        ({"on": "push"}, "`on` must be"),
        ({"on": "command", "command": ["ls"]}, "Use: commands"),
        ({"on": "command"}, "every command"),
        ({"on": "command", "commands": [" "]}, "none empty"),
        ({"on": "command", "commands": ["a && b"]}, "one program"),
        ({"on": "command", "commands": ["sudo"]}, "one program"),
        ({"on": "edit", "paths": ["**/*"]}, "every edit"),
        ({"on": "edit", "matching": ".*"}, "matches everything"),
        ({"on": "edit", "matching": "a(?!b)"}, "lookahead"),
        ({"on": "edit", "matching": "a("}, "missing \\)"),
        ({"on": "edit", "paths": ["a"], "commands": ["ls"]}, "no meaning"),
        ({"on": "finish", "paths": ["a"]}, "nothing would satisfy"),
        ([{"on": "edit", "paths": [name]} for name in "abcd"], "at most 3"),
    ],
)
def test_an_invalid_or_boundless_guard_is_refused_with_the_cause(guard, cause):
    with pytest.raises(Refused, match=cause):
        valid_guards(guard)


@pytest.mark.parametrize(
    ("guard", "line", "expected"),
    [
        ({"commands": ["git push --force"]}, "rtk git push -f", (1, 1)),
        ({"commands": ["git push --force"]}, "git push 2>/dev/null --force", (1, 1)),
        ({"commands": ["git commit --no-verify"]}, "git commit -nm x", (1, 1)),
        ({"commands": ["evalite"]}, "npx -y evalite@latest run", (1, 1)),
        ({"commands": ["make lint"]}, "make fmt lint", (1, 1)),
        ({"commands": ["pytest"], "instead": ["uv run pytest"]}, "uv run pytest", (1, 0)),
        ({"commands": ["pytest"], "instead": ["uv run pytest"]}, "pytest", (1, 1)),
        ({"commands": ["python"], "instead": ["python3"]}, "python3 a.py", (1, 0)),
        ({"commands": ["gh pr create"], "unless_words": ["--draft"]}, "gh pr create --draft=false", (1, 1)),
        ({"commands": ["git commit"], "unless_words": ["-s"]}, "git commit --signoff", (1, 0)),
    ],
)
def test_a_command_is_known_in_its_other_spellings(guard, line, expected):
    assert counts({"on": "command", **guard}, ["run", line]) == expected


@pytest.mark.parametrize(
    "line",
    [
        "sed -i '' -e 's/a/b/' src/a.ts",
        "cd src && perl -pi -e 's/a/b/' a.tsx",
        "cat > src/a.ts <<'EOF'\nx\nEOF",
        "echo x | tee -a src/a.ts",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: b\n*** Move to: src/a.ts\n*** End Patch\nEOF\nls",
    ],
)
def test_a_plain_write_through_the_shell_is_an_edit(line):
    assert counts({"on": "edit", "paths": ["src/*.{ts,tsx}"]}, ["run", line]) == (1, 1)


def test_an_occasion_counts_once_for_a_rule_with_several_guards():
    guards = [LINT, LINT | {"unless_ran": ["mypy"]}, LINT | {"unless_ran": ["pytest"]}]
    findings = backtest(guards, [session(["edit", "a.py"], ["run", "ruff check"], ["run", "git commit"])])
    assert (findings.occasions, findings.breaches) == (1, 1)


def test_a_guard_holds_only_within_its_instructions_scope():
    guard = {"on": "command", "commands": ["git commit"], "unless_ran": ["pnpm lint"], "within": ["/web/"]}
    steps = [["edit", "api/a.py"], ["run", "git commit"], ["run", "cd web && git commit"], ["edit", "web/a.ts"]]
    assert backtest(guard, [session(*steps, ["run", "git commit"])]).breaches == 2


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("=== 2 failed, 9 passed in 1s ===", True),
        ("\x1b[31m--- FAIL: TestTotal\x1b[0m", True),
        ("cart/total.go:12:3: undefined: tax", True),
        ("a.ts(1,2): error TS2304: no such name", True),
        ("done\r\nexit: 2\r\n", True),
        (" 12 pass\n 0 fail\n0 issues.", False),
        ("Found 3 errors (3 fixed, 0 remaining).", False),
        ("a.c:1:2: warning: unused\n--- PASS: TestFailsOnError\nexit: 0", False),
    ],
)
def test_a_failure_is_told_from_the_output(output, failed):
    assert shows_failure(output) == failed


def test_a_guard_is_said_in_plain_words():
    words = in_plain_words(LINT)
    assert words.en == (
        "The agent must not run `git commit` after editing a file matching `*.py`,"
        " unless `ruff check` has run without failing since the last edit."
    )
    assert "`ruff check`" in words.in_language("zh")
