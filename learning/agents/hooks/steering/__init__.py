"""What only the person can say in chat: rules named by their words, levels, and answers to a refusal.

The prompt hook alone comes here. No MCP tool does, so an agent cannot set or lift a guard this way.
"""

from learning.agents.hooks.phrases import HINT, MOST_IDS, WHICH
from learning.agents.hooks.steering.matching import best_matches
from learning.agents.hooks.steering.wishes import Wish, allows_the_last, pick_in, wish_in
from learning.agents.local.names import GUARDED, STOPPED, read_names

MOST_CANDIDATES = 8


def steering_phrase(words: str, root: str, recent: dict) -> tuple[str, str] | None:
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
    if wish.words:
        codes, is_whole = _named(wish, read_names(root))
    else:
        codes = recent.get("refused") or [code for code in recent.get("shown", ()) if not code.startswith("P-")]
        is_whole = True
    listed = " ".join([wish.verb, *codes[:MOST_CANDIDATES]])
    if codes and is_whole and wish.is_ours:
        return (wish.verb, codes[0]) if len(codes) == 1 else (WHICH, listed)
    # It may be about a linter's rule or a firewall's, so it goes to the agent as any message does.
    return (HINT, listed) if (codes and is_whole) or (wish.is_ours and wish.says_about) else None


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
    return best_matches(wish.words, texts(guarded_only=False))
