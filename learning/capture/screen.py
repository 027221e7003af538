"""The offline screen: a cautious guess, from wording alone, at whether a message would guide the agent elsewhere."""

import re
import unicodedata
from dataclasses import dataclass

from learning.capture import cues
from learning.capture.exclusions import is_excluded, own_words
from learning.capture.keys import SECRET
from learning.capture.private import PRIVATE
from learning.capture.redact import PERSONAL
from learning.capture.standing import is_standing
from learning.capture.typed import words_after_command
from learning.engine.facts import GENERAL_HOME
from learning.profiles.schema import Profile

RAW_LATIN, RAW_WIDE = 160, 50
LONGEST_OWN_WORDS = 1_200  # a longer message is taken for a pasted document, of which only the two ends are read
LONGEST_SENTENCE = 400
SHORTEST_OPEN_QUESTION = 36  # in Latin characters; about 11 Chinese ones
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+|\n")
_QUOTED = re.compile(r"\"[^\"]{12,400}\"|“[^“”]{8,400}”|「[^「」]{8,400}」")
_PASSAGE = re.compile(r"\"(?=\w)[^\"]{0,600}[.!?] [^\"]{0,600}(?:\"|$)|“[^“”]{0,600}[。.!！？][^“”]{1,600}”")
# Someone else's words, by their label: what follows is not read. A judge still may, to find a demand after them.
_PASSED_ON = re.compile(
    r"(?:^|(?<=\n))(?:[【\[(（](?:转[发载]?|摘[录要]|引用|fwd|quote)[】\])）]|(?:转[发载自]|摘自|原文|fwd?)[:： ]"
    r"|(?:from|per|according to) (?:an?|the) [\w ]{2,30}:)|(?:\bq|问)\d?[:：](?=.{0,400}(?:\ba|答)\d?[:：])",
    re.IGNORECASE | re.DOTALL,
)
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
    typed = [
        (kind, sentence)
        for sentence in _sentences(words_after_command(text) or text)
        if (kind := _type_of(_plain(sentence)))
    ]
    if not typed:
        return None
    kind = min((kind for kind, _ in typed), key=_BY_PRECEDENCE.index)
    sentences = [sentence for each, sentence in typed if each == kind]
    raw = _key_sentences([each for each in sentences if _says_something(each)] or sentences)
    plain = _plain(raw)
    homes = [skill for skill, cue in cues.ABOUT.items() if skill in profile.skills and cue(plain)]
    return Finding(
        type=kind,
        raw=raw,
        home=homes[0] if len(homes) == 1 else GENERAL_HOME,
        sub=next((sub for sub, cue in cues.CORRECTED.items() if cue(plain)), "other") if kind == "correction" else "",
        apr=("strong" if cues.KEEP_IT_UP(_plain(text)) else "weak") if kind == "approval" else "",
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
    own = _PASSAGE.sub("…", _PASSED_ON.split(own_words(text), maxsplit=1)[0])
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
    return _QUOTED.sub('""', sentence.lower().replace("’", "'").replace("—", ", ").replace("–", ", "))


def _type_of(plain: str) -> str | None:
    if cues.APPROVAL(plain) and not (cues.RESERVATION(plain) or cues.BAN(plain)):
        return "approval"
    standing = is_standing(plain)
    if not standing and cues.LOOK_ALIKE(plain):
        return None
    if cues.REDIRECT(plain):
        return "redirect"
    if standing or cues.HABIT(plain):
        return "correction"
    if cues.THIS_ONCE(plain):
        return None
    if cues.BAN(plain) or cues.OTHER_WAY(plain) or cues.COMPLAINT(plain):
        return "correction"
    if not cues.QUESTION_FORM(plain) and cues.FINDS_FAULT(plain) and not _is_passing(plain):
        return "correction"
    return _type_of_question(plain)


def _is_passing(plain: str) -> bool:
    return cues.ORDER(plain) or cues.SMALL_TALK(plain) or cues.LOOK_UP(plain)


def _is_open_question(plain: str) -> bool:
    if cues.REASONING(plain) or (cues.ASKS(plain) and cues.RESEARCH(plain) and not cues.ORDER(plain)):
        return True
    is_long = _length(plain) >= SHORTEST_OPEN_QUESTION
    return is_long and cues.QUESTION_FORM(plain) and not (cues.CLOSED(plain) or _is_passing(plain))


def _type_of_question(plain: str) -> str | None:
    if cues.PRESSES_ON(plain):
        kind = "follow-up"
    elif cues.PRACTICE(plain) or _is_open_question(plain):
        kind = "follow-up" if cues.CONTINUES(plain) else "question"
    else:
        return None
    return None if cues.LOOK_UP(plain) else kind


def _says_something(sentence: str) -> bool:
    return len(re.sub(r"\W", "", cues.EMPTY_WORDS.removed_from(_plain(sentence)))) >= 2


def _key_sentences(sentences: list[str]) -> str:
    """The first, and the next too if there is room: "Don't use pip. Use uv instead." is one demand."""
    both = ("" if sentences[0].endswith(("。", "！", "？", "；")) else " ").join(sentences[:2])
    return both if _length(both) <= RAW_LATIN else clipped(sentences[0])
