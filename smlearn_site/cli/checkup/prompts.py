"""The checkup's two questions: whether to spend, and what to start."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import click

from learning.judges.presets import Preset
from learning.judges.protocol import Judge
from learning.selectors.checkup import Checkup, Repeat
from learning.selectors.settings import calls_at_once
from learning.services.deciding.settings import setting_set
from learning.services.running.checkups.reading import LATEST_WEEKS, Look, judges_at_hand
from learning.services.running.estimates import USUAL_AT_ONCE, Estimate
from smlearn_base.words import Words
from smlearn_site.cli.checkup.screen import Screen
from smlearn_site.cli.common import printable

YES, NO = ("y", "yes"), ("n", "no")
Answer = TypeVar("Answer")


def offer_tell(screen: Screen, judge: Judge | None, estimate: Estimate) -> None:
    screen.heading(Words("What you keep repeating"), Words("takes a language model to find"))
    at_hand = [] if judge else [preset() for preset in judges_at_hand()]
    if judge:
        cost = estimate.words(calls_at_once(judge))
        screen.line(Words("  With {name}, which you have set up: {cost}.", name=judge.name, cost=cost))
    for preset in at_hand:
        screen.line(
            Words(
                "  With `{command}`, on your {provider} plan or key: {cost}.",
                command=preset.command,
                provider=preset.provider,
                cost=estimate.words(calls_at_once(preset)),
            )
        )
    if judge or at_hand:
        sent = Words(
            "  It is sent your messages, the ends of the agent's replies, your instructions and the "
            "agent's usual commands, with secrets masked."
        )
        screen.line(sent, "dim")
    else:
        screen.line(
            Words("  That would be {cost}. No agent's program is on PATH to do it.", cost=estimate.words(USUAL_AT_ONCE))
        )


def next_step(judge: Judge | None) -> Words:
    if judge:
        return Words("Nothing was spent. `smlearn checkup --yes` goes on.")
    if at_hand := judges_at_hand():
        return Words(
            "Nothing was spent. To go on: `smlearn config set judge.preset {key}`, then `smlearn checkup --yes`.",
            key=at_hand[0].key,
        )
    return Words(
        "To go on, name a model with `smlearn config set judge.url ADDRESS` and `smlearn config set judge.model NAME`, "
        "or on the Settings page (`smlearn open`). Then run `smlearn checkup` again."
    )


def spending_ask(screen: Screen, look: Look, judge: Judge | None, weeks: int | None) -> tuple[Judge, int | None] | None:
    """The judge and the weeks that the person agrees to. A program that they choose becomes their judge."""
    judges = [judge] if judge else [preset() for preset in judges_at_hand()]
    if not judges:
        return None
    first, *others = judges
    choices: dict[str, tuple[Judge, int | None] | None] = dict.fromkeys(YES, (first, weeks))
    keeps = "" if judge else Words(", which SM Learn then goes on using as its judge")
    lines = [("y", Words("read it with {name}{keeps}", name=first.name, keeps=keeps))]
    if not weeks and look.is_long:
        cost = look.estimate(LATEST_WEEKS).words(calls_at_once(first))
        choices["w"] = first, LATEST_WEEKS
        lines.append(("w", Words("only the last {weeks} weeks: {cost}", weeks=LATEST_WEEKS, cost=cost)))
    for other in others:
        choices[other.name] = other, weeks
        lines.append((other.name, Words("read it with {name}{keeps}", name=other.name, keeps="")))
    choices |= dict.fromkeys(NO)
    agreed = _ask(screen, Words("Read your history?"), [*lines, ("n", Words("not now"))], choices.__getitem__)
    if agreed and not judge and isinstance(agreed[0], Preset):
        setting_set("judge.preset", agreed[0].key)
    return agreed


def what_would_start(checkup: Checkup) -> Words | None:
    steps = [Words("start {count:rule|rules}", count=len(checkup.offers))] if checkup.offers else []
    if checkup.unconnected:
        steps.append(Words("connect {agents}", agents=Words.listed(agent.title for agent in checkup.unconnected)))
    if count := len(checkup.enforceable):
        steps.append(
            Words("remind the agent when it breaks {count:ignored instruction|ignored instructions}", count=count)
        )
    if len(steps) < 2:
        return next(iter(steps), None)
    return Words("{these} and {last}", these=Words.listed(steps[:-1]), last=steps[-1])


def starting_ask(screen: Screen, checkup: Checkup, steps: Words) -> list[Repeat] | None:
    """The rules that the person wants, or None when they want nothing started."""
    offers = checkup.offers

    def chosen(typed: str) -> list[Repeat] | None:
        if typed in YES + NO:
            return offers if typed in YES else None
        return [offers[number - 1] for number in numbers_in(typed, len(offers))]

    some = [("1,3-5", Words("the same, with only these rules"))] if len(offers) > 1 else []
    with suppress(click.Abort):
        return _ask(screen, Words("Set this up?"), [("y", steps), *some, ("n", Words("not now"))], chosen)
    screen.line()
    return None


def numbers_in(typed: str, most: int) -> list[int]:
    numbers: set[int] = set()
    for part in re.findall(r"[^\s,\uff0c\u3001]+", typed):
        first, _, last = part.partition("-")
        if not 1 <= int(first) <= int(last or first) <= most:
            raise ValueError(part)
        numbers.update(range(int(first), int(last or first) + 1))
    if not numbers:
        raise ValueError(typed)
    return sorted(numbers)


def _ask(screen: Screen, question: Words, lines: list[tuple[str, Words]], meaning: Callable[[str], Answer]) -> Answer:
    screen.line()
    screen.choices(lines)
    while True:
        try:
            return meaning(click.prompt(printable(question), default="n").strip().lower())
        except (KeyError, ValueError):
            screen.line(Words("Please type one of these: {keys}", keys=Words.listed((key for key, _ in lines), "  ")))
