"""Hand a workspace's rules to its agents, and ask the person when they outgrow what an agent loads."""

from collections.abc import Collection
from pathlib import Path

from learning import clock
from learning.agents.delivering.delivery import Delivered, deliver
from learning.agents.delivering.listing import Item
from learning.engine.facts import ACTIVE, Candidate, Place
from learning.models import Workspace
from learning.models.prepared import prepared
from learning.selectors.briefing import recent_summaries, standing_answers
from learning.selectors.claims import monitor_lines
from learning.selectors.facts import known_rule
from learning.selectors.guards import guards_given
from learning.selectors.instructions.enforcing import names_of, week_facts
from learning.selectors.norms import norm_line, norms_of
from learning.selectors.personal import as_personal, personal_rules_given
from learning.services.storing.transactions import LEARNER, history_add, locked
from learning.services.storing.writes import proposal_open
from learning.workspace.markdown import as_text
from smlearn_base.words import Words

NO_ROOM = Words("An agent has no room left to load it.")


def rules_deliver(workspace: Workspace) -> Delivered:
    if not workspace.has_files:
        return Delivered()
    rules = prepared(lambda its: its.rules.all(), workspace)
    stopped = [rule for rule in rules if not rule.is_active]
    personal = prepared(personal_rules_given, workspace)
    delivered = deliver(
        Path(workspace.root),
        workspace.profile,
        [*(known_rule(rule) for rule in rules if rule.is_active), *map(as_personal, personal)],
        stopped=[rule.code for rule in stopped],
        former=[*map(known_rule, stopped)],
        promoted=promoted_items(workspace) if stopped else (),
        tuning=monitor_lines(workspace),
        guards=guards_given(workspace),
        summaries=recent_summaries(workspace),
        answers=standing_answers(workspace, workspace.profile.language),
        names=names_of(workspace),
        week=week_facts(workspace),
    )
    _close_overflow_that_passed(workspace, delivered.left_out)
    overflow_propose(workspace, delivered.left_out, where="delivery")
    return delivered


def promoted_items(workspace: Workspace) -> list[Item]:
    """While its line stands in the project's files. Not every agent loads the file that it went into."""
    rows = workspace.history.filter(action="promoted", rule__retire_reason="upstreamed", after__skill="")
    promoted = list(rows.values_list("rule__code", "after"))
    lines = norms_of(workspace).lines if promoted else ()
    return [
        Item(
            id=code,
            line=f"- {as_text(after['text'])}",
            heading=f"In files matching {as_text(', '.join(after['paths']))}" if after["paths"] else "In every task",
            target="",
            by_hook=True,
            scoped=bool(after["paths"]),
        )
        for code, after in promoted
        if norm_line(after["text"]) in lines
    ]


def overflow_propose(workspace: Workspace, codes: Collection[str], *, where: str) -> None:
    """`where` is "delivery", or "session" when only a start hook met the limit, as it can in a worktree."""
    if not codes or _already_asked(workspace, codes):
        return
    with locked(workspace):
        rules = list(workspace.rules.filter(code__in=codes, status__in=ACTIVE).order_by("code"))
        if not rules or _already_asked(workspace, codes):
            return
        names = ", ".join(rule.code for rule in rules)
        proposal_open(
            workspace,
            "cap",
            candidate=Candidate(text="", kind="preference", place=Place("global")),
            reason=Words(
                "These rules do not fit in what an agent loads, so it is not given them: {names}. Adopt to "
                "end them, or make room by revoking others or shortening AGENTS.md.",
                names=names,
            ),
            findings={
                "retire": [{"id": rule.code, "reason": NO_ROOM.as_json()} for rule in rules],
                "retire_reason": "cap-eviction",
                "overflow": where,
            },
        )


def _already_asked(workspace: Workspace, codes: Collection[str]) -> bool:
    earlier = workspace.proposals.filter(kind="cap", findings__has_key="overflow").exclude(
        status__in=("closed", "adopted")
    )
    return set(codes) <= {entry["id"] for proposal in earlier for entry in proposal.findings["retire"]}


def _close_overflow_that_passed(workspace: Workspace, left_out: Collection[str]) -> None:
    asked = prepared(
        lambda its: its.proposals.filter(kind="cap", status="open", findings__overflow="delivery"), workspace
    )
    for proposal in asked:
        if {entry["id"] for entry in proposal.findings["retire"]} != set(left_out):
            with locked(workspace):
                still_open = workspace.proposals.filter(pk=proposal.pk, status="open")
                if still_open.update(status="closed", decided_at=clock.now()):
                    reason = Words("The room that agents have has changed.")
                    history_add(workspace, "proposal-closed", actor=LEARNER, reason=reason, proposal=proposal)
