"""The three layers of rule files. Rendering edits a file's rule lines in place, so all its other lines survive."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from learning.engine.caps import caps_of
from learning.engine.facts import KnownRule, Place
from learning.profiles.schema import Profile
from learning.workspace.markdown import as_text, is_table_rule, lines_of, one_line
from learning.workspace.rule_lines import find_rule_lines, without_id
from smlearn_base.digests import digest_of

_GLOBAL_HEADS = {
    "zh": [
        "# Learned Rules · 全局规则（sm-learn 自动维护 · preamble Step 0.7 加载）",
        "",
        "> 规则不得放宽任何硬约束；本地规范优先；两条规则冲突时，以适用条件更窄的为准。",
    ],
    "en": ["# Learned rules", "", "> No rule loosens a hard constraint. Of two that disagree, the narrower wins."],
}
_TABLE_HEADS = {
    "zh": ["| ID | 规则（可观测行为 + 适用条件） | 出处 | 生效 | 状态 |", "|---|---|---|---|---|"],
    "en": ["| ID | Rule | Evidence | Since | Status |", "|---|---|---|---|---|"],
}
_HARNESS_HEADINGS = _QUESTIONS, _SECTIONS, _DEMOTIONS = "## 必答问题（新增）", "## 输出段（新增）", "## 降权段"
_PLAIN_HEADINGS = {"question": "## Always answer", "preference": "## Preferences", "de-emphasis": "## Keep short"}
_STAMP = re.compile(r"^<!-- edition ([0-9a-f]{6}) -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_OWN_KEYS = re.compile(r"(overlay_of|v|updated|rules)\s*[:：]")


def rule_file(
    profile: Profile, place: Place, rules: Sequence[KnownRule], existing: str = "", known: Collection[str] = ()
) -> str:
    """`existing` with exactly these rules. Lines of other `known` ids go; any other line stays where it is."""
    rules = sorted(rules, key=lambda rule: _order(rule.id))
    existing = _STAMP.sub("", existing)
    lines = lines_of(existing) if existing.strip() else _new_file(profile, place)
    unplaced = {rule.id: rule for rule in rules}
    wordings = {rule.id: one_line(rule.text) for rule in rules}
    tagged = list(find_rule_lines(lines, wordings))
    exact = {found.id for found in tagged if found.text == wordings.get(found.id)}
    for found in reversed(tagged):
        span = slice(found.start, found.end)
        if found.id in unplaced and (found.id not in exact or found.text == wordings[found.id]):
            lines[span] = [_line(profile, place, unplaced.pop(found.id))]
        elif found.id in wordings and found.text not in wordings.values():
            lines[span] = [without_id(line, found.id) for line in lines[span]]  # a reworded copy is the user's own
        elif found.id in wordings or found.id in known:
            del lines[span]
    for rule in unplaced.values():
        lines.insert(_position(lines, profile, place, rule), _line(profile, place, rule))
    if place.layer == "overlay" and profile.layout == "harness":
        lines = _with_front_matter(lines, profile, place, rules)
    ending = "\r\n" if "\r\n" in existing else "\n"
    return ending.join(lines) + ending


def stamped(text: str, profile: Profile, place: Place, rules: Sequence[KnownRule]) -> str:
    """With a comment that stands for these rules, by which an older copy of the file is told from an edit.

    It never takes a rule's room: a file that is nearly full goes without, which also tells it from an older one.
    """
    ending = "\r\n" if "\r\n" in text else "\n"
    edition = digest_of(sorted((rule.id, rule.text) for rule in rules))[:6]
    at = heading.end() if (heading := re.search(r"^#+ .*\n", text, re.MULTILINE)) else len(text)
    whole = f"{text[:at]}<!-- edition {edition} -->{ending}{text[at:]}"
    _, cap = caps_of(place, profile)
    return whole if rules and not (cap and len(whole) > cap) else text


def stamp_in(text: str) -> str:
    return found[1] if (found := _STAMP.search(text)) else ""


def widest_size(
    profile: Profile, place: Place, rules: Sequence[KnownRule], existing: str = "", known: Collection[str] = ()
) -> int:
    """The characters of the whole file, whatever status its rules come to have."""
    widest = [replace(rule, status="extended", auto=place.layer == "global") for rule in rules]
    return len(rule_file(profile, place, widest, existing, known))


def rule_line(profile: Profile, rule: KnownRule) -> str:
    return _line(profile, rule.place, rule)


def _line(profile: Profile, place: Place, rule: KnownRule) -> str:
    if place.layer != "global":
        return f"- {as_text(rule.text)}〔{rule.id}〕"
    if profile.language == "zh":
        source = f"{rule.support} 次·跨 {max(len(rule.homes), 1)} skill"
        status = ("已转正" if rule.status == "adopted" else "试用中") + ("(auto)" if rule.auto else "")
    else:
        source, status = f"asked {rule.support}×", rule.status + (" (auto)" if rule.auto else "")
    return f"| {rule.id} | {as_text(rule.text, in_table=True)} | {source} | {rule.started.isoformat()} | {status} |"


def _order(code: str) -> tuple[str, int, str]:
    day, _, number = code.rpartition("-")
    return day, len(number), number


def _new_file(profile: Profile, place: Place) -> list[str]:
    if place.layer == "global":
        return [*_GLOBAL_HEADS[profile.language], "", *_TABLE_HEADS[profile.language]]
    if place.layer == "target":
        return [f"# {as_text(place.name)} · questions", ""]
    if profile.layout == "harness":
        return list(_HARNESS_HEADINGS)
    return [f"# Learned rules · {as_text(place.name)}", "", *_PLAIN_HEADINGS.values()]


def _heading(profile: Profile, rule: KnownRule) -> str:
    if profile.layout != "harness":
        return _PLAIN_HEADINGS.get(rule.kind, _PLAIN_HEADINGS["preference"])
    if rule.kind == "de-emphasis":
        return _DEMOTIONS
    return _SECTIONS if rule.text.startswith("新增段") else _QUESTIONS


def _position(lines: list[str], profile: Profile, place: Place, rule: KnownRule) -> int:
    """Where a new line goes: among the rules of its table or section, by id. A lost heading is added to `lines`."""
    start, end = len(lines), len(lines)
    if place.layer == "global":
        head = next((n for n in range(1, end) if is_table_rule(lines[n]) and "ID" in lines[n - 1].upper()), None)
        if head is None:
            lines += ["", *_TABLE_HEADS[profile.language]]
        start = len(lines) if head is None else head + 1
        end = next((n for n in range(start, len(lines)) if not lines[n].lstrip().startswith("|")), len(lines))
    elif place.layer == "overlay":
        heading = _heading(profile, rule)
        head = next((n for n, line in enumerate(lines) if line.startswith(heading.split("（")[0])), None)
        if head is None:
            lines.append(heading)
        start = len(lines) if head is None else head + 1
        end = next((n for n in range(start, len(lines)) if lines[n].startswith("#")), len(lines))
    else:
        start = 0
    neighbours = [found for found in find_rule_lines(lines) if start <= found.start < end]
    later = [found.start for found in neighbours if _order(found.id) > _order(rule.id)]
    if later or neighbours:
        return later[0] if later else neighbours[-1].end
    if place.layer == "target":
        return end
    return start + (end - start > 1 and not lines[start].strip())


def _with_front_matter(lines: list[str], profile: Profile, place: Place, rules: Sequence[KnownRule]) -> list[str]:
    """The pack's cache of an overlay's rules, written afresh. Keys that are not the pack's are kept."""
    fences = [number for number, line in enumerate(lines) if line.strip() == "---"][:2]
    close = fences[1] if len(fences) == 2 and not "".join(lines[: fences[0]]).strip() else -1
    kept, own = [], False
    for line in lines[fences[0] + 1 : close] if close > 0 else []:
        own = bool(_OWN_KEYS.match(line)) or (own and line[:1] in (" ", "\t", "-", "]"))
        if not own:
            kept.append(line)
    skill = profile.skills.get(place.name)
    name = skill.long if skill and skill.long else re.sub(r"[^\w.-]+", "-", place.name)
    updated = [f"updated: {max(rule.started for rule in rules).isoformat()}"] if rules else []
    cache = [
        f"  - {{id: {r.id}, status: {r.status}, auto: {str(r.auto).lower()}, trial_started: {r.started.isoformat()}}}"
        for r in rules
    ]
    front = [f"overlay_of: {name}", "v: 1", *updated, "rules:" if rules else "rules: []", *cache, *kept]
    return ["---", *front, "---", *lines[close + 1 :]]
