"""What the hooks need of a checkout's committed guards."""

from learning.agents.checkout import GUARD_FILE
from learning.guards.wording import LEVEL_NAMES, briefing_entry
from learning.project.guard_file import ProjectGuard, guards_in
from learning.project.repository import Repository
from smlearn_base.digests import digest_of
from smlearn_base.words import Words

MOST_NAMED = 10
NAMED_CHARACTERS = 120


def committed_guards(folder: str) -> tuple[list[ProjectGuard], list[Words]]:
    with Repository(folder) as repository:
        return guards_in(repository.content(f"HEAD:{GUARD_FILE}"))


def committed_briefing(top: str, language: str, chosen: dict[str, str]) -> dict:
    """`chosen` are the levels that the person set for themselves, by id."""
    guards, faults = committed_guards(top)
    levels = {guard: chosen.get(guard.code, guard.level) for guard in guards}
    entries = [
        briefing_entry(guard.code, guard.text, guard.tested, level, language, shared=True)
        for guard, level in levels.items()
        if level not in ("off", "observe")
    ]
    skipped = [Words("SM Learn skips a guard of this project. {fault}", fault=fault) for fault in faults[:MOST_NAMED]]
    return {
        "guards": entries,
        "faults": [words.in_language(language) for words in skipped],
        "news": _news({guard.code: (guard, level) for guard, level in levels.items()}).in_language(language),
        "digest": digest_of([[(one.code, one.level, one.tested) for one in guards], [*map(str, faults)]])[:12],
    }


def _news(by_id: dict[str, tuple[ProjectGuard, str]]) -> Words:
    if not by_id:
        return Words("SM Learn: this project's .smlearn.toml no longer has any guard.")
    heading = Words(
        "SM Learn: this project's .smlearn.toml holds the agent to {count:guard|guards}. `smlearn guard list` shows "
        "them, and `smlearn guard level ID observe` lowers one for you alone.",
        count=len(by_id),
    )
    lines = [
        Words.listed([f"   {code} [", LEVEL_NAMES[level], f"] {guard.text[:NAMED_CHARACTERS]}"], "")
        for code, (guard, level) in by_id.items()
    ]
    return Words.listed([heading, *lines[:MOST_NAMED]], "\n")
