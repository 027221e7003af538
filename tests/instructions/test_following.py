"""A blocked instruction goes on being enforced, or the person is told why not."""

import pytest

from learning.instructions.wordings import id_of

LINE = "Never run `npm install`. The café uses another tool."


@pytest.fixture
def blocked(project, listed, command):
    project.commit(30, {"README": ""})
    project.git("branch", "old")
    project.commit(20, {"CLAUDE.md": f"- Be brief.\n- {LINE}\n"})
    command("guard", "level", code := listed()[1]["id"], "block")
    return code


@pytest.fixture
def refuses(fire, command, folder):
    def run(at=folder):
        command("status")
        return "deny" in str(
            fire("Stop", hook_event_name="PreToolUse", at=at, tool_name="Bash", tool_input={"command": "npm install"})
        )

    return run


def told(fire):
    return fire("SessionStart", session_id="the-next").get("systemMessage", "")


@pytest.mark.parametrize(
    ("files", "news"),
    [
        ({"CLAUDE.md": f"* {LINE[:-1]}\n"}, ""),
        ({"CLAUDE.md": f"- {LINE.replace('é', 'e' + chr(0x301))}\n"}, ""),
        ({"CLAUDE.md": None, "AGENTS.md": f"- {LINE}\n"}, ""),
        ({"CLAUDE.md": f"- {LINE.replace('Never', 'Never ever')}\n"}, "was reworded"),
    ],
)
def test_it_holds_through_an_edit(project, blocked, refuses, listed, fire, files, news):
    project.write(files)
    assert refuses() and [(row["id"], row["level"]) for row in listed()] == [(blocked, "block")]
    assert (news in told(fire)) if news else (blocked not in told(fire))


@pytest.mark.parametrize(
    ("more", "cause"), [(b"\n- caf\xe9", "not UTF-8"), (b"x" * 2**20, "larger than 1 MB")], ids=["cp1252", "large"]
)
def test_a_file_that_cannot_be_read_removes_nothing(project, blocked, refuses, listed, command, more, cause):
    with (project.root / "CLAUDE.md").open("ab") as file:
        file.write(more)
    assert refuses() and cause in command("instructions")
    assert (listed()[1]["id"], listed()[1]["verdict"]) == (blocked, "unknown")


def test_the_person_is_told_when_it_is_gone_and_it_comes_back_with_its_level(project, blocked, refuses, fire):
    project.write({"CLAUDE.md": "- Be brief.\n"})
    assert not refuses() and f"{blocked} is no longer in your instruction files" in told(fire)
    project.git("checkout", "CLAUDE.md")
    assert refuses()


def test_it_holds_in_the_checkouts_that_have_it(project, blocked, refuses, fire, tmp_path):
    project.git("worktree", "add", "-q", "-b", "new", tmp_path / "new")
    project.git("checkout", "-q", "old")
    assert refuses(tmp_path / "new") and not refuses()
    assert "does not act there" in told(fire)


def test_its_paths_move_with_its_folder(project, listed, coding):
    project.commit(20, {"web/CLAUDE.md": "- Never edit `out/*`.\n"})
    (row,) = listed()
    project.write({"web/CLAUDE.md": None, "site/CLAUDE.md": "- Never edit `out/*`.\n"})
    assert listed()[0]["id"] == row["id"]
    assert coding.guards.get().tested == {"on": "edit", "paths": ["site/out/*"], "within": ["/site/"]}


def test_the_ids_and_levels_that_single_lines_had_carry_over(project, listed, coding, command):
    lines = ("Never run `npm install`, since", "it breaks the `yarn.lock`.")
    project.commit(20, {"CLAUDE.md": f"- {lines[0]}\n  {lines[1]}\n"})
    for line, guard in zip(
        lines, ({"on": "command", "commands": ["npm"]}, {"on": "edit", "paths": ["a"]}), strict=True
    ):
        coding.guards.create(code=id_of(line), text=line, key=line[:5], definition=guard, level="block", source="judge")
    assert [(row["id"], row["level"]) for row in listed()] == [(id_of(lines[0]), "block")]
    command("guard", "level", id_of(lines[1]), "remind")
    assert [*coding.guards.values_list("code", "level", "line_gone")] == [(id_of(lines[0]), "remind", False)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "- Do not use `npm install`.\n- Be brief.\n",
        "- Be brief.\n- We have no place for `npm install` in this repository.\n",
    ],
    ids=["same-guard", "same-place"],
)
def test_a_level_outlasts_a_heavy_rewording(project, blocked, refuses, listed, fire, tmp_path, text):
    project.git("worktree", "add", "-q", "-b", "new", tmp_path / "new")
    project.commit(10, {"CLAUDE.md": text})
    assert refuses() and refuses(tmp_path / "new") and f"{blocked} was reworded" in told(fire)
    assert (blocked, "block") in [(row["id"], row["level"]) for row in listed()]


@pytest.mark.parametrize(
    "lines",
    [
        "- Always start with `npm install`.",
        "- Do not use `pip install`.",
        "- Do not use `npm install`.\n- Don't run `npm install`, whatever happens to you.",
    ],
    ids=["turned-round", "another-command", "two-heirs"],
)
def test_otherwise_the_list_says_that_the_guard_refuses_nothing(project, blocked, refuses, command, lines):
    project.write({"CLAUDE.md": f"- Be brief.\n{lines}\n"})
    assert f"The guard of {blocked} refuses nothing" in command("guard", "list")
    assert not refuses()


def test_a_place_is_named_once_when_a_worktree_has_other_words_there(project, blocked, command, tmp_path):
    project.git("worktree", "add", "-q", "-b", "new", tmp_path / "new")
    command("guard", "level", blocked, "observe")
    project.commit(10, {"CLAUDE.md": "- Be brief.\n- Do not use `npm install`.\n"})
    command("status")
    command("guard", "level", blocked, "block")
    assert command("guard", "report").count("CLAUDE.md:2") == 1
    assert f"lack {blocked}, so its guard does not act there" in command("guard", "list")


def test_an_accepted_fix_keeps_the_id_and_the_level_and_renames_in_the_guard(project, listed, command, coding):
    project.commit(20, {"CLAUDE.md": "- Never edit `src/old.py`.\n", "src/old.py": "one = 1\n"})
    command("guard", "level", code := listed()[0]["id"], "block")
    project.commit(10, {"src/old.py": None, "src/new.py": "one = 1\n"})
    assert listed()[0]["verdict"] == "stale"
    command("instructions", "--fix", code, "--yes")
    assert [(row["id"], row["level"], row["text"]) for row in listed()] == [(code, "block", "Never edit `src/new.py`.")]
    assert coding.guards.get().definition["paths"] == ["src/new.py"]
