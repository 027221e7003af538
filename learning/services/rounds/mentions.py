"""New events that name a rule, or praise what it produced. Called inside a round's commit."""

import re

from django.db.models import QuerySet

from learning.models import Event, Workspace
from learning.models.prepared import prepared
from learning.selectors.facts import active_rules, evidence_of
from learning.services.judging.scans import conflict_propose
from learning.services.storing.signals import signals_from_events
from learning.services.storing.writes import rule_change
from smlearn_base.words import Words

RULE_ID = re.compile(r"L-\d{4}-\d\d-\d\d-\d+", re.IGNORECASE)


def mentions_apply(workspace: Workspace, events: QuerySet[Event]) -> None:
    rules = {rule.code: rule for rule in prepared(active_rules, workspace)}
    if not rules:
        return
    for note in events.filter(note__icontains="rule-conflict").values_list("note", flat=True):
        named = [rules[code] for code in RULE_ID.findall(note.upper()) if code in rules]
        if len(named) == 2:
            conflict_propose(*named, forced=True)

    complaints = events.exclude(type="approval").exclude(note__icontains="rule-conflict")
    for code in set(complaints.filter(mrule__in=rules).values_list("mrule", flat=True)):
        signals_from_events(rules[code], evidence_of(complaints.filter(mrule=code)), named=True)

    for event in events.filter(type="approval", apr="strong", historical=False):
        for rule in rules.values():
            same_section = event.section and event.section == rule.section and event.home in rule.homes
            unconfirmed = rule.low_confidence or rule.on_trial
            if unconfirmed and (event.mrule == rule.code or (same_section and rule.rule_kind != "de-emphasis")):
                reason = Words("You strongly approved of it ({key}).", key=event.key)
                actor = event.person or "person"
                rule_change(rule, "confirmed", actor=actor, reason=reason, low_confidence=False, spot_check_due=False)
