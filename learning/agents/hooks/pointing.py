"""Phrases that point at what SM Learn has just shown: "adopt 1", 全部采纳, "undo that rule".

They are phrases only as the reply to such a list. At any other time they are said to the agent.
"""

import re

from learning.agents.hooks.phrases import JUST_REMEMBERED, MOST_IDS, WHICH, bare_words
from learning.agents.hooks.session_state import SessionState, has_state

MOST_WISH_CHARACTERS = 300
_WISH_HINTS = ("rule", "instruction", "guard", "l-2", " n-", "“", '"', "规则", "指令", "守卫", "条", "「")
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


def asked_note(root: str, session: str, verb: str, codes: list[str]) -> None:
    with SessionState(root, session) as state:
        state["asked"] = [verb, *codes]


def pointing_phrase(message: str, root: str, session: str) -> tuple[str, str] | None:
    """As `parse_phrase`. Any other message ends the moment in which a list or a refusal can be pointed at."""
    words, recent, phrase = bare_words(message), {}, None
    if has_state(root, session):
        with SessionState(root, session) as state:
            keys = {"shown": "shown", "asked": "asked", "refused": "last_refused"}
            recent = {name: state.pop(key) for name, key in keys.items() if key in state}
            if (phrase := _pointed_at(words, recent.get("shown", []))) and phrase[0] != "revoke":
                state["shown"] = recent["shown"]
    if phrase or len(words) > MOST_WISH_CHARACTERS or "\n" in message:
        return phrase
    if not (recent or "N-" in message or any(hint in words for hint in _WISH_HINTS)):
        return None  # without compiling any pattern
    from learning.agents.hooks.steering import steering_phrase

    return steering_phrase(words, root, session, recent)


def _pointed_at(words: str, shown: list[str]) -> tuple[str, str] | None:
    rules, proposals = ([code for code in shown if code.startswith("P-") == wanted] for wanted in (False, True))
    if rules and re.fullmatch(_UNDO, words):
        return ("revoke", rules[0]) if len(rules) == 1 else (WHICH, " ".join(["revoke", *rules[:MOST_IDS]]))
    if proposals and (found := re.fullmatch(_ALL, words)):
        return _DECISIONS[found[1] or found[2]], " ".join(proposals[:MOST_IDS])
    if proposals and (found := re.fullmatch(_NUMBERED, words)):
        named = re.findall(r"\d{1,3}|first|second|third|[一二三四五六七八九十]+", found[2])
        numbers = [int(word) if word.isdecimal() else _NUMBERS.get(word, 0) for word in named]
        if numbers and all(0 < number <= len(proposals) for number in numbers):
            return _DECISIONS[found[1]], " ".join(dict.fromkeys(proposals[number - 1] for number in numbers))
        return WHICH, " ".join([_DECISIONS[found[1]], *proposals[:MOST_IDS]])
    return None
