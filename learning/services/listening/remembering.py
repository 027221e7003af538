"""A typed "remember: …" is its own confirmation, so it starts a rule once the checks are passed."""

from learning import clock
from learning.engine.facts import ACTIVE, GENERAL_HOME
from learning.engine.groups import Group
from learning.models import Rule, Workspace
from learning.selectors.facts import evidence_of
from learning.services.changes import changing
from learning.services.deciding.groups import draft_fetch, group_propose, stored_draft
from learning.services.deciding.proposals import decision_apply
from learning.services.storing import writes
from learning.services.storing.admission import allowed_text
from learning.services.storing.events import event_record
from learning.services.storing.transactions import history_add, locked
from learning.services.storing.vocabulary import PHRASE_CHARACTERS, intent_for
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def rule_remember(workspace: Workspace, text: str, *, actor: str, session: str, person: str = "") -> Words:
    """The rule is the person's sentence as they typed it."""
    text = allowed_text(workspace, text)
    fields = {"type": "correction", "sub": "other", "src": "mentor", "raw": text, "skill": GENERAL_HOME}
    with locked(workspace):
        event = event_record(workspace, fields, session=session, person=person)
        intent = intent_for(workspace, text[:PHRASE_CHARACTERS])
        said = workspace.events.filter(pk=event.pk)
        said.update(intent=intent, labelled_by="judge", processed=True)
    group = Group(intent.phrase, tuple(evidence_of(said)), workspace.profile, private=bool(person))
    draft_fetch(group, workspace)
    with changing(workspace):
        draft, rules = stored_draft(group, workspace)
        for rule in rules:
            if rule.status in ACTIVE and (rule.id == draft.same_as or rule.text == text) and not draft.violates:
                return Words(f"{rule.id} says that already: {rule.text}", f"{rule.id} 已经写明：{rule.text}")
        if draft.violates:
            cause = Words(f"It opposes a hard constraint: {draft.violates}", f"违反硬约束：{draft.violates}")
            code = writes.next_code(workspace, "B", clock.now().date())
            writes.veto_add(workspace, "blocked", code=code, reason=cause, evidence=group.ids, text=text, intent=intent)
            return Words(f"“{text}” is no rule. {cause.en}", f"「{text}」未成为规则。{cause.zh}")
        proposal = group_propose(intent, group, actor=actor, text=text)
        if proposal.kind != "suggestion":
            cause, code = Words.from_json(proposal.reason), proposal.code
            return Words(
                f'{code} “{text}” has not started. {cause.en} Say "adopt {code}" to start it all the same.',
                f"{code}「{text}」尚未生效。{cause.zh}如仍要启用，请说“采纳 {code}”。",
            )
        proposal.text, proposal.conditions = text, {}
        proposal.save(update_fields=["text", "conditions"])
        outcome = decision_apply(proposal, "adopt", actor=actor)
        if not (started := outcome.rule):
            return outcome.words
        reason = Words("You told the agent to remember it.", "你让智能体记住它。")
        history_add(workspace, "remembered", actor=actor, reason=reason, rule=started, after={"session": session})
    return Words(
        f'{started.code} is in force: “{started.text}” To undo it, say "revoke {started.code}".',
        f"{started.code} 已生效：「{started.text}」如需撤销，请说“撤销 {started.code}”。",
    )


def last_remembered(workspace: Workspace, session: str) -> Rule:
    row = workspace.history.filter(action="remembered", after__session=session).order_by("pk").last()
    asked = workspace.events.filter(session=session, src="mentor").order_by("pk").last()
    if not (row and row.rule and row.rule.evidence.filter(pk=asked.pk if asked else 0).exists()):
        raise Refused("that did not become a rule, so there is nothing to undo", "那句话没有成为规则，无需撤销")
    return row.rule
