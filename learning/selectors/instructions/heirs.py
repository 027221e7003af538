"""A level that the person set outlasts a heavy rewording, where the new words evidently make the same demand."""

from collections.abc import Collection, Sequence

from learning.instructions.identity import Found
from learning.instructions.wordings import name_the_same
from learning.models import WrittenInstruction


def ids_hand_down(
    found: Sequence[Found], before: Sequence[WrittenInstruction], raised: Collection[str], taken: Collection[str]
) -> None:
    """`before` are the rows of the last reading, in order. `raised` are the ids with a level, `taken` all known ids."""
    present = {one.code for one in found}
    heirs: dict[str, Found] = {}
    for row in before:
        if row.code not in raised or row.code in present:
            continue
        now = [one for one in found if one.file.name == row.file]
        codes = [one.code for one in now]
        around = _neighbours([one.code for one in before if one.file == row.file], row.code)
        fitting = [
            one
            for one in now
            if one.code not in taken and says_the_same(row, one, in_its_place=_neighbours(codes, one.code) == around)
        ]
        if len(fitting) == 1:
            heirs[row.code] = fitting[0]
    for code, heir in heirs.items():
        if sum(other is heir for other in heirs.values()) == 1:
            heir.code = code


def says_the_same(row: WrittenInstruction, one: Found, *, in_its_place: bool) -> bool:
    from learning.judges.offline_guards import evident_guards

    old = evident_guards(row.text, row.places[0]["headings"], row.block)
    new = evident_guards(one.text, Found.headings(one.places[0][1]), one.block)
    return old == new if old and new else in_its_place and name_the_same(row.text, one.text)


def _neighbours(codes: list[str], code: str) -> tuple[list[str], list[str]]:
    at = codes.index(code)
    return codes[:at][-1:], codes[at + 1 : at + 2]
