"""Guards that need no judge, for unconditional instructions that spell out a command or a path in backticks."""

import re
from collections.abc import Sequence
from contextlib import suppress

from learning.guards.validation import MOST_GUARDS_A_RULE, valid_guard
from learning.instructions.bearing import names_a_situation
from smlearn_base.errors import Refused

_CODE = r"`[^`]+`"
_LIST = rf"{_CODE}(?:\s*(?:,|/|、|或者?|,?\s*n?or)\s*{_CODE})*"
_NEVER = r"(?:\bnever|\bdo not|\bdon['’]t|\bmust not|不要|禁止|不得|不准|别)\s*"
_END = r"(?=\s*(?:directly|by hand|manually|here|in this (?:repo|repository|project))?\s*(?:[.;,!—(。；，！（]|$|-\s))"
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
_STEP = re.compile(
    rf"(?i)(?:\[.\] )?(?:(?:always )?run |运行|执行|跑)?\s*(?P<them>{_CODE}(?:\s*(?:,|、|和|,?\s*and)\s*{_CODE})*)"
)
_NO_CHECK = re.compile(r"(?:cd|git|export|source|echo)\b")
_WHEN_COMMITTING = (
    r"(?i:\b(?:when|for|on|with|to|in) (?:you |all |every |each )?(?P<step>`?(?:git )?(?:commit|push)\w*`?))"
)
_OPTION = re.compile(
    rf"(?i)(?:always |(?P<never>{_NEVER}))?(?:use|pass|add) (?:the )?`(?P<option>--?[\w-]+)`(?: flag| option)?"
    rf"(?: \([^()]*\))? {_WHEN_COMMITTING}{_END}"
)
_SIGNS_OFF = re.compile(
    rf"(?i)(?:always )?sign[ -]off (?:on )?(?:all |every |each )?(?:your )?commits?(?: with ``)?{_END}"
)
_SPELLINGS = {
    "git commit": (["-s", "--signoff"], ["-S", "--gpg-sign"], ["-n", "--no-verify"]),
    "git push": (["-u", "--set-upstream"],),
}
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
_BARE_PROGRAM = re.compile(rf"(?a)(?<![\w.-])(?:{'|'.join(sorted(_PROGRAMS))})(?: install)?(?![\w-]|\.\w)")
_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]*(?: [\w.:/=-]+)*")


def evident_guards(text: str, headings: Sequence[str] = (), block: Sequence[str] = ()) -> list[dict]:
    """`headings` end with the sentences that lead into it, and `block` holds the lines of its fenced block."""
    text, above = text.replace("**", ""), [one.replace("**", "") for one in headings]
    if any(names_a_situation(re.sub(_WHEN_COMMITTING, "", one)) for one in above):
        return []
    text = text if "`" in text else _BARE_PROGRAM.sub(r"`\g<0>`", text)  # in chat, few people type backticks
    sentence = text.partition(f"`{block[0]}`")[0] if block else text
    guards = []
    for draft in _checklist(sentence, above[-1] if above else "", block) or _of_sentence(sentence[:600]):
        with suppress(Refused):  # nothing of it was a command or a path
            guards.append(valid_guard(draft))
    return guards[:MOST_GUARDS_A_RULE]


def _checklist(sentence: str, heading: str, block: Sequence[str]) -> list[dict]:
    """A block of commands, or an item that names one, under words such as "Before every commit"."""
    prose = re.sub(_CODE, "``", sentence)
    if not (before := (block and _BEFORE.search(prose)) or _BEFORE.search(heading)):
        return []
    if names_a_situation(prose) or _NEGATION.search(heading) or _NEGATION.search(prose):
        return []
    lines = [re.sub(r"^\$ |(?:^|\s)#.*", "", line.strip()) for line in block]
    if not block and not _CONDITION.search(prose) and (step := _STEP.match(sentence)):
        lines = _quoted(step["them"])
    commands = [one.strip() for line in lines for one in line.split("&&") if one.strip()]
    checks = [one for one in commands if not _NO_CHECK.match(one)]
    return _checks(checks, before, _CODE_FILES) if all(map(_COMMAND.match, checks)) else []


def _checks(commands: list[str], before: re.Match[str], files: list[str]) -> list[dict]:
    checks = dict.fromkeys(re.sub(r" [-.].*", "", one) for one in commands if _COMMAND.fullmatch(one))
    return [{"on": "command", "commands": [_step(before[0])], "paths": files, "unless_ran": [one]} for one in checks]


def _step(words: str) -> str:
    return "git push" if re.search(r"(?i)push|推送", words) else "git commit"


def _of_sentence(sentence: str) -> list[dict]:
    prose = re.sub(_CODE, "``", sentence)
    edited = _AFTER_EDITING.search(prose)
    files = _FILES_OF.get(edited["language"].lower()) if edited else None
    option = _OPTION.match(sentence)
    if option:
        prose = re.sub(_WHEN_COMMITTING, "", prose)
    if _CONDITION.search(_AFTER_EDITING.sub("", prose) if files else prose):
        return []
    drafts: list[dict] = []
    if (before := _BEFORE.search(prose)) and (runs := _RUNS.search(sentence)) and not _NEGATION.search(prose):
        commands = [one.strip() for span in _quoted(runs["them"]) for one in span.split("&&")]
        drafts = _checks(commands, before, files or _CODE_FILES)
    elif option:
        step, words = _step(option["step"]), [option["option"]]
        if option["never"]:
            drafts = [{"on": "command", "commands": [f"{step} {words[0]}"], "instead": [step]}]
        else:
            words = next((both for both in _SPELLINGS[step] if words[0] in both), words)
            drafts = [{"on": "command", "commands": [step], "unless_words": words}]
    elif _SIGNS_OFF.match(prose):
        drafts = [{"on": "command", "commands": ["git commit"], "unless_words": ["-s", "--signoff"]}]
    elif found := _PREFERS.search(sentence) or _FORBIDS.search(sentence):
        wanted = _commands(found.groupdict().get("wanted") or "")
        drafts = [{"on": "command", "commands": _commands(found["them"]), "instead": wanted}]
    elif found := _PROTECTS.search(sentence):
        drafts = [{"on": "edit", "paths": [one for one in _quoted(found["them"]) if set(one) & set("./")]}]
    return drafts


def _quoted(text: str) -> list[str]:
    return [found[1:-1].strip() for found in re.findall(_CODE, text)]


def _commands(text: str) -> list[str]:
    return [one for one in _quoted(text) if _COMMAND.fullmatch(one) and (" " in one or one in _PROGRAMS)]
