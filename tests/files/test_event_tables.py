import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.profiles import load_profile
from learning.workspace.event_fields import parse_event
from learning.workspace.ledger import read_event_file
from smlearn_base.errors import Refused
from tests.files.helpers import fields, line

INVESTOR = load_profile("investor")
TABLE = "id,ts,session,skill,type,raw\na.1,2026-06-01T10:12,a,thesis,question,Who buys it\n"


@pytest.fixture
def events_in(tmp_path):
    def read(text, name="events.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_event_file(tmp_path / name, INVESTOR)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        "My events\n\n" + TABLE + ",,,,,\n",
        TABLE.replace("id,ts,session", "ID,Date,Session").replace("question", "Question"),
        TABLE.replace("2026-06-01T10:12", "2026/6/1 10:12"),
        TABLE.replace("2026-06-01T10:12", "2026年6月1日 10:12"),
        TABLE.replace("2026-06-01T10:12", "1 Jun 2026 10:12 AM"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(events_in, saved):
    assert events_in(saved).events == events_in(TABLE).events != []


def test_an_ambiguous_date_is_not_guessed(events_in):
    [row] = events_in(TABLE.replace("2026-06-01T10:12", "01/06/2026")).bad
    assert row.number == 2 and "day or the month" in row.cause.en


def test_other_dates_in_the_column_settle_the_order(events_in):
    table = TABLE.replace("2026-06-01T10:12", "01/06/2026") + "a.2,25/06/2026,a,thesis,question,Why\n"
    assert [event["ts"][:10] for event in events_in(table).events] == ["2026-06-01", "2026-06-25"]


def test_rows_without_ids_keep_theirs_when_rows_are_added(events_in):
    row = "2026-06-01,question,Who buys it\n"
    [alone] = events_in(f"date,type,text\n{row}").events
    assert events_in(f"date,type,text\n2026-06-01,question,Why\n{row}").events[1] == alone


@pytest.mark.parametrize(("name", "text"), [("events.csv", TABLE), ("events.jsonl", line(1))])
def test_another_encoding_is_refused_by_name(events_in, name, text):
    with pytest.raises(Refused, match="not UTF-8"):
        events_in(text, name, "utf-16")


def test_a_json_array_reads_as_its_lines_do(events_in):
    array = events_in(json.dumps([fields(1), fields(2)], indent=2), "events.json")
    assert array.events == events_in(line(1) + line(2), "lines.json").events != []


def test_an_imported_file_reports_its_torn_last_line(events_in):
    assert [row.number for row in events_in(line(1) + line(2)[:20], "events.jsonl").bad] == [2]


@pytest.mark.parametrize("spelling", ["modelcheck", "model-check", "sm-model-check", "Model Check", "model"])
def test_every_spelling_of_a_skill_is_one_home(spelling):
    assert parse_event(fields(1, skill=spelling), INVESTOR)["home"] == "modelcheck"


def test_a_section_is_a_name_and_never_a_number():
    sections = [parse_event(fields(1, section=given), INVESTOR).get("section") for given in ("§3 资金面", 3)]
    assert sections == ["资金面", None]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from([*fields(1), "home", "section"]), st.text() | st.floats(), max_size=2))
def test_any_fields_are_refused_or_parse_to_a_fixed_point(changes):
    try:
        event = parse_event(fields(1) | changes, INVESTOR)
    except Refused as refusal:
        assert refusal.words.in_language("zh") != str(refusal)
    else:
        assert parse_event(event, INVESTOR) == event
