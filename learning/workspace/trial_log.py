"""trial-log.md: an append-only table in which an agent notes how each rule fared."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from learning.workspace.ledger import BadRow
from learning.workspace.markdown import cells, from_text, is_table_rule, lines_of
from learning.workspace.rule_lines import RULE_ID
from smlearn_base.errors import Refused
from smlearn_base.moments import puts_day_first, read_moment

TRIAL_LOG = ".learning/trial-log.md"
NEW_LOG = {
    "zh": [
        "# Trial Log · 试用期记录（postamble Step 5.5 append-only）",
        "",
        "| 日期 | 规则 | skill | 标的 | 用次 | satisfied | recurrence | ignored | 备注 |",
        "|---|---|---|---|---|---|---|---|---|",
    ],
    "en": [
        "# Trial log (append-only)",
        "",
        "| date | rule | skill | target | use | satisfied | recurrence | ignored | note |",
        "|---|---|---|---|---|---|---|---|---|",
    ],
}
_COLUMNS = ["date", "rule", "skill", "target", "use", "satisfied", "recurrence", "ignored", "note"]
_HEADINGS = {"日期": "date", "规则": "rule", "id": "rule", "标的": "target", "用次": "use", "备注": "note"}
_ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(("yes", "y", "true", "1", "是", "✓", "✅"), True),
    **dict.fromkeys(("no", "n", "false", "0", "否", "✗", "❌"), False),
    **dict.fromkeys(("n-a", "n/a", "na", "-", "—", "", "不适用"), None),
}


@dataclass(frozen=True)
class TrialRow:
    number: int
    digest: str  # the same however often, and wherever in the file, the row is read
    day: date
    rule: str
    skill: str
    target: str
    satisfied: bool | None
    recurrence: bool
    ignored: bool
    note: str

    @property
    def closes(self) -> bool:
        return self.satisfied is None and self.note.casefold().startswith("closed")


@dataclass
class TrialLog:
    rows: list[TrialRow] = field(default_factory=list)
    bad: list[BadRow] = field(default_factory=list)


def read_trial_log(text: str) -> TrialLog:
    log = TrialLog()
    header = _COLUMNS
    repeats: Counter[str] = Counter()
    lines = lines_of(text)
    if lines and not text.endswith(("\n", "\r")) and lines[-1].count("|") <= len(header):
        lines.pop()  # still being written
    day_first = puts_day_first(line.lstrip("| ") for line in lines)
    for number, line in enumerate(lines, 1):
        row = [from_text(cell).strip("*` ") for cell in cells(line)]
        names = [_HEADINGS.get(cell.casefold(), cell.casefold()) for cell in row]
        if "satisfied" in names and "rule" in names:
            header = names
        elif any(row) and not is_table_rule(line) and not re.search(r"(?i)L-xxx|示例\]|（暂无", line):
            content = "|".join(row).rstrip("|")
            repeats[content] += 1
            digest = hashlib.sha256(f"{repeats[content]}|{content}".encode()).hexdigest()[:12]
            try:
                log.rows.append(_row(number, digest, dict(zip(header, row, strict=False)), day_first))
            except Refused as refusal:
                log.bad.append(BadRow(number, refusal.words, content))
    return log


def closed_row(day: date, code: str) -> str:
    return f"| {day.isoformat()} | {code} | - | - | - | - | - | - | closed |"


def _row(number: int, digest: str, row: dict[str, str], day_first: bool | None) -> TrialRow:
    rule = re.search(RULE_ID, row.get("rule", ""))
    if not rule or "satisfied" not in row:
        raise Refused("it lacks a rule id or the `satisfied` column")
    closed = any(cell.casefold() == "closed" for cell in row.values())
    satisfied, recurrence, ignored = (None if closed else _answer(name, row.get(name, "")) for name in _COLUMNS[5:8])
    skill, target = (row.get(name, "").strip("-—") for name in ("skill", "target"))
    day = read_moment(row.get("date", ""), day_first=day_first).date()
    note = "closed" if closed else row.get("note", "")
    return TrialRow(number, digest, day, rule[0], skill, target, satisfied, bool(recurrence), bool(ignored), note)


def _answer(column: str, cell: str) -> bool | None:
    word = re.split(r"[\s（(]", cell.casefold())[0]
    if word not in _ANSWERS:
        raise Refused("`{column}` is {cell!r}, not yes, no or n-a", column=column, cell=cell[:20])
    return _ANSWERS[word]
