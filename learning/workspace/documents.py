"""The text of a file that a person hands in: plain text in the encoding that they name, Word or Excel."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime, time
from itertools import pairwise
from typing import Any, TypeVar
from zipfile import ZipFile

from smlearn_base.errors import Refused
from smlearn_base.words import about

OFFICE_SUFFIXES = (".xlsx", ".docx")
MOST_EXPANDED_BYTES = 64 * 2**20
MOST_CELLS = 5_000_000
Read = TypeVar("Read")


def document_texts(
    content: bytes, name: str, *, encoding: str = "", most_expanded: int = MOST_EXPANDED_BYTES
) -> list[str]:
    return list(document_parts(content, name, encoding=encoding, most_expanded=most_expanded).values())


def document_parts(content: bytes, name: str, *, encoding: str, most_expanded: int) -> dict[str, str]:
    """One text: Markdown for a Word file. A workbook gives each sheet's title and its tab-separated table."""
    if name.lower().endswith((".xls", ".doc")):
        raise Refused("{name} is in an old format; save it as {name}x", name=name)
    if not name.lower().endswith(OFFICE_SUFFIXES):
        return {"": _decoded(content, name, encoding)}
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > most_expanded:
            most = most_expanded >> 20
            raise Refused("{name} unpacks to more than {most} MB; split it", name=name, most=most)
        return _sheets(content, name) if name.lower().endswith(".xlsx") else {"": _markdown(content)}
    except Refused:
        raise
    except Exception as error:  # the libraries have no common error for a damaged file
        raise Refused(
            "{name} cannot be opened; it is damaged or has a password ({error})", name=name, error=error
        ) from error


def readable_sheets(texts: Sequence[str], read: Callable[[str], Read]) -> list[Read]:
    """A workbook may have sheets of notes beside its tables. It is refused only when no sheet can be read."""
    found, refusals = [], []
    for text in texts:
        try:
            found.append(read(text))
        except NoSuchTable as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


class NoSuchTable(Refused):
    """The text has no header with the columns that are needed."""


def table_rows(
    text: str, *, wanted: Mapping[str, Collection[str]], required: Collection[str], name: str = ""
) -> Iterator[tuple[int, dict[str, str]]]:
    from monitor.errors import BadInput
    from monitor.tables import NoHeader, read_table

    try:
        yield from read_table(text, wanted=wanted, required=required)
    except BadInput as error:
        refusal = NoSuchTable if isinstance(error, NoHeader) else Refused
        raise refusal(about(name, error) if name else error.words) from error


def not_in_encoding(name: str, encoding: str = "") -> Refused:
    encoding = encoding or "UTF-8"
    return Refused(
        "{name} is not {encoding} text. Name its encoding (--encoding): Chinese "
        "Excel saves CSV as gbk, Western Excel as cp1252, and “Unicode text” is utf-16",
        name=name,
        encoding=encoding,
    )


def _decoded(content: bytes, name: str, encoding: str) -> str:
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        raise not_in_encoding(name, encoding) from error
    except LookupError as error:
        raise Refused("there is no encoding named {encoding}", encoding=encoding) from error


def _markdown(content: bytes) -> str:
    import mammoth
    from bs4 import BeautifulSoup
    from markdownify import markdownify

    html = mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda image: []).value
    page = BeautifulSoup(html, "html.parser")
    for table in page.find_all("table"):
        _merged_cells_repeat(table.find_all("tr"))
    return markdownify(
        str(page), heading_style="atx", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )


def _merged_cells_repeat(rows: Sequence[Any]) -> None:
    """A cell that is merged downwards says the same in each of its rows, as in a workbook."""
    for row, below in pairwise(rows):
        for place, cell in enumerate(row.find_all(["td", "th"], recursive=False)):
            if (span := int(cell.attrs.pop("rowspan", 1))) > 1:
                below.insert(place, repeated := copy(cell))
                repeated["rowspan"] = span - 1


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By its first row, each such cell's column and last row. openpyxl does not list them while it streams."""
    from openpyxl.utils import column_index_from_string

    merged = defaultdict(list)
    with sheet._get_source() as source:
        for column, first, last in re.findall(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"', source.read()):
            merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _filled_rows(sheet: Any) -> Iterator[list[object]]:
    merged = _merged_downwards(sheet)
    carried: dict[int, tuple[int, object]] = {}
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        row = list(cells)
        carried = {place: held for place, held in carried.items() if held[0] >= number}
        carried |= {place: (last, row[place]) for place, last in merged.get(number, ()) if place < len(row)}
        for place, (_, value) in carried.items():
            row += [None] * (place + 1 - len(row))
            row[place] = value
        yield row


def _sheets(content: bytes, name: str) -> dict[str, str]:
    from openpyxl import load_workbook

    tables, cells = {}, 0
    for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # programs other than Excel state them wrongly
        table = io.StringIO()
        writer = csv.writer(table, delimiter="\t")
        for row in _filled_rows(sheet):
            if (cells := cells + 1 + len(row)) > MOST_CELLS:
                most = f"{MOST_CELLS:,}"
                raise Refused("{name} has more than {most} cells; split it", name=name, most=most)
            writer.writerow(_day_or_value(value) for value in row)
        if sheet.sheet_state == "visible" and table.getvalue().strip():
            tables[sheet.title] = table.getvalue()
    return tables or {"": ""}


def _day_or_value(value: object) -> object:
    """Excel keeps a day as its midnight."""
    return value.date() if isinstance(value, datetime) and value.time() == time.min else value
