"""Once a week, one line on what was learned, what was caught and what is waiting."""

import time
from contextlib import suppress
from pathlib import Path

from learning.agents.local.local_files import own_folder, put
from smlearn_base.words import Words

WEEK_SECONDS = 7 * 24 * 3600
_SHOWN, _BEGUN = "week-shown", "week-begun"  # empty files, of which only the time counts


def weekly_line(root: str, briefing: dict) -> list[str]:
    """The briefing may be days old, so it has dated facts, and the week is counted here."""
    facts, now = briefing.get("week") or {}, time.time()
    learned, caught = (
        sum(count for at, count in facts.get(name, ()) if now - at < WEEK_SECONDS) for name in ("learned", "caught")
    )
    waiting = sum(count for _, count in facts.get("waiting", ()))
    shown, begun = (Path(own_folder(root, "agents"), name) for name in (_SHOWN, _BEGUN))
    with suppress(OSError):  # a line that cannot be noted as shown would open every session
        if not begun.exists():
            put(root, "agents", _BEGUN, "")
        is_due = abs(now - (shown if shown.exists() else begun).stat().st_mtime) >= WEEK_SECONDS
        # In the first week, summaries tell of all but what was caught.
        if (is_due and (learned or caught or waiting)) or (caught and not shown.exists()):
            put(root, "agents", _SHOWN, "")
            line = Words(
                "🧠 SM Learn, in the last 7 days: learned {learned:rule|rules} and caught {caught:slip|slips}. "
                'Waiting for you: {waiting:proposal|proposals}. Say "show what you learned" for more.',
                learned=learned,
                caught=caught,
                waiting=waiting,
            )
            return [line.in_language(briefing["language"])]
    return []
