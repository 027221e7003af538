"""The forms of a wish about a rule, in English and Chinese. The whole message must have one of them."""

import re

from learning.agents.hooks.phrases import RULE_ID

_LEVELS = {"off": "off", "observe": "observe", "remind": "remind", "ask": "ask", "block": "block"}
_LEVELS |= {"关闭": "off", "观察": "observe", "提醒": "remind", "询问": "ask", "拦截": "block"}
_VERBS = {
    "revoke": "revoke|undo|forget|撤销|撤消|忘掉",
    "restore": "restore|bring back|恢复",
    "allow": "allow|waive|放行",
    "block": "block|enforce|拦截|强制执行",
    "observe": "observe|unblock|stop (?:enforcing|blocking)|取消拦截|不再拦截|不再强制执行",
    "remind": "remind",
}
# People say these of rules in their code too, so without an id they only bring a hint.
_COMMON_VERBS = {
    "revoke": "drop|remove|delete|get rid of|scrap|cancel|删除|删掉|去掉|取消",
    "allow": "lift|允许",
    "off": "(?:turn|switch) off|disable|关闭|关掉|停用",
}
_SECOND_THOUGHTS = r"i(?:['’]ve| have)? changed my mind|on second thoughts?"
_POLITE = (
    r"(?:(?:yes|yeah|yep|ok|okay|sure|fine|please|just|now|go ahead(?: and)?|(?:can|could) you)\b"
    rf"|(?:actually|never ?mind|{_SECOND_THOUGHTS})\b"
    r"|好的?|是的?|行|可以|请|麻烦|帮我|那就)"
)
_OPENING = rf"(?:{_POLITE}[ ,，.。!！]*){{0,3}}"
_CLOSING = r"(?:[ ,，]*(?:please|thanks|for now|this time|(?:just )?this once|for this session|吧|一下|一次)){0,2}"
# What follows an allowance is for the agent, unless it makes the allowance depend on something.
_AND_THEN = (
    r"(?: ?[,，.。;；] ?| (?=and |then )| ?(?=然后|并))"
    r"(?!.*(?:\b(?:if|unless|only|but|not)\b|n't|如果|除非|但|只|不要|别)).+"
)
_NOUN, _NOUN_ZH = "(?:rule|instruction|guard)", "(?:规则|指令|守卫)"
_THE = "(?:the|that|this|my|your|our)"
_NAME = r"(?!(?:the|a|to|of|in|on|for|from|last|new)\b)[^ ]+"
_ABOUT = (
    rf"(?:{_THE} )?{_NOUN}(?: (?:about|on|against|regarding|saying|that says)|:) (.+)",
    rf"(?:[那这]一?条)?(?:关于|有关) ?(.+?) ?的?(?:[那这]一?条)?{_NOUN_ZH}",
)
_OTHERWISE_NAMED = (
    rf"(?:{_THE} )?(?:{_NOUN} |{_NOUN_ZH})[\"'“「](.+?)[\"'”」]?",
    rf"{_THE} ((?:{_NAME} ){{1,4}}){_NOUN}",
    rf"(?:[那这]一?条)?(?!刚|上|[那这])([^,，。对]{{2,24}}?) ?的?(?:[那这]一?条)?{_NOUN_ZH}",
)
_WITHOUT_NOUN = r"(?:关于|有关)? ?(?!刚|上)([^,，。对]{2,24}?) ?的?[那这]一?条"
_POINTED_AT = rf"(?:that|this|the last) {_NOUN}|(?:刚才|刚刚|上面)?的?[那这上]一?条{_NOUN_ZH}?"
_PLACES = ("first", "second", "third", "一", "二", "三")


class Wish:
    """It names its rules by `codes`, by `words`, or with neither by pointing at what was just shown."""

    def __init__(self, verb: str, *, is_ours: bool) -> None:
        self.verb = verb  # revoke, restore, allow or a level
        self.is_ours = is_ours  # False for a verb that is said of code as often
        self.codes: list[str] = []
        self.words = ""
        self.says_about = False  # "the rule about …", which is worth an answer even when no rule fits


def wish_in(words: str) -> Wish | None:
    """`words` are a message's, as `bare_words` leaves them."""
    core = re.sub(rf"^{_OPENING}|{_CLOSING}(?:[ ,.;?!]+(?:{_SECOND_THOUGHTS}))?$", "", words)
    level = f"({'|'.join(_LEVELS)})"
    for setting in (
        rf"(?:set|put|raise|lower|switch) (.+?) (?:to|at|on) [`\"]?{level}",
        rf"(?:把|将)? ?(.+?) ?(?:设为|设成|设置为|改为|改成|调到|调成|升到|降到|降为) ?[“「]?{level}",
    ):
        if found := re.fullmatch(setting, core):
            return _about(Wish(_LEVELS[found[2]], is_ours=True), found[1])
    for verbs in (_VERBS, _COMMON_VERBS):
        for verb, spellings in verbs.items():
            found = re.fullmatch(
                rf"(?:{spellings})(?!(?<=[a-z])[a-z]) ?(.+)|(?:把|将) ?(.+?) ?(?:{spellings})[掉了]?", core
            )
            if not found:
                continue
            named = found[1] or found[2]
            for name in (re.sub(_AND_THEN, "", named), named) if verb == "allow" else (named,):
                if wish := _about(Wish(verb, is_ours=verbs is _VERBS), re.sub(f"{_CLOSING}$", "", name)):
                    return wish
    return None


def allows_the_last(words: str) -> bool:
    allowing = r"allow(?: (?:it|that|this|them))?|let (?:it|that) (?:through|run|pass)|(?:这次)?(?:放行|允许)它?"
    return bool(re.fullmatch(rf"{_OPENING}(?:{allowing}){_CLOSING}(?:{_AND_THEN})?", words))


def pick_in(words: str) -> int:
    """The place in a list that the message names, or 0."""
    found = re.fullmatch(rf"(?:the |no\. ?|#|第)?([1-9]|{'|'.join(_PLACES)})(?: one|[条个])?", words)
    return 0 if not found else int(found[1]) if found[1].isdecimal() else _PLACES.index(found[1]) % 3 + 1


def _about(wish: Wish, name: str) -> Wish | None:
    parts = re.findall(
        r"[^\s,，、:：`\[\]〔〕和]+", re.sub(rf"^(?:the )?{_NOUN} |\band\b|{_NOUN_ZH}", " ", name).upper()
    )
    if parts and all(re.fullmatch(RULE_ID, part) for part in parts):
        wish.codes = list(dict.fromkeys(parts))
        return wish
    if re.fullmatch(_POINTED_AT, name):
        return wish
    for form in (*_ABOUT, *_OTHERWISE_NAMED):
        if found := re.fullmatch(form, name):
            wish.words, wish.says_about = found[1], form in _ABOUT
            return wish
    if found := re.fullmatch(_WITHOUT_NOUN, name):  # 毛利率那条 may as well be a point in a report
        wish.words, wish.is_ours = found[1], False
        return wish
    return None
