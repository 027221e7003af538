import json

import pytest

from learning.models import Event, Session
from learning.selectors.instructions.covering import asked_in_spite
from learning.selectors.instructions.sessions import Audience
from learning.selectors.pages.repeats import repeats_by_period
from tests.builders import ScriptedJudge, demand, learn
from tests.instructions.conftest import SIGN, ago
from tests.pages.furniture import url

UNSIGNED, SIGNED = ["git commit -m x"] * 4, ["git commit -s -m x"] * 4
CHECKLIST = "```\nmake fmt\nmake lint\nmake test\n```\n"
TYPES = "Use real types everywhere."


def figures(row):
    return row["verdict"], (row["before"]["breaches"], row["before"]["occasions"]), (row["breaches"], row["occasions"])


def test_what_came_before_is_never_called_broken(project, session, listed, command):
    project.commit(12, {"CLAUDE.md": f"- {SIGN}\n"})
    for day in (20, 19, 18):
        session(day, *UNSIGNED)
        session(day - 10, *SIGNED)
    (row,) = listed()
    assert figures(row) == ("works", (12, 12), (0, 12))
    (reported,) = json.loads(command("guard", "report", "--json").partition("\n")[2])
    assert figures(reported) == figures(row) and not reported["examples"]
    for told in (command("guard", "report"), command("why", row["id"]), command("instructions")):
        assert "Broken 0 of 12 times since" in told and "enforce" not in told
    assert command("guard", "list").splitlines()[1].split()[3:5] == ["12", "0"]


def test_an_ignored_instruction_is_offered_a_reminder(project, session, listed, command, admin_client, coding):
    project.commit(12, {"CLAUDE.md": f"# Git <script>\n- {SIGN}\n- Show ![x](https://example.com/x.png) <b>here</b>\n"})
    for day in (3, 2, 1):
        session(day, *UNSIGNED)
    row = listed()[0]
    assert figures(row) == ("ignored", (0, 0), (12, 12))
    assert f"smlearn guard level {row['id']} remind" in command("instructions")
    page = admin_client.get(url(coding, "obedience")).text
    assert "Remind the agent" in page and "12/12" in page
    assert "Git &lt;script&gt;" in page and "<b>here" not in page and "example.com" not in page


def test_a_file_that_the_agent_does_not_load_is_not_blamed_even_after_its_fix(
    project, session, listed, admin_client, coding
):
    project.commit(12, {"CLAUDE.md": "- Be brief, please.", "AGENTS.md": f"- {SIGN}\n- Please be brief.\n"})
    for day in (3, 2, 1):
        session(day, *UNSIGNED)
    _, row, twin = listed()
    assert figures(row) == ("not-loaded", (0, 0), (0, 0)) and twin["verdict"] == "unknown"
    assert url(coding, "instruction-fix", row["id"]) in admin_client.get(url(coding, "obedience")).text
    shown, write = (
        admin_client.get(url(coding, "instruction-fix", row["id"])),
        url(coding, "instruction-fix-write", row["id"]),
    )
    assert "<ins>+@AGENTS.md</ins>" in shown.text
    admin_client.post(write, {"seen": "another diff"})
    assert "@" not in (project.root / "CLAUDE.md").read_text()
    admin_client.post(write, {"seen": shown.context["fix"].digest})
    assert (project.root / "CLAUDE.md").read_text() == "- Be brief, please.\n\n@AGENTS.md\n"
    assert figures(listed()[1]) == ("unknown", (12, 12), (0, 0))


def test_sessions_from_when_it_stood_in_a_file_that_was_not_loaded_do_not_count(project, session, listed):
    project.commit(20, {"CLAUDE.md": "- Be brief.\n", "AGENTS.md": f"- {SIGN}\n- Be kind.\n"})
    project.commit(5, {"CLAUDE.md": f"- Be brief.\n- {SIGN}\n", "AGENTS.md": "- Be kind.\n"})
    session(10, *UNSIGNED)
    session(2, *SIGNED)
    assert figures(listed()[1]) == ("unknown", (4, 4), (0, 4))


@pytest.mark.parametrize(
    ("own", "start", "verdict"),
    [
        (None, "", "unknown"),
        ("../CLAUDE.md", "", "not-loaded"),
        ("web/CLAUDE.md", "web", "not-loaded"),
        ("web/CLAUDE.md", "", "unknown"),
    ],
)
def test_a_file_of_its_own_above_it_or_where_it_starts_hides_the_other(project, session, listed, own, start, verdict):
    project.commit(12, {"AGENTS.md": f"- {SIGN}\n"} | ({own: "- Be brief.\n"} if own else {}))
    session(1, *SIGNED, cwd=project.root / start)
    assert listed()[0]["verdict"] == verdict


def test_a_link_loads_its_target(project, session, listed):
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.commit(12, {"AGENTS.md": f"- {SIGN}\n"})
    session(1, *SIGNED * 3)
    assert [(row["file"], row["verdict"]) for row in listed()] == [("AGENTS.md", "kept")]


def test_codex_reads_so_much_of_all_its_files_together(project, listed, coding):
    filler = f"<!-- {'x' * 20_000} -->"
    project.write({"AGENTS.md": f"{filler}\n\n- First.\n", "web/AGENTS.md": f"- Second.\n\n{filler}\n\n- Third.\n"})
    coding.sessions.create(key="s", started_at=ago(1), agent="codex")
    assert [row["verdict"] for row in listed()] == ["unknown", "unknown", "not-loaded"]


def test_an_occasion_counts_once_and_twins_are_one_row(project, session, listed, command):
    project.commit(
        12, {"CLAUDE.md": f"## Before every commit\n{CHECKLIST}\n## Notes\nRun before committing:\n{CHECKLIST}"}
    )
    session(2, "a.py", "git commit -m x", "b.py", "make lint", "git commit -m y")
    first, second = listed()
    assert (first["occasions"], first["breaches"], second["same_as"]) == (2, 2, first["id"])
    (row,) = json.loads(command("guard", "report", "--json").partition("\n")[2])
    assert (len(row["guards"]), row["same"]) == (3, [second["id"]])


def test_a_nested_file_and_a_rule_file_hold_in_their_own_scope(project, session, listed):
    nested = "- Never edit `out/*`.\n- Run `make web` before committing.\n"
    scoped = "---\npaths:\n  - 'db/**'\n---\n- Run `make schema` before committing.\n"
    project.commit(12, {"web/CLAUDE.md": nested, ".claude/rules/db.md": scoped})
    session(3, "api/a.py", "out/a.js", "git commit -m x")
    session(2, "web/out/a.js", "git commit -m x")
    session(1, "db/a.sql", "make schema", "git commit -m x")
    assert [(row["scope"], row["breaches"], row["occasions"]) for row in listed()] == [
        (["db/**"], 0, 1),
        (["/web/"], 1, 1),
        (["/web/"], 1, 1),
    ]


@pytest.mark.parametrize(
    ("written", "said", "verdict"),
    [
        (0.5, None, "unknown"),
        (30, "yet you had to ask 2 times", "unknown"),
        (50, "yet you had to ask 3 times", "ignored"),
    ],
)
def test_only_asking_since_it_was_written_is_asking_in_spite_of_it(project, coding, listed, written, said, verdict):
    project.commit(written, {"CLAUDE.md": f"- {TYPES}\n"})
    learn(coding, *demand("types"), judge=ScriptedJudge({"types": {"covered": f'CLAUDE.md says "{TYPES}"'}}))
    assert [said in one.reason["en"] for one in coding.proposals.all()] == ([True] if said else [])
    assert not coding.rules.exists() and listed()[0]["verdict"] == verdict
    periods = repeats_by_period(Session.objects.all(), Event.objects.all(), asked_in_spite(Audience(coding)))
    assert sum(one.despite_a_rule for one in periods) == (2 if said else 0)


def test_asking_for_what_is_never_loaded_names_the_cause(project, coding):
    project.commit(50, {"CLAUDE.md": "- Be brief.\n", "AGENTS.md": f"- {TYPES}\n"})
    coding.sessions.create(key="s", started_at=ago(1), agent="claude-code")
    learn(coding, *demand("types"), judge=ScriptedJudge({"types": {"covered": TYPES}}))
    assert "3 times for what AGENTS.md says, which Claude Code does not load" in coding.proposals.get().reason["en"]


def test_the_judge_is_shown_only_what_can_bear_on_its_question(project, coding, judge, command):
    listing = "".join(f"- `src/part{number}/`: the handlers of that part\n" for number in range(200))
    project.commit(50, {"web/CLAUDE.md": f"## Layout\n{listing}## In reviews\n- {TYPES}\n- Never use real types.\n"})
    judge.answers["guard"] = lambda asked: {
        "guards": [],
        "contradictions": [{"a": asked["rules"][0]["id"], "b": asked["rules"][1]["id"]}],
    }
    command("guard", "report")
    (asked,) = judge.asked("guard")
    assert [(one["under"], one["scope"]) for one in asked["rules"]] == [("In reviews", ["/web/"])] * 2
    assert "may contradict" in command("instructions")
    learn(coding, *demand("write real types"), judge=judge)
    assert judge.asked("draft")[0]["norms"] == [f"[/web/] {TYPES}", "[/web/] Never use real types."]
