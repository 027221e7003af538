"""The story of a rule, a proposal, a block or an instruction."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words, about
from smlearn_site.cli.common import in_workspace, json_option, label, printable, say, say_json, warn
from smlearn_site.cli.instructions import report_json, say_report

if TYPE_CHECKING:
    from learning.models import Workspace

QUOTATIONS_SHOWN = 10
SIGNALS_SINCE = {
    "trial": Words("in its trial"),
    "extended": Words("in its extended trial"),
    "adopted": Words("since it was adopted"),
}


@click.command()
@click.argument("code", metavar="ID")
@json_option
@in_workspace
def why(workspace: "Workspace", code: str, as_json: bool) -> None:
    """Show your words behind a rule, proposal or block, the gates it met, its history, and whether it works.

    For one of your own instructions (N-…), show its date, its verdict, its guards and its latest breaches.
    """
    if code.strip().upper().startswith("N-"):
        _tell_of_instruction(workspace, code, as_json=as_json)
        return
    story = _story(workspace, code.strip())
    if as_json:
        say_json(story)
    else:
        _tell(story)


def _tell_of_instruction(workspace: "Workspace", code: str, *, as_json: bool) -> None:
    from learning.selectors.guards import instruction_get
    from learning.selectors.instructions.standings import standing_of
    from learning.services.running.guard_report import instructions_prepare

    instructions_prepare(workspace, warn)
    standing = standing_of(instruction_get(workspace, code))
    report = report_json(workspace, standing)
    if as_json:
        say_json(report)
        return
    say_report(standing, report)
    if standing.written and standing.written.gone:
        say(Words("\nIt no longer stands in your instruction files."))
    elif standing.date and standing.written and standing.written.committed_at == standing.date:
        say(Words("\nGit has held it since {at:%Y-%m-%d %H:%M}.", at=standing.date.astimezone()))
    elif standing.written:
        say(Words("\nSM Learn first saw it on {at:%Y-%m-%d %H:%M}.", at=standing.written.first_seen.astimezone()))


def _story(workspace: "Workspace", code: str) -> dict[str, Any]:
    from learning.selectors import lists
    from learning.selectors.guards import Instruction
    from learning.selectors.instructions.reports import standing_json
    from learning.selectors.instructions.standings import standing_of
    from learning.selectors.layout import place_path
    from learning.selectors.pages.effect import rule_effect
    from learning.selectors.pages.story import quotations, trial_progress
    from learning.selectors.personal import personal_proposals, personal_rules_named

    def told(words: dict[str, str]) -> str:
        return Words.from_json(words).in_language(workspace.profile.language)

    record: Any
    if record := (workspace.rules.all() | personal_rules_named(workspace)).filter(code__iexact=code).first():
        effect = rule_effect(record)
        story = lists.rule_json(record) | {"trial": asdict(trial_progress(record)), "effect": asdict(effect)}
        story["effect"]["words"] = told(effect.words.as_json())
        if record.guards.exists():
            story["obedience"] = standing_json(standing_of(Instruction.of_rule(record)), workspace.profile.language)
    elif record := (workspace.proposals.all() | personal_proposals(workspace)).filter(code__iexact=code).first():
        story = lists.proposal_json(record) | {"reason": told(record.reason)}
    elif record := workspace.vetoes.filter(code__iexact=code).last():
        story = lists.veto_json(record) | {"status": record.kind, "reason": told(record.reason)}
    else:
        raise Refused("there is no rule, proposal or block {code} in this workspace", code=code)
    if "layer" in story:
        story["file"] = place_path(workspace, record.place) if record.workspace == workspace else "personal"
        story["history"] = [
            {"at": f"{row.at.astimezone():%Y-%m-%d %H:%M}", "actor": row.actor, "action": row.action}
            | {"reason": told(row.reason)}
            for row in record.history.order_by("pk")
        ]
    story["quotations"] = [lists.event_json(event) for event in quotations(record, QUOTATIONS_SHOWN)]
    story["gates"] = [gate | {"reason": told(gate["reason"])} for gate in record.gates]
    return story


def _marks(story: dict[str, Any]) -> list[str]:
    status, kind = story["status"], story["kind"]
    if "layer" not in story:
        return [label(kind, "veto_kind")]
    if "trial" not in story:
        return [label(status, "proposal_status"), label(kind, "proposal_kind"), story["file"]]
    if story.get("retire_reason") == "user-revoked":
        state = label("revoked", "veto_kind")
    else:
        state = printable(Words("ended")) if status == "retired" else label(status, "status")
    doubt = (
        Words("untested") if story.get("untested") else Words("low-confidence") if story.get("low_confidence") else ""
    )
    return [state, label(kind, "rule_kind"), printable(doubt), story["file"]]


def _tell(story: dict[str, Any]) -> None:
    say(f"{story['id']} ({', '.join(dict.fromkeys(filter(None, _marks(story))))})\n  {story['text']}")
    if story.get("reason"):
        say(f"  {story['reason']}")
    findings = story.get("findings", {})
    for name, found in (
        (Words("Adopting replaces"), findings.get("replaces")),
        (Words("Adopting ends"), [offer["id"] for offer in findings.get("retire", ())]),
        (Words("Rejecting revokes"), [findings["keeps"]] if "keeps" in findings else []),
        (Words("Already written"), [findings["covered"]] if findings.get("covered") else []),
        (Words("Conflicts with"), [findings["norm_conflict"]] if findings.get("norm_conflict") else []),
        (Words("Strength"), [str(story["strength"])] if story.get("strength") else []),
        (Words("Outline"), findings.get("outline")),
    ):
        if found:
            say(f"  {printable(about(name, ', '.join(found)))}")
    say(Words("\nYour words ({count} in all)", count=len(story["events"])))
    for event in story["quotations"]:
        say(f"  {event['ts'][:10]} · {event.get('target', '-')} · {event['id']} · “{event['raw']}”")
    if story["gates"]:
        say(Words("\nGates (the checks before a rule starts)"))
    for gate in story["gates"]:
        say(f"  {printable(Words('pass') if gate['passed'] else Words('STOP'))}  {gate['reason']}")
    if effect := story.get("effect"):
        say(Words("\nIs it working? {words}", words=effect["words"]))
        for when, name in (("before", Words("Before")), ("after", Words("After"))):
            low, high = effect[f"{when}_interval"]
            asked, sessions = effect[f"{when}_asked"], effect[f"{when}_sessions"]
            interval = Words(" (95% interval {low:.0%} to {high:.0%})", low=low, high=high) if sessions else ""
            say(
                Words(
                    "  {when}: you asked in {asked} of {sessions} sessions{interval}",
                    when=name,
                    asked=asked,
                    sessions=sessions,
                    interval=interval,
                )
            )
        if story["status"] in SIGNALS_SINCE:
            counts = Words(
                "uses {uses}, satisfied {satisfied}, asked again {recurrences}, ignored {ignored}", **story["trial"]
            )
            say(
                Words(
                    "  Signals {signals_since}: {counts}", signals_since=SIGNALS_SINCE[story["status"]], counts=counts
                )
            )
    if "obedience" in story:
        say(Words("  Its guard: {counted}", counted=story["obedience"]["reason"]))
    if story.get("history"):
        say(Words("\nHistory"))
        for row in story["history"]:
            say(
                Words(
                    "  {at}  {action} by {actor}: {reason}",
                    at=row["at"],
                    action=label(row["action"], "action"),
                    actor=label(row["actor"], "actor"),
                    reason=row["reason"],
                )
            )
