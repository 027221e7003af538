"""What the judge says in passing, while it captures: whether work that the agent called done really was."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from learning.engine.facts import GENERAL_HOME
from learning.models import JudgeQuestion, Message, Workspace
from learning.selectors.claims import monitor_scope
from monitor.services import claim_log

if TYPE_CHECKING:
    from learning.judges.answers import Claim


def replies_waiting(workspace: Workspace) -> list[Message]:
    """Those that capture leaves out, such as "thanks". They never cause a call of their own."""
    return list(workspace.messages.filter(state="excluded", awaits_claim=True).order_by("at", "pk"))


def claims_apply(question: JudgeQuestion, claims: Sequence["Claim"]) -> None:
    workspace, profile = question.workspace, question.workspace.profile
    replies = {each["id"] for each in question.payload.get("replies", ())}
    asked = replies | {each["id"] for each in question.payload["messages"]}
    found = {claim.id: claim for claim in claims if claim.id in asked}
    waiting = workspace.messages.filter(awaits_claim=True)
    claimed = list(waiting.filter(key__in=found))
    activities = {}
    for message in claimed:
        named = profile.skill_name(found[message.key].activity)
        activities[message.key] = named if named in question.payload["skills"] else GENERAL_HOME
    # In the order of their domains, so that two workspaces cannot each hold one that the other wants.
    for message in sorted(claimed, key=lambda message: activities[message.key]):
        claim, message.awaits_claim = found[message.key], False
        if not workspace.scratch:
            message.claim = claim_log(
                activity=activities[message.key],
                wording=claim.wording,
                correct=claim.held,
                at=message.at,
                scope=monitor_scope(workspace),
            )
        message.save(update_fields=["awaits_claim", "claim"])
    waiting.filter(key__in=replies).update(awaits_claim=False, context="")
