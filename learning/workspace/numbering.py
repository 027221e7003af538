"""The marks with which people number a list."""

import re
from collections.abc import Iterator
from itertools import pairwise

_CHINESE = "[一二三四五六七八九十]{1,3}"
# Each kind of mark, with how deep it lies beside the others. Chinese lists nest by the kind and do not indent.
_KINDS = {
    rf"{_CHINESE}、\s*": -0.5,
    rf"[（(]{_CHINESE}[)）]\s*": -0.25,
    r"\d{1,3}(?:\.\d{1,2})+\.\s+": 0.1,
    r"[-*+]\s+(?:\[[ xX]\]\s+)?|[•·●▪◦‣–—－]\s*|\d{1,3}(?:[.．](?!\d)|[)）、\t]|[:：](?!\d))\s*": 0,
    r"(?:[Qq]|问题)\d{1,3}[:：.、]\s*": 0,
    r"[（(](?:\d{1,3}|[a-z])[)）]\s*": 0.2,
    r"[①-⑳]\s*|[a-z][.)]\s+": 0.3,
}
MARKER = re.compile(r"\s*(?:{})".format("|".join(f"({kind})" for kind in _KINDS)))
_NUMBERED = re.compile(r"(?P<mark>\s*(?P<number>\d{1,3})[.．)）、])(?P<digits>\d*)")


def depth_of(marker: re.Match[str]) -> float:
    return len(marker[0]) - len(marker[0].lstrip()) + list(_KINDS.values())[(marker.lastindex or 1) - 1]


def number_of(marker: re.Match[str]) -> int:
    """The number of a mark such as "3、", "(3)" or "③", and 0 for any other mark."""
    found = re.fullmatch(r"\W*(?:(\d+)|([①-⑳]))\W*", marker[0])
    return 0 if not found else int(found[1]) if found[1] else ord(found[2]) - ord("①") + 1


def marks_set_apart(lines: list[str]) -> list[str]:
    """A leading "2.3" may be item 2, section 2.3 or a number. The lines around it tell which; a mark gets a space."""
    numbered = [(place, found) for place, line in enumerate(lines) if (found := _NUMBERED.match(line))]
    marks = [None, *(found for _, found in numbered), None]
    lines = list(lines)
    for (place, found), before, after in zip(numbered, marks, marks[2:], strict=False):
        if not found["digits"] or found["mark"][-1] not in ".．":
            continue
        if _is_section(found, before, after):
            lines[place] = re.sub(r"^(\s*\d+(?:[.．]\d+)+)[.．、]?\s*", r"\1. ", found.string).replace("．", ".", 1)
        elif _is_in_sequence(found, before, after):
            lines[place] = f"{found['mark']} {found.string[found.end('mark') :]}"
    return lines


def _step(first: re.Match[str] | None, second: re.Match[str] | None, part: str = "number") -> int | None:
    return int(second[part][:9] or 0) - int(first[part][:9] or 0) if first and second else None


def _is_section(found: re.Match[str], before: re.Match[str] | None, after: re.Match[str] | None) -> bool:
    if re.match(r"\s*\d+(?:\.\d{1,2})+\.?\s", found.string) and (before or after) and found["digits"] == "1":
        return True
    pairs = ((before, found), (found, after))
    return any(_step(one, other) == 0 and _step(one, other, "digits") in (0, 1) for one, other in pairs)


def _is_in_sequence(found: re.Match[str], before: re.Match[str] | None, after: re.Match[str] | None) -> bool:
    if _step(found, after) == 1:
        return _step(before, found) == 1 or int(found["number"]) == 1
    # After "2. Ask if it is above", a line "3.5% this year" goes on with that item.
    wrapped = before and before.string[before.end("mark") :][:1].isspace() and found.string.isascii()
    return _step(before, found) == 1 and _step(found, after) != 0 and not wrapped


def runs_split(lines: list[str]) -> Iterator[str]:
    """A list pasted into chat may come as one line: "1. … 2. … 3. …"."""
    filled = [place for place, line in enumerate(lines) if line.strip()]
    whole = {place for place, after in pairwise(filled) if re.match(r"\s*2[.．)）、]", lines[after])}
    for place, line in enumerate(lines):
        yield from [line] if place in whole else _split_run(line)


def _split_run(line: str) -> list[str]:
    rest = line.strip()
    parts: list[str] = []
    if not re.match(r"1[.．)）、]", rest):
        return [line]
    is_tight = not rest[2:3].isspace()
    while True:
        mark = rf"(?<=[\s;；。?？,，]){len(parts) + 2}[.．)）、]"
        if not (found := re.search(rf"{mark}(?!\d)", rest) or (re.search(mark, rest) if is_tight else None)):
            return [*parts, rest] if parts else [line]
        parts.append(rest[: found.start()].rstrip(" ;；,，"))
        rest = rest[found.start() :]
