"""Pasted output in which something fails. People report a failed check this way, often with no word of their own."""

import re

_FAILURE = re.compile(
    r"\b(?:errors?|fail(?:s|ed|ing|ures?)?|fatal|panic|traceback|warnings?|would reformat|exit (?:code|status) [1-9])\b"
    r"|\w(?:error|exception)\b|\bERR!|^\s*E\s{3}|^\s*\S+:\d+:\d+:?\s|[✗✘✖×❌]|失败|报错|错误",
    re.IGNORECASE,
)
_NONE_FAILED = re.compile(r"\b(?:0|no) (?:errors?|failed|failures?|warnings?)\b", re.IGNORECASE)
_READ_CHARACTERS = 400  # of a line


def failure_lines(text: str) -> list[str]:
    lines = (line.strip() for line in text.splitlines() if shows_failure(line))
    return list(dict.fromkeys(lines))


def shows_failure(line: str) -> bool:
    return bool(_FAILURE.search(_NONE_FAILED.sub("", line[:_READ_CHARACTERS])))
