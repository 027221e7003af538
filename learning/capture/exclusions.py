"""What is mechanically certain to teach nothing. Everything else is for the screen and the judge."""

import re

from learning.agents.hooks.phrases import parse_phrase
from learning.capture.failures import shows_failure
from learning.capture.typed import words_after_command

_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)|![\w./]|\$ |\$[a-z][\w-]+(?:\s|$)")
_SHELL_LINE = re.compile(
    r"(?:git (?:status|diff|log|add|commit|push|pull|checkout|switch|stash|fetch)|(?:npm|pnpm|yarn|uv|cargo|pip) "
    r"(?:run|test|install|build|sync|add)|ls|cd|pwd|pytest|smlearn)(?: [\w./:=@\"'-]+)?(?: -[\w=-]+)*",
    re.ASCII,
)
_ANOTHER_AGENT = re.compile(
    r"\W{0,3}[\[【](?:sm-)?(?:supervisor|监工|督导|subagent|agent|system|auto)[^\]】\n]{0,30}[\]】]", re.I
)
_FILLER_EN = frozenset(
    "y n yes yep yeah yup no nope ok okay k sure fine right alright good great cool nice perfect lgtm thanks thank "  # noqa: SIM905
    "thx ty you please pls hi hello hey bye morning continue proceed resume retry go on ahead keep going next done "
    "do it that this now then and try again wait stop commit push merge ship sounds looks got problem worries".split()
)
_FILLER_ZH = re.compile(
    "好的|没问题|不错|可以|继续|接着|谢谢|多谢|辛苦|收到|明白|知道|你好"
    "|开始|提交|推送|重试|下一步|等等|稍等|确认|[好嗯哦行对是请吧了啊呀并]"
)

_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|```.*?```|\"\"\".*?\"\"\"")
_PASTED_LINE = re.compile(
    r"""\s*(?:
        [>$|{}<]\s | [{}] | // | /\* | \#\s?[!\w]+\s*$ | @@ | \+\+\+ | diff\ --git | E\s{3}
      | at\ \S+\ ?\( | File\ " | Traceback
      | \[?\d{4}-\d\d-\d\d[T\ ]\d | \[?\d\d:\d\d:\d\d | \S+:\d+(?::\d+)?:?\s
      | \[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|FAIL|TRACE|DEPRECATION)\b | npm\ (?:ERR|WARN|warn|error)
      | (?i:error|warning|fatal|hint|remote|panic)(?:\[\w+\])?: | [\w.]*(?:Error|Exception|Warning):
      | 🧠 | \W{0,3}L-\d{4}-\d\d-\d\d-\d+\W{0,2}\ ?[\[|]
    )""",
    re.VERBOSE,
)
_OUR_OWN_LINE = re.compile(r"[〔\[(]L-\d{4}-\d\d-\d\d-\d+[〕\])]\s*$")
_INDENTED = ("    ", "\t")
_PLACEHOLDERS = re.compile(r"\[(?:secret|personal|private|…|(?:Image|Pasted text) #\d+[^\]]{0,30})\]")


def is_excluded(text: str) -> bool:
    """A command, another agent's note, filler such as "continue", or nothing but pasted or redacted material.

    Pasted output that shows a failure is not excluded: it may be a report that the agent skipped a check.
    """
    text = words_after_command(text.strip()) or text.strip()
    if _ANOTHER_AGENT.match(text) or parse_phrase(text):
        return True
    is_command = bool(_COMMAND.match(text) or _SHELL_LINE.fullmatch(text))
    if any(map(shows_failure, text.splitlines()[is_command:])):
        return False
    if is_command:
        return True
    words = re.findall(r"[^\W\d_]+", _FILLER_ZH.sub(" ", _PLACEHOLDERS.sub(" ", own_words(text)).lower()))
    return _FILLER_EN.issuperset(words)


def own_words(text: str) -> str:
    """The text without code blocks, logs, quoted lines and our own rules pasted back."""
    lines = _FENCED.sub("\n", text).splitlines()
    return "\n".join(
        line
        for line in lines
        if not (line.startswith(_INDENTED) or _PASTED_LINE.match(line) or _OUR_OWN_LINE.search(line))
    ).strip()
