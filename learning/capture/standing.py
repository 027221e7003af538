"""Whether a sentence says outright that it holds from now on, or takes an earlier demand back."""

import re

_STANDING = (
    "(?i)"
    r"\b(?:from (?:now|here|today) on|from this point (?:on|forward)|henceforth|as a standing rule|make it a rule)"
    r"|(?:^|[.,;:!—-] ?|\b(?:and|but|so|please) )(?:(?:going|moving) forward|in (?:the )?future|for future reference)\b"
    r"|\b(?:always|never|don't|do not|please)\b[^.?]{0,120}\b(?:going forward|in (?:the )?future)\W*$"
    # 以后 also means "after", as in 上市以后, so it must open its clause or govern 都.
    r"|(?:^|[，。；！：,;!: ]|你|请|记住|记得|麻烦|那)(?:以后|今后|往后)"
    r"(?!再说|再看|再[做改弄]|会|的|有空|有机会|可能|还会|怎|能不能|[几一两三五\d]+年)"
    r"|(?:以后|今后)(?:都|一律|统一)(?![会是没在])"
    r"|从(?:现在|今天|今往后|下次)(?:起|开始)|今後は|これからは|앞으로는"
)
_ASKS_FOR_A_FORECAST = r"(?is)^(?!.*(?:(?:can|could|would|will) you|please|能不能|可以|好吗|行吗)).*[?？]\s*$"
_HINTS = ("from ", "hence", "rule", "forward", "future", "后", "从", "後", "から", "앞")
_WITHDRAWS = (
    r"(?i)\b(?:changed? (?:of |my |our )minds?|(?:i|we) no longer (?:want|need|use)|stop using"
    r"|(?:don['’]?t|do not) (?:\w+ ){1,8}any ?more|(?:forget|drop|scrap) (?:that|the|my) (?:\w+ )?rule)\b"
    r"|改(?:变)?主意|不再(?:需要|使用|用)|(?:别|不要|不用)再用"
)
_FOR_THE_MOMENT = (
    r"(?i)\b(?:for now|this (?:time|once|one|file|pr|task)|today|for the moment|temporarily|here)\b"
    r"|这次|这回|本次|暂时|今天|这里|这个文件"
)
_WITHDRAWAL_HINTS = ("mind", "longer", "stop us", "more", "rule", "主意", "再")


def is_standing(text: str) -> bool:
    return says_from_now_on(text) or withdraws(text)


def says_from_now_on(text: str) -> bool:
    text = text.strip()
    # The prompt hook asks too, and has no time to compile a pattern that cannot match.
    hinted = any(map(text.lower().count, _HINTS))
    return hinted and bool(re.search(_STANDING, text)) and not re.match(_ASKS_FOR_A_FORECAST, text)


def withdraws(text: str) -> bool:
    """A waiver for the moment is no withdrawal."""
    hinted = any(map(text.lower().count, _WITHDRAWAL_HINTS))
    return (
        hinted
        and bool(re.search(_WITHDRAWS, text))
        and not re.search(_FOR_THE_MOMENT, text)
        and not re.match(_ASKS_FOR_A_FORECAST, text.strip())
    )
