"""How the workspace stands: status, a round's audit, and health."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from learning.errors import Refused
from smlearn_site.cli.common import in_workspace, json_option, say, say_json, say_table, say_words
from smlearn_site.cli.learn import round_json

if TYPE_CHECKING:
    from learning.models import Workspace

WITHOUT_A_JUDGE = (
    "Without a judge only near-repeats are noticed, and typed messages can only become suggestions. A judge also "
    "finds paraphrases and polite requests, which are most of the evidence: `smlearn config set judge.preset claude`."
)


def _by_status(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) or "none"


@click.command()
@json_option
@in_workspace
def status(workspace: "Workspace", as_json: bool) -> None:
    """Show what is learned, what waits, and whether the judge and the worker are alive."""
    from learning.selectors.backlog import calls_needed, round_due
    from learning.selectors.settings import judge_state
    from learning.selectors.status import status_of
    from learning.tasks import worker_state

    judge, state = judge_state(), status_of(workspace)
    state |= {"due": round_due(workspace), "worker": worker_state().alive}
    state["judge"] = asdict(judge) | {"calls_needed": calls_needed(workspace)}
    bad_lines = workspace.bad_lines.order_by("-pk")[:5]
    if as_json:
        say_json(state)
        return
    say(f"Workspace  {state['root']} ({state['profile']})")
    say(f"Events     {state['events']} ({state['new_events']} new), bad lines: {state['bad_lines']}")
    for line in bad_lines:
        say(f"           {line}: {line.cause['en']}")
    say(f"Rules      {_by_status(state['rules'])}")
    say(f"Waiting    proposals: {state['proposals']}, watched groups: {state['watch']}, vetoes: {state['vetoes']}")
    say(f"Rounds     {state['rounds']}, last: {state['last_round'] or 'never'}{', one is due' if state['due'] else ''}")
    say(f"Worker     {'running' if state['worker'] else 'not running (hooks and `smlearn learn` run rounds)'}")
    say(f"Judge      {judge.name}{' (PAUSED: `smlearn judge resume`)' if judge.paused else ''}")
    if judge.calls:
        tokens = f"{judge.input_tokens} in, {judge.output_tokens} out"
        say(f"           calls: {judge.calls} ({judge.calls_today} today), tokens: {tokens}")
    if judge.error:
        say(f"           last failure: {judge.error}")
    if state["render_error"]:
        say(f"Files      could not be written: {state['render_error']}")
    if not judge.configured:
        say(f"\n{WITHOUT_A_JUDGE}")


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
        say(f"Event {name}: {', '.join(found['events'][name]) or '-'}")
    say(f"New phrases: {'; '.join(found['phrases']) or '-'}")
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
    say(f"Rules: {_by_status(report['rules'])}\n")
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
    if last := report["drift"]:
        warning = " WARNING: under 80%." if last["warning"] else ""
        say(f"\nDrift on {last['at'][:10]}: {last['agreed']} of {last['checked']} labels agree.{warning}")
    else:
        say("\nDrift: not checked yet (`smlearn health --drift`).")


def _say_room(room: list[dict[str, Any]]) -> None:
    def used(place: dict[str, Any], name: str) -> str:
        return f"{place[name]} of {place[f'{name}_cap']}" if place[f"{name}_cap"] else str(place[name])

    rows = [(place["name"] or "global", *(used(place, n) for n in ("rules", "characters", "trials"))) for place in room]
    say_table(("File", "Rules", "Characters", "Trials"), rows, empty="")
