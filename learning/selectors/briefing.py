"""What hooks say without the database: recent summaries, and the answers to the phrases that only look."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from learning import clock
from learning.engine.disclosure import disclosed
from learning.engine.facts import ACTIVE
from learning.models import Guard, Intent, JudgeCall, Proposal, Rule, Workspace
from learning.models.prepared import prepared
from learning.selectors import access
from learning.selectors.guards import guards_hindered
from learning.selectors.instructions.enforcing import enforced_in
from learning.selectors.instructions.written import NEWS
from learning.selectors.pages.labels import label_words
from learning.selectors.personal import personal_rules_given, rules_in_force
from learning.selectors.settings import judge_state
from learning.workspace.markdown import as_text
from smlearn_base.words import Words

Listing = Callable[[Workspace], QuerySet[Any]]
MOST_SUMMARIES = 10
NEWS_AGE = timedelta(days=14)
MOST_ANSWER_LINES = 30
ON_THE_SERVER = Words("The team's dashboard has all of it.")


def recent_summaries(workspace: Workspace) -> dict[str, str]:
    """Oldest first. A rule that has been retired since is no longer spelled out."""
    rounds = prepared(_rounds_with_news, workspace)
    retired = set(prepared(lambda its: its.rules.filter(status="retired").values_list("code", flat=True), workspace))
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


def _rounds_with_news(workspace: Workspace) -> Iterable[tuple[Any, ...]]:
    news = workspace.rounds.filter(status="done", changed=True).order_by("-pk")
    return news.values_list("number", "started_at", "summary")[:MOST_SUMMARIES]


def _a_refusing_guard(workspace: Workspace) -> Iterable[Guard]:
    refusing = workspace.guards.filter(line_gone=False).exclude(level__in=("off", "observe"))
    return refusing.filter(Q(rule=None) | Q(rule__status__in=ACTIVE))[:1]


def _instruction_changes(workspace: Workspace) -> Iterable[tuple[Any, ...]]:
    rows = workspace.history.filter(action=NEWS).order_by("-pk")
    return rows.values_list("after__id", "at", "reason")[:MOST_SUMMARIES]


def _guard_trouble(workspace: Workspace) -> dict[str, str]:
    """It is told again each week for as long as it lasts."""
    causes = guards_hindered(workspace, prepared(_a_refusing_guard, workspace))
    language = workspace.profile.language
    return {f"{clock.now():%G-%V} {cause.en}": f"🧠 SM Learn: {cause.in_language(language)}" for cause in causes}


def _instruction_news(workspace: Workspace) -> dict[str, str]:
    """What an edit of the instruction files did to a guard that refuses. The latest for each instruction."""
    latest = {code: (at, reason) for code, at, reason in reversed(prepared(_instruction_changes, workspace))}
    language = workspace.profile.language
    return {
        f"{code} {at.timestamp()}": f"🧠 SM Learn: {as_text(Words.from_json(reason).in_language(language))}"
        for code, (at, reason) in latest.items()
        if at > clock.now() - NEWS_AGE
    }


def _personal_news(workspace: Workspace) -> dict[str, str]:
    """In place of the personal workspace's summaries, which may quote what was said in another workspace."""
    return {
        f"{rule.code} {rule.in_force_at.timestamp()}": (
            f'🧠 SM Learn: {rule.code} now holds in all your projects: {as_text(rule.text)} Undo: "revoke {rule.code}"'
        )
        for rule in prepared(personal_rules_given, workspace)
        if rule.auto and rule.in_force_at > clock.now() - NEWS_AGE
    }


def _judge_trouble(workspace: Workspace) -> dict[str, str]:
    latest_error = any(prepared(lambda: JudgeCall.objects.order_by("-pk").values_list("error", flat=True)[:1]))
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


def _in_force(workspace: Workspace) -> QuerySet[Rule]:
    return rules_in_force(workspace).order_by("-code")


def _awaiting(workspace: Workspace) -> QuerySet[Proposal]:
    return workspace.proposals.filter(status="open").order_by("-strength", "pk")


def _watched(workspace: Workspace) -> QuerySet[Intent]:
    return workspace.intents.exclude(waiting_for="").order_by("-rank", "pk")


def _first_lines(rows: QuerySet[Any], names: Iterable[str]) -> Iterable[tuple[Any, ...]]:
    return rows.values_list(*names)[:MOST_ANSWER_LINES]


def standing_answers(workspace: Workspace, language: str, *, person: str = "") -> dict[str, str]:
    """A team's member is told of the rules that they are given, and of the rest what the pages would show them."""

    def said(words: Words) -> str:
        return as_text(words.in_language(language))

    def shown(select: Listing) -> QuerySet[Any]:
        if select is _in_force:
            return select(workspace).filter(person__in=("", person)) if person else select(workspace)
        reader = User.objects.filter(username=person).first() or AnonymousUser() if person else None
        return access.visible(reader, select(workspace), workspace) if reader else select(workspace)

    def first(select: Listing, *names: str) -> list[tuple[Any, ...]]:
        if person:
            return list(_first_lines(shown(select), names))
        return prepared(lambda rows, its, names: _first_lines(rows(its), names), select, workspace, names)

    def answer(select: Listing, lines: list[str], title: Words, command: str, more: Iterable[str] = ()) -> str:
        total = len(lines) if len(lines) < MOST_ANSWER_LINES else shown(select).count()
        rest = ON_THE_SERVER if person else Words("In full: `smlearn {command}`", command=command)
        return "\n".join([f"{title.in_language(language)} ({total})", *lines, *more, rest.in_language(language)])

    in_force = [
        f"- {code} [{said(label_words(status, 'status'))}] {as_text(text)}"
        for code, status, text in first(_in_force, "code", "status", "text")
    ]
    awaiting = [
        f"{number}. {code} [{said(label_words(kind, 'proposal_kind'))}] "
        f"{said(disclosed(text, findings))} — {said(Words.from_json(reason))}"
        for number, (code, kind, text, findings, reason) in enumerate(
            first(_awaiting, "code", "kind", "text", "findings", "reason"), start=1
        )
    ]
    lacking = [
        f"- {as_text(phrase)} — {said(Words('needs {lack}', lack=Words.from_json(lack)))}"
        for phrase, lack in first(_watched, "phrase", "lack")
    ]
    latest = prepared(lambda its: its.rounds.filter(status="done").order_by("-pk").values("summary")[:1], workspace)
    last_round = _without_rules(latest[0]["summary"] if latest and not person else None, language)
    if enforced := enforced_in(workspace, person=person):
        title = f"{Words('Enforced by guards').in_language(language)} ({len(enforced)})"
        last_round = [title, *(f"- {said(one.words)}" for one in enforced[:MOST_ANSWER_LINES]), *last_round]
    how_to_decide = Words('Proposals; type "adopt 1", "reject 2", "defer 3" or "adopt all"')
    return {
        "learned": answer(_in_force, in_force, Words("Rules in force"), "rules", last_round),
        "proposals": answer(_awaiting, awaiting, how_to_decide, "proposals"),
        "watch": answer(_watched, lacking, Words("Watch pool"), "watch"),
    }
