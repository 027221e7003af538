"""Asking whether the team may have a rule that is worded in one member's sentence. Called inside a change."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db.models import Exists, F, OuterRef, Q

from learning.engine.facts import ACTIVE
from learning.models import Event, Proposal, Rule, Workspace
from learning.selectors.facts import candidate_of
from learning.services.storing import writes
from learning.services.storing.private_words import SHARE
from learning.services.storing.readers import readers_settle
from learning.services.storing.rewording import fitting_text
from learning.services.storing.transactions import LEARNER
from smlearn_base.words import Words


@contextmanager
def kept_private(workspace: Workspace) -> Iterator[None]:
    """Around every change. Whatever it did to a rule or a proposal left a history row, and is looked at again."""
    if not workspace.is_team:
        yield
        return
    last = workspace.history.order_by("pk").values_list("pk", flat=True).last() or 0
    yield
    for records in (workspace.rules, workspace.proposals):
        for record in records.filter(history__pk__gt=last).distinct():
            readers_settle(record)
    _sharing_ask(workspace)


def all_readers_settle(workspace: Workspace) -> None:
    """When a member's consent has changed, or an earlier release chose the readers."""
    for records in (workspace.rules, workspace.proposals, workspace.vetoes):
        for record in records.order_by("pk"):
            readers_settle(record)


def _sharing_ask(workspace: Workspace) -> None:
    others = Event.objects.filter(rules=OuterRef("pk")).exclude(person=OuterRef("person"))
    held = workspace.rules.filter(Exists(others), status__in=ACTIVE).exclude(person="")
    shares = workspace.proposals.filter(kind=SHARE)
    for proposal in shares.filter(status="open").exclude(rule__in=held, person=F("rule__person"), text=F("rule__text")):
        writes.proposal_end(proposal, "closed", actor=LEARNER, reason=Words("Its rule has changed."))
    asked_since = Event.objects.filter(rules=OuterRef("rule"), round__finished_at__gt=OuterRef("decided_at"))
    put = shares.filter(Q(status="open") | (Q(status="deferred") & ~Exists(asked_since)))
    for rule in held.exclude(pk__in=put.values("rule")):
        reason = Words(
            "Others asked for the same as {code}, but its wording is a sentence that was not shared. Adopt to give "
            "the team these words, or edit them first.",
            code=rule.code,
        )
        candidate = replace(candidate_of(rule), contradicts=())
        writes.proposal_open(workspace, SHARE, candidate=candidate, reason=reason, rule=rule, person=rule.person)


def rule_share(rule: Rule, text: str, *, actor: str) -> Words:
    """A person's wording is agreed to. The learner's is still held back if it quotes somebody."""
    text = fitting_text(rule, text)
    reason = Words("It is worded for the team.")
    writes.rule_change(rule, "edited", actor=actor, reason=reason, agreed=actor != LEARNER, text=text)
    readers_settle(rule)
    return Words("{code} is the team's now.", code=rule.code)


def sharing_refuse(proposal: Proposal) -> None:
    """The others' evidence leaves the rule, to count towards one of their own."""
    if rule := proposal.rule:
        rule.evidence.remove(*rule.evidence.exclude(person=rule.person))
        writes.round_want(rule.workspace)
