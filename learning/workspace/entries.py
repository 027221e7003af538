"""The entries of adopted-rules.md and rejected.md. A model may have written them, so they are read leniently."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from learning.workspace.markdown import as_field, cells, from_text, is_table_rule, lines_of

ADOPTED = ".learning/adopted-rules.md"
REJECTED = ".learning/rejected.md"
IN_FORCE, REFUSED, STOPPED, WATCHED, KEPT = "in force", "refused", "stopped", "watched", "kept"
Fields = Mapping[str, str | Sequence[str]]

_HEADS = {
    (ADOPTED, "zh"): [
        "# Learned Rules 台账 · adopted-rules.md",
        "",
        "> 由 SM Learn 维护；数据库丢失后可据此恢复规则。",
    ],
    (ADOPTED, "en"): ["# Learned rules · adopted-rules.md", "", "> Kept by SM Learn. `smlearn init` recovers from it."],
    (REJECTED, "zh"): ["# 已拒绝提案 · rejected.md"],
    (REJECTED, "en"): ["# Rejected and blocked · rejected.md"],
}
_SECTIONS = {
    "zh": {IN_FORCE: "## 生效规则", REFUSED: "## 已拒绝提案（防重提）", STOPPED: "## 已停用 / 已撤销规则"},
    "en": {IN_FORCE: "## Rules in force", STOPPED: "## Suspended and retired rules"},
}
_KEPT = {"zh": "## 其他内容（原样保留）", "en": "## Other text, kept as found"}
_SECTION_WORDS = (
    (STOPPED, r"停用|撤销|suspended|retired"),
    (REFUSED, r"拒绝|rejected|blocked"),
    (WATCHED, r"观察池|watch"),
    (IN_FORCE, r"生效|in force|active"),
)
_ID = r"[LPB]-[0-9](?:[0-9-]{0,29}[0-9])?"
_OPENING = re.compile(
    rf"(?:#{{2,6}}\s*|[-*+]\s+|(?=\*\*))[*`〔\[]*(?:(?i:id)[*`]*\s*[:：][*`\s]*)?({_ID})[*`〕\]]*(.*)"
)
_FIELD = re.compile(r"(\s*)(?:[-*+]\s+)?[*`]*([^\W\d][\w -]{0,30}?)[*`]*\s*[:：](?:\*\*(?=\s|$))?\s*(.*)")
_SUB_ITEM = re.compile(r"(\s+)(?:[-*+]|\d+[.)])\s+(.*)")
_KEYS = {
    **dict.fromkeys(("规则", "规则文本", "规则内容", "rule_text", "text"), "rule"),
    **dict.fromkeys(("写入位置", "建议写入位置", "path"), "write_target"),
    **dict.fromkeys(("原话", "原话证据", "raw_anchors", "raw_anchor", "raw_锚点"), "raw"),
    **dict.fromkeys(("norm_anchor", "norm_锚点"), "norm"),
    **dict.fromkeys(("events", "来源事件"), "source_events"),
    **dict.fromkeys(("生效", "生效日期", "trial_started"), "adopted"),
    **dict.fromkeys(("原因", "理由"), "reason"),
    **{"状态": "status", "层级": "layer", "指纹": "fingerprint", "停用原因": "retire_reason", "编号": "id"},
}


@dataclass
class Entry:
    id: str
    section: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)
    title: str = ""  # what followed the id in its heading
    loose: list[str] = field(default_factory=list)  # its lines that are no field
    lines: list[str] = field(default_factory=list)  # all of it, as written

    def text(self, key: str) -> str:
        return " ".join(self.fields.get(key, []))

    def items(self, key: str) -> list[str]:
        parts = (part for value in self.fields.get(key, []) for part in re.split(r"[,，、;；]", value))
        return [item for part in parts if (item := part.strip(" []`'\""))]

    @property
    def rule(self) -> str:
        return self.text("rule") or self.title


@dataclass
class Record:
    entries: list[Entry] = field(default_factory=list)
    head: list[str] = field(default_factory=list)  # the title, and the quotation under it
    loose: list[str] = field(default_factory=list)  # other lines outside any entry


def read_record(text: str) -> Record:
    """Entries as headings with `key: value` bullets, or as rows of a table that has an ID column."""
    record = Record()
    section, key, indent = "", "", 0
    entry: Entry | None = None
    header: list[str] = []
    lines = lines_of(text)
    record.head = list(takewhile(lambda line: not line.strip() or line.startswith(("# ", ">")), lines))
    for number, line in enumerate(lines):
        if number < len(record.head) or not line.strip() or line.strip() == "---":
            continue
        if entry and not line.startswith("#") and not _OPENING.match(line) and not _is_header(lines, number):
            entry.lines.append(line)
        if opening := _OPENING.match(line):
            entry, key = Entry(opening[1], section, title=from_text(opening[2]).strip(" ·:：—-*"), lines=[line]), ""
            record.entries.append(entry)
            header = []
        elif _is_header(lines, number):
            entry, header = None, [_key(cell) for cell in cells(line)]
        elif header and (is_table_rule(line) or _add_row(record, section, header, cells(line))):
            continue
        elif line.startswith("#"):
            entry, header = None, []
            named = next((name for name, words in _SECTION_WORDS if re.search(words, line, re.IGNORECASE)), "")
            if line.strip() in _KEPT.values():
                section = KEPT
            elif line.startswith("## ") and named:
                section = named
            else:
                record.loose.append(line)
        elif entry is None:
            if not line.lstrip().startswith("（暂无"):
                record.loose.append(line)
        elif key and (item := _SUB_ITEM.match(line)) and len(item[1]) > indent:
            entry.fields[key].append(from_text(item[2]))
        elif found := _FIELD.match(line):
            key, indent = _key(found[2]), len(found[1])
            entry.fields.setdefault(key, []).extend(filter(None, [from_text(found[3])]))
        elif key and line[0].isspace() and entry.fields[key]:
            entry.fields[key][-1] += f" {from_text(line)}"
        else:
            entry.loose.append(line)
    return record


def entry_lines(code: str, fields: Fields, loose: Iterable[str] = ()) -> list[str]:
    lines = ["", f"### {as_field(code)}"]
    for key, value in fields.items():
        if value and isinstance(value, str):
            lines.append(f"- {key}: {as_field(value)}")
        elif value:
            lines += [f"- {key}:", *(f"  - {as_field(item)}" for item in value)]
    return [*lines, *loose]


def record_text(path: str, language: str, sections: Mapping[str, list[str]], kept: Record) -> str:
    """`sections` holds the lines of the entries under each heading; rejected.md has no headings."""
    lines = lines_of("\n".join(kept.head).strip()) or list(_HEADS[path, language])
    if path == REJECTED:
        lines += sections[REFUSED]
    else:
        for section, heading in _SECTIONS[language].items():
            lines += ["", heading, *sections.get(section, [])]
    if kept.loose:
        lines += ["", _KEPT[language], "", *kept.loose]
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    key = re.sub(r"[\s-]+", "_", re.split(r"[（(]", name)[0].strip(" *`").casefold())
    return _KEYS.get(key, key)


def _is_header(lines: list[str], number: int) -> bool:
    return "id" in map(_key, cells(lines[number])) and is_table_rule("".join(lines[number + 1 : number + 2]))


def _add_row(record: Record, section: str, header: list[str], row: list[str]) -> bool:
    fields = {
        key: [from_text(part) for part in re.split(r"<br\s*/?>", cell)]
        for key, cell in zip(header, row, strict=False)
        if cell not in ("", "-", "—")
    }
    code = "".join(fields.pop("id", [])).strip("*`")
    if not re.fullmatch(_ID, code) or len(row) > len(header):
        return False
    record.entries.append(Entry(code, section, fields, lines=entry_lines(code, fields)[1:]))
    return True
