"""Rules as an agent reads them, and how many of them fit."""

from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

from learning.agents.adapters import HOOKED
from smlearn_base.words import Words

INTRODUCTION = Words(
    "The user has asked for these repeatedly in this workspace. Where two conflict, the narrower one holds."
)


class Item(TypedDict):
    id: str
    line: str
    heading: str
    target: str  # empty unless the rule is for one target
    by_hook: NotRequired[bool]  # never written into the workspace's files, which may be shared
    scoped: NotRequired[bool]  # agents with path-scoped rule files have it there


def listed(items: Sequence[Item], language: str) -> list[str]:
    lines = [INTRODUCTION.in_language(language)] if items else []
    for heading in dict.fromkeys(item["heading"] for item in items):
        lines += ["", f"### {heading}", *(item["line"] for item in items if item["heading"] == heading)]
    return lines


def revoked_words(codes: Sequence[str]) -> Words:
    names = ", ".join(codes)
    return Words("No longer in force, so not to be followed: {names}.", names=names)


def take_fitting(items: Sequence[Item], fits: Callable[[list[Item]], bool]) -> tuple[list[Item], list[Item]]:
    """Those that fit and those that do not, the earlier going first. No rule is ever cut short."""
    if fits(list(items)):
        return list(items), []
    taken: list[Item] = []
    left: list[Item] = []
    for item in items:
        (taken if fits([*taken, item]) else left).append(item)
    return taken, left


def fits_context(text: str, agent: str) -> bool:
    return HOOKED[agent].fits_context(text)


def for_start_hook(
    items: Sequence[Item], *, agent: str, loaded: str, target: str, language: str
) -> tuple[list[Item], list[Item]]:
    """What a session on `target` must still be told, beside the text that it has `loaded`, and what has no room."""
    untold = [item for item in items if item["target"] in ("", target) and item["line"] not in loaded]
    untold = [item for item in untold if not (item.get("scoped") and HOOKED[agent].scoped_rule("", []))]
    untold.sort(key=lambda item: not item["target"])
    return take_fitting(untold, lambda some: fits_context("\n".join(listed(some, language)), agent))


def without_room(items: Sequence[Item], *, agent: str, loaded: str, language: str) -> set[str]:
    """The ids that a session on some target would not be given."""
    return {
        item["id"]
        for target in {item["target"] for item in items}
        for item in for_start_hook(items, agent=agent, loaded=loaded, target=target, language=language)[1]
    }
