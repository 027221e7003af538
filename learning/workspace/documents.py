"""The text of a file that a person hands in: plain text in the encoding that they name, Word or Excel."""

import csv
import io
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import TypeVar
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
    """One text: Markdown for a Word file. A workbook gives a tab-separated table for each sheet that has content."""
    if name.lower().endswith((".xls", ".doc")):
        raise Refused("{name} is in an old format; save it as {name}x", name=name)
    if not name.lower().endswith(OFFICE_SUFFIXES):
        return [_decoded(content, name, encoding)]
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > most_expanded:
            most = most_expanded >> 20
            raise Refused("{name} unpacks to more than {most} MB; split it", name=name, most=most)
        return _sheets(content, name) if name.lower().endswith(".xlsx") else [_markdown(content)]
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
        "{name} is not {encoding} text. Name its encoding with --encoding, or choose it on the page: Chinese "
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
    from markdownify import markdownify

    html = mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda image: []).value
    return markdownify(
        html, heading_style="atx", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )


def _sheets(content: bytes, name: str) -> list[str]:
    from openpyxl import load_workbook

    tables, cells = [], 0
    for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # programs other than Excel state them wrongly
        table = io.StringIO()
        writer = csv.writer(table, delimiter="\t")
        for row in sheet.iter_rows(values_only=True):
            if (cells := cells + 1 + len(row)) > MOST_CELLS:
                most = f"{MOST_CELLS:,}"
                raise Refused("{name} has more than {most} cells; split it", name=name, most=most)
            writer.writerow(_day_or_value(value) for value in row)
        if sheet.sheet_state == "visible" and table.getvalue().strip():
            tables.append(table.getvalue())
    return tables or [""]


def _day_or_value(value: object) -> object:
    """Excel keeps a day as its midnight."""
    return value.date() if isinstance(value, datetime) and value.time() == time.min else value
