"""The wordings by which the offline screen knows a sentence. Each pattern is read against one lower-cased sentence."""

import re


class Cue:
    """Any of several patterns. Those in other scripts are not tried on plain ASCII, which halves the time."""

    def __init__(self, *patterns: str) -> None:
        self._latin = re.compile("|".join(each for each in patterns if each.isascii()) or "(?!)")
        self._other = re.compile("|".join(each for each in patterns if not each.isascii()) or "(?!)")

    def __call__(self, sentence: str) -> bool:
        return bool((not sentence.isascii() and self._other.search(sentence)) or self._latin.search(sentence))

    def removed_from(self, sentence: str) -> str:
        return self._other.sub("", self._latin.sub("", sentence))


# Where a clause opens, and so where a verb is an order and not a report.
_OPEN = r"(?:^|[,;:] ?| - |\b(?:and|but|so|please|pls|just|also|then) )"

# --- Sentences that only look like a demand, or that hold for this once.
LOOK_ALIKE = Cue(
    r"\b(?:no (?:idea|problem|worries|rush|clue|thanks)|never ?mind|not sure|my (?:bad|mistake|fault)|up to you)\b",
    r"\b(?:don'?t|do not) (?:worry|know|mind|remember|understand|think|see|get it|have|stop|wait)\b",
    r"\b(?:says?|prints?|reads?|shows?)[:,]? [\"'`]|\bi was wrong\b|^(?:oops|sorry,? i|wait|hold on|hang on)\b",
    r"\b(?:don'?t|no need to) (?:apologi|thank|be sorry)",
    r"没问题|没关系|没事|不好意思|不用谢|客气|别急|不急|别担心|不用担心|不要紧|不要停|别停",
    r"不知道|不确定|不记得|随便|算了|我.{0,2}[说搞看记弄打]错|[发贴点]错|提醒我|管我|理我",
)
THIS_ONCE = Cue(
    r"\b(?:for now|this time|this once|just this|today|right now|yet|for the moment|temporarily|tomorrow|tonight)\b",
    r"\b(?:for|in|on) this (?:one|pr|task|ticket|run|case)\b|\bline \d+",
    r"这次|这一次|这回|本次|暂时|暂且|先别|先不|今天|明天|今晚|待会|等会|一会儿|回头再|以后再|第 ?\d+ ?行|今回",
)

# --- Demands.
HABIT = Cue(
    _OPEN + r"(?:always|never) (?!been|seen|heard|had|was|works?\b|fails?\b)[a-z]+",
    r"\b(?:should|must|to|we|you) (?:always|never)\b|\bby default,|\bas a rule\b|\bnext time\b",
    r"\b(?:our|house|team) (?:convention|style|rule)|\b(?:(?:every|each|any) ?time|whenever) you\b",
    r"\bwhen you (?:add|write|change|make|commit|open|touch|fix|finish|give|cite)",
    _OPEN + r"(?:remember to|make sure (?:to|you)|be sure to)\b",
    _OPEN + r"(?:every|each|all|any) [\w -]{2,40} (?:must|should|needs?|has to|have to|gets?)\b",
    r"一律|务必|必须|永远|记住|记得|下次|一定要|每次[^，。]{0,20}(?:都得|要|先|请)",
    r"都(?:要|得|用|按|给|标|带|加|写)|统一(?:用|按|成|写|放|改)|默认(?:用|按|给|都)",
    r"必ず|常に|毎回|항상|반드시|\b(?:всегда|никогда)\b",
    r"\b(?:siempre|nunca|niemals|toujours)\b",
)
BAN = Cue(
    _OPEN + r"(?:don'?t|do not|avoid|no more|(?:stop|quit) \w+ing)\b",
    r"\byou (?:shouldn'?t|should not|must not|mustn'?t|can'?t just)\b",
    r"\bwe (?:don'?t|do not) (?:use|do|commit|allow|write|put)\b|\bi (?:don'?t|do not) (?:want|like (?:th|how|wh|it))",
    r"\b(?:can|could|would) you (?:please )?(?:not|stop|avoid)\b",
    r"(?:^|, )no [a-z-]+(?: [a-z-]+)? (?:in|on|please)\b|(?:^|, )no (?!it|this|thanks)[a-z-]+s\W*$",
    r"(?<!要)不要|(?<![分区特类级差识个性告辨鉴判派])别(?![的人处名家])|少用|不许|不准(?![确备])|禁止",
    r"(?<!能)不能(?:只|用|直接|光|当|算|拿)|(?<!该)不应?该",
    r"ないで(?!す)|やめて|지 ?마|\bне (?:надо|нужно|используй|делай|пиши)\b",
    r"\bno uses\b|\bbitte (?:keine?|nicht)\b",
)
OTHER_WAY = Cue(
    _OPEN + r"(?:use|write|put|keep|call|return|give|show|make|name|run|cite|quote|report|raise|log)\b"
    r".{1,80}(?:\binstead\b|\brather than\b| not (?!sure))",
    r"\w, not (?!sure|yet|now|really|bad|that|a big|at all)\w[^?]*$",
    r"\b(?:i|we)(?:'d| would)? (?:prefer|rather)\b|" + _OPEN + r"prefer\b",
    r"\bwe (?:only )?use\b|\bthis (?:repo|project|codebase) uses\b",
    r"^(?:no|nope|wrong|not like that|that'?s (?:wrong|not right))[,.: -]+(?:we |please |just )?"
    r"(?:use|keep|put|write|run|make|\w+ (?:should|goes|has to|needs to))\b",
    r"\b[a-z]{3,}s (?:should|must|need to|have to|go in) [^?]*$",
    _OPEN + r"(?:ask|check with|tell) me (?:first|before)\b",
    r"\bbefore (?:you )?(?:commit|push|open|merg|say|tell|claim|edit|chang|add|delet)",
    _OPEN + r"(?:write|run|add|read|show|give) .{2,40} first\b",
    _OPEN + r"keep [\w ]{2,34} (?:short|small|brief|under|minimal|focused|to \w+ (?:lines|sentences))",
    r"(?:^不对|^错了|不是这样|^不行)[，,。！ ]*.{0,14}(?:用|要|该|按|得|改)|而不是|而非|应该(?:用|按|先|放|写|看)",
    r"要(?:用|按|标|注明|写清|写明|带上|附上|区分|给出)|分开(?:[算写列看讲说]|假设|\W*$)|[做改列整换]成表|用表格",
    r"改用|换成.{1,20}口径|以.{1,12}为准|前[，,]?要?先|先.{1,14}再(?!说)|尽量|(?:标|注)(?:明|注|上|清楚)",
    r"(?:结论|摘要|观点).{0,4}(?:放|写在?)最?(?:前|开头)|结论先行",
    r"ではなく|じゃなく|違う|を使って|(?:先に|てから).{0,20}[てで](?:ください)?\W*$|말고|대신|먼저|\bвместо\b",
    r"\ben (?:vez|lugar) de\b|\bau lieu de\b",
)
COMPLAINT = Cue(
    r"\bi(?:'ve| have)? (?:already |just )?(?:told|asked) you\b|\b(?:as|like) i said\b|\bhow many times do\b",
    r"^(?:once )?again[,:]|\byou \w+ed .{1,60}\bagain\b|\bwhy (?:did|do|are|would) you\b",
    r"\byou (?:keep|forgot|skipped|ignored|missed|didn'?t|did not|left out|still haven'?t)\b",
    r"\bbut you(?:'re|'ve| are| have)? \w+(?:ing|ed)\b|\bthe wrong \w+[^?]*$",
    r"\btoo (?:verbose|wordy|long|chatty|vague|many (?:comments|emojis?|bullets))\b|\b(?:less verbose|more concise)\b",
    r"说过|说了多少|又(?:忘|没|用|把|写|漏)|怎么又|还是不对|你(?:漏|忘|没)|你.{0,8}[写算弄搞用][成错反]",
    r"太(?:啰嗦|罗嗦|长|笼统|空|虚|泛)|没有?(?:标|注明|出处|来源)",
    r"(?:口径|单位|来源|格式|数据|算法)(?:不对|错了|不一致|有问题)",
)
# Weaker signs, by grammar more than by vocabulary: a statement that finds fault, obliges, or sets one thing against
# another. They count only outside a question and outside an order that names its object.
FINDS_FAULT = Cue(
    r"^(?:no|nope|wrong|actually)[,.: ]+\w+ \w+ \w+|\b(?:instead|rather than)\b",
    r"\b(?:should|shouldn'?t|must|ha(?:s|ve) to be|needs? to be|supposed to|belongs?)\b|\b(?:always|never|only ever)$",
    r"\b(?:is|are|that'?s|it'?s) (?:all |just |still )?(?:wrong|incorrect|misleading|unnecessary|overkill|noise)\b",
    r"\btoo (?:many|much|clever|complex|big|broad|generic|noisy)\b|\byou(?:'re|'ve)? (?!need)\w{2,}(?:ed|ing) \w",
    r"(?:^|, )(?:fewer|less|no) (?!idea|rush|need)\w+ \w+|\bwe(?:'re| are) (?:on|using)\b",
    r"(?<!对)不对(?![称外劲])|错了|不是.{1,20}[，, ](?:而?是|要)|[，, ]不是",
    r"(?<![我想需主重只快就将摘纪概不])要(?![是么不求点])",
    r"(?:^|[，, 都也还就])得(?![到了出分])|应该|太[多少粗细浅碎乱旧]|不够|看不[懂清出]|没法",
    r"^[^把]+[一-鿿]一点(?:[，,。]|$)|[写说讲].{1,3}点(?:[，,。]|$)|就[行够好]|即可|麻烦",
)
ORDER = Cue(
    r"^(?:(?:ok|now|then|next|also|please|pls|let'?s|(?:can|could|would|will) (?:you|we)),? )*"
    r"(?:add|fix|create|implement|build|rename|delete|remove|bump|update|upgrade|deploy|open|move|run|rerun|write"
    r"|make|send|set|change|install|find|show|list|print|check|look|read|revert|merge|generate|export|draft|pull"
    r"|rebase|refactor|push|commit|restart|start|copy|save|translate|help|take|get|put)\b",
    r"^(?:帮我|帮忙|给我|替我|(?:麻烦|请)?你?(?:帮|发|存|导出|翻译|生成|跑|出一|做一|写一|建一))|发给|发到|存到|导出",
)
# The speaker's own day, and the running of the conversation.
SMALL_TALK = Cue(
    r"\b(?:lunch|dinner|coffee|weekend|weather|meeting|brb|afk|one sec|how are you|are you (?:still|there|done))\b",
    r"^(?:i (?:should|have to|must|need to|was|had|think)|it should)\b|\bshould (?:be (?:fine|ok|back|done)|work)\b",
    r"\b(?:so far|how'?s it going|still (?:running|working|going|up))\b",
    r"吃|喝|天气|周末|下班|开会|睡|累|哈哈|在吗|好了[吗没]|完了[吗没]|等我|稍等|等一?下|取消",
)
# Turning the agent's attention is a redirect even when it is said of this once.
REDIRECT = Cue(
    r"\b(?:don'?t|do not) (?:really )?(?:care about|need (?:the|a|all|so))\b|\bno need (?:to|for)\b",
    r"\b(?:skip|drop|cut|spare me|leave out) the [\w -]{0,20}"
    r"(?:summary|recap|expla\w+|preamble|intro|background|section|overview|part|theory|basics)",
    _OPEN + r"(?:focus|concentrate) (?:more |only )?on\b|\bnot interested in\b",
    r"\bjust (?:show|give|tell) me the\b",
    r"不用(?:写|讲|看|展开|介绍|分析|说|列|放|给|再|这么|那么)|别展开|不需要|没必要|不关心|不看|少(?:写|讲|说)",
    r"(?:重点|主要|只|直接)(?:看|讲|说|写|放在|关心|关注)|一笔带过|附录|[略跳]过|压缩",
)

# --- Questions. One about working practice, or one that asks for reasoning, could be asked of another target too.
PRACTICE = Cue(
    r"\b(?:did|have) you (?:actually |even )?(?:run|ran|test|check|add|updat|verif|lint)",
    r"\b(?:can|could|would) you (?:please |also )*(?:add|write|include|update|run) (?:\w+ ){0,3}"
    r"(?:tests?|docs|docstrings?|changelog|readme|type hints|linter)\b",
    r"\bwhere(?:'s| is| are) the (?:tests?|source|changelog|evidence)\b|\b(?:is|are) there (?:a |any )?tests?\b",
    r"\b(?:root cause|backwards?.compatib|edge cases|breaking change).*\?|\bwhat(?:'s| is) (?:the|your) source\b",
    r"测试.{0,4}(?:跑|加|写|过)了[吗没]|(?:跑|加|写)过?了?测试了?[吗没]|测试呢|哪里?来的|根因",
    r"(?:来源|出处|依据|证据)(?:是什么|是哪|在哪|呢)",
)
REASONING = Cue(
    r"^(?:so |and |but |then )?(?:why (?!not\b)\w+ \w+ \w+|how (?:does|would|will|should|do we|come)\b.{12})",
    r"\bwhat (?:happens|would happen|breaks|drives|causes|are the risks)\b|\btrade-?offs?\b|\bpros and cons\b",
    r"^should (?!i\b).* or |^(?:is|are|would|will|does) .*\b(?:safe|secure|sustainable|scale|hold up|worth)\b",
    r"\b(?:wondering|curious) (?:how|why|whether|if)\b|\bdifference between\b",
    r"为什么.{4}|.{4}为什么|为何|怎么(?:看|变|理解|解释|判断)|如何(?:看|影响|理解)|原因|驱动|区别|差异|差在哪",
    r"(?:成立|合理|靠谱|持续)[吗么]|(?:多大|什么|啥)(?:影响|风险)|影响有?多大|意味着",
)
PRESSES_ON = Cue(
    r"\b(?:what|how) about (?!we\b|you\b)\w|^and (?:on|for|in|if|the|with)\b.*\?",
    r"\byou (?:said|say|mentioned|claim\w*)\b.*\?|\b(?:go deeper|elaborate|expand on|dig into|drill down)\b",
    r"^那.{2,}呢\W*$|(?:你|刚才|上面|前面)(?:刚才?|只)?(?:说|提到|讲|解释|第).*[?？吗呢]",
    r"再(?:拆|细|深|展开)|展开(?:讲|说|一下)|具体(?:是|怎么|哪)",
)
CONTINUES = Cue(r"^(?:and|but|so|also|did you|have you|where)\b", r"^(?:那|还有|另外|再|所以)|呢\W*$")
ASKS = Cue(
    r"\?|^(?:why|how|what|which|break|compare|split|quantify)\b",
    r"？|[吗呢]\W*$|怎么|如何|多少|多大|有没有|是否|能不能|会不会|哪|什么|啥|想知道",
    r"(?:拆|对比|比较|量化|测算|补充?|分析|算|比)(?:一下|下|开|分|个)|再(?:补|加上)",
)
# What has a short answer that is read off somewhere, where an open question needs thought.
CLOSED = Cue(
    r"^(?:what(?:'s| is| was| are) (?:the|my|our) (?:\w+ ){0,3}\w+\W*$"
    r"|where\b|when\b|who\b|which \w+ (?:is|are|am|do))",
    r"^(?:how (?:many|long|do i)|what (?:version|port|branch|day|file|command)"
    r"|is (?:it|the \w+) (?:up|done|running))\b",
    r"\b(?:command|flag|syntax|shortcut|path|url|version|port) (?:for|to|of|is)\b",
    r"是谁|在哪|叫什么|是哪[个家年]|几[个家月]|多少(?:钱|来着)|来着",
)
QUESTION_FORM = Cue(
    r"\?\W*$|^(?:why|how|what) (?:is|are|do|does|did|would|will|should|much)\b",
    r"？\W*$|[吗呢]\W*$|怎么|如何|多大|有没有|是否|能不能|会不会|是不是|哪些|想知道",
)
RESEARCH = Cue(
    r"毛利|净利|利润|营收|收入|现金流|应收|存货|库存|产能|市占|份额|客户|供应商|竞对|竞争|同行|同业|壁垒|护城河",
    r"估值|一致预期|预期差|指引|资本开支|费用率|负债|商誉|分红|回购|减持|质押|激励|订单|渠道|量价|单价|增速|增长",
    r"同比|环比|敏感性|假设|催化|下行|证伪|管理层|成本|周转|补[贴助]|研发",
    r"(?<![a-z])(?:roe|roic|margins?|revenue|cash flow|capex|guidance|market share|valuation|consensus|receivables"
    r"|competitors?|moat|earnings|pricing power|bear case|downside|catalysts?|buybacks?|dilution)(?![a-z])",
)
LOOK_UP = Cue(
    r"查一?下|查查|搜一?下|股价|收盘|开盘|市值|代码是|几点|几号|哪天|什么时候|什么意思|缩写|在哪个|发我|打开",
    r"^[^，,]{0,20}多少(?:来着)?\W*$|(?:这么|那么)[慢久]|卡住|没反应",
    r"\b(?:look up|share price|stock price|ticker|what time|when is|stand for|what does .{1,30} mean)\b",
    r"\b(?:taking so long|so slow|stuck|your day)\b",
)

# --- Praise of a piece of work; bare thanks are chat.
APPROVAL = Cue(
    r"\b(?:exactly|just) (?:what|how|the \w+)\b.{0,24}\bi (?:want|like|need|meant|asked)",
    r"\b(?:i (?:really )?like|love) (?:this|that|the|how)\b|\bkeep (?:doing|it like|(?:this|that) (?:format|style))",
    r"\b(?:this|that|the) \w+(?: \w+)? (?:is|was|looks) (?:great|perfect|exactly|spot on|much better)",
    r"\b(?:right|good) call\b|\bnailed it\b|^(?:great|nice|good) (?:job|work) (?:on|with)\b",
    r"(?:[表图版节段]|格式|结构|框架|分析|思路|逻辑|[写拆讲做]得).{0,6}(?:很好|不错|挺好|清楚|到位|很棒|有用)",
    r"就(?:按|照|要)这[个样种版]|就是我要的|保持这",
)
RESERVATION = Cue(r"\b(?:but|though|however|except)\b|\?", r"但|不过|只是|可是|？")
KEEP_IT_UP = Cue(r"\b(?:keep|always|every time|from now on|going forward)\b", r"保持|以后|今后|每次|都")

# --- What a correction is about, first match wins.
CORRECTED = {
    "src": Cue(r"来源|出处|数据源|年报|公告|研报|为准", r"\b(?:sources?|cite|citations?|filings?)\b"),
    "evid": Cue(r"证据|依据|核实|核验|验证|猜|编造", r"\b(?:evidence|verify|guess|prove|proof)\b"),
    "fmt": Cue(
        r"格式|表格|单位|小数|标题|排版|字数|啰嗦|太长|简短|中文|英文|表情|结论|日期",
        r"\b(?:format|table|bullet|emoji|verbose|concise|short|style|quotes|indent|names|naming|dates|summar)",
    ),
    "method": Cue(r"口径|方法|算|用|先|估值", r"\b(?:use|run|before|first|instead|approach|tests?)\b"),
}
# The skill that a sentence is about, where the profile has a skill of that name.
ABOUT = {
    "test": Cue(r"\b(?:tests?|pytest|mocks?|fixtures?)\b", r"测试|单测|テスト"),
    "commit": Cue(r"\b(?:commits?|prs?|pull requests?|rebase|push)\b", r"提交|コミット"),
    "docs": Cue(r"\b(?:docs|readme|changelog|documentation)\b", r"文档"),
}
# Words that say nothing once the turn before is out of sight.
EMPTY_WORDS = Cue(
    r"\b(?:no|not|don'?t|do|does|doing|did|didn'?t|never|always|stop|again|please|just|that'?s?|this|it|them|those"
    r"|these|like|so|the|a|one|other|you|i|we|me|to|of|is|use|instead|ever|told|already|said|as|why|would|wrong|way"
    r"|touch|change|keep|forgot|from|now|on|and|but|too|long)\b",
    r"不要|不对|错了|还是|这样|那样|这个|那个|这么|那么|这里|以后|记住|记得|下次|说过|必须",
    r"[别再又它你我跟都做改用干搞弄写了的吧啊呀是要]",
)
