"""Lists and sheets as analysts really type and save them."""

import io

import pytest
from openpyxl import Workbook

from learning.workspace.mentor_list import mentor_file, mentor_items
from learning.workspace.mentor_tables import UnclearColumn
from smlearn_base.errors import Refused
from tests.files.test_documents import WORD, archive, paragraph, workbook

FOUR = ["列出前五大客户", "3年收入复合增速", "存货周转天数", "2026年资本开支计划"]
BANKS = ["银行：不良率多少", "银行：拨备够不够", "白酒：批价多少"]


@pytest.mark.parametrize("between", ["\n", "\r\n\r\n", " ", "；"])
@pytest.mark.parametrize("mark", ["{}.", "{}．", "{}、", "{}. "])
def test_an_item_may_begin_with_a_digit(mark, between):
    assert mentor_items(between.join(mark.format(number) + item for number, item in enumerate(FOUR, 1))) == FOUR


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("1.5年内的产能\n2.客户是谁", ["5年内的产能", "客户是谁"]),
        ("1.5倍市净率贵不贵\n客户是谁", ["1.5倍市净率贵不贵", "客户是谁"]),
        ("1.毛利率是否高于 2.5成 2.客户是谁", ["毛利率是否高于 2.5成", "客户是谁"]),
        ("1.毛利率是否高于 2.5成\n2.客户是谁", ["毛利率是否高于 2.5成", "客户是谁"]),
        ("1. Ask if growth is above\n2.5% this year", ["Ask if growth is above 2.5% this year"]),
        ("1.银行\n1.1不良率多少\n1.2拨备够不够\n2.白酒\n2.1批价多少", BANKS),
        ("1.银行\n（1）不良率多少\n（2）拨备够不够\n2.白酒\n（1）批价多少", BANKS),
        ("（一）银行\n1.不良率多少\n2.拨备够不够\n（二）白酒\n1.批价多少", BANKS),
        ("银行\n1.不良率多少\n2.拨备够不够\n白酒\n1.批价多少", BANKS),
        ("银行：\n1.不良率多少 2.拨备够不够\n白酒：\n1.批价多少", BANKS),
        ("1.客户是谁\n2.批价多少\n存货多少", ["客户是谁", "批价多少", "存货多少"]),
        ("For banks:\n- What’s lent in €?", ["For banks: What’s lent in €?"]),
    ],
)
def test_a_number_is_told_from_a_mark_and_a_heading_from_an_item(text, items):
    assert mentor_items(text) == items


def read(rows, **options):
    notes = []
    return mentor_file(workbook(rows), "list.xlsx", tell=notes.append, **options)[0], [note.en for note in notes]


ROWS = [["银行", "不良率多少"], ["银行", "拨备够不够"], ["白酒", "批价多少"]]


@pytest.mark.parametrize(
    "rows",
    [
        [["行业", "导师问题"], *ROWS],
        [["导师问题清单"], ["整理人", "我"], [], ["所属板块", "问题清单"], *ROWS],
        [[None, "序号", "行业", "要问的问题"], *([None, number, *row] for number, row in enumerate(ROWS))],
        [["板块", "问题"], ROWS[0], ["同上", "拨备够不够"], ROWS[2]],
        [["板块", "问题"], ["银行", "1.不良率多少\n2.拨备够不够"], ROWS[2]],
        [["序号", "问题"], ["一、银行"], [1, "不良率多少"], [2, "拨备够不够"], ["二、白酒"], [3, "批价多少"]],
        [["银行"], [None, "不良率多少"], [None, "拨备够不够"], ["白酒"], [None, "批价多少"]],
    ],
)
def test_a_sheet_keeps_each_questions_sector(rows):
    assert read(rows) == (BANKS, [])


def test_a_merged_sector_holds_for_each_of_its_rows_in_excel_and_word():
    book, content = Workbook(), io.BytesIO()
    for row in [["板块", "问题"], *ROWS, [None, "客户是谁"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(content)
    assert mentor_file(content.getvalue(), "list.xlsx")[0] == [*BANKS, "客户是谁"]

    merges = ["", '<w:vMerge w:val="restart"/>', "<w:vMerge/>", ""]
    table = "".join(
        f"<w:tr><w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(sector)}</w:tc><w:tc>{paragraph(question)}</w:tc></w:tr>"
        for merge, (sector, question) in zip(
            merges, [["板块", "问题"], ROWS[0], ["", "拨备够不够"], ROWS[2]], strict=True
        )
    )
    document = f"<w:document {WORD}><w:body><w:tbl>{table}</w:tbl></w:body></w:document>"
    assert mentor_file(archive({"word/document.xml": document}), "list.docx")[0] == BANKS


def test_a_sheet_for_each_sector_keeps_its_name_and_a_sheet_that_is_left_out_is_named():
    book, content, notes = Workbook(), io.BytesIO(), []
    book.active.append(["看后两页"])
    for sector, question in ROWS:
        if sector not in book:
            book.create_sheet(sector).append(["问题"])
        book[sector].append([question])
    book.save(content)
    assert mentor_file(content.getvalue(), "list.xlsx", tell=notes.append)[0] == BANKS
    assert ["was not read" in note.en for note in notes] == [True]


@pytest.mark.parametrize("first", [None, 1])
def test_a_lone_column_needs_no_header_wherever_it_stands(first):
    questions = ["关联交易问题", "Who buys, and why?", "客户是谁"]
    assert read([[first, question] for question in questions]) == (questions, [])


def test_an_unclear_column_is_chosen_by_its_letter_or_heading():
    with pytest.raises(UnclearColumn, match=r"A .银行., B .不良率多少."):
        read(ROWS)
    assert read(ROWS, column="b") == (BANKS, [])
    assert read([["行业", "要点"], *ROWS], column="B") == read([["行业", "要点"], *ROWS], column="要点") == (BANKS, [])


def test_what_may_have_been_a_condition_is_never_dropped_unsaid():
    items, notes = read([["板块", "问题", "适合谁"], ["银行", "不良率多少", "城商行"], [None, "拨备够不够"]])
    assert items == ["银行：不良率多少", "拨备够不够"]
    assert "适合谁" in notes[0] and "hold everywhere: 3." in notes[1]


@pytest.mark.parametrize("name", ["", "list.csv"])
def test_under_a_lone_heading_a_comma_is_part_of_its_question(name):
    assert mentor_items("导师问题\n1.客户,供应商是谁\n2.批价多少", name=name) == ["客户,供应商是谁", "批价多少"]


def test_a_title_leaves_a_pasted_list_its_nesting():
    assert mentor_items("Checklist\n- Banks\n  - Who lends?") == ["Banks: Who lends?"]


def test_a_table_with_an_open_quote_is_refused_at_its_row():
    with pytest.raises(Refused, match="row 3 cannot be read"):
        mentor_items('板块,问题\n银行,不良率多少\n白酒,"批价多少\n', name="list.csv")
