"""A round's audit and summary, read from what it wrote. Called inside its commit."""

from typing import Any

from learning.engine.groups import target_of
from learning.engine.summary import NewRule, RoundFacts, summary
from learning.models import Round
from learning.selectors.facts import evidence_of
from learning.selectors.lists import open_proposals, watched
from learning.selectors.personal import personal_rules_named
from learning.selectors.room import cap_room
from learning.services.rounds.fates import Plan
from learning.services.storing.writes import evidence_keys
from smlearn_base.words import Words

LISTED = 1000  # the events themselves point to their round, so a longer list adds nothing
VERDICTS = ("adopted", "extended", "suspended", "rewritten", "guard-raised", "merged")
TOLD_IN_FULL = ("rewritten", "guard-raised", "merged")


def audit_write(round_: Round, plan: Plan) -> None:
    workspace = round_.workspace
    events = evidence_of(round_.events.all())
    ids = {event.id for event in events}
    sessions = list(dict.fromkeys(event.session for event in events))
    targets = list(dict.fromkeys(filter(None, (target_of(event, workspace.profile) for event in events))))
    touched = [(group, fate) for group, fate in plan if group.ids & ids]
    phrases = workspace.intents.filter(announced=False)
    changes = list(round_.history.exclude(rule=None).filter(proposal=None).select_related("rule").order_by("pk"))
    started = {row.rule for row in changes if row.rule and row.action in ("activated", "restored")}
    new_rules = sorted(started, key=lambda rule: rule.code)
    verdicts = [(row.rule.code, row.action, row.reason) for row in changes if row.rule and row.action in VERDICTS]
    texts = {row.rule.code: row.rule.text for row in changes if row.rule}
    proposals = list(round_.proposals.order_by("code"))
    blocked = list(round_.vetoes.filter(kind="blocked").order_by("code"))

    audit: dict[str, Any] = {
        "events": {
            "count": len(events),
            "ids": [event.id for event in events[:LISTED]],
            "sessions": sessions[:LISTED],
            "targets": targets[:LISTED],
        },
        "rules": [
            {"id": rule.code, "text": rule.text, "events": evidence_keys(rule), "conditions": rule.conditions}
            for rule in new_rules
        ],
        "phrases": list(phrases.order_by("pk").values_list("phrase", flat=True)[:LISTED]),
        "skipped": [
            {"intent": group.intent, "by": fate.record, "reason": fate.reason.as_json()}
            for group, fate in touched
            if fate.action == "seen"
        ],
        "proposals": [{"id": row.code, "kind": row.kind, "reason": row.reason} for row in proposals],
        "blocked": [{"id": veto.code, "text": veto.text, "reason": veto.reason} for veto in blocked],
        "verdicts": [
            {"id": code, "text": texts[code], "status": status, "reason": reason} for code, status, reason in verdicts
        ],
        "room": cap_room(workspace),
        "skipped_messages": workspace.skipped,
        "dropped": workspace.dropped,
    }
    phrases.update(announced=True)

    target_counts = {fate.record: len(group.targets) for group, fate in plan if fate.action == "activate"}
    withdrawn = {code: one for one in proposals for code in one.findings.get("suspends", ())}
    texts |= dict(personal_rules_named(workspace).filter(code__in=withdrawn).values_list("code", "text"))
    top = watched(workspace).first()
    facts = RoundFacts(
        number=workspace.round_count,
        events=len(events),
        sessions=len(sessions),
        targets=len(targets),
        groups=len(touched),
        new_rules=[
            NewRule(
                rule.code,
                rule.home,
                rule.rule_kind,
                rule.text,
                rule.support,
                target_counts.get(rule.code, 0),
                rule.on_trial,
            )
            for rule in new_rules
        ],
        adopted=[code for code, status, _ in verdicts if status == "adopted"],
        suspended=[code for code, status, _ in verdicts if status == "suspended" and code not in withdrawn],
        withdrawn=[(code, one.code, one.text) for code, one in withdrawn.items()],
        spot_checks=sorted({row.rule.code for row in changes if row.rule and row.rule.spot_check_due}),
        blocked=[Words.from_json(veto.reason) for veto in blocked],
        proposals=open_proposals(workspace).count(),
        watched=watched(workspace).count(),
        top_fingerprint=top.phrase if top else "",
        top_lack=Words.from_json(top.lack) if top else None,
        dropped=workspace.dropped,
        escalated=[
            Words.listed([code, texts[code], Words.from_json(reason)], " ")
            for code, status, reason in verdicts
            if status in TOLD_IN_FULL
        ],
        suggested=[
            (one.code, one.text)
            for one in proposals
            if one.kind == "mentor" and one.evidence.filter(src="live", standing=True).exists()
        ],
        texts=texts,
    )
    round_.audit, round_.summary = audit, summary(facts).as_json()
    round_.changed = bool(new_rules or verdicts or proposals or blocked or facts.spot_checks)
