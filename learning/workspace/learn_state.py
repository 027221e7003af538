"""learn-state.json, whose counters the pack's postamble raises while the rest of it is ours."""

import json
from typing import Any

from smlearn_base.errors import Refused

STATE = ".learning/learn-state.json"
COUNTERS = ("sessions", "events", "skipped", "dropped")
_MOST_COUNT = 10**6


def read_state(text: str) -> dict[str, Any]:
    """Every known key with a value of its type, and unknown keys as they are. No text gives a new state."""
    try:
        found = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise Refused("learn-state.json is not a JSON object and is left as it is; `smlearn rebuild` writes it again")
    state: dict[str, Any] = {"v": 1, "ts": None, **dict.fromkeys(COUNTERS, 0), "cursor": None, "last_learn": None}
    state |= {"learn_count": 0, "vocab": [], "carryover": [], "watch": []} | found
    state |= {key: _count(state[key]) for key in (*COUNTERS, "learn_count")}
    return state | {key: [] for key in ("vocab", "carryover", "watch") if not isinstance(state[key], list)}


def state_text(state: dict[str, Any]) -> str:
    text = json.dumps(state, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def _count(value: object) -> int:
    try:
        return min(max(int(float(str(value))), 0), _MOST_COUNT)
    except (ValueError, OverflowError):
        return 0
