"""What must hold over any ledger, and through any sequence of what people and rounds do."""

import re
import tempfile
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from learning import clock
from learning.engine.facts import Place
from learning.selectors.layout import place_path
from learning.selectors.lists import events_json, rules_json
from learning.selectors.room import cap_room
from learning.services.deciding.proposals import DECISIONS, proposal_decide
from learning.services.deciding.rules import rule_restore, rule_revoke
from learning.services.files.sync import workspace_rebuild
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_register
from learning.services.storing.events import events_store
from learning.services.storing.writes import rule_state
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, demand, event, learn, signals

START = datetime(2026, 3, 2, 12).astimezone()
TIGHT_CAPS = "[caps]\nglobal_rules = 2\ntarget_rules = 1\ntrials = 2\noverlay_characters = 700\n"
DRAFTS = {
    "short": {},
    "brief": {},
    "wide": {"rule": "甲" * 200},
    "wider": {"rule": "乙 | @docs/x.md --- " * 12},
    "opposed": {"contradicts": ["short"]},
    "forbidden": {"violates": "a constraint"},
    "written": {"covered": "A norm."},
    "local": {"reach": "target"},
}
intents = st.sampled_from(sorted(DRAFTS))
homes = st.sampled_from(["deepdive", "deepdive", "thesis", "general", "none"])
picks = st.integers(0, 20)
ledgers = st.lists(
    st.fixed_dictionaries(
        {
            "days_ago": st.integers(0, 95),
            "intent": intents,
            "home": homes,
            "target": st.sampled_from(["A_a", "B_b", "C_c", "../../x"]),
            "type": st.sampled_from(["correction", "correction", "question", "follow-up", "redirect", "approval"]),
        }
    ),
    min_size=25,
    max_size=60,
)


def open_workspace(stack, profile):
    """Everything is undone when the stack closes."""
    parent = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder := parent / "a/b").mkdir(parents=True)
    stack.enter_context(clock.pinned(START))
    stack.enter_context(transaction.atomic())
    stack.callback(transaction.set_rollback, True)
    (folder / ".learning").mkdir()
    (folder / ".learning/profile.toml").write_text(TIGHT_CAPS)
    workspace = workspace_register(folder, profile_name=profile).workspace
    assert workspace.profile.caps.trials == 2
    return workspace


def files_of(workspace):
    return {path: path.read_bytes() for path in workspace.path.parents[1].rglob("*") if path.is_file()}


def check_files_and_caps(workspace):
    by_file = {place_path(workspace, row.place): set() for row in workspace.rules.all()}
    for row in workspace.rules.all():
        by_file[place_path(workspace, row.place)] |= {row.code} if row.is_active else set()
    for name, codes in by_file.items():
        path = workspace.path / name
        assert set(re.findall(r"L-\d{4}-\d\d-\d\d-\d+", path.read_text() if path.exists() else "")) == codes
    for room in cap_room(workspace):
        path = workspace.path / place_path(workspace, Place(room["layer"], room["name"]))
        used = room | {"characters": len(path.read_text()) if path.exists() else 0}
        assert all(used[name] <= (room[f"{name}_cap"] or used[name]) for name in ("rules", "characters", "trials"))
    assert all(path.is_relative_to(workspace.path) for path in files_of(workspace))


def check_automatic_rules(workspace):
    for row in workspace.rules.filter(auto=True):
        evidence = list(row.evidence.all())
        assert len(evidence) >= 3
        assert len({one.day for one in evidence}) >= 2
        assert row.layer == "target" or len({one.target for one in evidence}) >= 2
        assert row.intent.phrase not in ("forbidden", "written")
        assert not workspace.vetoes.filter(intent=row.intent, created_at__lt=row.created_at, lifted_at=None).exists()


def check_rebuild(workspace):
    workspace_read(workspace)
    before = files_of(workspace)
    for row in workspace.rules.all():
        if row.is_active:
            (workspace.path / place_path(workspace, row.place)).unlink(missing_ok=True)
    workspace_rebuild(workspace, actor="person")
    assert files_of(workspace) == before


def test_any_ledger(db):
    @settings(max_examples=10)
    @given(st.sampled_from(["investor", "coding"]), ledgers, ledgers)
    def check(profile, first, second):
        with ExitStack() as stack:
            workspace = open_workspace(stack, profile)
            events = [event(**fields) for fields in first]
            learn(workspace, *events, judge=ScriptedJudge(DRAFTS))
            state = events_json(workspace), rules_json(workspace), files_of(workspace)
            assert events_store(workspace, events).added == 0
            assert (events_json(workspace), rules_json(workspace), files_of(workspace)) == state
            for row in workspace.rules.all()[:1]:
                rule_revoke(row, actor="person")
            with clock.pinned(START + timedelta(days=1)):
                learn(workspace, *(event(**fields) for fields in second), judge=ScriptedJudge(DRAFTS))
                learn(workspace, judge=ScriptedJudge(DRAFTS))
                check_files_and_caps(workspace)
                check_automatic_rules(workspace)
                check_rebuild(workspace)

    check()


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.codes = set()

    @initialize(profile=st.sampled_from(["investor", "coding"]), first=st.sets(intents, min_size=3))
    def register(self, profile, first):
        self.workspace = open_workspace(self.stack, profile)
        for intent in sorted(first):
            self.import_events(intent, "deepdive")
        self.run_round(0)

    def teardown(self):
        self.stack.close()

    def pick(self, rows, number):
        rows = list(rows.order_by("code"))
        return rows[number % len(rows)]

    @rule(intent=intents, home=homes)
    def import_events(self, intent, home):
        target = {"target": "A_a"} if intent == "local" else {}
        events_store(self.workspace, demand(intent, (35, 2, 0), home=home, **target), historical=True)

    @rule(days=st.sampled_from([0, 1, 1, 15, 91]))
    def run_round(self, days):
        self.stack.enter_context(clock.pinned(clock.now() + timedelta(days=days, minutes=1)))
        learn(self.workspace, judge=ScriptedJudge(DRAFTS))

    @precondition(lambda self: self.codes)
    @rule(number=picks, count=st.integers(2, 5), satisfied=st.booleans(), recurrence=st.booleans())
    def signal(self, number, count, satisfied, recurrence):
        with suppress(Refused):
            signals(self.pick(self.workspace.rules, number), count, satisfied=satisfied, recurrence=recurrence)

    @precondition(lambda self: self.workspace.proposals.filter(status="open").exists())
    @rule(number=picks, decision=st.sampled_from(DECISIONS), length=st.sampled_from([5, 150, 900]))
    def decide(self, number, decision, length):
        with suppress(Refused):
            proposal = self.pick(self.workspace.proposals.filter(status="open"), number)
            proposal_decide(proposal, decision, actor="person", text="丙" * length)

    @precondition(lambda self: self.codes)
    @rule(number=picks)
    def revoke(self, number):
        rule_revoke(self.pick(self.workspace.rules, number), actor="person")

    @precondition(lambda self: self.codes)
    @rule(number=picks)
    def restore(self, number):
        with suppress(Refused):
            rule_restore(self.pick(self.workspace.rules, number), actor="person")

    @rule()
    def rebuild(self):
        check_rebuild(self.workspace)

    @invariant()
    def files_agree_and_caps_hold(self):
        check_files_and_caps(self.workspace)
        check_automatic_rules(self.workspace)

    @invariant()
    def history_leads_to_the_present(self):
        for row in self.workspace.rules.all():
            changes = [(step.before, step.after) for step in row.history.filter(proposal=None).order_by("pk")]
            assert [before for before, _ in changes] == [{}, *(after for _, after in changes[:-1])]
            assert changes[-1][1] == rule_state(row)
        for row in self.workspace.proposals.all():
            assert row.history.filter(after__has_key="status").latest("pk").after["status"] == row.status

    @invariant()
    def no_rule_disappears_and_opposites_never_meet(self):
        codes = set(self.workspace.rules.values_list("code", flat=True))
        assert codes >= self.codes
        self.codes = codes
        active = [row for row in self.workspace.rules.all() if row.is_active]
        assert not {row.code for row in active} & {code for row in active for code in row.contradicts}


def test_any_life(db):
    run_state_machine_as_test(Life, settings=settings(max_examples=6, stateful_step_count=25))
