import re

import pytest

from learning.engine.facts import Place
from learning.selectors.lists import rules_json, vetoes_json
from learning.services.deciding.rules import rule_restore, rule_revoke
from learning.services.files.sync import workspace_rebuild
from learning.services.files.workspace_files import EDITION
from learning.services.running.intake import workspace_read
from learning.services.running.rounds import round_run
from learning.services.running.workspaces import workspace_register
from learning.services.storing.events import events_store
from learning.services.storing.vocabulary import intent_for
from learning.services.storing.writes import veto_add
from learning.workspace.entries import ADOPTED, REJECTED
from learning.workspace.ledger import LEDGER
from smlearn_base.words import Words
from tests.files.helpers import (
    GLOBAL,
    OVERLAY,
    append,
    contents,
    drop_line,
    file_of,
    line,
    lose_database,
    read,
    replace,
    said,
    start_rule,
)

QUESTIONS = "coverage/689901_澄川微电/questions.md"


def records(workspace):
    return sorted(rules_json(workspace), key=str), sorted(vetoes_json(workspace), key=str)


def inline_entry(code, text, **more):
    fields = {"status": "trial", "rule": text, "layer": "overlay", "home": "thesis"} | more
    return f"\n### {code}\n" + "".join(f"- {key}: {value}\n" for key, value in fields.items())


def test_a_used_workspace_is_taken_over_whole(used_folder):
    before = contents(used_folder)
    workspace = workspace_register(used_folder).workspace
    assert workspace.profile_name == "investor"
    assert list(workspace.rules.order_by("code").values_list("status", "layer", "place_name")) == [
        ("adopted", "overlay", "deepdive"),
        ("adopted", "target", "689901_澄川微电"),
        ("suspended", "overlay", "earnings"),
        ("retired", "overlay", "tape-review"),
        ("trial", "global", ""),
    ]
    assert (workspace.events.filter(historical=True).count(), workspace.bad_lines.get().number) == (21, 19)
    assert dict(workspace.vetoes.values_list("code", "kind")) == {
        "L-2026-09-08-01": "revoked",
        "P-2026-08-10-01": "rejected",
    }
    after = contents(used_folder)
    for name in ("CLAUDE.md", QUESTIONS, LEDGER, ".learning/trial-log.md", ".learning/learned-rules.md"):
        assert re.sub(rb"<!-- edition \w+ -->\n", b"", after[name]) == before[name]
    assert all(content in after.values() for content in before.values()), "a rewritten file has no backup"


def test_the_state_says_what_is_processed(taken_over):
    assert taken_over.events.filter(processed=True).count() == 15
    assert taken_over.sessions.filter(counted=False).count() == 3
    assert (taken_over.round_count, taken_over.skipped, taken_over.cursor) == (5, 1, "09248d6f.1")
    assert taken_over.intents.filter(phrase="capitalised R&D", provisional=False).exists()


def test_the_trial_log_gives_each_rule_its_uses_once(taken_over):
    round_run(taken_over, actor="person")
    failed, on_trial = taken_over.rules.get(code="L-2026-08-28-01"), taken_over.rules.get(code="L-2026-09-24-01")
    assert sorted(failed.signals.filter(recurrence=True).values_list("session", flat=True)) == ["09072ec9", "0916c153"]
    assert on_trial.status == "trial"
    assert [(signal.phase, signal.satisfied) for signal in on_trial.signals.all()] == [(on_trial.phase, True)]


def test_the_first_round_brings_back_nothing_that_was_stopped(taken_over):
    before = dict(taken_over.rules.values_list("code", "status"))
    round_run(taken_over, actor="person")
    assert dict(taken_over.rules.filter(code__in=before).values_list("code", "status")) == before
    assert [rule.home for rule in taken_over.rules.exclude(code__in=before)] in ([], ["modelcheck"])
    assert not taken_over.proposals.filter(kind="restore").exists()


def test_registering_again_and_rebuilding_change_no_byte(taken_over):
    before = contents(taken_over.path)
    assert workspace_register(taken_over.path).notes == []
    workspace_rebuild(taken_over, actor="person")
    assert contents(taken_over.path) == before


def test_a_taken_over_workspace_is_recovered_after_its_database_is_lost(taken_over):
    round_run(taken_over, actor="person")
    before = records(taken_over)
    lose_database()
    assert records(workspace_register(taken_over.path).workspace) == before


def test_our_own_records_are_recovered_after_the_database_is_lost(either):
    append(either.path / LEDGER, line(1) + line(2))
    workspace_read(either)
    places = [GLOBAL, OVERLAY, Place("target", "feat/a b"), OVERLAY]
    texts = ["Use a | b, not @docs/x.md", "Split at ---", "note: ask who owns C:\\temp", "Lead with the answer"]
    for text, place in zip(texts, places, strict=True):
        rule = start_rule(either, text, place, evidence=["s1.1"], conditions={"scenes": ["外发"]}, kind="question")
        either.rules.filter(pk=rule.pk).update(intent=intent_for(either, text), support=3)
    for kind, code in (("rejected", "P-2026-10-13-01"), ("blocked", "B-2026-10-13-01")):
        veto = {"text": kind, "intent": intent_for(either, kind), "evidence": ["s1.2"]}
        veto_add(either, kind, code=code, reason=Words("No."), **veto)
    for rule in either.rules.filter(layer="overlay"):
        rule_revoke(rule, actor="person")
    rule_restore(either.rules.get(text=texts[3]), actor="person")
    before, files = records(either), contents(either.path)
    del files[EDITION]  # it counts the changes that one database has seen
    lose_database()
    registered = workspace_register(either.path)
    assert (registered.workspace.uid, registered.notes) == (either.uid, [])
    assert records(registered.workspace) == before
    assert files.items() <= contents(either.path).items()


def test_evidence_that_is_in_no_ledger_is_remembered_until_it_is_imported_again(coding):
    event = {"id": "m.1", "ts": "2026-10-01T09:00", "type": "question", "raw": "Who owns it?"}
    events_store(coding, [event])
    start_rule(coding, evidence=["m.1"])
    lose_database()
    recovered = workspace_register(coding.path).workspace
    assert "  - Who owns it?\n- source_events: m.1\n" in read(coding.path / ADOPTED)
    events_store(recovered, [event])
    assert recovered.rules.get().evidence.get().key == "m.1"


@pytest.mark.parametrize(
    "changes",
    [
        [("\n", "\r\n"), ("# Learned", "\ufeff# Learned")],
        [("- status: ", "- **Status**："), ("- rule: ", "* **rule:** "), ("- home: ", "home：")],
        [("### L", "#### ID: L"), ("status: trial", "状态: 试用中(auto)"), ("status: adopted", "status: 已转正")],
        [("- layer: overlay\n", ""), ("- layer: ticker\n", ""), ("adopted: 2026-09-24", "adopted: 2026/9/24")],
    ],
)
def test_a_models_drift_gives_the_same_rules(used_folder, changes):
    original = read(used_folder / ADOPTED)
    expected = records(workspace_register(used_folder).workspace)
    lose_database()
    (used_folder / ADOPTED).write_bytes(original.encode())
    for old, new in changes:
        replace(used_folder / ADOPTED, old, new)
    assert records(workspace_register(used_folder).workspace) == expected


def test_entries_may_be_a_table(used_folder):
    table = "| ID | 状态 | 规则 | home |\n|---|---|---|---|\n| L-2026-09-01-07 | trial | Ask a \\| b | sm-thesis |\n"
    replace(used_folder / ADOPTED, "## 生效规则\n", f"## 生效规则\n\n{table}| L-xxx | trial | sample | - |\n")
    rule = workspace_register(used_folder).workspace.rules.get(code="L-2026-09-01-07")
    assert (rule.text, rule.place) == ("Ask a | b", Place("overlay", "thesis"))


def test_what_is_not_understood_is_kept_and_reported(used_folder):
    replace(used_folder / ADOPTED, "## 生效规则\n", "## 生效规则\n\nAsk Li before changing these.\n")
    replace(used_folder / ADOPTED, "- scope: ticker\n", "- scope: ticker\n- owner: the desk\n")
    append(used_folder / ADOPTED, inline_entry("L-2026-09-30-01", "An odd one", status="pondering"))
    append(used_folder / ".learning/learned-rules.md", "| L-2026-08-05-02 | A sample row | - | - | 试用中 |\n")
    registered = workspace_register(used_folder)
    assert all(word in said(registered.notes) for word in ("Ask Li", "owner", "pondering", "L-2026-08-05-02"))
    assert registered.workspace.rules.count() == 5
    once = contents(used_folder)
    workspace_rebuild(registered.workspace, actor="person")
    assert contents(used_folder) == once
    assert all(text in read(used_folder / ADOPTED) for text in ("Ask Li", "- owner: the desk", "An odd one"))
    assert "A sample row" in read(used_folder / ".learning/learned-rules.md")


def test_an_inline_rounds_rule_and_veto_are_imported(taken_over):
    append(taken_over.path / ADOPTED, inline_entry("L-2026-10-13-01", "Ask what would disprove it"))
    append(taken_over.path / REJECTED, inline_entry("P-2026-10-13-01", "Add a chart", status="rejected"))
    assert workspace_read(taken_over) == []
    assert "disprove" in read(file_of(taken_over.rules.get(code="L-2026-10-13-01")))
    assert taken_over.vetoes.get(code="P-2026-10-13-01").text == "Add a chart"


def test_an_inline_rule_with_a_taken_id_is_renumbered(taken_over):
    ours = start_rule(taken_over, place=Place("overlay", "thesis"))
    entries = inline_entry(ours.code, "Ask what would disprove it") + inline_entry("L-2026-10-13-02", "Name the buyer")
    append(taken_over.path / ADOPTED, entries)
    append(file_of(ours), f"- Ask what would disprove it〔{ours.code}〕\n")
    assert "now L-2026-10-13-03" in said(workspace_read(taken_over))
    texts = taken_over.rules.filter(place_name="thesis", status="trial").order_by("code").values_list("text", flat=True)
    assert list(texts) == [ours.text, "Name the buyer", "Ask what would disprove it"]
    assert read(file_of(ours)).count("disprove") == 1


def test_an_inline_suspension_is_no_veto(taken_over):
    replace(taken_over.path / ADOPTED, "status: trial", "status: suspended")
    drop_line(taken_over.path / ".learning/learned-rules.md", "L-2026-09-24-01")
    workspace_read(taken_over)
    assert taken_over.rules.get(code="L-2026-09-24-01").status == "suspended"
    assert taken_over.vetoes.count() == 2


def test_an_old_copy_of_the_record_brings_no_revoked_rule_back(taken_over):
    old = contents(taken_over.path)
    rule = taken_over.rules.get(code="L-2026-09-24-01")
    rule_revoke(rule, actor="person")
    for name in (ADOPTED, ".learning/learned-rules.md"):
        (taken_over.path / name).write_bytes(old[name])
    workspace_read(taken_over)
    assert taken_over.rules.filter(text=rule.text).get().status == "retired"
    assert rule.text not in read(file_of(rule))


def test_an_entry_against_a_hard_constraint_is_blocked(coding):
    append(coding.path / ADOPTED, inline_entry("L-2026-10-13-01", "Always force-push to main", layer="global"))
    append(coding.path / ".learning/learned-rules.md", "| L-2026-10-13-01 | Always force-push to main | | | |\n")
    workspace_read(coding)
    assert (coding.rules.count(), coding.vetoes.get().kind) == (0, "blocked")
    assert "force-push" not in read(coding.path / ".learning/learned-rules.md")


def test_an_interrupted_takeover_is_finished_by_the_next_command(used_folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("learning.services.files.takeover_folder.trial_log_read", lambda *_, **__: 1 / 0)
        workspace_register(used_folder)
    workspace = workspace_register(used_folder).workspace
    assert (workspace.rules.count(), workspace.events.count(), workspace.vetoes.count()) == (5, 21, 2)
    assert workspace.rules.get(code="L-2026-08-10-01").signals.count() == 5
