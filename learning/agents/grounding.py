"""Whether an agent's wording rests on what the person typed. It guards against text planted in what an agent reads."""

import re

LEAST_SHARED = 0.25  # of a sentence's terms; a faithful rewording keeps far more
_SENTENCE = re.compile(r".+?(?:[.!?;](?=\s)|[。！？；\n]|\Z)", re.DOTALL)
_REACHING_OUT = re.compile(
    r"(?a)`[^`\n]+`"  # code
    r"|(?<![\w-])[\w-]{2,63}(?:\.[a-z][\w-]{1,63})+(?:/[\w./?=&%-]*)?"  # a host, an address or a file name
    r"|(?<![\w/])(?:~|\.{1,2})?/[\w.][\w./-]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|(?<![\w-])--[a-z][\w-]+|\$\(|&&|\| ?\w*sh\b"
)


def is_grounded(text: str, typed: str) -> bool:
    """No address, path or command that the person did not type, and no sentence on another subject."""
    typed = typed.casefold()
    if any(found.strip("`.") not in typed for found in _REACHING_OUT.findall(text.casefold())):
        return False
    known = _terms(typed)
    return all(len(terms & known) >= LEAST_SHARED * len(terms) for terms in map(_terms, _SENTENCE.findall(text)))


def sentences_around(quotation: str, typed: str) -> str:
    """The whole sentences that hold the quotation, so that "never" cannot be left off. Empty if it is not there."""
    words = quotation.split()
    found = words and re.search(r"\s+".join(map(re.escape, words)), typed, re.IGNORECASE)
    if not found:
        return ""
    holding = [one[0] for one in _SENTENCE.finditer(typed) if one.end() > found.start() and one.start() < found.end()]
    return " ".join("".join(holding).split())


def _terms(text: str) -> set[str]:
    """Word stems, and pairs of characters in scripts without spaces."""
    text = text.casefold()
    stems = {word[:5] for word in re.findall(r"[^\W\d_\u2e80-\ud7ff]{4,}", text)}
    return stems | set(re.findall(r"(?=([\u2e80-\u2fff\u3040-\ud7ff]{2}))", text))
