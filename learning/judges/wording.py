"""What can be read from a sentence without a model: its terms, its numbers, what it wants and what it refuses."""

import functools
import itertools
import re
import unicodedata
from dataclasses import dataclass

READ_CHARACTERS = 400

_FILLER = frozenset(
    """a an the this that these those it its i me my we us our you your they them their he she there here
    is are was were be been being am do does did doing done have has had having will would can could shall should may
    might must need needs want wants let lets like to of in on at for from with by as about into around over and or
    so if then than too also just really very quite still even ever again always please pls kindly thanks thank ok
    okay yes yeah yep sure well hi hey oh um hmm now maybe perhaps possible actually basically what how which who
    some any much many bit little lot kind sort thing things something anything else get got give tell say said told
    talk know think thinking see seeing look looking wonder wondering curious guess mean help understand able go going
    ahead continue proceed make use using way terms sense question follow up guys regarding""".split()  # noqa: SIM905
)
_FILLER_PHRASES = re.compile(
    r"\b(?:from now on|going forward|in (?:the )?future|every time|next time|(?:more|some|any) (?:colou?r|details?))\b"
    r"|\b(?:don['’]?t|do not|never) forget\b|(?:不要|别)(?:忘记?|漏掉?)"
    r"|['’](?:s|re|ve|ll|d|m)\b"
    r"|从现在起|从今以后|以后|今后|下次|每次|记得|麻烦|请问|帮我|给我|能不能|可不可以|是不是|有没有|要不要|怎么样|是多少"
    r"|是什么|一下|一点|这个|那个|这里|这边|这家|我们|你们|谢谢|继续|好的|还是|可以|看看|说说|讲讲"
    r"|(?<![申邀聘])请(?!求)|[的了吗呢吧啊呀嘛哦嗯哈啦把都也又再你我]"
)
_REMOVAL = re.compile(r"\b(?:remove|drop|delete|disable|hide|get rid of)\b|去掉|删掉|删除|拿掉|移除")
_REFUSAL = re.compile(
    r"\b(?:don['’]?t|(?:should|must)n['’]?t|never|not|no|without|stop|avoid|instead of|rather than"
    rf"|omit|skip|exclude|leave out)\b|{_REMOVAL.pattern}"
    r"|不需要|不要|不用|不必|不许|不准|不得|不是|无需|禁止|避免|省略|跳过"
    r"|不(?=[看写加放列做带])|(?<![分区类特级个识差性告])别(?![的人名])"
)
# These add nothing to what is asked for: "add a table" wants, and "don't add a table" refuses, the table.
_LIGHT_VERBS = re.compile(r"\b(?:add|adding|include|put|keep|show|write|writing)\b|加上|添加|保留|使用|[加写用放要]")
# A complaint tells what happened, not what is wanted: "no units again" does not refuse units.
_COMPLAINT = re.compile(r"^(?!.*(?:n['’]t|never|别|不要)).*(?:\bagain\b|又)")
_CLAUSE_END = re.compile(r"[,;:!?。、—]|\.(?:\s|$)|\s-\s|\bbut\b|但是|而是")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]+|[^\W_{_IDEOGRAPHS}]+[+#]*")
_UNSPACED = re.compile(f"[{_IDEOGRAPHS}]")

_NUMERALS = {
    word: str(value)
    for words in ("one two three four five six seven eight nine ten eleven twelve".split(), "一二三四五六七八九十")  # noqa: SIM905
    for value, word in enumerate(words, 1)
} | {"两": "2"}
_NUMBER = re.compile(
    rf"\d+(?:\.\d+)?|\b(?:{'|'.join(filter(str.isascii, _NUMERALS))})\b"
    r"|(?!一个)[一二两三四五六七八九十百千]+(?=[个年月周天日页行句段条字位家季倍档种张])"
)
_OPPOSITES = [
    tuple(re.compile(side if _UNSPACED.search(side) else rf"\b(?:{side})\b") for side in pair.split("/"))
    for pair in (
        "before/after",
        "first|top|start|beginning/last|bottom|end",
        "above/below",
        "more/less|fewer",
        "longer|expand/shorter|shorten",
        "increase|raise/decrease|reduce",
        "ascending/descending",
        "uppercase/lowercase",
        "最前|开头|前面/最后|结尾|末尾|后面",
        "之前/之后",
        "详细|展开|长一?点/简短|精简|压缩|短一?点",
        "多写|多讲|多放/少写|少讲|少放",
        "升序/降序",
    )
]


@dataclass(frozen=True, slots=True)
class Wording:
    content: str  # the words that say something, in order
    terms: frozenset[str]  # stemmed words; pairs of characters in scripts without spaces
    wanted: frozenset[str]
    refused: tuple[tuple[str, ...], ...]  # the terms under each "not", in order
    numbers: frozenset[str]
    poles: frozenset[int]  # +n or -n for taking one side of the nth pair of opposites
    removed: frozenset[str] = frozenset()  # the terms of a clause that deletes something
    added: frozenset[str] = frozenset()  # the term after each "add" or "keep"


@functools.lru_cache(maxsize=32_768)
def wording_of(sentence: str) -> Wording:
    text = unicodedata.normalize("NFKC", sentence[:READ_CHARACTERS]).casefold()
    plain = _without_filler(text)
    words = _words(plain)
    wanted: set[str] = set()
    refused = []
    removed: set[str] = set()
    for clause in itertools.filterfalse(_COMPLAINT.search, _CLAUSE_END.split(text)):
        for is_refused, terms in _stances(_without_filler(clause)):
            if is_refused:
                refused.append(terms)
                removed.update(terms if _REMOVAL.search(clause) else ())
            else:
                wanted.update(terms)
    return Wording(
        content=" ".join(words),
        terms=frozenset(_terms(words)),
        wanted=frozenset(wanted),
        refused=tuple(filter(None, refused)),
        numbers=frozenset(_NUMERALS.get(number, number) for number in _NUMBER.findall(plain)),
        poles=_poles(text),
        removed=frozenset(removed),
        added=frozenset(term for part in _LIGHT_VERBS.split(plain)[1:] for term in _terms(_words(part))[:1]),
    )


def _without_filler(text: str) -> str:
    return _FILLER_PHRASES.sub(lambda filler: "" if _UNSPACED.match(filler[0]) else " ", text)


def _stances(clause: str) -> list[tuple[bool, tuple[str, ...]]]:
    """Each refusing word turns the stance, so that "don't remove the table" wants the table."""
    parts = [_terms(_words(_LIGHT_VERBS.sub(" ", part))) for part in _REFUSAL.split(clause)]
    if len(parts) > 1 and not any(parts[1:]):  # the thing came first: "表格不要了"
        return [(len(parts) % 2 == 0, parts[0])]
    return [(turns % 2 == 1, terms) for turns, terms in enumerate(parts)]


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.replace("'", "").replace("’", "")) if word not in _FILLER]


def _terms(words: list[str]) -> tuple[str, ...]:
    terms = []
    for word in words:
        if _UNSPACED.match(word):
            terms += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        else:
            terms.append(re.sub(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$", "", word))
    return tuple(terms)


def _poles(text: str) -> frozenset[int]:
    sides = (bool(one.search(text)) - bool(other.search(text)) for one, other in _OPPOSITES)
    return frozenset(side * number for number, side in enumerate(sides, 1) if side)
