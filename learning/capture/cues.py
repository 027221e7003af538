"""The wordings by which the offline screen knows a sentence. Each pattern is read against one lower-cased sentence."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# Where an English clause opens, and so where a verb is an order and not a report.
_OPEN = r"(?:^|[,;:—–] ?| - |\b(?:and|but|so|please|pls|just|also|then) )"
_OPEN_ZH = r"(?:^|[，,；：: ]|请|你|也|就|都|可|千万|以后|下次)"

# --- Sentences that only look like a demand, or that hold for this once.
LOOK_ALIKE = _any(
    r"\bno (?:idea|problem|worries|rush|clue|thanks)\b|\bnever ?mind\b|\bnot (?:sure|bad)\b|\bmy (?:bad|mistake|fault)\b",
    r"\b(?:don'?t|do not) (?:worry|know|mind|remember|understand|think|see|get it|have)\b|\bup to you\b",
    r"\b(?:says?|said|prints?|reads?|shows?)[:,]? [\"'“`]",
    r"没问题|没关系|没事|不好意思|不用谢|不客气|别急|不急|别担心|不用担心|不要紧|不知道|不确定|不记得|随便|算了|我(?:说|搞|看|记|弄)错",
)
THIS_ONCE = _any(
    r"\b(?:for now|this time|this once|just this|for today|right now|yet|for the moment|temporarily|tomorrow|tonight)\b",
    r"\b(?:for|in|on) this (?:one|pr|task|ticket|run|case)\b|\bline \d+",
    r"这次|这一次|这回|本次|暂时|暂且|先别|先不|今天|明天|今晚|待会|等会|一会儿|回头再|以后再|第 ?\d+ ?行|今回",
)

# --- Demands.
HABIT = _any(
    _OPEN + r"(?:always|never) (?!been|seen|heard|had|was|works?\b|fails?\b)[a-z]+",
    r"\b(?:should|must|to|we|you) (?:always|never)\b|\bby default,|\bas a rule\b|\bnext time\b|\b(?:our|house|team) (?:convention|style|rule)",
    r"\b(?:every|each|any) ?time you\b|\bwhenever you\b|\bwhen(?:ever)? you (?:add|write|change|make|commit|open|touch|fix|finish|give|cite)",
    _OPEN + r"(?:remember to|make sure (?:to|you)|be sure to)\b",
    _OPEN + r"(?:every|each|all|any) [\w -]{2,40} (?:must|should|needs?|has to|have to|gets?)\b",
    r"一律|务必|必须|永远|记住|记得|下次|每次[^，。]{0,20}(?:都要|都得|要|先|请)|都(?:要|得|用|按|给|标|带|加|写)|统一(?:用|按|成|写|放|改)|默认(?:用|按|给|都)|一定要",
    r"必ず|常に|毎回|항상|반드시|\b(?:всегда|никогда|siempre|nunca|niemals|toujours)\b",
)
BAN = _any(
    _OPEN + r"(?:don'?t|do not|avoid|no more|(?:stop|quit) \w+ing)\b",
    r"\byou (?:shouldn'?t|should not|must not|mustn'?t|can'?t just)\b|\bwe (?:don'?t|do not) (?:use|do|commit|allow|write|put)\b",
    r"\bi (?:don'?t|do not) (?:want|like)\b|\b(?:can|could|would) you (?:please )?(?:not|stop|avoid)\b",
    r"(?:^|, )no [a-z-]+(?: [a-z-]+)? (?:in|on|please)\b|(?:^|, )no (?!it|its|this|thanks)[a-z-]+s\W*$",
    rf"(?<!要)不要(?!紧)|{_OPEN_ZH}别(?![的人处名家])|别再|别用|别只|别老|不许|不准(?![确备])|禁止|不能(?:只|用|直接|光)",
    r"ないで(?!す)|禁止|やめて|지 ?마|\bне (?:надо|нужно|используй|делай|пиши)\b|\bno uses\b|\bbitte (?:keine?|nicht)\b",
)
OTHER_WAY = _any(
    _OPEN
    + r"(?:use|write|put|keep|call|return|give|show|make|name|run|cite|quote|report|raise|log)\b.{1,80}(?:\binstead\b|\brather than\b|,? not (?!sure))",
    r"\b(?:i|we)(?:'d| would)? (?:prefer|rather)\b|"
    + _OPEN
    + r"prefer\b|\bwe (?:only )?use\b|\bthis (?:repo|project|codebase) uses\b",
    r"^(?:no|nope|wrong|not like that|that'?s (?:wrong|not right))[,.:—– -]+(?:we |please |just )?(?:use|keep|put|write|run|make|it should)\b",
    r"\b(?:messages|names|comments|tests|imports|dates|errors|commits|functions|docstrings|numbers|titles|prs) (?:should|must|need to|have to|go in|belong)\b",
    _OPEN
    + r"(?:ask|check with|tell) me (?:first|before)\b|\bbefore (?:you )?(?:commit|push|open|merg|say|tell|claim|edit|chang|add|delet)\w*",
    _OPEN
    + r"(?:write|run|add|read|show|give) .{2,40} first\b|"
    + _OPEN
    + r"keep (?:your|the|all)? ?[\w ]{2,30} (?:short|small|brief|under|minimal|focused|to \w+ (?:lines|sentences))",
    r"(?:不对|错了|不是这样|不行)[，,。！ ]*.{0,14}(?:用|要|应该|按|得|改)|而不是|而非|应该(?:用|按|先|放|写)|要(?:用|按|标|注明|写清|写明|带上|附上|区分|分开|给出)",
    r"改用|换成.{1,20}口径|以.{1,12}为准|(?:之前|前)[，,]?要?先|先.{1,14}再(?!说)|(?:结论|摘要|观点).{0,4}(?:放|写在?)最?(?:前|开头)|结论先行|尽量|(?:标|注)(?:明|注|上|清楚)",
    r"ではなく|じゃなく|違う|先に.{0,20}[てで](?:ください)?\W*$|てから.{1,20}[てで](?:ください)?\W*$|を使って|말고|대신|먼저|\bвместо\b|\ben (?:vez|lugar) de\b|\bau lieu de\b",
)
COMPLAINT = _any(
    r"\bi(?:'ve| have)? (?:already |just )?(?:told|asked) you\b|\b(?:as|like) i said\b|\bhow many times\b|^(?:once )?again[,:]",
    r"\byou (?:keep|forgot|skipped|ignored|missed|didn'?t|did not|left out|still haven'?t)\b|\bwhy (?:did|do|are|would) you\b|\byou \w+ed .{1,60}\bagain\b",
    r"\btoo (?:verbose|wordy|long|chatty|vague|many (?:comments|emojis?|bullets))\b|\b(?:less verbose|more concise)\b",
    r"说过|说了多少|又(?:忘|没|用|把|写|漏)|怎么又|还是不对|你(?:漏|忘|没有?)|太(?:啰嗦|罗嗦|长|笼统|空|虚|泛)|(?:口径|单位|来源|格式|数据|算法)(?:不对|错了|不一致|有问题)|没有?(?:标|注明|出处|来源)",
)
REDIRECT = _any(
    r"\b(?:don'?t|do not) (?:really )?(?:care about|need (?:the|a|all|so))\b|\bno need (?:to|for)\b|\bnot interested in\b",
    _OPEN
    + r"(?:skip|drop|cut|spare me) the [\w -]{0,20}(?:summary|recap|explanation|preamble|intro|background|section|overview)",
    r"\b(?:focus|concentrate) (?:more |only )?on\b.*\b(?:not|instead|rather|less)\b|\bjust (?:show|give|tell) me the\b",
    r"不用(?:写|讲|看|展开|介绍|分析|说|列|放|给|再|这么|那么)|不需要|没必要|不关心|不看|少(?:写|讲|说)|(?:重点|主要|只)(?:看|讲|说|写|放在|关心|关注)|一笔带过|附录|[略跳]过|压缩",
)

# --- Questions that would be asked of any change, or of any company.
PRACTICE = _any(
    r"\b(?:did|have) you (?:actually |even )?(?:run|ran|test|check|add|updat|verif|lint)\w*",
    r"\b(?:can|could|would) you (?:please |also )*(?:add|write|include|update|run) (?:\w+ ){0,3}(?:tests?|docs|docstrings?|changelog|readme|type hints|linter)\b",
    r"\bwhere(?:'s| is| are) the (?:tests?|docs|source|changelog|evidence)\b|\b(?:is|are) there (?:a |any )?tests?\b",
    r"\b(?:what|how) about (?:the )?(?:tests|docs|edge|error|empty|back)|\broot cause\b.*\?|\b(?:backwards?.compatib|edge cases|breaking change).*\?",
    r"\bwhat happens (?:if|when)\b|\bwhat(?:'s| is) (?:the|your) source\b",
    r"测试.{0,4}(?:跑|加|写|过)了[吗没]|(?:跑|加|写)过?了?测试了?[吗没]|测试呢|(?:来源|出处|依据|证据)(?:是什么|是哪|在哪|呢)|哪里?来的|根因",
)
ASKS = _any(
    r"[?？]|[吗呢]\W*$|为什么|为何|怎么样|如何|多少|多大|有没有|是否|能不能|会不会|还是|哪些|什么",
    r"(?:拆|对比|比较|量化|测算|补充?|分析|算|比)(?:一下|下|开|分|个)|再(?:拆|补|加上)",
    r"^(?:why|how|what|which|break|compare|split|quantify)\b",
)
RESEARCH = _any(
    r"毛利|净利|利润|营收|收入|现金流|应收|存货|库存|产能|市占|份额|客户|供应商|竞对|竞争|同行|同业|壁垒|护城河|估值|一致预期|预期差|指引",
    r"资本开支|费用率|负债|商誉|分红|回购|减持|质押|激励|订单|渠道|量价|单价|增速|增长|同比|环比|敏感性|假设|催化|下行|证伪|管理层|成本|周转|补[贴助]|研发|roe|roic",
    r"\b(?:margins?|revenue|cash flow|capex|guidance|market share|valuation|consensus|backlog|receivables|competitors?|peers|moat"
    r"|earnings|pricing power|customer concentration|bear case|downside|catalysts?|buybacks?|dilution|unit economics)\b",
)
LOOK_UP = _any(
    r"查一?下|查查|搜一?下|股价|收盘|开盘|市值|代码是|几点|几号|哪天|什么时候|什么意思|是什么的缩写|在哪个|发我|打开",
    r"^[^，,]{0,20}是?多少\W*$|\b(?:look up|share price|stock price|ticker|what time|when is|stand for)\b|\bwhat does .{1,30} mean",
)
PRESSES_ON = _any(
    r"^(?:那|还有|另外|再|具体|所以|and\b|but\b|what about|how about|also\b|did you|have you|where)|呢\W*$|再(?:拆|细|深|展开)"
)

# --- Praise of a way of working; bare thanks are chat.
APPROVAL = _any(
    r"\b(?:exactly|just) (?:what|how) i (?:want|like|need)|\b(?:i (?:really )?(?:like|love)|great|perfect|nice|good) (?:this|that|the|how)\b.{0,30}"
    r"\b(?:format|style|structure|layout|approach|summary|table|way)|\bkeep (?:doing|it like|(?:this|that) (?:format|style))",
    r"\b(?:this|that) (?:format|style|structure|layout|approach|summary|table) is (?:great|perfect|good|exactly)",
    r"(?:这个?|这[种样版张份次]|那[个张]).{0,12}(?:很好|不错|挺好|很清楚|很到位|很棒|很有用)|就(?:按|照|要)这[个样种]|就是我要的|保持这",
)
KEEP_IT_UP = _any(r"\bkeep\b|\balways\b|\bevery time\b|保持|以后|今后|每次|都")

# --- What a correction is about, first match wins.
CORRECTED = {
    "src": _any(r"来源|出处|数据源|年报|公告|研报|为准|\b(?:sources?|cite|citations?|filings?)\b"),
    "evid": _any(r"证据|依据|核实|核验|验证|猜|编造|\b(?:evidence|verify|guess|prove|proof)\b"),
    "fmt": _any(
        r"格式|表格|单位|小数|标题|排版|字数|啰嗦|太长|简短|中文|英文|表情|结论|日期",
        r"\b(?:format\w*|tables?|bullets?|emojis?|verbose|concise|short|style|quotes|indent\w*|nam(?:es|ing)|dates|summar\w+)\b",
    ),
    "method": _any(r"口径|方法|算|用|先|估值|\b(?:use|run|before|first|instead|approach|tests?)\b"),
}
# The skill that a sentence is about, where the profile has a skill of that name.
ABOUT = {
    "test": _any(r"\b(?:tests?|pytest|mocks?|fixtures?)\b|测试|单测|テスト"),
    "commit": _any(r"\b(?:commits?|prs?|pull requests?|rebase|push)\b|提交|コミット"),
    "docs": _any(r"\b(?:docs|readme|changelog|documentation)\b|文档"),
}
# Words that say nothing once the turn before is out of sight.
EMPTY_WORDS = _any(
    r"\b(?:no|not|don'?t|do|does|doing|did|didn'?t|never|always|stop|again|please|just|that'?s?|this|it|them|those|these|like|so|the|a|one|other"
    r"|you|i|we|me|to|of|is|use|instead|ever|told|already|said|as|why|would|wrong|way|touch|change|keep|forgot|from|now|on|and|but|too|long)\b",
    r"不要|不对|错了|还是|这样|那样|这个|那个|这么|那么|这里|以后|记住|记得|下次|说过|必须|[别再又它你我跟都做改用干搞弄写了的吧啊呀是要]",
)
