import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.profiles import load_profile
from learning.workspace.entries import read_record
from learning.workspace.entry_meaning import understood
from learning.workspace.layout import Layout
from learning.workspace.mentor_list import mentor_items
from learning.workspace.trial_log import read_trial_log
from smlearn_base.errors import Refused

ITEMS = ["Who buys it, and why?", "3.5% of what?"]


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("1. {}\n2. {}", ""),
        ("\ufeff# From my mentor\r\n\r\n- {}\r\n\r\n* [ ] {}\r\n", "list.md"),
        ("把这些问题学进去：\n（1）{}\n2、{}", ""),
        ("把这些问题学进去：1. {} 2. {}", ""),
        ("Questions to ask\n\n• {}\n• {}\n---\n", ""),
        ("{}\n\n{}\n", ""),
        ("| # | Question |\n|---|---|\n| 1 | {} |\n| 2 | {} |\n", ""),
        ("My list\n\nNo;QUESTION\n1;{}\n;\n2;{}\n", "list.csv"),
        ('"{}"\n{}\n', "list.csv"),
    ],
)
def test_every_form_of_a_list_gives_its_items(form, name):
    assert mentor_items(form.format(*ITEMS), name=name) == ITEMS


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Checklist\n## For banks\n1. Who lends?\n## Retailers\n1. Who rents?", ""),
        ("For banks:\n- Who lends?\n\n**Retailers**\n- Who rents?", ""),
        ("- For banks\n  - Who lends?\n- Retailers:\n\t- Who rents?", ""),
        ("condition,question\nFor banks,Who lends?\nRetailers,Who rents?", "list.csv"),
    ],
)
def test_an_item_keeps_the_condition_that_it_stands_under(text, name):
    assert mentor_items(text, name=name) == ["For banks: Who lends?", "Retailers: Who rents?"]


def test_a_lone_heading_that_may_be_a_condition_is_kept():
    assert mentor_items("代工企业：\n1. 谁拥有光罩") == ["代工企业：谁拥有光罩"]


def test_a_wrapped_item_is_one_item():
    assert mentor_items("1. Ask who owns\n   the masks\n2. Ask why") == ["Ask who owns the masks", "Ask why"]


def test_a_table_whose_questions_cannot_be_told_is_refused():
    with pytest.raises(Refused, match=r"which column holds the questions: A .*, B "):
        mentor_items("a,b\nWho lends?,banks", name="list.csv")


def test_an_oversized_list_is_refused():
    with pytest.raises(Refused, match="200 items"):
        mentor_items("\n".join(f"- Question {number}" for number in range(201)))


PIECES = ["\n", "\n\n", "|", "---", "- ", "  ", "# ", "### ", "1. ", ":", "**", "L-2026-01-01-01", "ID", "rule", "yes"]
PIECES += ["status", "trial", "home", "adopted", "smlearn", "{}", "2026-13-45", "satisfied", "\0", '"', "规则", "\\"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_the_markdown_readers_take_any_text(text):
    try:
        assert all(item.strip() and "\n" not in item for item in mentor_items(text))
    except Refused as refusal:
        assert refusal.words.en
    entries = read_record(text).entries
    assert all(entry.id in text for entry in understood(entries, Layout(load_profile("investor"))))
    log = read_trial_log(text + "\n")
    assert len(log.rows) + len(log.bad) <= text.count("\n") + 1


README = """---
title: Notes
---
# Review notes ![logo](logo.png)

[![build](https://example.com/b.svg)](https://example.com) ![licence][l]

<p align="center">
  <img src="a.png">
</p>

These are the things that I wish I had known.

- [Contents](#contents)

<hr>
- {}

```sh
- not an item
make test
```

<!-- - nor this

- or this -->

***

> - {}

    indented code

[l]: https://example.com/l.svg
"""


@pytest.mark.parametrize(
    ("form", "name"),
    [
        (README, "README.md"),
        ('Review checklist\r\n"{}"\r\n{}\r\n', "list.csv"),
        ('导师问题\n"{}"\n{}\n', "list.csv"),
        ("No.\tQuestion\tAsked by\n1\t{}\tme\n2\t{}\tme\n", ""),
        ("question\n{}\n{}\n", ""),
        ("1\t{}\n2\t{}\n", ""),
        ("Questions:\n\n    1. {}\n    2. {}\n", ""),
        ("{}\n{}\n-----\n", ""),
    ],
)
def test_furniture_and_headers_are_no_items(form, name):
    assert mentor_items(form.format(*ITEMS), name=name) == ITEMS


def test_an_item_wrapped_before_a_capital_letter_is_one_item_and_code_stays_as_typed():
    text = "- Ask who owns the masks at\nTSMC and why\n- Keep `__init__.py` and List<T> in C:\\*.txt"
    assert mentor_items(text) == [
        "Ask who owns the masks at TSMC and why",
        "Keep `__init__.py` and List<T> in C:\\*.txt",
    ]


def test_colours_from_a_terminal_do_not_join_items():
    assert mentor_items("\x1b[32m- Who lends?\x1b[0m\n- Who pays?") == ["Who lends?", "Who pays?"]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (
            "1、看现金流\n2、看应收\n（3）看毛利\n④看存货\n5.看质押",
            ["看现金流", "看应收", "看毛利", "看存货", "看质押"],
        ),
        ("1、财务\n（1）看应收\n（2）看毛利\n2、治理\n（1）看质押", ["财务：看应收", "财务：看毛利", "治理：看质押"]),
    ],
)
def test_a_number_that_goes_on_in_another_style_is_no_part_of_the_item_before(text, items):
    assert mentor_items(text) == items
