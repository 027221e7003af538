"""What the person's one answer sets going: rules, the connection of their agents, and reminders."""

from collections.abc import Sequence
from pathlib import Path

from learning.agents.adapters import AGENTS
from learning.agents.connecting.installation import still_to_do
from learning.models import Proposal, Workspace
from learning.selectors.guards import instruction_get
from learning.services.deciding.guards import guard_level
from learning.services.deciding.proposals import proposal_decide
from learning.services.running.checkups.reading import checkup_note
from learning.services.running.connecting import agent_connect
from learning.services.storing.writes import round_want
from smlearn_base.errors import Refused
from smlearn_base.words import Words


def checkup_start(
    workspace: Workspace,
    offers: Sequence[tuple[Proposal, int]],
    agents: Sequence[str],
    instructions: Sequence[str],
    *,
    actor: str,
) -> list[Words]:
    """Each offer in the version that was shown. Returns what happened; a part that is refused stops no other."""
    told = _rules_start(offers, actor)
    for name in agents:
        agent = AGENTS[name]
        try:
            notes = agent_connect(workspace, name)
        except Refused as refusal:
            told.append(Words("{agent} was not connected: {cause}", agent=agent.title, cause=refusal.words))
        else:
            next_step = still_to_do(Path(workspace.root), name)
            told += [Words("{agent} is connected. {next_step}", agent=agent.title, next_step=next_step), *notes]
    for code in instructions:
        guard_level(instruction_get(workspace, code), "remind", actor=actor)
    if instructions:
        told.append(
            Words(
                "A connected agent is now stopped and reminded before it breaks {count:instruction|instructions}.",
                count=len(instructions),
            )
        )
    checkup_note(workspace, answered=True)
    if offers:
        round_want(workspace)  # which gives the new rules their guards
    return told


def _rules_start(offers: Sequence[tuple[Proposal, int]], actor: str) -> list[Words]:
    started, waiting, others = [], 0, []
    for offer, version in offers:
        try:
            outcome = proposal_decide(offer, "adopt", actor=actor, version=version)
        except Refused as refusal:
            others.append(Words("{words}.", words=refusal.words))
            continue
        if outcome.rule:
            started.append(outcome.rule.code)
        elif outcome.proposal == offer:
            waiting += 1
        else:
            others.append(outcome.words)
    told = [Words("Started {count:rule|rules}. You can revoke any of them.", count=len(started))] if started else []
    if waiting:
        told.append(Words("{count} more will follow, since only so many new rules are tried at once.", count=waiting))
    return told + others
