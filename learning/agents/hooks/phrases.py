"""The phrases that work in chat. A message counts only when it is the phrase and nothing else."""

import re

LOOKS = ("learned", "proposals", "watch")
DECISIONS = ("adopt", "reject", "defer")
WRITTEN = ("teach", "remember")  # their text is meant as a rule, so it is kept as it is
MOST_IDS = 20
WHICH = "which"  # a command that only asks back
HINT = "hint"  # no command: the message goes to the agent, and the person is told what they could have typed
JUST_REMEMBERED = "remembered"  # stands for the rule of a "remember: …", which has no id yet
RULE_ID = r"L-\d{4}-\d\d-\d\d-\d{2,4}|N-[\dA-F]{6}"

_WHOLE = {
    "learned": ("看看学了什么", "show what you learned", "show what you have learned"),
    "proposals": ("看提案", "show proposals", "show the proposals"),
    "watch": ("看观察池", "show watch pool", "show the watch pool"),
    "learn": ("归纳提问", "学习一下我的问法", "跑 sm-learn", "跑sm-learn", "run sm-learn", "learn from my questions"),
    "rebuild": ("重建 learned-rules", "重建learned-rules", "rebuild learned-rules"),
    "note": ("把这条记下来", "note this down"),
    "dashboard": ("打开面板", "打开仪表盘", "open the dashboard", "open dashboard"),
}
_BEFORE_TEXT = {
    "teach": ("把这些问题学进去", "learn these questions"),
    "note": _WHOLE["note"],
    "remember": ("记住", "remember"),
}
_BEFORE_IDS = {
    "revoke": ("L", ("撤销", "撤消", "revoke")),
    "restore": ("L", ("恢复", "restore")),
    "allow": ("[LN]", ("放行", "allow")),
    "adopt": ("P", ("采纳", "adopt")),
    "reject": ("P", ("拒绝", "reject")),
    "defer": ("P", ("暂缓", "defer")),
}
_WRAPPING = " \t\r\n\u3000\"'`“”「」.。!！?？"
_ID = r"(?:(?<!N)-\d{4}-\d\d-\d\d-\d{2,4}|(?<=N)-[\dA-F]{6})"


def bare_words(message: str) -> str:
    return " ".join(message.strip(_WRAPPING).split()).lower()


def allowed_by_name(message: str, known: set[str]) -> tuple[str, str] | None:
    """The project's guards have ids that people chose, so only a known one makes "allow …" a command."""
    bare = bare_words(message) if known else ""
    for spelling in _BEFORE_IDS["allow"][1]:
        codes = re.findall(r"[\w-]+", bare.removeprefix(spelling)) if bare.startswith(spelling) else []
        if codes and known.issuperset(codes):
            return "allow", " ".join(dict.fromkeys(codes))
    return None


def parse_phrase(message: str) -> tuple[str, str] | None:
    """The command's name, and its text or its ids parted by spaces."""
    bare = bare_words(message)
    for name, spellings in _WHOLE.items():
        if bare in spellings:
            return name, ""
    for name, spellings in _BEFORE_TEXT.items():
        for spelling in spellings:
            if bare.startswith(spelling):
                rest = message.lstrip(_WRAPPING)[len(spelling) :].lstrip(" ")
                is_one_line = rest.startswith((":", "：")) and "\n" not in rest.strip()
                if (
                    rest.startswith((":", "：", "\n", "\r"))
                    and rest[1:].strip()
                    and (is_one_line or name != "remember")
                ):
                    return name, rest[1:].strip()
    for name, (letter, spellings) in _BEFORE_IDS.items():
        for spelling in spellings:
            if bare.startswith(spelling):
                codes = re.findall(r"[^\s,，、:：`\[\]〔〕]+", bare.removeprefix(spelling).upper())
                if 0 < len(codes) <= MOST_IDS and all(re.fullmatch(letter + _ID, code) for code in codes):
                    return name, " ".join(dict.fromkeys(codes))
    return None
