"""Phrases that point at what SM Learn has just shown: "adopt 1", 全部采纳, "undo that rule".

They are phrases only as the reply to such a list. At any other time they are said to the agent.
"""

import re

from learning.agents.hooks.phrases import MOST_IDS, bare_words
from learning.agents.hooks.session_state import SessionState, has_state

JUST_REMEMBERED = "remembered"  # stands for the rule of a "remember: …", which has no id yet
WHICH = "which"  # the name of a command that only asks back
_ID = r"[LP]-\d{4}-\d\d-\d\d-\d{2,4}"
_DECISIONS = {
    "adopt": "adopt",
    "reject": "reject",
    "defer": "defer",
    "采纳": "adopt",
    "拒绝": "reject",
    "暂缓": "defer",
}
_VERB = f"({'|'.join(_DECISIONS)})"
_ALL = rf"{_VERB} ?(?:all|them all|all of them|全部|所有)|(?:全部|全都|都){_VERB}"
_NUMBERED = rf"{_VERB} ?((?:the|no\.|and|one|first|second|third|[\d一二三四五六七八九十第条个和、,，# ])+)"
_UNDO = r"(?:undo|revoke) (?:that|this|the last) rule|撤[销消](?:刚才|刚刚|上面)?的?[那这上]一?条(?:规则)?"
_NUMBERS = {"first": 1, "second": 2, "third": 3} | {
    word: number for number, word in enumerate("一二三四五六七八九十", 1)
}


def shown_note(root: str, session: str, text: str, *, remembering: bool = False) -> None:
    """The ids that the person is shown now, in order. Only one that opens its line is an item of a list."""
    rules = re.findall(_ID.replace("LP", "L"), text) if "L-" in text else []
    proposals = (
        re.findall(rf"(?m)^[^\w\n]*(?:SM Learn[:：] ?|\d+\. )?({_ID.replace('LP', 'P')})", text) if "P-" in text else []
    )
    if rules or proposals or remembering:
        with SessionState(root, session) as state:
            state["shown"] = [JUST_REMEMBERED] if remembering else list(dict.fromkeys([*rules, *proposals]))


def pointing_phrase(message: str, root: str, session: str) -> tuple[str, str] | None:
    """As `parse_phrase`. Any other message ends the moment in which the list can be pointed at."""
    if not has_state(root, session):
        return None
    with SessionState(root, session) as state:
        phrase = _pointed_at(bare_words(message), state["shown"]) if "shown" in state else None
        if not phrase or phrase[0] == "revoke":
            state.pop("shown", None)
    return phrase


def _pointed_at(words: str, shown: list[str]) -> tuple[str, str] | None:
    rules, proposals = ([code for code in shown if code.startswith("P-") == wanted] for wanted in (False, True))
    if rules and re.fullmatch(_UNDO, words):
        return ("revoke", rules[0]) if len(rules) == 1 else (WHICH, " ".join(rules[:MOST_IDS]))
    if proposals and (found := re.fullmatch(_ALL, words)):
        return _DECISIONS[found[1] or found[2]], " ".join(proposals[:MOST_IDS])
    if proposals and (found := re.fullmatch(_NUMBERED, words)):
        named = re.findall(r"\d{1,3}|first|second|third|[一二三四五六七八九十]+", found[2])
        numbers = [int(word) if word.isdecimal() else _NUMBERS.get(word, 0) for word in named]
        if numbers and all(0 < number <= len(proposals) for number in numbers):
            return _DECISIONS[found[1]], " ".join(dict.fromkeys(proposals[number - 1] for number in numbers))
        return WHICH, " ".join(proposals[:MOST_IDS])
    return None
