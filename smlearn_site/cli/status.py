"""How the workspace stands: status, a round's audit, and health."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, json_option, label, printable, say, say_json, say_table, say_words
from smlearn_site.cli.learn import round_json

if TYPE_CHECKING:
    from learning.models import Workspace
    from learning.selectors.backlog import Cost
    from learning.selectors.settings import JudgeState

WITHOUT_A_JUDGE = Words(
    "Without a judge only near-repeats are noticed, and those in chat wait for you as proposals. A judge also "
    "finds paraphrases and polite requests, which are most of the evidence: `smlearn config set judge.preset "
    "claude`."
)


def _by_status(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{count} {label(status, 'status')}" for status, count in sorted(counts.items()))
    return listed or printable(Words("none"))


@click.command()
@json_option
@in_workspace
def status(workspace: "Workspace", as_json: bool) -> None:
    """Show what is learned, what waits, and whether the judge and the worker are alive."""
    from learning.selectors.backlog import backlog_cost, calls_needed, round_due
    from learning.selectors.settings import judge_state
    from learning.selectors.status import status_of
    from learning.tasks import worker_state

    judge, state, cost = judge_state(), status_of(workspace), backlog_cost(workspace)
    state |= {"due": round_due(workspace), "worker": worker_state().alive}
    state["judge"] = asdict(judge) | {"calls_needed": calls_needed(workspace), "backlog": asdict(cost)}
    if as_json:
        say_json(state)
        return
    _say_learning(workspace, state)
    _say_judge(judge, cost)


def _say_learning(workspace: "Workspace", state: dict[str, Any]) -> None:
    from learning.selectors.instructions.enforcing import enforced_in

    say(Words("Workspace  {root} ({profile})", **state))
    say(Words("Events     {events} ({new_events} new), bad lines: {bad_lines}", **state))
    for line in workspace.bad_lines.order_by("-pk")[:5]:
        say_words(workspace, line.cause, prefix=f"           {line}: ")
    say(printable(Words("Rules      ")) + _by_status(state["rules"]))
    for number, enforced in enumerate(enforced_in(workspace)):
        words = enforced.words
        say(Words("           {words}", words=words) if number else Words("Enforced   {words}", words=words))
    say(Words("Waiting    proposals: {proposals}, watched groups: {watch}, vetoes: {vetoes}", **state))
    last = state["last_round"] or Words("never")
    due = Words(", one is due") if state["due"] else ""
    say(Words("Rounds     {rounds}, last: {last}{due}", rounds=state["rounds"], last=last, due=due))
    if state["worker"]:
        say(Words("Worker     running"))
    else:
        say(Words("Worker     not running (hooks and `smlearn learn` run rounds)"))
    if state["render_error"]:
        say(Words("Files      could not be written: {render_error}", **state))


def _say_judge(judge: "JudgeState", cost: "Cost") -> None:
    def detail(words: Words) -> None:
        say(Words("           {words}", words=words))

    say(Words("Judge      {name}", name=judge.name if judge.configured else Words("offline")))
    if judge.retry_at:
        at = f"{judge.retry_at.astimezone():%Y-%m-%d %H:%M}"
        detail(Words("PAUSED until {at}, or `smlearn judge resume`", at=at))
    if judge.calls:
        detail(judge.spent)
    if judge.error:
        detail(Words("last failure: {error}", error=judge.error))
    if cost.calls:
        detail(cost.words)
    if cost.calls and judge.configured:
        detail(cost.duration(judge.daily_calls))
    if not judge.configured:
        say()
        say(WITHOUT_A_JUDGE)


@click.command()
@click.argument("number", type=click.IntRange(1, 10**9), required=False)
@json_option
@in_workspace
def audit(workspace: "Workspace", number: int | None, as_json: bool) -> None:
    """Show what round NUMBER did. Default: the last that changed something."""
    from learning.selectors.pages.story import quotations

    done = workspace.rounds.filter(status="done").order_by("number")
    round_ = done.filter(number=number).last() if number else done.filter(changed=True).last() or done.last()
    if round_ is None:
        raise Refused("there is no such round in this workspace")
    if as_json:
        say_json(round_json(round_))
        return
    found = round_.audit
    say_words(workspace, round_.summary)
    say()
    for name in ("ids", "sessions", "targets"):
        say(Words("Event {field}: {values}", field=name, values=", ".join(found["events"][name]) or "-"))
    say(Words("New phrases: {phrases}", phrases="; ".join(found["phrases"]) or "-"))
    for rule in workspace.rules.filter(code__in=[rule["id"] for rule in found["rules"]]).order_by("code"):
        say(f"\n{rule.code} {rule.text}")
        for event in quotations(rule):
            say(f"  {event.day} · {event.target or '-'} · {event.key} · “{event.raw}”")
    for title, name in (
        ("Seen before", "skipped"),
        ("For you", "proposals"),
        ("Blocked", "blocked"),
        ("Trials", "verdicts"),
    ):
        if found[name]:
            say(f"\n{title}")
        for row in found[name]:
            say_words(workspace, row["reason"], prefix=f"  {row.get('id') or row['intent']}: ")
    say()
    _say_room(found["room"])


@click.command()
@click.option("--drift", is_flag=True, help="Have the judge label 10 old events again (one call).")
@json_option
@in_workspace
def health(workspace: "Workspace", drift: bool, as_json: bool) -> None:
    """Report rules by status, failing and idle rules, room under each cap, and the judge's drift."""
    from learning.selectors.health import health_report
    from learning.services.judging.drift import drift_check

    if drift:
        drift_check(workspace)
    report = health_report(workspace)
    if as_json:
        say_json(report)
        return
    say(Words("Rules: {rules}\n", rules=_by_status(report["rules"])))
    failing = [
        [row[name] for name in ("id", "recurrences", "ignored", "unsatisfied", "text")] for row in report["failing"]
    ]
    say_table(("Failing", "Asked again", "Ignored", "Unsatisfied", "Text"), failing, empty="No rule is failing.")
    say()
    idle = [
        (row["id"], row["days"], "untested" if row["untested"] else row["status"], row["text"])
        for row in report["idle"]
    ]
    say_table(("Idle", "Days", "State", "Text"), idle, empty="No rule is idle.")
    say()
    _say_room(report["room"])
    for rule in report["promotable"]:
        say(Words("\n{id} has passed its trial: {text}", id=rule["id"], text=rule["text"]))
        say(Words("  To share it: smlearn promote {id} --to project", id=rule["id"]))
    if last := report["drift"]:
        warning = Words(" WARNING: under 80%.") if last["warning"] else ""
        say(
            Words(
                "\nDrift on {at}: {agreed} of {checked} labels agree.{warning}",
                at=last["at"][:10],
                agreed=last["agreed"],
                checked=last["checked"],
                warning=warning,
            )
        )
    else:
        say(Words("\nDrift: not checked yet (`smlearn health --drift`)."))


def _say_room(room: list[dict[str, Any]]) -> None:
    def used(place: dict[str, Any], name: str) -> str:
        return f"{place[name]} of {place[f'{name}_cap']}" if place[f"{name}_cap"] else str(place[name])

    rows = [(place["name"] or "global", *(used(place, n) for n in ("rules", "characters", "trials"))) for place in room]
    say_table(("File", "Rules", "Characters", "Trials"), rows, empty="")
