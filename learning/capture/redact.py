"""Takes secrets and personal data out of a text that was overheard, and finds secrets in one that was written.

The prompt hook imports this, so it needs the standard library alone, and a pattern is compiled only when the text
holds one of its hints. Every pattern is bounded or anchored, so that the time grows with the length alone.
"""

import re

from learning.capture.named_values import HINTS, secret_spans
from learning.capture.private import without_private_talk

SECRET = "[secret]"
PERSONAL = "[personal]"
FREE_TEXT = ("raw", "norm", "intent", "note", "section", "task", "scene", "target")  # of an event's ledger fields

_START = r"(?<![A-Za-z0-9_])"
_PREFIXES = (
    *("sk-", "sk_", "rk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xoxa-", "xoxb-", "xoxp-"),
    *("xapp-", "hf_", "npm_", "pypi-", "whsec_", "gsk_", "xai-", "shpat_", "dop_v1_", "ya29.", "aiza", "ltai"),
)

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
    (("curl",), r"(\s(?:-u|--user)\s[^\s:]{1,80}:)(?!\$)[^\s'\"]+", rf"\1{SECRET}"),
    (
        ("mysql", "mariadb", "sshpass", " login", "redis-cli", "mongo"),
        r"((?:mysql|mariadb)[^\n|;&]{0,120}?\s-p|(?:sshpass|(?:docker|podman|az|oc) login|mongo)[^\n|;&]{0,120}?\s-p\s?"
        r"|redis-cli[^\n|;&]{0,120}?\s-a\s)(?![\"']?[$\[]|\d{1,5}(?::\d+)?\s)(?:'[^'\n]+'|\"[^\"\n]+\"|[^\s`]+)",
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
_EMAIL = r"(?a)(?<![\w.+-])(?!git@)[\w.+-]{1,64}@(?!\dx\.)(?:[\w-]{1,63}\.){1,6}[A-Za-z]{2,24}\b"
_NUMBERS = (
    r"(?a)(?<![\w.+])(?<![\w.]-)(?:"
    r"[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"  # a Chinese identity card
    r"|(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}-\d{7,8}"  # Chinese telephones
    r"|\+\d{1,3}[ -]?\(?\d{1,4}\)?(?:[ -]?\d){6,10}"
    r"|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"
    r"|\d{3}-\d\d-\d{4}"  # a social security number
    r"|[3-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{1,3})?|[3-6]\d{14,18}"  # payment cards
    r"|[A-Z]{2}\d\d(?: ?[A-Z\d]{4})(?: ?\d{4}){2,6}(?: ?\d{1,3})?"  # an IBAN
    r")(?![\w-]|\.\d)"
)
_LABELLED_NUMBER = (
    r"(?ai)((?:[账帐卡证]号|账户|身份证|护照号?|手机号?|电话|微信号?"
    r"|qq|\b(?:passport|phone|mobile|account (?:number|no)))"
    r"(?:码| number| is|[是为:：.# ]){0,4})[a-z_]{0,12}\d[\d -]{4,24}\d"
)


def redact(text: str) -> str:
    """The text with `[secret]` and `[personal]` in place of what must not be stored. Twice is the same as once."""
    text = without_secrets(text)
    if "@" in text:
        text = re.sub(_EMAIL, PERSONAL, text)
    if sum(map(text.count, "0123456789")) >= 6:
        text = re.sub(_NUMBERS, PERSONAL, text)
        text = re.sub(_LABELLED_NUMBER, rf"\1{PERSONAL}", text)
    return text


def redact_typed(text: str, *, broad_trades: bool = True) -> str:
    """`redact` for a turn of a conversation, which also loses its sentences about trades and private life."""
    return without_private_talk(redact(text), broad_trades=broad_trades)


def redact_code(text: str) -> str:
    """For a command or a file's lines, whose long numbers are nobody's telephone."""
    text = without_secrets(text.replace("\0", "").encode(errors="replace").decode())
    return re.sub(_EMAIL, PERSONAL, text) if "@" in text else text


def redact_name(name: str) -> str:
    """`redact` for a target. A few digits of a digest keep two redacted targets apart, and are too few to undo."""
    if (redacted := redact(name)) == name:
        return name
    from zlib import crc32

    return f"{redacted} {crc32(name.encode(errors='replace')) % 1000}"


def event_redacted(event: dict) -> dict:
    """A mentor's item was written to be a rule, so its addresses and numbers are meant."""
    special: dict = {"target": redact_name}
    if event.get("src") == "mentor":
        special |= dict.fromkeys(("raw", "norm", "intent"), without_secrets)
    return event | {name: special.get(name, redact)(event[name]) for name in FREE_TEXT if name in event}


def alike_but_for_redaction(one: str, other: str) -> bool:
    """Whether two texts may be one that was redacted differently, as another release may have done."""
    heads = [re.split(r"\[(?:secret|personal|private)\]", text)[0] for text in (one, other)]
    return one == other or any(
        head != text and rest.startswith(head)
        for head, text, rest in zip(heads, (one, other), heads[::-1], strict=True)
    )


def without_secrets(text: str) -> str:
    """Addresses and numbers stay: a person who writes one into a rule means it to be there."""
    lowered = text.lower()
    for hints, pattern, replacement in _SECRETS:
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, replacement, text)
    if any(hint in lowered for hint in HINTS):
        text = _without_named_values(text)
    if max(map(len, text.split()), default=0) >= 28:
        text = re.sub(_LONG_WORD, lambda word: SECRET if _looks_random(word[0]) else word[0], text)
    return text


def _without_named_values(text: str) -> str:
    kept, done = [], 0
    for start, end in sorted(secret_spans(text)):
        if start >= done:
            kept += [text[done:start], SECRET]
        done = max(done, end)
    return "".join(kept) + text[done:]


def _looks_random(word: str) -> bool:
    """Keys hop between capitals, small letters and digits; names, paths and commit hashes do not."""
    kinds = ["9" if each.isdigit() else "A" if each.isupper() else "a" for each in word if each.isalnum()]
    hops = sum(kinds[at] != kinds[at - 1] for at in range(1, len(kinds)))
    return len(set(kinds)) == 3 and hops > 0.45 * len(kinds)
