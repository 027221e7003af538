"""Reading `.smlearn.toml`. It comes from whoever can commit, and a mistake in one guard costs no other its place."""

import re
import tomllib

from learning.agents.checkout import GUARD_FILE
from learning.guards.fields import FIELDS, LEVELS
from learning.guards.validation import valid_guard, valid_items
from smlearn_base.errors import Refused
from smlearn_base.words import Words, quoted

MOST_BYTES = 200_000
MOST_GUARDS = 200
MOST_TEXT_CHARACTERS = 2_000
_HEADER = re.compile(r"""\s*\[\[\s*["']?guard["']?\s*\]\]""")
_ID = re.compile(r"(?![LP]-\d{4}-|N-[\da-f]{6}$)\w[\w-]{0,59}", re.IGNORECASE)
_JOINERS = "\u200c\u200d"  # within emoji and Persian words
_OWN_FIELDS = ("id", "text", "level", "within")


class ProjectGuard:
    """One `[[guard]]`. Several may have the same id, as a rule may have several guards."""

    def __init__(self, code: str, text: str, level: str, definition: dict, within: list[str]) -> None:
        self.code, self.text, self.level, self.definition, self.within = code, text, level, definition, within
        self.tested = definition | {"within": within} if within else definition


def guards_in(content: bytes | None) -> tuple[list[ProjectGuard], list[Words]]:
    """The guards that are sound, and each mistake with its line."""
    if len(content := content or b"") > MOST_BYTES:
        return [], [_at(1, Words("The file is larger than {most:,} bytes.", most=MOST_BYTES))]
    try:
        lines = content.decode("utf-8-sig").replace("\r\n", "\n").split("\n")
    except UnicodeDecodeError as error:
        return [], [_at(content.count(b"\n", 0, error.start) + 1, Words("The file must be saved as UTF-8."))]
    guards, faults = list[ProjectGuard](), list[Words]()
    for start, part, table in _tables(lines, faults):
        if len(guards) == MOST_GUARDS:
            return guards, [*faults, _at(start + 1, Words("The file holds at most {most} guards.", most=MOST_GUARDS))]
        try:
            guards.append(_guard(table))
        except Refused as refusal:
            faults.append(_at(start + _line_of(_blamed(refusal, table), part), refusal.words))
    return guards, faults


def _tables(lines: list[str], faults: list[Words]) -> list[tuple[int, list[str], object]]:
    """Each guard's table, with its lines and how many go before. Where the whole is no TOML, its parts may be."""
    starts = [number for number, line in enumerate(lines) if _HEADER.match(line)]
    parts = [(start, lines[start:end]) for start, end in zip([0, *starts], [*starts, len(lines)], strict=True)]
    tables = [(start, part, table) for start, part in parts for table in _listed(start, part, faults) or ()]
    if faults and (whole := _listed(0, lines, [])) is not None and len(whole) != len(starts):
        faults.clear()  # a text of several lines holds what looks like a header
        return [(0, lines, table) for table in _listed(0, lines, faults) or ()]
    return tables


def _listed(start: int, part: list[str], faults: list[Words]) -> list[object] | None:
    try:
        document = tomllib.loads("\n".join(part))
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        number = (
            int(found[1]) if (found := re.match(r"line (\d+)", place)) else len("\n".join(part).rstrip().split("\n"))
        )
        line = quoted(part[number - 1].strip(), 60)
        faults.append(_at(start + number, Words("{line} is not valid TOML: {cause}.", line=line, cause=cause[:100])))
        return None
    for name in document:
        if name != "guard" or not isinstance(document[name], list):
            stray = Words("{name} means nothing here. Each guard starts with the line [[guard]].", name=quoted(name))
            faults.append(_at(start + _line_of(name, part), stray))
    return tables if isinstance(tables := document.get("guard"), list) else []


def _guard(table: object) -> ProjectGuard:
    given = table if isinstance(table, dict) else {}
    definition = valid_guard({name: value for name, value in given.items() if name not in _OWN_FIELDS})
    code, text, level = given.get("id"), given.get("text"), str(given.get("level", "block")).strip().lower()
    if not (isinstance(code, str) and _ID.fullmatch(code)):
        raise Refused("`id` must be a short name of letters, digits and hyphens, such as no-console-log.")
    if not (isinstance(text, str) and 0 < len(text.strip()) <= MOST_TEXT_CHARACTERS):
        raise Refused("`text` must state the rule, in at most {most:,} characters.", most=MOST_TEXT_CHARACTERS)
    if level not in LEVELS:
        raise Refused("`level` must be one of {levels}.", levels=Words.listed(LEVELS))
    within = valid_items("within", given["within"]) if given.get("within") else []
    return ProjectGuard(code.lower(), as_plain_text(" ".join(text.split())), level, definition, within)


def as_plain_text(text: str) -> str:
    """What would steer a terminal, or begin a command in a CI job's log, is spelled out."""
    if not text.isprintable():
        text = "".join(one if one.isprintable() or one in _JOINERS else ascii(one)[1:-1] for one in text)
    return text.replace("##[", "## [")


def _blamed(refusal: Refused, table: object) -> str:
    """The field that a refusal names first."""
    names = [*table] if isinstance(table, dict) else []
    strangers = [name for name in names if name not in ("on", *FIELDS, *_OWN_FIELDS)]
    return next((name for name in (*strangers, *re.findall(r"`(\w+)`", refusal.words.en)[:1]) if name in names), "")


def _line_of(name: str, part: list[str]) -> int:
    named = (re.split(r"[=\]]", line)[0].strip("[ \t\"'") == name for line in part)
    return next((number for number, is_it in enumerate(named, start=1) if is_it and name), 1)


def _at(line: int, cause: Words) -> Words:
    return Words.by_language(lambda language: f"{GUARD_FILE}:{line}: {as_plain_text(cause.in_language(language))}")
