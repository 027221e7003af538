"""The one way in. All that is overheard passes `redact` before it is stored or sent, in hooks too.

What a person writes to be a rule is not overheard: it is kept exactly, and only `secrets_masked` looks at it.
"""

import re

from learning.capture.keys import without_secrets
from learning.capture.private import without_private_talk
from smlearn_base.text import storable

PERSONAL = "[personal]"
_MARKS = r"\[(?:secret|personal|private|forgotten)\]"
# The fields of a record that are left as they are. One that is not listed is redacted, so a new field is safe.
_IDS = frozenset(("id", "ts", "at", "session", "mrule", "skill", "home", "type", "sub", "apr", "src", "disp", "rule"))

_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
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


def redact(text: str, *, broad_trades: bool = False, code: bool = False) -> str:
    """The text with `[secret]`, `[personal]` and `[private]` for what must not be kept. Twice is the same as once.

    `broad_trades` is the profile's. `code` is for a command or a file's lines: what is cut out ends with its
    quotation marks, so that the commands stay, and a bare run of digits is taken for an id.
    """
    text = secrets_masked(text)
    if "@" in text:
        text = re.sub(_EMAIL, PERSONAL, text)
    if b"0000000" in text.encode("ascii", "replace").translate(_DIGITS, b" -.()") or "号" in text or "账户" in text:
        text = _without_numbers(text, code=code)
    return without_private_talk(text, broad_trades=broad_trades, code=code)


def redact_fields(record: dict, *, broad_trades: bool = False) -> dict:
    """`redact` for every text of an event, a message or any other flat record."""
    is_written = record.get("src") == "mentor"

    def cleaned(name: str, text: str) -> str:
        if name == "target":
            return redact_name(text)
        if is_written and name in ("raw", "norm", "intent"):
            return secrets_masked(text)
        return redact(text, broad_trades=broad_trades and name != "section")

    return {
        name: cleaned(name, value) if value and name not in _IDS and isinstance(value, str) else value
        for name, value in record.items()
    }


def redact_name(name: str) -> str:
    """`redact` for a target. A few digits of a digest keep two redacted targets apart, and are too few to undo."""
    if (redacted := redact(name := storable(name))) == name:
        return name
    from zlib import crc32

    return f"{redacted} {crc32(name.encode(errors='replace')) % 1000}"


def secrets_masked(text: str) -> str:
    """For written text. Addresses and numbers stay: a person who writes one into a rule means it to be there."""
    return without_secrets(storable(text))


def says_nothing(text: str) -> bool:
    """Whether redaction has left no word of it."""
    return "[" in text and not re.search(r"\w", re.sub(_MARKS, "", text))


def alike_but_for_redaction(one: str, other: str) -> bool:
    """Whether two texts may be one that was redacted differently, as another release may have done."""
    heads = [re.split(_MARKS, text)[0] for text in (one, other)]
    return one == other or any(
        head != text and rest.startswith(head)
        for head, text, rest in zip(heads, (one, other), heads[::-1], strict=True)
    )


def _without_numbers(text: str, *, code: bool) -> str:
    text = re.sub(_NUMBERS, lambda number: number[0] if code and number[0].isdigit() else PERSONAL, text)
    return re.sub(_LABELLED_NUMBER, rf"\1{PERSONAL}", text)
