"""A mentor's list becomes events, a round drafts them, and the person confirms each."""

import re
import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q

from learning import clock
from learning.capture.written import require_no_secret
from learning.engine.facts import GENERAL_HOME
from learning.models import Event, Proposal, Workspace
from learning.selectors.norms import known_targets, skill_known
from learning.services.files.reports import mentor_original_save
from learning.services.rounds.steps import round_take
from learning.services.storing.events import event_record
from smlearn_base.errors import Refused
from smlearn_base.recognising import recognised
from smlearn_base.words import Words

NOTES_KEPT = timedelta(days=7)


@dataclass(frozen=True)
class Taught:
    proposals: list[Proposal]
    notes: list[Words]  # on the items that did not become a proposal
    carried: int

    @property
    def plain(self) -> list[Proposal]:
        return list(filter(is_plain, self.proposals))


def is_plain(proposal: Proposal) -> bool:
    """Whether it may be confirmed together with others, since it conflicts with nothing."""
    return proposal.kind == "mentor" and not proposal.findings.get("replaces")


def mentor_teach(
    workspace: Workspace,
    items: list[str],
    *,
    original: str,
    actor: str,
    skill: str = "",
    person: str = "",
    session: str = "",
) -> Taught:
    """Without items it takes up those that an earlier import carried over.

    Given the same `session` again, it stores no item twice.
    """
    carried = workspace.events.filter(src="mentor", processed=False, person=person)
    if not items and not carried.exists():
        raise Refused("the list has no items")
    if not (home := skill_known(workspace, skill or GENERAL_HOME)):
        raise Refused("there is no skill {skill} in this workspace", skill=skill)
    require_no_secret("\n".join(items))
    targets = known_targets(workspace)
    session = session or f"{clock.now():%m%d}{secrets.token_hex(2)}"
    if items and not workspace.events.filter(session=session).exists():
        mentor_original_save(workspace, original)
    earlier = list(carried.values_list("pk", flat=True))
    moment = clock.now().isoformat()  # the same for all, so that they keep the list's order
    for item in dict.fromkeys(items):
        fields = {"skill": home, "home": home, "type": "question", "src": "mentor", "raw": item, "disp": "deferred"}
        event_record(workspace, fields | {"ts": moment} | _named_target(item, targets), session=session, person=person)
    workspace.sessions.filter(key=session).delete()  # a list is no conversation

    round_ = round_take(workspace, trigger="mentor", actor=actor)
    ours = Q(round=round_) | Q(session=session) | Q(pk__in=earlier)  # the worker's round may have come first
    taken = workspace.events.filter(ours, src="mentor", person=person, processed=True)
    proposals = list(workspace.proposals.filter(status="open", evidence__in=taken).distinct().order_by("code"))
    notes = [_note(event) for event in taken.exclude(proposals__in=proposals).order_by("pk")]
    if round_.error:
        notes.insert(0, Words("The judge failed: {error}", error=recognised(round_.error)))
    return Taught(proposals, notes, carried.count())


def later_notes(workspace: Workspace, person: str) -> list[Words]:
    """On the items of this person's last list that were carried over, and then did not come up for confirming."""
    taught = workspace.events.filter(src="mentor", person=person, forgotten=False)
    if not (last := taught.filter(at__gte=clock.now() - NOTES_KEPT).order_by("pk").last()):
        return []
    listed = taught.filter(session=last.session, processed=True).order_by("pk")
    later = listed.exclude(round=listed.values_list("round", flat=True).first())
    offered = workspace.proposals.filter(Q(kind="mentor") | ~Q(status="open"))
    return [_note(event) for event in later.exclude(proposals__in=offered)]


def _named_target(item: str, targets: list[str]) -> dict[str, str]:
    """Targets are named `ticker_name`, and a person writes either."""
    named = [
        target
        for target in targets
        if any(
            len(part) > 1 and re.search(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", item)
            for part in target.split("_", 1)
        )
    ]
    return {"target": named[0]} if len(named) == 1 else {}


def _note(event: Event) -> Words:
    if proposal := event.proposals.filter(status="open").first():
        fate = Words("It needs a closer look, under Proposals: {code}", code=proposal.code)
    elif rule := event.rules.last():
        fate = Words("{code} says it.", code=rule.code)
    elif veto := event.vetoes.last():
        fate = Words.from_json(veto.reason)
    elif event.intent is None:
        fate = Words("The judge found that it could not be a rule.")
    elif event.intent.waiting_for:
        lack = Words.from_json(event.intent.lack)
        fate = Words("It is in the watch pool and needs {lack}.", lack=lack)
    else:
        skipped = event.round.audit.get("skipped", ()) if event.round else ()
        reasons = (row["reason"] for row in skipped if row["intent"] == str(event.intent))
        fate = Words.from_json(next(reasons, None))
    return Words("“{raw}”: {fate}", raw=event.raw, fate=fate)
