import json
import subprocess
from pathlib import Path

import pytest

from learning.guards.backtest import backtest
from learning.guards.paths import path_matches
from learning.guards.shell import shortened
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
    ],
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
        "pip install 'never closed",
        "(" * 5_000 + "pip install x" + ")" * 5_000,
        "pip install " + "x" * 5_000_000,
    ],
    ids=lambda line: line[:30],
)
def test_words_that_are_no_command_and_lines_that_cannot_be_read_are_no_occasion(line):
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
        ([["fail", "cd a && ruff check 2>&1 | tail && echo fine"], ["run", "git commit"]], 1),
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


@pytest.mark.parametrize("body", ["'{}'", '"{}"', "\"$(cat <<'EOF'\n{}\nEOF\n)\""])
def test_a_long_command_is_cut_inside_its_prose_and_still_parses(body):
    line = shortened(f"gh pr create --body {body} --draft".format("长 word here\n" * 900), 2_000)
    assert len(line) <= 2_000
    assert counts({"on": "command", "commands": ["gh pr create"], "unless_words": ["--draft"]}, ["run", line]) == (1, 0)


def test_a_guard_is_said_in_plain_words():
    words = in_plain_words(LINT)
    assert words.en == (
        "The agent must not run `git commit` after editing a file matching `*.py`,"
        " unless `ruff check` has run without failing since the last edit."
    )
    assert "`ruff check`" in words.in_language("zh")
