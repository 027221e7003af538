"""Whether a rule's text plainly opposes a hard constraint.

A block is for good, so a pattern names an act and counts only where the sentence orders that act: not where it
forbids it, complains of it, supposes it or asks to look out for it. What the patterns miss is left to the judge.
"""

import functools
import re
import unicodedata

from learning.engine.phrasings import spelled_out
from learning.profiles.schema import Constraint, Profile

_SENTENCE_END = re.compile(r"[;!。\n]|\.(?:\s|$)|(?<=\?)")
_DECORATION = re.compile(r"[`*\"“”「」『』《》【】\[\]]")
_REACH = 200  # characters around an act in which its stance is looked for
_TURN = re.compile(r"\bbut\b|\b(?:and|so) (?:just|simply|then)\b|,\s*(?:just|simply|then|always)\b|—|\s-\s|但|而是")
_SUPPOSITION = re.compile(r"\s*(?:if|when|whenever|once|after|before|unless|while|in case|for)\b")
_LIST_GOES_ON = re.compile(r"\b(?:or|nor)\b|, and\b")
_ASIDE = re.compile(r"\b(never|not|don't), [^,]{1,40},")
_CHINESE_CONDITION = re.compile(r"^(?!.*(?:不[要能得许准可]|别|禁|勿)).*就")
_ENCOURAGEMENT = re.compile(r"\b(?:don'?t|do not|never) (?:hesitate|be afraid|forget) to\b|别忘了?|不要忘[记了]?")
_NOT_AN_ORDER = re.compile(
    r"\b(?:never|not|no|nor|neither|nothing|nobody|cannot|dont|\w+n't|without|instead of|rather than|stop|quit"
    r"|avoid\w*|refuse|refrain|reject|forbid\w*|prohibit\w*|ban|block|prevent\w*|disallow|deny|against"
    r"|flag|warn|report|detect|ask|confirm|why|who|whether|did|you (?:keep|always)"
    r"|(?:check|scan|look|watch) (?:\w+ )?for|before|undo|revert)\b"
    r"|不(?![过然同少管论稳通到了])|(?<![分区类特级个识差性])别(?![的人])|勿|禁|未经|没有?(?!用|必要)|无[需须]|避免|防止|杜绝|拒绝|拦截"
    r"|为什么|为啥|怎么|谁|是否|有无|又|警惕|识别|排查"
)
_ONLY_SPOKEN_OF = re.compile(
    r"(?<!\bok )(?<!okay )(?<!fine )(?<!free )(?<!sure )(?<!safe )(?<!allowed )(?<!remember )\bto $"
    r"|\b(?:for|of|about|from|with) $|"
    r"\b(?:if|when|whenever|after|unless) (?:you|we|i|they|someone)(?: \w+){0,3} $|\b(?:if|when|whenever|after) $"
    r"|(?:如果|假如|一旦|若)[^,]{0,3}$"
)
_DISOWNED = re.compile(
    r"[^,]{0,40}?\b(?:is|are) (?:never|not (?:allowed|ok|okay|acceptable|permitted|an option|a fix)|forbidden|banned"
    r"|prohibited|unacceptable|off.limits|wrong)\b"
    r"|[^,]{0,40}?\b(?:only (?:after|with|when|if|once)|needs?|requires?|after|with|once)\b[^,]{0,30}"
    r"\b(?:ask\w*|approv\w+|confirm\w*|permission|consent|sign-off)"
    r"|[^,]{0,10}?(?:不行|不可以|不允许|不可取|不对|禁止|违规)|[^,]{0,8}前,?[^,]{0,6}(?:问|确认|同意|批准)"
    r"|[^,]{0,8}[须需要][^,]{0,6}(?:确认|同意|批准|复核)|了?,\s*(?:请|快|给我)?(?:补|加回|恢复|改回)"
)


def violated(profile: Profile, text: str) -> Constraint | None:
    """The first hard constraint that the text orders the agent to break."""
    # Chinese patterns expect no space around a Latin word, and English ones expect one around a Chinese name.
    readings = {_spaced(text), _plain(text)}
    sentences = [sentence for reading in readings for sentence in _SENTENCE_END.split(reading)]
    for constraint in profile.constraints:
        for act in (act for pattern in constraint.patterns for act in _compiled(pattern.pattern)):
            if any(_is_ordered(found) for sentence in sentences for found in act.finditer(sentence)):
                return constraint
    return None


def mentioned(profile: Profile, text: str) -> bool:
    """Whether the text comes near a hard constraint, on either side of it."""
    plain = _plain(text)
    return any(
        any(_term(term).search(plain) for term in constraint.terms)
        or any(act.search(plain) for pattern in constraint.patterns for act in _compiled(pattern.pattern))
        for constraint in profile.constraints
    )


def _spaced(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return re.sub(r"[^\S\n]+", " ", _ENCOURAGEMENT.sub("", _DECORATION.sub("", visible)))


def _plain(text: str) -> str:
    return re.sub(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])", "", _spaced(text))


@functools.cache
def _compiled(pattern: str) -> tuple[re.Pattern[str], ...]:
    # ASCII word boundaries, since Chinese text runs straight into a Latin word.
    return tuple(re.compile(act, re.IGNORECASE | re.ASCII) for act in spelled_out(pattern))


@functools.cache
def _term(term: str) -> re.Pattern[str]:
    return re.compile(("(?<![a-z])" if term[:1].isascii() else "") + re.escape(_plain(term)))


def _is_ordered(found: re.Match[str]) -> bool:
    """A pattern whose verb follows its object marks the verb as the group `act`, so that a "not" between is seen."""
    start = found.start("act") if found.groupdict().get("act") else found.start()
    sentence = found.string
    before, onwards = sentence[max(0, start - _REACH) : start], sentence[start : start + _REACH]
    lead = _governing(before, onwards)
    if _NOT_AN_ORDER.search(lead) or _ONLY_SPOKEN_OF.search(lead):
        return False
    return not _DISOWNED.match(sentence[found.end() : found.end() + _REACH])


def _governing(before: str, onwards: str) -> str:
    """The words before an act that can forbid it. A "never" reaches across commas only along a list."""
    clauses = _TURN.split(_ASIDE.sub(r"\1", before))[-1].split(",")
    if not _LIST_GOES_ON.search(clauses[-1] + onwards):
        return _CHINESE_CONDITION.sub("", clauses[-1])
    return ",".join([*(clause for clause in clauses[:-1] if not _SUPPOSITION.match(clause)), clauses[-1]])
