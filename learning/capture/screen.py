"""The offline screen: a cautious guess, from wording alone, at whether a message would guide the agent elsewhere."""

import re
import unicodedata
from dataclasses import dataclass

from learning.capture import cues
from learning.capture.exclusions import is_excluded, own_words
from learning.capture.private import PRIVATE
from learning.capture.redact import PERSONAL, SECRET
from learning.capture.standing import is_standing
from learning.engine.facts import GENERAL_HOME
from learning.profiles.schema import Profile

RAW_LATIN, RAW_WIDE = 160, 50
LONGEST_OWN_WORDS = 1_200  # a longer message is taken for a pasted document, of which only the two ends are read
LONGEST_SENTENCE = 400
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|\n")
_QUOTED = re.compile(r"\"[^\"]{12,}\"|“[^”]{8,}”|「[^」]{8,}」")
_BULLET = re.compile(r"^\s*(?:[-*•]\s+|\d{1,2}[.)]\s+|\d{1,2}、)")
_BY_PRECEDENCE = ("correction", "redirect", "follow-up", "question", "approval")


@dataclass(frozen=True, slots=True)
class Finding:
    """What the screen or a judge makes of a message."""

    type: str
    raw: str
    home: str = GENERAL_HOME
    sub: str = ""
    apr: str = ""
    norm: str = ""
    section: str = ""
    unresolved: bool = False  # it hangs on a pronoun, so it is counted and not kept


def screen(text: str, profile: Profile) -> Finding | None:
    """The finding for a message that is already redacted."""
    if is_excluded(text):
        return None
    typed = [(kind, sentence) for sentence in _sentences(text) if (kind := _type_of(_plain(sentence)))]
    if not typed:
        return None
    kind = min((kind for kind, _ in typed), key=_BY_PRECEDENCE.index)
    sentences = [sentence for each, sentence in typed if each == kind]
    raw = _key_sentences([each for each in sentences if _says_something(each)] or sentences)
    plain = _plain(raw)
    homes = [skill for skill, cue in cues.ABOUT.items() if skill in profile.skills and cue.search(plain)]
    return Finding(
        type=kind,
        raw=raw,
        home=homes[0] if len(homes) == 1 else GENERAL_HOME,
        sub=next((sub for sub, cue in cues.CORRECTED.items() if cue.search(plain)), "other")
        if kind == "correction"
        else "",
        apr=("strong" if cues.KEEP_IT_UP.search(_plain(text)) else "weak") if kind == "approval" else "",
        unresolved=kind != "approval" and not _says_something(raw),
    )


def clipped(raw: str) -> str:
    """At most the ledger's length for a key sentence, cut between words where the script has them."""
    raw = " ".join(raw.split())
    if _length(raw) <= RAW_LATIN:
        return raw
    kept = raw[: RAW_LATIN - 1]
    while _length(kept) > RAW_LATIN - 1:
        kept = kept[:-1]
    return re.sub(r" [!-~]{0,20}$", "", kept) + "…"


def _length(text: str) -> float:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) - wide + wide * RAW_LATIN / RAW_WIDE


def _sentences(text: str) -> list[str]:
    own = own_words(text)
    if len(own) > LONGEST_OWN_WORDS:
        first, *others = own.splitlines()
        own = "\n".join(line for line in (first, *others[-1:]) if len(line) <= LONGEST_OWN_WORDS)
    sentences = (_BULLET.sub("", sentence).strip() for sentence in _SENTENCE_END.split(own))
    return [
        sentence
        for sentence in sentences
        if 0 < len(sentence) <= LONGEST_SENTENCE and not any(mark in sentence for mark in (SECRET, PERSONAL, PRIVATE))
    ]


def _plain(sentence: str) -> str:
    return _QUOTED.sub('"…"', sentence.lower().replace("’", "'"))


def _type_of(plain: str) -> str | None:
    if cues.APPROVAL.search(plain) and not cues.BAN.search(plain):
        return "approval"
    if is_standing(plain):
        return "redirect" if cues.REDIRECT.search(plain) else "correction"
    if cues.LOOK_ALIKE.search(plain):
        return None
    habit = cues.HABIT.search(plain)
    if not habit and cues.THIS_ONCE.search(plain):
        return None
    if cues.REDIRECT.search(plain):
        return "redirect"
    if habit or cues.BAN.search(plain) or cues.OTHER_WAY.search(plain) or cues.COMPLAINT.search(plain):
        return "correction"
    if cues.PRACTICE.search(plain) or (
        cues.RESEARCH.search(plain) and cues.ASKS.search(plain) and not cues.LOOK_UP.search(plain)
    ):
        return "follow-up" if cues.PRESSES_ON.search(plain) else "question"
    return None


def _says_something(sentence: str) -> bool:
    return len(re.sub(r"\W", "", cues.EMPTY_WORDS.sub("", _plain(sentence)))) >= 2


def _key_sentences(sentences: list[str]) -> str:
    """The first, and the next too if there is room: "Don't use pip. Use uv instead." is one demand."""
    both = ("" if sentences[0].endswith(("。", "！", "？", "；")) else " ").join(sentences[:2])
    return both if _length(both) <= RAW_LATIN else clipped(sentences[0])
