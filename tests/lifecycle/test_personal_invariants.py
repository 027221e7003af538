"""What must hold for personal rules through any sequence of steps in three workspaces."""

import re
from contextlib import ExitStack, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from learning.agents.local.local_files import read_briefing
from learning.models import Rule
from learning.selectors.personal import personal_workspace
from learning.services.deciding.personal import rule_make_personal, rule_restore_from, rule_revoke_here
from learning.services.deciding.rules import rule_revoke
from learning.services.deciding.settings import setting_set
from learning.services.running.rounds import round_run
from smlearn_base.errors import Refused
from tests.builders import ScriptedJudge, append, event
from tests.lifecycle.test_invariants import check_automatic_rules, check_files_and_caps, open_workspace, picks

DRAFTS = {
    "habit": {"personal": True},
    "manner": {"personal": True},
    "local": {},
    "forbidden": {"violates": "a constraint", "personal": True},
}
places = st.integers(0, 2)


class Person(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.workspaces = [open_workspace(self.stack, "coding") for _ in range(3)]
        self.say("habit", {0, 1, 2})

    def teardown(self):
        self.stack.close()

    def pick(self, number):
        rules = list(Rule.objects.order_by("pk"))
        return rules[number % len(rules)]

    @rule(intent=st.sampled_from(sorted(DRAFTS)), where=st.sets(places, min_size=1))
    def say(self, intent, where):
        for place in sorted(where):
            said = {"intent": intent, "raw": f"{intent}, said in place {place}"}
            append(self.workspaces[place], *(event(place + day, **said) for day in range(4 - len(where))))
            round_run(self.workspaces[place], actor="person")

    @rule(number=picks, place=places, here=st.booleans())
    def revoke(self, number, place, here):
        with suppress(Refused):
            chosen = self.pick(number)
            rule_revoke_here(chosen, self.workspaces[place], actor="person") if here else rule_revoke(
                chosen, actor="person"
            )

    @rule(number=picks, place=places)
    def restore(self, number, place):
        with suppress(Refused):
            rule_restore_from(self.pick(number), self.workspaces[place], actor="person")

    @rule(number=picks)
    def make_personal(self, number):
        with suppress(Refused):
            rule_make_personal(self.pick(number), actor="person")

    @rule(place=places, choice=st.sampled_from(["on", "receive", "off"]))
    def choose(self, place, choice):
        setting_set("personal", choice, ws=self.workspaces[place])

    @invariant()
    def each_workspace_is_given_what_is_in_force_there_once(self):
        personal = {one.code: one for one in Rule.objects.filter(workspace=personal_workspace())}
        for workspace in self.workspaces:
            workspace.refresh_from_db()
            check_files_and_caps(workspace)
            check_automatic_rules(workspace)
            own = {one.code: one for one in workspace.rules.all()}
            assert not own.keys() & personal.keys()
            given = [(own | personal)[item["id"]] for item in read_briefing(workspace.root)["rules"]]
            assert all(one.is_active and "forbidden" not in one.text for one in given)
            assert len({one.text for one in given}) == len(given)
            assert not workspace.vetoes.filter(lifted_at=None, code__in=[one.code for one in given]).exists()
            assert workspace.options.get("personal") != "off" or all(one.code in own for one in given)

    @invariant()
    def no_folder_quotes_another(self):
        for place, workspace in enumerate(self.workspaces):
            held = b"".join(path.read_bytes() for path in workspace.path.rglob("*") if path.is_file())
            assert set(re.findall(rb"said in place (\d)", held)) <= {str(place).encode()}


def test_any_life_in_three_workspaces(db, monkeypatch):
    monkeypatch.setattr("learning.selectors.settings.judge_from", lambda _: ScriptedJudge(DRAFTS))
    run_state_machine_as_test(Person, settings=settings(max_examples=3, stateful_step_count=10))
