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
                return Words("{id} says that already: {text}", id=rule.id, text=rule.text)
        if draft.violates:
            cause = Words("It opposes a hard constraint: {violates}", violates=draft.violates)
            code = writes.next_code(workspace, "B", clock.now().date())
            writes.veto_add(workspace, "blocked", code=code, reason=cause, evidence=group.ids, text=text, intent=intent)
            return Words("“{text}” is no rule. {cause}", text=text, cause=cause)
        proposal = group_propose(intent, group, actor=actor, text=text)
        if proposal.kind != "suggestion":
            cause, code = Words.from_json(proposal.reason), proposal.code
            return Words(
                '{code} “{text}” has not started. {cause} Say "adopt {code}" to start it all the same.',
                code=code,
                text=text,
                cause=cause,
            )
        proposal.text, proposal.conditions = text, {}
        proposal.save(update_fields=["text", "conditions"])
        outcome = decision_apply(proposal, "adopt", actor=actor)
        if not (started := outcome.rule):
            return outcome.words
        reason = Words("You told the agent to remember it.")
        history_add(workspace, "remembered", actor=actor, reason=reason, rule=started, after={"session": session})
    return Words('{code} is in force: “{text}” To undo it, say "revoke {code}".', code=started.code, text=started.text)


def last_remembered(workspace: Workspace, session: str) -> Rule:
    row = workspace.history.filter(action="remembered", after__session=session).order_by("pk").last()
    asked = workspace.events.filter(session=session, src="mentor").order_by("pk").last()
    if not (row and row.rule and row.rule.evidence.filter(pk=asked.pk if asked else 0).exists()):
        raise Refused("that did not become a rule, so there is nothing to undo")
    return row.rule
