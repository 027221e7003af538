"""What hooks say without the database: recent summaries, and the answers to the phrases that only look."""

from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from learning import clock
from learning.engine.disclosure import disclosed
from learning.models import Intent, Proposal, Round, Workspace
from learning.selectors import access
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
    rounds = list(workspace.rounds.filter(status="done", changed=True).order_by("-pk")[:MOST_SUMMARIES])
    retired = set(workspace.rules.filter(status="retired").values_list("code", flat=True))
    gone = Words("(no longer in force)").in_language(workspace.profile.language)

    def current(line: str) -> str:
        first_word = line.strip().partition(" ")[0]
        return f"   {first_word} {gone}" if first_word in retired else line

    return (
        _judge_trouble(workspace)
        | _personal_news(workspace)
        | {
            f"{round_.number} {round_.started_at.timestamp()}": "\n".join(
                map(current, Words.from_json(round_.summary).in_language(workspace.profile.language).splitlines())
            )
            for round_ in reversed(rounds)
        }
    )


def _personal_news(workspace: Workspace) -> dict[str, str]:
    """In place of the personal workspace's summaries, which may quote what was said in another workspace."""
    return {
        f"{rule.code} {rule.in_force_at.timestamp()}": (
            f'🧠 SM Learn: {rule.code} now holds in all your projects: {as_text(rule.text)} Undo: "revoke {rule.code}"'
        )
        for rule in personal_rules_given(workspace).filter(auto=True, in_force_at__gt=clock.now() - NEWS_AGE)
    }


def _judge_trouble(workspace: Workspace) -> dict[str, str]:
    if workspace.demo or not (judge := judge_state()).retry_at:
        return {}
    at = f"{judge.retry_at.astimezone():%Y-%m-%d %H:%M}"
    words = Words(
        "SM Learn's judge keeps failing, so nothing new is learned: {error}. Nothing is lost. It is tried again "
        "after {at}, or at once with `smlearn judge resume`.",
        error=judge.error,
        at=at,
    )
    return {f"judge {at}": as_text(words.in_language(workspace.profile.language))}


def _without_rules(round_: Round, language: str) -> list[str]:
    """The round's summary, less the lines that spell out rules: those still in force are listed beside it."""
    lines = Words.from_json(round_.summary).in_language(language).splitlines()
    return [line for line in lines if not line.lstrip().startswith("L-") and not line.endswith((":", "："))]


def standing_answers(workspace: Workspace, language: str, *, person: str = "") -> dict[str, str]:
    """A team's member is told of the rules that they are given, and of the rest what the pages would show them."""

    def said(words: Words) -> str:
        return as_text(words.in_language(language))

    def answer(lines: Iterable[str], total: int, title: Words, command: str) -> str:
        rest = ON_THE_SERVER if person else Words("In full: `smlearn {command}`", command=command)
        return "\n".join([f"{title.in_language(language)} ({total})", *lines, rest.in_language(language)])

    rules = rules_in_force(workspace).order_by("-code")
    proposals: QuerySet[Proposal] = workspace.proposals.filter(status="open").order_by("-strength", "pk")
    watched: QuerySet[Intent] = workspace.intents.exclude(waiting_for="").order_by("-rank", "pk")
    if person:
        reader = User.objects.filter(username=person).first() or AnonymousUser()
        rules = rules.filter(person__in=("", person))
        proposals, watched = access.visible(reader, proposals, workspace), access.visible(reader, watched, workspace)
    in_force = [f"- {rule.code} [{rule.status}] {as_text(rule.text)}" for rule in rules[:MOST_ANSWER_LINES]]
    last_round = None if person else workspace.rounds.filter(status="done").order_by("pk").last()
    return {
        "learned": answer(
            [*in_force, *_without_rules(last_round, language)] if last_round else in_force,
            rules.count(),
            Words("Rules in force"),
            "rules",
        ),
        "proposals": answer(
            (
                f"{number}. {one.code} [{one.kind}] {said(disclosed(one.text, one.findings))}"
                f" — {said(Words.from_json(one.reason))}"
                for number, one in enumerate(proposals[:MOST_ANSWER_LINES], start=1)
            ),
            proposals.count(),
            Words('Proposals; type "adopt 1", "reject 2", "defer 3" or "adopt all"'),
            "proposals",
        ),
        "watch": answer(
            (
                f"- {as_text(group.phrase)} — {said(Words.from_json(group.lack))}"
                for group in watched[:MOST_ANSWER_LINES]
            ),
            watched.count(),
            Words("Watch pool"),
            "watch",
        ),
    }
