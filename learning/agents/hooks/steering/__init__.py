"""What only the person can say in chat: rules named by their words, levels, and answers to a refusal.

The prompt hook alone comes here. No MCP tool does, so an agent cannot set or lift a guard this way.
"""

from learning.agents.hooks.phrases import HINT, JUST_REMEMBERED, MOST_IDS, WHICH
from learning.agents.hooks.steering.known import names_known
from learning.agents.hooks.steering.matching import best_matches
from learning.agents.hooks.steering.wishes import Wish, allows_the_last, pick_in, wish_in
from learning.agents.local.names import GUARDED, STOPPED, read_names

MOST_CANDIDATES = 8


def steering_phrase(words: str, root: str, session: str, recent: dict) -> tuple[str, str] | None:
    """As `parse_phrase`. `recent` has what was `shown`, `asked` or `refused` since the person's last message."""
    if recent.get("asked") and (number := pick_in(words)):
        verb, *codes = recent["asked"]
        return (verb, codes[number - 1]) if number <= len(codes) else (WHICH, " ".join(recent["asked"]))
    if recent.get("refused") and allows_the_last(words):
        return "allow", " ".join(recent["refused"])
    if not (wish := wish_in(words)):
        return None
    if wish.codes:
        return wish.verb, " ".join(wish.codes[:MOST_IDS])
    may_be_new = wish.is_ours and wish.verb not in ("allow", "restore")
    names = names_known(root, session) if may_be_new else read_names(root)
    if wish.words:
        codes, is_whole = _named(wish, names)
    else:
        codes = recent.get("refused") or [code for code in recent.get("shown", ()) if not code.startswith("P-")]
        is_whole = True
        if not codes and may_be_new and ("rule" in words or "规则" in words):
            return _about_the_newest(wish, names)
    listed = " ".join([wish.verb, *codes[:MOST_CANDIDATES]])
    if codes and is_whole and wish.is_ours:
        return (wish.verb, codes[0]) if len(codes) == 1 else (WHICH, listed)
    # It may be about a linter's rule or a firewall's, so it goes to the agent as any message does.
    return (HINT, listed) if (codes and is_whole) or (wish.is_ours and wish.says_about) else None


def _about_the_newest(wish: Wish, names: dict[str, list[str]]) -> tuple[str, str] | None:
    """With nothing just shown, "that rule" is a guess, unless the person's "remember: …" is only seconds old."""
    if JUST_REMEMBERED in names:
        return wish.verb, JUST_REMEMBERED
    rules = [code for code, (_, state) in names.items() if code.startswith("L-") and state != STOPPED]
    return (HINT, f"{wish.verb} {max(rules)}") if rules else None


def _named(wish: Wish, names: dict[str, list[str]]) -> tuple[list[str], bool]:
    """Those that the wish could apply to, and whether they hold all of its words."""

    def texts(*, guarded_only: bool) -> dict[str, str]:
        return {
            code: text
            for code, (text, state) in names.items()
            if (state == STOPPED) == (wish.verb == "restore")
            and (state == GUARDED or not guarded_only)
            and (state == GUARDED or wish.verb != "revoke" or code.startswith("L-"))
        }

    if wish.verb in ("revoke", "restore"):
        return best_matches(wish.words, texts(guarded_only=False))
    codes, is_whole = best_matches(wish.words, texts(guarded_only=True))
    if is_whole or wish.verb in ("allow", "off", "observe"):
        return codes, is_whole
    codes, is_whole = best_matches(wish.words, texts(guarded_only=False))
    # A rule gets its guard a moment after it starts. An instruction without one mostly just describes the project.
    return [code for code in codes if not code.startswith("N-")] or codes, is_whole
