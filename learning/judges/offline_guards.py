"""Guards that need no judge, for unconditional sentences that spell out a command or a path in backticks."""

import re
from contextlib import suppress

from learning.guards.validation import MOST_GUARDS_A_RULE, valid_guard
from smlearn_base.errors import Refused

_CODE = r"`[^`]+`"
_LIST = rf"{_CODE}(?:\s*(?:,|/|、|或者?|,?\s*n?or)\s*{_CODE})*"
_NEVER = r"(?:\bnever|\bdo not|\bdon['’]t|\bmust not|不要|禁止|不得|不准|别)\s*"
_END = r"(?=\s*(?:directly|by hand|manually)?\s*(?:[.;,!—(。；，！（]|$|-\s))"
_FORBIDS = re.compile(rf"(?i){_NEVER}(?:run|use|运行|执行|使用|用)\s*(?P<them>{_LIST}){_END}")
_PREFERS = re.compile(
    rf"(?i)(?:\buse|使用|用)\s*(?P<wanted>{_LIST})\s*[,;，；—-]?\s*"
    rf"(?:not|never|instead of|rather than|而不是|而非|不要用|别用)\s*(?:use\s+)?(?P<them>{_LIST}){_END}"
)
_PROTECTS = re.compile(
    rf"(?i){_NEVER}(?:manually |hand-|手动|手工|直接)?(?:edit|modify|change|touch|修改|编辑|改动)\s*"
    rf"(?:(?:the |any )?(?:files|anything) (?:in|under) )?(?P<them>{_LIST}){_END}"
)
_RUNS = re.compile(rf"(?i)(?:\brun|运行|执行|跑)\s*(?P<them>{_CODE}(?:\s*(?:,|、|和|,?\s*and)\s*{_CODE})*)")
_BEFORE = re.compile(r"(?i)\bbefore (?:you |every |each |any )?(?P<step>commit|push)|(?P<zh>提交|推送)(?:代码)?之?前")
_AFTER_EDITING = re.compile(r"(?i)\bafter (?:changing|editing|modifying) (?:any )?(?P<language>\w+) (?:files?|code)")
_CONDITION = re.compile(r"(?i)\b(?:unless|except|if|when|only|without|after|until|for)\b|除非|如果|除了|仅|若|时")
_NEGATION = re.compile(rf"(?i){_NEVER}|\bno need\b|\bnot\b|无需|不必")
_FILES_OF = {
    "python": ["*.py"],
    "typescript": ["*.ts", "*.tsx"],
    "javascript": ["*.js", "*.jsx"],
    "go": ["*.go"],
    "rust": ["*.rs"],
    "java": ["*.java"],
    "ruby": ["*.rb"],
}
_CODE_FILES = ["*", "!*.md", "!*.rst", "!*.txt"]
# A single word in backticks is more often a keyword or a function, such as `any` or `print`.
_PROGRAMS = frozenset(("npm", "npx", "yarn", "pnpm", "bun", "pip", "pip3", "poetry", "conda", "docker-compose"))
_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]*(?: [\w.:/=-]+)*")


def evident_guards(sentence: str) -> list[dict]:
    prose = re.sub(_CODE, "``", sentence := sentence.replace("**", "")[:600])
    edited = _AFTER_EDITING.search(prose)
    files = _FILES_OF.get(edited["language"].lower()) if edited else None
    if _CONDITION.search(_AFTER_EDITING.sub("", prose) if files else prose):
        return []
    drafts: list[dict] = []
    if (before := _BEFORE.search(prose)) and (runs := _RUNS.search(sentence)) and not _NEGATION.search(prose):
        step = "git push" if (before["step"] or before["zh"]).lower() in ("push", "推送") else "git commit"
        checks = [re.sub(r" [-.].*", "", one) for one in _quoted(runs["them"]) if _COMMAND.fullmatch(one)]
        drafts = [
            {"on": "command", "commands": [step], "paths": files or _CODE_FILES, "unless_ran": [one]} for one in checks
        ]
    elif found := _PREFERS.search(sentence) or _FORBIDS.search(sentence):
        wanted = _commands(found.groupdict().get("wanted") or "")
        drafts = [{"on": "command", "commands": _commands(found["them"]), "instead": wanted}]
    elif found := _PROTECTS.search(sentence):
        drafts = [{"on": "edit", "paths": [one for one in _quoted(found["them"]) if set(one) & set("./")]}]
    guards = []
    for draft in drafts[:MOST_GUARDS_A_RULE]:
        with suppress(Refused):  # nothing of it was a command or a path
            guards.append(valid_guard(draft))
    return guards


def _quoted(text: str) -> list[str]:
    return [found[1:-1].strip() for found in re.findall(_CODE, text)]


def _commands(text: str) -> list[str]:
    return [one for one in _quoted(text) if _COMMAND.fullmatch(one) and (" " in one or one in _PROGRAMS)]
