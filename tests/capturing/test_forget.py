import json
from datetime import timedelta

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from learning import clock
from learning.capture import erasing
from learning.capture.blanking import blank_quotations
from learning.capture.quotations import Quotations
from learning.services.deciding.rules import rule_edit
from learning.services.forgetting import forget
from learning.services.forgetting.forget import event_forget, message_forget, workspace_forget
from learning.services.listening.mentor import mentor_teach
from learning.services.rounds.lock import round_lock
from learning.services.running.intake import workspace_read
from learning.services.running.pending import questions_pending
from learning.services.running.rounds import round_run
from learning.services.running.scratch import scratch_copy
from learning.services.running.workspaces import workspace_register
from learning.services.storing.messages import messages_store
from smlearn_base.errors import Busy, Refused
from tests.capturing.samples import API_KEY, judged, on_three_days, places_holding, typed, user_line, write_lines

LEDGER = ".learning/question-ledger.jsonl"
SAID = (
    "Keep every summary under five lines | 斑马 zebra",
    "Keep every summary under five lines",
    "keep every summary under five lines ok",
)


def event(number, raw, **fields):
    ts = (clock.now() - timedelta(days=5 - number)).isoformat(timespec="minutes")
    common = {"v": 1, "skill": "general", "type": "correction", "sub": "fmt", "intent": "short summaries"}
    return common | {"id": f"s{number}.1", "ts": ts, "session": f"s{number}", "raw": raw} | fields


def ledger(workspace, events, name=LEDGER):
    path = write_lines(workspace.path / name, events)
    workspace_read(workspace)
    return path


@pytest.fixture
def learned(coding):
    """A rule in the words of event s0.1, with a pending question, a report and a summary that quote it."""
    ledger(coding, [event(number, raw) for number, raw in enumerate(SAID)])
    round_run(coding, actor="person")
    questions_pending(coding)
    assert "zebra" in coding.rules.get().text
    return coding


def forget_first(workspace):
    return [note.en for note in event_forget(workspace.events.get(key="s0.1"), actor="person")]


def test_the_words_leave_every_table_and_file(learned, folder):
    assert {"Event", "Rule", "Round", "History", "JudgeQuestion", LEDGER} <= set(places_holding("zebra", folder))
    forget_first(learned)
    round_run(learned, actor="person")
    assert places_holding("zebra", folder) == places_holding("斑马", folder) == []


def test_a_rule_in_those_words_takes_a_like_sentence_from_its_evidence(learned, folder):
    notes = forget_first(learned)
    rule = learned.rules.get()
    assert (rule.status, rule.text, rule.evidence.count()) == ("trial", SAID[1], 3)
    assert SAID[1] in (folder / ".learning/learned-rules.md").read_text(encoding="utf-8")
    assert f"{rule.code} now reads" in notes[0]


def test_it_says_what_it_cannot_reach_and_who_asked(learned):
    assert "git history" in forget_first(learned)[-1]
    assert learned.history.get(action="forgotten").actor == "person"


@pytest.mark.parametrize("name", [LEDGER, ".learning/archive/question-ledger-202601.jsonl"])
def test_a_ledger_is_blanked_in_place_while_another_writer_holds_it_open(coding, name):
    path = ledger(coding, [event(0, f"zebra {API_KEY}", note="zebra"), event(1, "another")], name)
    before = path.read_bytes().splitlines()
    with path.open("a", encoding="utf-8") as writer:
        forget_first(coding)
        writer.write(json.dumps(event(2, "late")) + "\n")
    after = path.read_bytes().splitlines()
    workspace_read(coding)
    assert (len(after[0]), after[1]) == (len(before[0]), before[1])
    assert json.loads(after[0])["raw"] == "[forgotten]"
    assert list(coding.events.order_by("key").values_list("raw", flat=True)) == ["", "another", "late"]
    assert not coding.bad_lines.exists()


def test_of_two_lines_with_one_id_only_the_one_meant_is_blanked(coding, folder):
    ledger(coding, [event(0, "the first words"), event(0, "zebra crossing")])
    event_forget(coding.events.get(raw="zebra crossing"), actor="person")
    assert places_holding("zebra", folder) == []
    assert LEDGER in places_holding("the first words", folder)


def test_a_forgotten_line_does_not_come_back_from_a_copy(learned, folder):
    copy = (folder / LEDGER).read_bytes()
    forget_first(learned)
    (folder / LEDGER).write_bytes(copy)
    workspace_read(learned)
    assert learned.events.count() == 3
    assert places_holding("zebra", folder) == [LEDGER]


def test_a_blanked_line_stays_forgotten_after_the_database_is_lost(learned, folder):
    forget_first(learned)
    learned.delete()
    assert workspace_register(folder).workspace.events.get(key="s0.1").forgotten


def test_a_captured_event_takes_its_messages_along_and_neither_source_brings_it_back(coding, folder):
    text = "I saw a giraffe. Never draw a zebra."
    transcript = [typed(text), typed(text), typed("add a button", context="I will never draw a zebra.")]
    messages_store(coding, [typed(text, id="hook-1"), transcript[2]])
    judged(coding, None)
    round_run(coding, actor="person")
    event_forget(coding.events.get(), actor="person")
    assert messages_store(coding, transcript, historical=True) == 0
    assert places_holding("zebra", folder) == places_holding("giraffe", folder) == []


def test_a_message_that_made_no_event_can_be_forgotten(coding, folder):
    messages_store(coding, [typed("the zebra launch is a surprise", id="hook-1")])
    questions_pending(coding)
    message_forget(coding.messages.get(), actor="person")
    messages_store(coding, [typed("the zebra launch is a surprise")], historical=True)
    assert places_holding("zebra", folder) == []


def test_a_suggestion_and_its_provisional_phrase_lose_the_words(coding, folder):
    messages_store(coding, on_three_days(*(f"never use pip in this project{end}" for end in (" zebra", "", "!"))))
    round_run(coding, actor="person")
    assert {"Intent", "Proposal"} <= set(places_holding("zebra", folder))
    event_forget(coding.events.get(raw__contains="zebra"), actor="person")
    assert places_holding("zebra", folder) == []
    assert coding.proposals.get().status == "open"


def test_a_mentors_item_leaves_the_saved_original_and_its_proposal_closes(investor, folder):
    items = ["斑马业务的客户集中度如何", "产能利用率是多少"]
    mentor_teach(investor, items, original="\n".join(items), actor="person")
    event_forget(investor.events.get(raw=items[0]), actor="person")
    assert places_holding("斑马", folder) == []
    assert any("mentor-imports" in place for place in places_holding(items[1], folder))
    assert investor.proposals.filter(status="open").count() == 1


def test_backups_notes_and_bad_lines_are_reached(coding, folder):
    (folder / ".learning/backup").mkdir(exist_ok=True)
    (folder / ".learning/backup/adopted-rules.1.md").write_text(
        "- raw: " + SAID[0].replace("|", "\\|"), encoding="utf-8"
    )
    (folder / ".learning/backup/learn-state.1.json").write_text(json.dumps({"vocab": [SAID[0]]}), encoding="utf-8")
    with ledger(coding, [event(0, SAID[0])]).open("a", encoding="utf-8") as file:
        file.write(f'{{"raw": "{SAID[0]}\n')
    forget_first(coding)
    assert places_holding("zebra", folder) == []


def test_backtests_and_a_killed_dry_runs_copy_are_reached(learned, folder):
    learned.jobs.create(kind="preview", arguments={"events": [event(0, SAID[0])]})
    dry_run = scratch_copy(learned)
    dry_run.__enter__()
    forget_first(learned)
    assert places_holding("zebra", folder) == []


def test_other_events_with_the_same_words_are_named_and_left(coding):
    ledger(coding, [event(number, SAID[1]) for number in range(3)])
    round_run(coding, actor="person")
    assert any("s1.1, s2.1" in note for note in forget_first(coding))
    assert (coding.rules.get().text, coding.rules.get().status) == (SAID[1], "trial")


def test_a_file_that_cannot_be_written_is_named_and_a_second_try_finishes(learned, folder, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(erasing, "blank_quotations", refuse)
        with pytest.raises(Refused, match=r"\.learning/.*Permission denied.*again"):
            forget_first(learned)
    forget_first(learned)
    assert places_holding("zebra", folder) == []


def test_it_does_not_run_beside_a_round(learned, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("one PostgreSQL connection may take its own lock twice")
    monkeypatch.setattr(forget, "ROUND_WAIT_SECONDS", 0)
    with round_lock(learned), pytest.raises(Busy):
        forget_first(learned)
    assert not learned.events.filter(forgotten=True).exists()


def test_forgetting_a_workspace_erases_all_that_was_said_there_and_nothing_elsewhere(learned, folder, tmp_path):
    (tmp_path / "other").mkdir()
    other = workspace_register(tmp_path / "other").workspace
    messages_store(other, [typed("never use pip")])
    messages_store(learned, [typed("add a giraffe")])
    workspace_forget(learned, actor="person")
    round_run(learned, actor="person")
    assert places_holding("five lines", folder) == places_holding("giraffe", folder) == []
    assert learned.rules.get().status == "retired"
    assert other.events.get().raw == "never use pip"


def test_the_command_leaves_no_trace_in_the_database_file(smlearn, home, tmp_path):
    transcript = write_lines(tmp_path / "session.jsonl", [user_line("Never draw a zebra.")])
    smlearn("init")
    smlearn("import", transcript)
    (listed,) = json.loads(smlearn("events", "--json").stdout)
    assert "no event, message or rule nope" in smlearn("forget", listed["id"], "nope", check=False).stderr
    assert "free pages" not in smlearn("forget", listed["id"]).stderr
    assert not [path for path in home.rglob("*") if path.is_file() and b"zebra" in path.read_bytes()]


@pytest.mark.parametrize(
    ("text", "erased"),
    [
        ("1. KEEP  every\nsummary under five lines, ok", "1. [forgotten], ok"),
        ("top: Keep every summary un… (2)", "top: [forgotten]… (2)"),
        ("Keep every summary short", "Keep every summary short"),
    ],
)
def test_a_quotation_is_found_respaced_or_cut_short(text, erased):
    assert Quotations([SAID[1]]).erased(text) == erased


@given(st.binary(max_size=30), st.text(max_size=20), st.binary(max_size=30))
def test_blanking_keeps_every_files_length(tmp_path_factory, before, middle, after):
    sentence = f"斑马{middle}zebra"
    path = tmp_path_factory.getbasetemp() / "blanked"
    path.write_bytes(content := before + b" " + sentence.encode() + b" " + after)
    blank_quotations(path, Quotations([sentence]))
    assert len(path.read_bytes()) == len(content)
    assert b"zebra" not in path.read_bytes()


def test_a_rule_that_uses_the_same_words_on_other_evidence_is_left_alone(learned):
    rule = learned.rules.get()
    rule_edit(rule, text="Write tests first, then the summary.", actor="person")
    ledger(learned, [event(4, "write tests", intent="tests")], ".learning/archive/question-ledger-202601.jsonl")
    event_forget(learned.events.get(key="s4.1"), actor="person")
    rule.refresh_from_db()
    assert (rule.status, rule.text) == ("trial", "Write tests first, then the summary.")


def test_a_quotation_neither_begins_nor_ends_within_a_word():
    erased = Quotations(["use tabs"]).erased
    assert erased("refuse tabs, or use tabstops") == "refuse tabs, or use tabstops"
    assert erased("请use tabs吧\\nuse tabs") == "请[forgotten]吧\\n[forgotten]"
