from datetime import datetime

import pytest

from learning.instructions import history
from tests.instructions.conftest import SIGN, ago

LONG = "Keep every function short enough to read at a glance, and give it a name that says what it returns."


def since(row):
    return row["since"] and datetime.fromisoformat(row["since"])


@pytest.mark.parametrize(
    "later",
    [
        {"CLAUDE.md": f"# Style\n\n* **{LONG.replace('every', 'each')}**\n"},
        {"CLAUDE.md": "- " + LONG.replace(" at a ", " at\n  a ")},
        {"CLAUDE.md": None, "AGENTS.md": f"- {LONG}\n"},
    ],
    ids=["reworded", "wrapped", "moved"],
)
@pytest.mark.parametrize("committed", [True, False])
def test_the_date_follows_it_through_edits(project, listed, later, committed):
    written = project.commit(30, {"CLAUDE.md": f"- {LONG}\n"})
    project.commit(10, later) if committed else project.write(later)
    assert [since(row) for row in listed()] == [written]


def test_a_renamed_folder_and_a_squashed_branch_keep_the_first_date(project, listed):
    project.commit(40, {"README": ""})
    project.git("checkout", "-qb", "side")
    written = project.commit(30, {"web/CLAUDE.md": f"- {LONG}\n"})
    project.git("checkout", "-q", "main")
    project.commit(20, {"web/CLAUDE.md": f"- {LONG}\n"})
    project.commit(10, {"web/CLAUDE.md": None, "site/CLAUDE.md": f"- {LONG}\n"})
    assert [since(row) for row in listed()] == [written]


def test_another_demand_and_a_block_that_gained_a_command_are_new(project, listed):
    project.commit(30, {"CLAUDE.md": "- Install the packages with `npm`.\n\nChecks:\n```\nmake a\n```\n"})
    new = project.commit(10, {"CLAUDE.md": "- Install the packages with `uv`.\n\nChecks:\n```\nmake a\nmake b\n```\n"})
    assert [since(row) for row in listed()] == [new, new]


def test_one_that_is_not_committed_dates_from_when_it_was_first_seen(project, listed):
    project.write({"CLAUDE.md": f"- {LONG}\n"})
    (row,) = listed()
    assert since(row) > ago(0.01)
    project.commit(-1, {})
    assert listed()[0]["since"] == row["since"]


def test_history_is_not_read_again_until_something_changes(project, listed, monkeypatch):
    project.commit(30, {"CLAUDE.md": f"- {LONG}\n"})
    first = listed()
    monkeypatch.setattr(history, "commits_of", pytest.fail)
    assert listed() == first


@pytest.mark.parametrize(("shallow", "message"), [(False, "not in git"), (True, "shallow clone")])
def test_without_history_past_sessions_are_undated(coding, folder, request, session, listed, command, shallow, message):
    (folder / "CLAUDE.md").write_text(f"- {SIGN}\n")
    if shallow:
        request.getfixturevalue("repo").commit(30, {})
        (folder / ".git/shallow").write_text((folder / ".git/refs/heads/main").read_text())
    for day in (3, 2, 1):
        session(day, *["git commit -m x"] * 4)
    (row,) = listed()
    assert (row["since"], row["verdict"], row["occasions"], row["before"]["occasions"]) == (None, "unknown", 0, 0)
    assert row["undated"] == {"occasions": 12, "breaches": 12}
    assert message in command("instructions")


def test_a_name_that_git_no_longer_holds_is_stale_and_its_rename_is_offered(project, listed, command, folder):
    text = (
        "- Routes are in `src/old/`.\n- Run `npm run check`.\n- Read `gone.py`.\n- Write `out/new.txt`, `.env.txt`.\n"
    )
    scripts = '{{"scripts": {{\n"{}": "tsc"\n}}}}'.format
    files = {"src/old/a.py": "a = 1\n", "gone.py": "", ".env.txt": "", "package.json": scripts("check")}
    project.commit(30, {"CLAUDE.md": text, **files})
    renamed = {"src/new/a.py": "a = 1\n", "package.json": scripts("types"), ".gitignore": ".env.txt\n"}
    project.commit(10, dict.fromkeys(files) | renamed)
    (folder / "src/old").rmdir()
    rows = listed()
    assert [row["gone"] for row in rows] == [
        {"src/old": "src/new"},
        {"npm run check": "npm run types"},
        {"gone.py": ""},
        {},
    ]
    assert [row["verdict"] for row in rows] == ["stale", "stale", "stale", "unknown"]
    command("instructions", "--fix", rows[0]["id"], stdin="n\n", status=1)
    assert (folder / "CLAUDE.md").read_text() == text
    command("instructions", "--fix", rows[0]["id"], "--yes")
    assert (folder / "CLAUDE.md").read_text() == text.replace("src/old", "src/new")
    assert "no new name" in command("instructions", "--fix", rows[2]["id"], status=1)


def test_a_block_is_as_new_as_the_heading_that_made_it_a_demand(project, listed):
    project.commit(30, {"CLAUDE.md": "## Commands\n```\nmake lint\n```\n"})
    new = project.commit(10, {"CLAUDE.md": "## Before every commit\n```\nmake lint\n```\n"})
    assert since(listed()[0]) == new
