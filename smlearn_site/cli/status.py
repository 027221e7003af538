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
    "finds paraphrases and polite requests, which are most of the evidence: `smlearn config set judge.preset claude`.",
    "没有评审时只能发现几乎相同的重复，对话中的重复也只会成为提案，等你确认。评审还能发现换了说法的要求和客气的请求，"
    "而证据大多如此。可在面板的“设置”中配置，或运行 `smlearn config set judge.preset claude`。",
)


def _by_status(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{count} {label(status, 'status')}" for status, count in sorted(counts.items()))
    return listed or printable(Words("none", "无"))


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
    def row(en: str, zh: str) -> None:
        say(Words(en.format_map(state), zh.format_map(state)))

    row("Workspace  {root} ({profile})", "工作区  {root}（{profile}）")
    row(
        "Events     {events} ({new_events} new), bad lines: {bad_lines}",
        "事件    {events} 条（{new_events} 条未处理），坏行 {bad_lines} 行",
    )
    for line in workspace.bad_lines.order_by("-pk")[:5]:
        say_words(workspace, line.cause, prefix=f"           {line}: ")
    say(printable(Words("Rules      ", "规则    ")) + _by_status(state["rules"]))
    row(
        "Waiting    proposals: {proposals}, watched groups: {watch}, vetoes: {vetoes}",
        "等待    提案 {proposals} 条，观察 {watch} 簇，否决 {vetoes} 条",
    )
    last = Words(state["last_round"] or "never", state["last_round"] or "从未")
    due = Words(", one is due", "，有一轮已到期") if state["due"] else Words("", "")
    row(f"Rounds     {{rounds}}, last: {last.en}{due.en}", f"轮次    {{rounds}} 轮，最近一次：{last.zh}{due.zh}")
    if state["worker"]:
        row("Worker     running", "后台    运行中")
    else:
        row(
            "Worker     not running (hooks and `smlearn learn` run rounds)",
            "后台    未运行（由钩子和 `smlearn learn` 触发学习）",
        )
    if state["render_error"]:
        row("Files      could not be written: {render_error}", "文件    未能写入：{render_error}")


def _say_judge(judge: "JudgeState", cost: "Cost") -> None:
    def detail(words: Words) -> None:
        say(Words(f"           {words.en}", f"        {words.zh}"))

    say(Words(f"Judge      {judge.name}", f"评审    {judge.name if judge.configured else '离线'}"))
    if judge.retry_at:
        at = f"{judge.retry_at.astimezone():%Y-%m-%d %H:%M}"
        detail(Words(f"PAUSED until {at}, or `smlearn judge resume`", f"已暂停至 {at}；可运行 `smlearn judge resume`"))
    if judge.calls:
        detail(judge.spent)
    if judge.error:
        detail(Words(f"last failure: {judge.error}", f"最近一次失败：{judge.error}"))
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
    for rule in report["promotable"]:
        say(f"\n{rule['id']} has passed its trial: {rule['text']}")
        say(f"  To share it: smlearn promote {rule['id']} --to project")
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
