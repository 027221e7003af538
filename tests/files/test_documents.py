import io
from datetime import date, time
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from learning.profiles import load_profile
from learning.workspace.ledger import read_event_file
from learning.workspace.mentor_list import MOST_EXPANDED_BYTES, mentor_file
from smlearn_base.errors import Refused
from smlearn_site.cli import cli, common

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
EVENTS = "ts,type,raw\n2026-06-01 10:12,question,谁在买\n"


def workbook(*sheets):
    book, content = Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def archive(parts):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as packed:
        for name, text in parts.items():
            packed.writestr(name, text)
    return content.getvalue()


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def events_in(path, content, **options):
    path.write_bytes(content)
    return read_event_file(path, load_profile("investor"), **options).events


def test_a_word_file_gives_its_numbered_items_under_their_headings():
    numbered = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    body = paragraph("For banks", '<w:pStyle w:val="Heading2"/>')
    body += paragraph("Who lends 2*3 to a_b?", numbered) + paragraph("Ask who rents", numbered)
    levels = '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>'
    levels += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    content = archive(
        {
            "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
            "word/numbering.xml": f"<w:numbering {WORD}>{levels}</w:numbering>",
        }
    )
    assert mentor_file(content, "List.DOCX")[0] == ["For banks: Who lends 2*3 to a_b?", "For banks: Ask who rents"]


@pytest.mark.parametrize(
    "sheets",
    [
        [[["谁在买，为什么？"], [], ["谁在卖？"]]],
        [[["导师清单"], [], ["序号", "问题"], [1, "谁在买，为什么？"], [2, "谁在卖？"]]],
        [[["看第二页"]], [["问题"], ["谁在买，为什么？"]], [], [["问题", "备注"], ["谁在卖？", 3]]],
    ],
    ids=["one column", "a table under a title", "several sheets"],
)
def test_a_workbook_gives_its_questions(sheets):
    assert mentor_file(workbook(*sheets), "list.xlsx")[0] == ["谁在买，为什么？", "谁在卖？"]


def test_events_read_the_same_from_a_workbook_another_encoding_and_a_separate_time(tmp_path):
    plain = events_in(tmp_path / "a.csv", EVENTS.encode())
    rows = [["日期", "时间", "类型", "原话"], [date(2026, 6, 1), time(10, 12), "question", "谁在买"]]
    others = [
        events_in(tmp_path / "b.xlsx", workbook([["notes"]], rows)),
        events_in(tmp_path / "c.csv", EVENTS.encode("gbk"), encoding="gbk"),
        events_in(tmp_path / "d.txt", EVENTS.replace(",", "\t").encode("utf-16"), encoding="utf-16"),
        events_in(tmp_path / "e.csv", "Time,Date,type,raw\n10:12 AM,1 Jun 2026,question,谁在买\n".encode()),
    ]
    assert [[(event["ts"], event["raw"]) for event in events] for events in others] == [
        [(plain[0]["ts"], "谁在买")]
    ] * 4


@pytest.mark.parametrize(
    ("content", "name", "encoding", "cause"),
    [
        (b"not an archive", "list.xlsx", "", "damaged"),
        (archive({"other": ""}), "list.docx", "", "damaged"),
        (archive({"word/document.xml": " " * (MOST_EXPANDED_BYTES + 1)}), "list.docx", "", "unpacks to more than"),
        (b"", "list.xls", "", "save it as list.xlsx"),
        (b"a", "list.txt", "klingon", "no encoding named klingon"),
    ],
    ids=["no archive", "no document", "expands too far", "old format", "unknown encoding"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, name, encoding, cause):
    with pytest.raises(Refused, match=cause):
        mentor_file(content, name, encoding=encoding)


@pytest.mark.parametrize("command", ["teach", "import"])
def test_another_encoding_is_refused_in_the_profiles_language_and_read_once_it_is_named(investor, monkeypatch, command):
    monkeypatch.setattr(common, "boot", lambda: None)
    table = investor.path / "list.csv"
    table.write_bytes(EVENTS.encode("gbk"))
    words = ["--workspace", investor.root, command, str(table)]
    assert "请指定编码（--encoding）" in CliRunner().invoke(cli, words).stderr
    assert CliRunner().invoke(cli, [*words, "--encoding", "GBK"]).exit_code == 0
    assert investor.events.get().raw == "谁在买"
