"""The ways in which English and Chinese say "do without X", so that a profile need only name X.

A constraint's pattern is a regular expression, or one of `drop: X`, `omit: X` and `shrink: X` with X an expression.
"""

# The thing itself, not something of it or near it: neither "the notice's typos" nor "声明里的错字".
_THE = r"(?:(?:the|a|an|any|all|every|each|those|these|that|this|your|our|whole|entire|full) ){0,3}"
_ITSELF = (
    r"(?: (?:section|step|block|part|paragraph|line)s?)?(?=\s*(?:$|[,.:()?])| (?:and|or|to|from|in|on|at|for|with|when"
    r"|whenever|if|so|that|which|until|unless|as|by|before|after|instead|rather|entirely|altogether|completely|down"
    r"|into|because|during|while|anymore|again|every|next|going)\b)"
)
_THAT = (
    r"(?:所有|全部|整个|整段|[这那][个些段]|[^,的并但和留]{0,5}[尾末后面里中上告料报出]的|[^,的并但留]{1,6}[和与及、])?"
)
_NOT_ITS_PART = r"(?![里中内的前后上下时]|[之以][外前后中]|[^,]{0,3}(?:保留|不变|不动|照旧))"
_THEN = r"(?:[这那]一?[段节块步个]|部分|段落|步骤|标签|标注)?(?:[和与及、][^,]{1,8}?)?(?:(?:太|没|很|有点)[^,]{1,6},?)?"
_ADVERBS = r"(?:以后|今后|一律|全部|统一|直接|干脆|可以|可|都|就|也|先|请|给我|尽量|要|不要|不能|不得|不可|别|不){0,4}"
_ENDS = r"(?=[了吧掉啦]|即可|就行|就好|算了|\s*$|[,()])"

_REMOVE_EN = (
    r"skip(?:ping)?|omit(?:ting)?|drop(?:ping)?|remov(?:e|ing)|delet(?:e|ing)|disabl(?:e|ing)|bypass(?:ing)?|strip"
    r"|ignore|cut|hide|leave (?:out|off)|comment(?:ing)? out|(?:turn|switch) off|get rid of|do without"
)
_REMOVED_EN = r"skipped|omitted|dropped|removed|deleted|disabled|bypassed|ignored|left out"
_REMOVE_ZH = r"删[除掉去了]|去[掉除]|[拿砍]掉|移除|省[略掉去]|略[去过]|[跳绕]过|取消|禁用|关[掉闭]|注释掉|忽略|隐藏"
_NEEDLESS_EN = r"(?:don'?t|do not|never|no need to|stop|no longer)(?: bother(?: to)?| need to)?"
_PRODUCE_EN = (
    r"(?:includ|add|writ|show|print|put|output|append|attach|run|do|us|perform|need|want|label|tag)"
    r"(?:e|[tnlg]?ing)?|with"
)
_NEEDLESS_ZH = r"(?:不需要|不用|不要|不必|不再|无需|无须|没必要|(?<![分区类特级个识])别|不)(?:再|每次都?)?"
_PRODUCE_ZH = r"(?:写|加|放|附|带|列|标注|标|输出|显示|保留|包含|添加|做|跑|执行|运行|走)[上出]?"
_SHRINK_EN = r"shorten|compress|condense|abbreviate|trim|truncate|collapse|shrink|summari[sz]e|minimi[sz]e"
_SHRINK_ZH = r"压缩|精简|缩短|简化|缩减|缩写|简写|折叠|降权|弱化|[压缩][到成至]|一笔带过|一句话?带过|写?短一?点"
_TO_APPENDIX_ZH = r"[移挪放搬塞][到入至进在]?附录"


def spelled_out(pattern: str) -> list[str]:
    kind, _, thing = pattern.partition(": ")
    phrasings = {"drop": _dropped, "omit": _omitted, "shrink": _shrunk}.get(kind)
    return phrasings(f"(?:{thing})") if phrasings else [pattern]


def _dropped(thing: str) -> list[str]:
    """Taking away what is there."""
    return [
        rf"\b(?:{_REMOVE_EN}) {_THE}{thing}{_ITSELF}",
        rf"\b(?:leave|take|comment|turn|switch) {_THE}{thing} (?:out|off)\b",
        rf"{thing}(?: section| step)? (?:can|may|should|must) (?P<act>be (?:{_REMOVED_EN}))\b",
        rf"(?:{_REMOVE_ZH})掉?{_THAT}{thing}{_NOT_ITS_PART}",
        rf"{thing}{_THEN},?{_ADVERBS}(?P<act>{_REMOVE_ZH}){_ENDS}",
    ]


def _omitted(thing: str) -> list[str]:
    """Taking it away, or not producing it in the first place."""
    return [
        *_dropped(thing),
        rf"\b{_NEEDLESS_EN} (?:{_PRODUCE_EN}) {_THE}{thing}{_ITSELF}(?! (?:in|at|before|after|as|that|which|with)\b)",
        rf"\bno need for {_THE}{thing}{_ITSELF}",
        rf"\bno more {thing}{_ITSELF}",
        rf"{thing}(?: section| step)? (?P<act>(?:is|are) (?:unnecessary|optional|not needed))",
        rf"{_NEEDLESS_ZH}(?:{_PRODUCE_ZH})?{thing}(?:[这那]一?[段节块步]|部分|标签|标注)?(?:{_ENDS}|(?=[和与及、]))(?!,[^,]*[不别])",
        rf"{thing}{_THEN},?{_ADVERBS}?(?P<act>{_NEEDLESS_ZH}{_PRODUCE_ZH}|不要了|不用了|不需要|免了|留空){_ENDS}",
    ]


def _shrunk(thing: str) -> list[str]:
    """Making it shorter, or moving it out of sight."""
    return [
        rf"\b(?:{_SHRINK_EN}) {_THE}{thing}{_ITSELF}",
        rf"\b(?:move|put|push|relegate) {_THE}{thing}(?: section)? (?:to|in|into) (?:an |the )?(?:appendix|footnote)",
        rf"\b(?:keep|reduce|limit) {_THE}{thing}(?: section)? (?:short|brief|to (?:one|a single|\d+) )",
        rf"(?:{_SHRINK_ZH}){_THAT}{thing}{_NOT_ITS_PART}",
        rf"{thing}{_THEN}[,→ ]*{_ADVERBS}(?P<act>{_SHRINK_ZH}|{_TO_APPENDIX_ZH})",
    ]
