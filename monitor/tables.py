"""Read a table as people and spreadsheets save it: any common separator, a title above it, empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from monitor.errors import BadInput
from smlearn_base.words import Words, quoted

# Tab comes first so that a table of one column keeps the commas in its cells.
SEPARATORS = "\t,;|"
MOST_ROWS_ABOVE_HEADER = 50


class NoHeader(BadInput):
    """No row names the columns that are needed."""


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    cells: list[str]
    columns: dict[str, int]


def read_table(
    text: str, *, wanted: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and its stripped cells, under the names of the wanted columns that the table has.

    `wanted` maps a column's name to the other headings that it may have.
    """
    header = _find_header(text, wanted, required)
    lines = islice(io.StringIO(text, newline=None), header.line, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    width = len(header.cells)
    line = header.line + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells[width:]):
                raise BadInput(
                    Words(
                        "row {row} has more cells than the header: put quotes around a value that holds {mark}",
                        row=line,
                        mark=quoted(header.separator),
                    )
                )
            if any(cells) and cells != header.cells:
                cells += [""] * (width - len(cells))
                yield line, {name: cells[position] for name, position in header.columns.items()}
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(
            Words("row {row} cannot be read: check its quotes and its length ({cause})", row=line, cause=error)
        ) from error


def match_columns(headings: Iterable[str], wanted: Mapping[str, Collection[str]]) -> dict[str, int]:
    """The position of each wanted column. Its own name wins over its other headings."""
    plain = [_plain(heading) for heading in headings]
    columns = {}
    for name, others in wanted.items():
        if found := next((heading for heading in map(_plain, (name, *others)) if heading in plain), None):
            columns[name] = plain.index(found)
    return columns


def _plain(heading: str) -> str:
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKC", heading).casefold())


def _find_header(text: str, wanted: Mapping[str, Collection[str]], required: Collection[str]) -> _Header:
    candidates = [header for separator in SEPARATORS for header in _top_rows(text, separator, wanted)]
    if not candidates:
        raise NoHeader(Words("there are no rows"))
    best = max(candidates, key=lambda row: (sum(name in row.columns for name in required), len(row.columns), -row.line))
    missing = [name for name in required if name not in best.columns]
    if missing or not best.columns:
        shown = best if best.columns else max(candidates, key=lambda row: len(row.cells))
        raise NoHeader(
            Words(
                "no column is named {names}; row {row} has {found}",
                names=", ".join(missing or wanted),
                row=shown.line,
                found=quoted(", ".join(shown.cells), 120),
            )
        )
    plain = [_plain(cell) for cell in best.cells]
    for name, position in best.columns.items():
        if plain.count(plain[position]) > 1:
            raise BadInput(Words("row {row} names the column {name} twice", row=best.line, name=name))
    return best


def _top_rows(text: str, separator: str, wanted: Mapping[str, Collection[str]]) -> Iterator[_Header]:
    filled = ((number, line) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip())
    for number, line in islice(filled, MOST_ROWS_ABOVE_HEADER + 1):
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            yield _Header(separator, number, cells, match_columns(cells, wanted))
