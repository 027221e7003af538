"""What hooks say without the database: recent summaries, and the answers to the phrases that only look."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from learning import clock
from learning.engine.disclosure import disclosed
from learning.engine.facts import ACTIVE
from learning.models import Intent, JudgeCall, Proposal, Workspace
from learning.selectors import access
from learning.selectors.guards import guards_hindered
from learning.selectors.instructions.enforcing import enforced_in
from learning.selectors.instructions.written import NEWS
from learning.selectors.personal import personal_rules_given, rules_in_force
from learning.selectors.settings import judge_state
from learning.workspace.markdown import as_text
from smlearn_base.words import Words

MOST_SUMMARIES = 10
NEWS_AGE = timedelta(days=14)
MOST_ANSWER_LINES = 30
ON_THE_SERVER = Words("The team's dashboard has all of it.")


def recent_summaries(workspace: Workspace) -> dict[str, str]:
    """Oldest first. A rule that has been retired since is no longer spelled out."""
    news = workspace.rounds.filter(status="done", changed=True).order_by("-pk")
    rounds = list(news.values_list("number", "started_at", "summary")[:MOST_SUMMARIES])
    retired = set(workspace.rules.filter(status="retired").values_list("code", flat=True)) if rounds else set()
    gone = Words("(no longer in force)").in_language(workspace.profile.language)

    def current(line: str) -> str:
        first_word = line.strip().partition(" ")[0]
        return f"   {first_word} {gone}" if first_word in retired else line

    return (
        _judge_trouble(workspace)
        | _personal_news(workspace)
        | _instruction_news(workspace)
        | _guard_trouble(workspace)
        | {
            f"{number} {started_at.timestamp()}": "\n".join(
                map(current, Words.from_json(summary).in_language(workspace.profile.language).splitlines())
            )
            for number, started_at, summary in reversed(rounds)
        }
    )


def _guard_trouble(workspace: Workspace) -> dict[str, str]:
    """It is told again each week for as long as it lasts."""
    refusing = workspace.guards.filter(line_gone=False).exclude(level__in=("off", "observe"))
    causes = guards_hindered(workspace, refusing.filter(Q(rule=None) | Q(rule__status__in=ACTIVE))[:1])
    language = workspace.profile.language
    return {f"{clock.now():%G-%V} {cause.en}": f"🧠 SM Learn: {cause.in_language(language)}" for cause in causes}


def _instruction_news(workspace: Workspace) -> dict[str, str]:
    """What an edit of the instruction files did to a guard that refuses. The latest for each instruction."""
    rows = workspace.history.filter(action=NEWS).order_by("-pk").values_list("after__id", "at", "reason")
    latest = {code: (at, reason) for code, at, reason in reversed(rows[:MOST_SUMMARIES])}
    language = workspace.profile.language
    return {
        f"{code} {at.timestamp()}": f"🧠 SM Learn: {as_text(Words.from_json(reason).in_language(language))}"
        for code, (at, reason) in latest.items()
        if at > clock.now() - NEWS_AGE
    }


def _personal_news(workspace: Workspace) -> dict[str, str]:
    """In place of the personal workspace's summaries, which may quote what was said in another workspace."""
    if not workspace.placements.exists():
        return {}
    return {
        f"{rule.code} {rule.in_force_at.timestamp()}": (
            f'🧠 SM Learn: {rule.code} now holds in all your projects: {as_text(rule.text)} Undo: "revoke {rule.code}"'
        )
        for rule in personal_rules_given(workspace).filter(auto=True, in_force_at__gt=clock.now() - NEWS_AGE)
    }


def _judge_trouble(workspace: Workspace) -> dict[str, str]:
    latest_error = JudgeCall.objects.order_by("-pk").values_list("error", flat=True).first()
    if workspace.demo or not latest_error or not (judge := judge_state()).retry_at:
        return {}
    at = f"{judge.retry_at.astimezone():%Y-%m-%d %H:%M}"
    words = Words(
        "SM Learn's judge keeps failing, so nothing new is learned: {error}. Nothing is lost. It is tried again "
        "after {at}, or at once with `smlearn judge resume`.",
        error=judge.error,
        at=at,
    )
    return {f"judge {at}": as_text(words.in_language(workspace.profile.language))}


def _without_rules(summary: dict[str, str] | None, language: str) -> list[str]:
    """The round's summary, less the lines that spell out rules: those still in force are listed beside it."""
    lines = Words.from_json(summary).in_language(language).splitlines()
    return [line for line in lines if not line.lstrip().startswith("L-") and not line.endswith((":", "："))]


def standing_answers(workspace: Workspace, language: str, *, person: str = "") -> dict[str, str]:
    """A team's member is told of the rules that they are given, and of the rest what the pages would show them."""

    def said(words: Words) -> str:
        return as_text(words.in_language(language))

    def answer(rows: QuerySet[Any], lines: list[str], title: Words, command: str, more: Iterable[str] = ()) -> str:
        total = len(lines) if len(lines) < MOST_ANSWER_LINES else rows.count()
        rest = ON_THE_SERVER if person else Words("In full: `smlearn {command}`", command=command)
        return "\n".join([f"{title.in_language(language)} ({total})", *lines, *more, rest.in_language(language)])

    rules = rules_in_force(workspace).order_by("-code")
    proposals: QuerySet[Proposal] = workspace.proposals.filter(status="open").order_by("-strength", "pk")
    watched: QuerySet[Intent] = workspace.intents.exclude(waiting_for="").order_by("-rank", "pk")
    if person:
        reader = User.objects.filter(username=person).first() or AnonymousUser()
        rules = rules.filter(person__in=("", person))
        proposals, watched = access.visible(reader, proposals, workspace), access.visible(reader, watched, workspace)
    in_force = [
        f"- {code} [{status}] {as_text(text)}"
        for code, status, text in rules.values_list("code", "status", "text")[:MOST_ANSWER_LINES]
    ]
    awaiting = [
        f"{number}. {code} [{kind}] {said(disclosed(text, findings))} — {said(Words.from_json(reason))}"
        for number, (code, kind, text, findings, reason) in enumerate(
            proposals.values_list("code", "kind", "text", "findings", "reason")[:MOST_ANSWER_LINES], start=1
        )
    ]
    lacking = [
        f"- {as_text(phrase)} — {said(Words.from_json(lack))}"
        for phrase, lack in watched.values_list("phrase", "lack")[:MOST_ANSWER_LINES]
    ]
    summaries = workspace.rounds.filter(status="done").order_by("-pk").values_list("summary", flat=True)
    last_round = _without_rules(None if person else summaries.first(), language)
    if enforced := enforced_in(workspace, person=person):
        title = f"{Words('Enforced by guards').in_language(language)} ({len(enforced)})"
        last_round = [title, *(f"- {said(one.words)}" for one in enforced[:MOST_ANSWER_LINES]), *last_round]
    how_to_decide = Words('Proposals; type "adopt 1", "reject 2", "defer 3" or "adopt all"')
    return {
        "learned": answer(rules, in_force, Words("Rules in force"), "rules", last_round),
        "proposals": answer(proposals, awaiting, how_to_decide, "proposals"),
        "watch": answer(watched, lacking, Words("Watch pool"), "watch"),
    }
