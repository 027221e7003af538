"""Talk of one's own trades, holdings and private life, which is never kept. Standard library only, for the hook.

A company's orders or a shareholder's sale are research, so a sentence is private only when it is the speaker's own
affair, or uses words that only a trader uses. Programmers use most of those words too ("a stock table", 仓位计算),
so they count only where a profile asks for `broad_trades`.
"""

import re

PRIVATE = "[private]"

_OTHERS_ZH = "股东|高管|管理层|实控人|董事|基金|机构|北向|外资|公募|私募|社保|主力|游资|融资盘|ETF|指数|员工"
_TRADER_ZH = (
    r"[加减建清补满空重平锁调]仓|仓位|持仓|止[损盈]|浮[盈亏]|被套(?!用)|套牢|解套|割肉|抄底|做T(?![A-Za-z])"
    r"|[挂撤]了?个?单子?(?![元测独例])"
)
_OWN_TRADES_ZH = (
    r"(?:我|咱)们?[^，,。]{0,10}?(?:[买卖][了入出进掉的]|持有|[增减]持|[亏赚]了|成本价|拿着|拿了)"
    r"[^。]{0,16}?(?:股|手|万|块|元|%|个点|成|仓|票)"
    r"|(?:我|咱)们?(?:自己|个人)?的?(?:持股|头寸|成本价|买入价|证券账户|股票账户|账户里|组合里)"
    r"|(?:帮我|替我|给我|要不要|该不该|能不能|准备|打算)(?:[买卖][入出掉点]|下单)"
    r"|[买卖挂][了入出进掉]? ?[\d一两三五十百千万]+ ?(?:股(?!东)|手(?!机))"
)
_OWN_TRADES_EN = (
    r"(?ai)\b(?:(?:i|we)(?:'ve|'m|'re| have| am| are)?(?: just| already| also| still)? "
    r"(?:(?:bought|sold|shorted|own|hold|holding|trimmed|added)\b[^.\n]{0,40}?"
    r"(?:\b(?:shares|stock|calls at|puts|(?:my|our) (?:position|stake))\b"
    r"|\bat (?:\$\d|[\d.]+(?! ?\w)))|(?:long|short) (?-i:[A-Z\d]))"
    r"|(?:bought|sold|shorted|buy|sell) (?:\d[\d,]*k? (?:shares|lots|contracts)|(?:half|all|some)(?: of)? (?:my|our))"
    r"|(?:my|our) (?:(?:\w+ )?(?:holdings|cost basis|entry price|stop.loss|brokerage|p&l)|portfolio is"
    r"|(?-i:[A-Z]{2,5}) (?:position|shares|stake)|(?:position|stake) (?:in (?-i:[A-Z\d])|is (?:up|down|\d)|size))"
    r"|(?:trim|add to|close|exit|cut|double) (?:my|our) (?:position|stake)|should (?:i|we) (?:buy|sell|short)\b)"
)
# One's own life, and a trade that one has made, in words that no sentence about code has.
_UNMISTAKABLE_ZH = (
    r"我(?:[昨今前]天|刚才?|已经|上周|又){0,2}[买卖][入出进掉]?了 ?[\d一两三五十百千万]+ ?(?:股(?!东)|手(?!机))"
    r"|我(?:自己|个人)?的?(?:工资|年薪|月薪|房贷|存款|病历|体检|住址|持仓|持股)(?![表页模字接计功组列服系管数记])"
    r"|我(?:家住|住在|家地址|确诊|得了[^，,。解]{0,6}(?:病|癌|症|炎|流感|新冠)|怀孕|离婚)|家庭住址[是:：](?!必|可|空)"
    r"|我的?(?:老婆|老公|妻子|丈夫|太太|女儿|儿子|孩子|[爸妈]|父母|父亲|母亲|[男女]朋友)"
)
_UNMISTAKABLE_EN = (
    r"(?ai)\b(?:i(?:'ve| have)?(?: just| already)? (?:bought|sold|shorted) "
    r"(?:\d[\d,]*k? shares|(?:half|all|some)(?: of)? my (?-i:[A-Z]{2,5}) (?:shares|stock|at \$?\d))"
    r"|my (?:salary|mortgage|home address|doctor|therapist|diagnosis|medication|wife|husband|daughter|son|kids?|mom|mum"
    r"|dad|mother|father|girlfriend|boyfriend|date of birth)\b"
    r"(?! (?:table|field|column|model|class|form|page|app|calculat|component|command|script|function|module|service))"
    r"|lives? at \d+ \w+ (?:st|street|road|rd|ave|avenue|lane|drive|way|court)\b|i(?: was|'ve been| got) diagnosed)"
)
_HINTS_EN = ("my ", "bought", "sold", "shorted", "live at ", "lives at ", "diagnosed")
_TRADE_HINTS_EN = ("our ", "short", "buy", "sell", "share", "stock", "long ", " at ")
_HINTS_ZH = "仓止浮套割抄挂撤我咱买卖址T"
_SENTENCE = r"[^\n。！？；.!?]+(?:[.!?](?!\s|$)[^\n。！？；.!?]*)*"
_QUOTED_IN_CODE = r"(?:[^\n\"'`;&|()。！？；]|(?<=\w)'(?=\w))+"


def without_private_talk(text: str, *, broad_trades: bool = False, code: bool = False) -> str:
    def unless_private(sentence: re.Match[str]) -> str:
        if not _is_private(sentence[0].replace("’", "'"), broad_trades):
            return sentence[0]
        return " " + PRIVATE if sentence[0].startswith(" ") else PRIVATE

    # Without trades, whose words depend on their sentence, one look at the whole text tells whether any is private.
    hinted = broad_trades and (_hints_in_english(text, broad_trades) or _hints_in_chinese(text))
    if not (hinted or _is_private(text.replace("’", "'"), False)):
        return text
    return re.sub(_QUOTED_IN_CODE if code else _SENTENCE, unless_private, text)


def _hints_in_english(text: str, broad_trades: bool) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in (_HINTS_EN + _TRADE_HINTS_EN if broad_trades else _HINTS_EN))


def _hints_in_chinese(text: str) -> bool:
    return not text.isascii() and any(map(text.count, _HINTS_ZH))


def _is_private(sentence: str, broad_trades: bool) -> bool:
    if _hints_in_chinese(sentence) and (
        re.search(_UNMISTAKABLE_ZH, sentence) or (broad_trades and _is_a_trade_in_chinese(sentence))
    ):
        return True
    return _hints_in_english(sentence, broad_trades) and bool(
        re.search(_UNMISTAKABLE_EN, sentence) or (broad_trades and re.search(_OWN_TRADES_EN, sentence))
    )


def _is_a_trade_in_chinese(sentence: str) -> bool:
    if re.search(_OWN_TRADES_ZH, sentence):
        return True
    trade = re.search(rf"(?:{_TRADER_ZH})(?![库储])", sentence)
    return bool(trade and (re.search("我|咱", sentence[: trade.start()]) or not re.search(_OTHERS_ZH, sentence)))
