"""Finds the values that a text marks as secret by a word beside them, such as `password`, `token` or 密码.

The closer the word is tied to a value, the less the value itself has to look like a secret: `password=swordfish`
gives one, while three words from "log in" only something like `Tulip#2291` does. The prompt hook imports this.
"""

import re
from collections.abc import Iterator

HINTS = (
    *("pass", "pw", "secret", "token", "cred", "key", "pin", "otp", "cvv", " code", "login", "log in", "sign in"),
    *("auth", "api(", "密", "口令", "钥", "令牌", "码", "凭证", "登录", "账号", "帐号", "パスワード"),
)
_NAME = (
    r"(?i)(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])pwd?(?![a-z])|_pass(?![a-z])|密码(?:短语)?|口令|パスワード)"
    r"|(?P<code>验证码|授权码|(?<![a-z])(?:pin|otp|cvv|(?:recovery|backup|verification|2fa|security) code)(?![a-z]))"
    r"|(?P<key>(?!(?<=\[)secret\])secret(?:[ _-]?key)?|token|cred(?:ential)?s?(?![a-z])|[密秘私]钥|令牌|凭证|_key"
    r"|(?<![a-z])pass(?= ?[:=]| is )"
    r"|(?:api|app|access|auth|private|license|account|signing|encryption|master)[ _-]?key)"
    r"|(?<![a-z])(?:key|log ?in|sign in|auth)(?![a-z])|api(?=\()|登录|[账帐]号"
)
# `secret_name` and "the token limit" are about a secret, and hold none.
_ABOUT = (
    r"(?i)[s\d]?[ _-]?(?:name|id|type|field|file|path|ur[il]|len|min|max|count|limit|hash|polic|expir|ttl"
    r"|endpoint|header|label|prefix|format|reset|input|prompt|manager|bucket|usage|budget|izer"
    r"|长度|字段|格式|策略|数量|类型|框|桶)"
)
_TIE = (
    r"""(?i)(?:(?<=[a-z])\d)?(?:_[a-z\d]{1,12}){0,2}(?!(?<=[a-z\d])[a-z\d_])["'\]*`]{0,3}[ \t]{0,9}+"""
    r"(?:(?P<assigned>=>|:=|=(?!=)|>(?=[^\s<]{4,200}</)|\((?=[\"']\S+[\"']))"
    r"|(?P<said>->|[:：]|\|(?= )|(?:is(?: now)?|was|to|should be)\b:?|如下[:：]?|は"
    r"|[^\s!-~，。；！？]{0,6}?(?:[是为成]了?[:：]?|[:：])))?"
    r"(?(said)\*{0,2})(?(assigned)|(?:[ \t]{0,9}\r?\n)?)[ \t]{0,9}+"
)
_TIE_FROM_AFAR = (
    r"(?i) (?:for|of|on|to|in|at|here|there|i|we|you|has|got|was|is)\b(?: [^\s,.;]{1,30}(?:\.\w+)*){0,7}?"
    r"(?: (?:is(?: now)?|to|be):?|:)\s{1,9}+"
)
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "『": "』", "【": "】", "（": "）"}
_BARE = r"(?:(?!</|\\n)[!#-&(-_a-~]){1,2000}"
_WITHIN_REACH = 48  # characters on either side of the word, in its own sentence
_SENTENCE_BREAK = r"\n|[。；！？]|[.?] "

# What code and talk put where a value could stand: a variable, a path, an option, a placeholder, a dotted name.
_STAND_IN = (
    r"\$(?:[{(]|[A-Z_]+\d?$|[a-z_]+$)|[<{%(\[]|[.~]{0,2}/|\w+://|--?[a-z]|[*x.…_-]{3,}$|(?i:your)"
    r"|[A-Za-z_]+\d?(?:\??\.[A-Za-z_]+\d?)+!?$|[A-Z]+(?:_[A-Z]+\d?)+$|[a-z_-]+(?:/[a-z_.-]+)+$"
)
_CALL = r"(?a)(?:[A-Za-z]++|[a-z]\w*+|(?=\w*[._])[\w.]++)[(\[<](?:[^\n]{0,200}(?:[)\]>](?![\w$!#@])|,\r?\n)|\r?\n)"
_TERM = (
    r"(?i)(?:sha|md|aes|rsa|[hre]s|utf|base|argon|pbkdf|oauth|ed|x|pkcs|rfc|tls|http|ipv|u?int|float|uuid|[vsp])-?\d{1,5}"
    r"(?:id)?(?![a-z\d])|\d{1,4}-?(?:bits?|bytes?|chars?|digits?|[kmsdh]|ms|px)(?![a-z\d])|\d+(?:[.-]\d+){2}"
)
_PLAIN_WORDS = frozenset(
    "none null true false string bytes text password secret token wrong right empty blank never always only still "  # noqa: SIM905
    "weak strong long short fine good okay safe unsafe secure insecure valid invalid correct incorrect plaintext plain "
    "clear unknown known gone lost there here same different what where that this them mine yours ours private public "
    "hidden shown sent kept read unset present absent stale random unique default mandatory necessary unnecessary too "
    "easy hard simple complex also again below above somewhere elsewhere next last first value work bcrypt scrypt "
    "chosen given taken written forgotten broken stolen "
    "vault keychain readonly nothing anything something case-sensitive undefined".split()
)
_DESCRIBING = ("ed", "ing", "able", "ible", "ive", "ional", "less", "ful", "ous")
_CLAUSE_END = r"""["'`)]?(?:[ \t]*(?:[\r\n,.;!|，。；！]|$)| (?:and|but|so|for|if|on|now)\b)"""


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the values are, in no order. Spans may overlap."""
    for name in _names_in(text):
        if not _match(_ABOUT, text, name.end()):
            if span := name.lastgroup and _tied_value(text, name.end(), name.lastgroup):
                yield span
            elif name.lastgroup != "code":
                yield from _values_nearby(text, name)


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it is shown only the lines that hold a hint."""
    lowered, lines = text.replace("İ", "i").lower() + "\n", set()
    for hint in HINTS:
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            end = lowered.find("\n", at) + 1
            lines.add((lowered.rfind("\n", 0, at) + 1, end))
    return (name for start, end in lines for name in re.compile(_NAME).finditer(text, start, end))


def _match(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return re.compile(pattern).match(text, at)


def _tied_value(text: str, at: int, kind: str) -> tuple[int, int] | None:
    tie = _match(_TIE, text, at)
    how = "assigned" if tie and tie["assigned"] else "said" if tie and tie["said"] else ""
    if tie and (span := _value_at(text, tie.end(), kind, how)):
        return span
    afar = _match(_TIE_FROM_AFAR, text, at)
    return _value_at(text, afar.end(), kind, "said") if afar else None


def _value_at(text: str, start: int, kind: str, how: str) -> tuple[int, int] | None:
    closing = _QUOTES.get(text[start : start + 1], "")
    end = text.find(closing, start + 1, start + 202) if closing else -1
    if is_quoted := end > 0 and "\n" not in text[start:end]:
        start += 1
    elif bare := _match(_BARE, text, start := start + bool(closing)):
        if _match(_CALL, text, start):
            return None
        end = start + len(bare[0].rstrip(".,;:?)]}>*|\\"))
    else:
        return None
    value = text[start:end]
    if len(value) < 4 or re.match(_STAND_IN, value) or "[secret" in value:
        return None
    if not value.isascii():  # so it is quoted
        return (start, end) if how and kind == "password" and not re.search(_NAME, value) else None
    if re.fullmatch(r"[A-Za-z_ -]+", re.sub(_TERM, "", value) or "-"):
        is_spaced = text[start - 1].isspace()
        how = "said" if how and is_spaced and not is_quoted else how  # `token = other` assigns a variable
        stands_alone = how == "assigned" or is_quoted or bool(_match(_CLAUSE_END, text, end))
        is_secret = bool(how) and stands_alone and _words_are_secret(value, kind, how, is_quoted=is_quoted)
    elif value.isdigit():
        is_secret = len(value) > 9 or (kind != "key" and (bool(how) or len(value) > 5))
    elif kind == "code" or (how and kind == "password"):
        is_secret = bool(how)
    else:
        is_secret = len(value) >= 6 and any(map(str.isdigit, value)) and not re.fullmatch(r"[\d,._]+", value)
        is_secret = is_secret or (bool(how) and len(value) >= 20 and " " not in value)
    return (start, end) if is_secret else None


def _words_are_secret(value: str, kind: str, how: str, *, is_quoted: bool) -> bool:
    """`the password is swordfish` gives one; `the password is hashed` and `token=access_token` do not."""
    lowered = value.lower()
    if lowered in _PLAIN_WORDS or re.search(_TERM, value):
        return False
    if not is_quoted and ("_" in value or re.search("pass|pwd|secret|token|key", lowered)):
        return False
    if kind == "password":
        return how == "assigned" or is_quoted or not lowered.endswith(_DESCRIBING)
    if how == "assigned" or is_quoted:
        return len(value) >= 8 and "_" not in value
    return len(value) >= 16 and value.isalpha() and not lowered.endswith(_DESCRIBING)


def _values_nearby(text: str, name: re.Match[str]) -> Iterator[tuple[int, int]]:
    before = re.split(_SENTENCE_BREAK, text[max(0, name.start() - _WITHIN_REACH) : name.start()])[-1]
    after = re.split(_SENTENCE_BREAK, text[name.end() : name.end() + _WITHIN_REACH], maxsplit=1)[0]
    first, last = name.start() - len(before), name.end() + len(after)
    if not any(map(str.isdigit, text[first:last])):
        return
    for word in re.compile(r"(?a)(?<![\w!#$%&*@^+~.-])[\w!#$%&*@^+~.-]{8,}").finditer(text, first, last + 200):
        value = word[0].rstrip(".")
        lead = text[max(0, word.start() - 60) : word.start()]
        if word.start() >= last or re.search(r"\w/\S*/\S*$|://\S*$|\.\w+/\S*$", lead):  # part of a path or an address
            continue
        if _is_a_password(value) or (word.start() >= name.end() and _is_a_key(value, lead)):
            yield word.start(), word.start() + len(value)


def _is_a_password(word: str) -> bool:
    """Letters, digits and a sign that names, versions and addresses do not have there."""
    if re.search(r"@[\w^~-]+\.|@v\d+$|^[$@#%&*]|^[a-z-]+#\d{1,5}$|\*\*|__|%[\dA-F]{2}", word):
        return False
    return all(re.search(kind, word) for kind in (r"\d", "[A-Za-z]{2}", r"[!#$%&*@^].|[A-Z].*\d!$"))


def _is_a_key(word: str, lead: str) -> bool:
    if not re.fullmatch(r"[A-Za-z\d]{16,}", word) or re.search(r"(?i)commit|sha|hash|digest|id\b|提交", lead[-16:]):
        return False
    return len(re.findall(r"\d[A-Za-z]", word)) >= 3
