"""Finds keys and passwords, by their form, by a word beside them, or by their randomness.

The prompt hook imports this, so a pattern is compiled only when the text holds one of its hints. Every pattern is
bounded or anchored, so that the time grows with the length alone.
"""

import re

from learning.capture.named_values import secret_spans
from learning.capture.vendor_keys import is_a_vendors_key

SECRET = "[secret]"

_START = r"(?<![A-Za-z0-9_])"
_PREFIXES = (
    *("sk-", "sk_", "rk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-"),
    *("xapp-", "hf_", "npm_", "pypi-", "whsec_", "gsk_", "xai-", "shpat_", "dop_v1_", "ya29.", "aiza", "ltai"),
)

_READS_A_SECRET = r"(?:--(?:password|token)-stdin|passwd --stdin|--with-token|sudo -S|chpasswd|secret (?:put|set))"

# (hints, pattern, what replaces it). Group 1, where there is one, is the lead-in that stays.
_SECRETS: tuple[tuple[tuple[str, ...], str, str], ...] = (
    (("private key",), r"(?s)-*BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:END [A-Z0-9 ]{0,30}KEY(?: BLOCK)?-*|\Z)", SECRET),
    (
        ("://",),
        r"(?i)(://)(?:[^\s/:@]{0,200}:(?!(?:[$<{]\W?\w+\W?|pass(?:word)?)@)[^\s/]{1,200}|\w{20,200})(?=@)",
        rf"\1{SECRET}",
    ),
    (("@tcp(", "@unix("), r"(\w:)(?![$<{%])\S{1,200}(?=@(?:tcp|unix)\()", rf"\1{SECRET}"),
    (("hook",), r"(hooks\.slack\.com/services/|/api/webhooks/|/bot/v2/hook/)[\w/-]+", rf"\1{SECRET}"),
    (("=",), r"(?i)([?&](?:key|sig|signature|auth|code|x-amz-signature)=)[\w%.~+/-]{12,}", rf"\1{SECRET}"),
    (("bearer",), r"(?ai)(bearer\s{1,9})(?=[\w.~+/=-]{20}|[a-z._-]{0,20}\d)[\w.~+/=-]{6,}", rf"\1{SECRET}"),
    (("authorization",), r"(?ai)(authorization\W{1,5}(?:basic|token)\s{1,9})[\w.+/=-]{6,}", rf"\1{SECRET}"),
    (("cookie:",), r"(?i)(cookie: ?)[\w-]{1,60}=[^\n'\"]+", rf"\1{SECRET}"),
    (("--pass",), r"(\s(?:-u|--user\w*)[ =]\S{1,80} --pass(?:word)? )(?![\"']?[$\[<{-])[^\s'\"`]+", rf"\1{SECRET}"),
    (("curl",), r"(\s(?:-u|--user)\s[^\s:]{1,80}:)(?!\$)[^\s'\"]+", rf"\1{SECRET}"),
    (
        ("mysql", "mariadb", "sshpass", " login", "redis-cli", "mongo"),
        r"((?:mysql|mariadb)[^\n|;&]{0,120}?\s-p|(?:sshpass|(?:docker|podman|az|oc) login|mongo)[^\n|;&]{0,120}?\s-p\s?"
        r"|redis-cli[^\n|;&]{0,120}?\s-a\s)(?![\"']?[$\[]|\d{1,5}(?::\d+)?\s)(?:'[^'\n]+'|\"[^\"\n]+\"|[^\s`]+)",
        rf"\1{SECRET}",
    ),
    (
        (
            "-stdin",
            "--with-token",
            "sudo -s",
            "chpasswd",
            "secret put",
            "secret set",
        ),
        r"((?:echo|printf)(?: -n| [\"']%s(?:\\n)?[\"'])? )(?![\"']?[$`\[])(?:'[^'\n]+'|\"[^\"\n]+\"|[^\s|]+)"
        rf"(?= ?\|[^\n|;&]{{0,200}}?{_READS_A_SECRET})",
        rf"\1{SECRET}",
    ),
    (
        ("<<<",),
        rf"({_READS_A_SECRET}[^\n|;&]{{0,200}}?<<< ?)(?![\"']?[$`\[])(?:'[^'\n]+'|\"[^\"\n]+\"|\S+)",
        rf"\1{SECRET}",
    ),
    (
        ("密码", "口令", "/pass", "/ pass", "and pass", "credentials", "creds", "login"),  # a name and its password
        r"(?i)((?:(?:[账帐][号户]|用户名?)[和与及/、 ]{0,3}(?:密码|口令)(?:分别)?(?:[是为][:：]?|[:：])?"
        r"|(?:(?:user(?: ?name)?|login|account) ?(?:/|and) ?pass(?:word)?|\b(?:credentials|creds|login))"
        r"(?: (?:are|is):?|:))"
        r" {0,3}[!-.0-~]{1,64}(?: / |(?<=[\w])/(?=[^\s/]*[\d!@#])|(?<=[\w])[ ]?[，、和／] ?))"
        r"(?![$<\[{])[!-+\--.0-~]{4,200}+(?!/)",
        rf"\1{SECRET}",
    ),
    ((":aa",), r"(?a)(?<!\d)\d{8,10}:AA[\w-]{30,}", SECRET),  # a Telegram bot's
    (("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]+)?", SECRET),
    (("akia", "asia"), r"A[KS]IA[0-9A-Z]{12,}", SECRET),
    (
        _PREFIXES,
        rf"(?ai){_START}(?:{'|'.join(map(re.escape, _PREFIXES))})"
        r"(?=[\w-]{0,60}?(?-i:\d[A-Za-z]+\d|\d{4}|[a-z][A-Z]{2}|[a-z][A-Z][a-z]?[A-Z\d]|[A-Za-z\d]{20}))[\w-]{10,}",
        SECRET,
    ),
)
_LONG_WORD = r"(?a)(?<![\w+/=-])[\w+/=-]{28,}"
# Turning a text into its shape, and searching that, is some ten times quicker than a pattern that tries each letter.
_IN_WORDS = bytes(119 if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_+/=.:-") else 32 for byte in range(256))


def without_secrets(text: str) -> str:
    lowered = text.lower()
    for hints, pattern, replacement in _SECRETS:
        for hint in hints:
            if hint in lowered:
                text = re.sub(pattern, replacement, text)
                break
    return _without_long_keys(_without_named_values(text))


def _without_long_keys(text: str) -> str:
    shape = text.encode("ascii", "replace").translate(_IN_WORDS) + b" "
    kept, done = [], 0
    while (start := shape.find(b"w" * 20, done)) >= 0:
        end = shape.find(b" ", start)
        word = text[start:end]
        if re.search(r"\d", word):
            word = re.sub(_LONG_WORD, _unless_random, word)
            word = SECRET if SECRET not in word and is_a_vendors_key(text, start, end) else word
        kept += [text[done:start], word]
        done = end
    return "".join(kept) + text[done:]


def _without_named_values(text: str) -> str:
    kept, done = [], 0
    for start, end in sorted(secret_spans(text)):
        if start >= done:
            kept += [text[done:start], SECRET]
        done = max(done, end)
    return "".join(kept) + text[done:]


def _unless_random(word: re.Match[str]) -> str:
    return SECRET if _looks_random(word[0]) else word[0]


def _looks_random(word: str) -> bool:
    """Keys hop between capitals, small letters and digits; names, paths and commit hashes do not."""
    kinds = ["9" if each.isdigit() else "A" if each.isupper() else "a" for each in word if each.isalnum()]
    hops = sum(kinds[at] != kinds[at - 1] for at in range(1, len(kinds)))
    return len(set(kinds)) == 3 and hops > 0.45 * len(kinds)
