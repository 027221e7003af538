"""Which rules a few words stand for."""

import math
import re

_HAN = "\u3400-\u9fff"
_EMPTY = frozenset(
    "a an the to of for in on at with and or as my our your it its that this is are be we i you".split()  # noqa: SIM905
)


def best_matches(words: str, texts: dict[str, str]) -> tuple[list[str], bool]:
    """The ids whose text holds all the words, and True. Else those that hold half or more, the closest first."""
    stems, runs = _stems(words) - _EMPTY, re.findall(f"[{_HAN}]+", words.replace("的", " "))
    shares = {code: _share(stems, runs, text) for code, text in texts.items()} if stems or runs else {}
    if whole := [code for code, share in shares.items() if share == 1]:
        return whole, True
    return sorted((code for code, share in shares.items() if share >= 0.5), key=lambda code: -shares[code]), False


def _share(stems: set[str], runs: list[str], text: str) -> float:
    """Chinese has no spaces, so a character is found when it stands in the text beside one of its neighbours."""
    held = _stems(text)
    found = [float(stem in held) for stem in stems]
    for run in runs:
        pairs = [(run[max(0, at - 1) : at + 1] if at else "", run[at : at + 2]) for at in range(len(run))]
        hits = [any(len(pair) == min(2, len(run)) and pair in text for pair in both) for both in pairs]
        share = 1.0 if 5 * sum(hits) >= 4 * len(run) else sum(hits) / len(run)  # a word between two may be left out
        found += [share] * math.ceil(len(run) / 2)  # about two characters make a word
    return sum(found) / len(found)


def _stems(text: str) -> set[str]:
    """So that "pushes" finds "push", and "committing" finds "commits"."""
    words = re.findall(rf"[^\W_{_HAN}]+", text.casefold())
    cut = (word if word in _EMPTY else re.sub(r"(?<=\w\w)(?:ies|ing|ed|es|s|y|e)$", "", word) for word in words)
    return {re.sub(r"([a-z])\1+$", r"\1", stem) for stem in cut}
