"""Which of the instructions in the files is which of those known, so that an id outlasts an edit."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from learning.capture.redact import redact
from learning.instructions.files import InstructionFile
from learning.instructions.parsing import Unit, source_lines
from learning.instructions.wordings import Wordings, gist, id_of, without_marker
from learning.workspace.markdown import one_line

MOST_INSTRUCTIONS = 2_000
MOST_CHARACTERS = 4_000
MOST_BLOCK_LINES = 20


@dataclass
class Found:
    """One instruction. Where the same words stand twice for the same files, it has two places."""

    text: str
    places: list[tuple[InstructionFile, Unit]] = field(default_factory=list)
    code: str = ""

    @property
    def file(self) -> InstructionFile:
        return self.places[0][0]

    @property
    def block(self) -> list[str]:
        return [shown(line) for line in self.places[0][1].code[:MOST_BLOCK_LINES]]

    @staticmethod
    def headings(unit: Unit) -> list[str]:
        return [shown(one) for one in (*unit.headings, *unit.leads)]

    def prose_and_code(self) -> tuple[list[str], list[str]]:
        """The lines of its first place, as the file has them."""
        file, unit = self.places[0]
        code = {line.strip() for line in unit.code}
        lines = source_lines(file.text)[unit.line - 1 : unit.last_line]
        prose = [line for line in lines if line.strip() not in code and not line.lstrip().startswith(("```", "~~~"))]
        # The same commands may have stood elsewhere, long before a heading made them a demand.
        return prose or list(unit.headings[-1:]), list(unit.code)

    def lines(self) -> list[str]:
        return [line for file, unit in self.places for line in source_lines(file.text)[unit.line - 1 : unit.last_line]]


@dataclass(frozen=True)
class Known:
    code: str
    text: str
    file: str = ""
    scope: tuple[str, ...] = ()


@lru_cache(maxsize=8192)
def shown(text: str) -> str:
    """As it is stored, and as the judge sees it."""
    return one_line(redact(text[: 2 * MOST_CHARACTERS]))[:MOST_CHARACTERS]


def found_in(files: Iterable[InstructionFile]) -> list[Found]:
    found: dict[tuple[str, tuple[str, ...]], Found] = {}
    for file in files:
        for unit in file.units:
            if len(found) < MOST_INSTRUCTIONS:
                text = shown(unit.text)
                found.setdefault((gist(text), file.scope), Found(text)).places.append((file, unit))
    return list(found.values())


def give_ids(found: Sequence[Found], known: Sequence[Known], taken: Collection[str] = ()) -> None:
    """The same words first, and of those the same place; then the closest rewordings; the rest are new."""
    free = {one.code: one for one in known}
    for key in (
        lambda text, file, scope: (gist(text), file),
        lambda text, file, scope: (gist(text), scope),
        lambda text, file, scope: gist(text),
    ):
        by_key = {key(one.text, one.file, one.scope): code for code, one in reversed(free.items())}
        for one in found:
            if not one.code and (code := by_key.pop(key(one.text, one.file.name, one.file.scope), "")):
                one.code = free.pop(code).code
    if free and (new := [one for one in found if not one.code]):
        former = Wordings((code, one.text) for code, one in free.items())
        pairs = [(score, one, code) for one in new for score, code in former.like(one.text)]
        for _, one, code in sorted(pairs, key=lambda pair: (-pair[0], pair[1].file.name != free[pair[2]].file)):
            if not one.code and code in free:
                one.code = free.pop(code).code
    used = {*taken, *(one.code for one in known)}
    for one in found:
        spellings = (f"{one.file.name} {number} {one.text}" if number else one.text for number in count())
        one.code = one.code or next(code for code in map(id_of, spellings) if code not in used)
        used.add(one.code)


def by_line_ids(found: Iterable[Found]) -> dict[str, Found]:
    """Release 0.2.0 gave an id to each line of a file, and guards are stored under those."""
    return {id_of(shown(one_line(without_marker(line)))): one for one in found for line in one.lines()}
