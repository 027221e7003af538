import io
from datetime import date

import pytest

from monitor import BadInput
from monitor.outcome_files import read_outcomes
from monitor.tables import read_table


def read(text, **options):
    return read_outcomes(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "confidence,correct\n0.85,1\n0.3,0\n",
        "\ufeffConfidence,CORRECT\r\n85%,TRUE\r\n30 %,FALSE",
        "confidence,correct\r0.85,1.0\r.3,0.0\r",
        "sep=;\nconfidence;correct\n0,85;yes\n0,3;no\n;\n",
        'confidence,correct\n"0,85",y\n"0,3",n\n',
        "Results, March\n\nnote\tis_correct\tStated confidence\na, b\t1\t8.5E-1\n\n\t0\t0.3\n",
        "confidence (%),correct\n85,1\n30,0\n",
        "置信度,是否正确\n８５％,是\n0.3,否\n",
        "confidence, correct,,\n 0.85 , true,,\nconfidence, correct,,\n0.3,false\n",
        "[[0.85, true], [0.3, false]]",
        '{"model": "m", "results": [\n{"Confidence": "85%", "correct": "yes"},\n{"confidence": 0.3, "correct": 0}]}',
        '{"confidence": 0.85, "correct": true}\r\n\r\n{"correct": false, "confidence": 0.3, "domain": null}\r\n',
        "[0.85, 1]\n[0.3, 0]",
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(text):
    assert read(text) == [(0.85, True, "general", None, ""), (0.3, False, "general", None, "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "there are no rows"),
        ("confidence,correct\n\n", "there are no rows"),
        ("[]", "there are no rows"),
        ("score,correct\n0.5,1", "no column is named confidence; row 1 has 'score, correct'"),
        ("confidence,correct,Correct\n0.5,1,0", "row 1 names the column correct twice"),
        ("Title\nconfidence,correct\n0.5,1\n\nNaN,1", "row 5: confidence must be a number"),
        ("confidence,correct\n,1", "row 2: confidence must be a number"),
        ("confidence,correct\n-0.1,1", "row 2: confidence '-0.1' is not within"),
        ("confidence,correct\n101%,1", "row 2: confidence '101%' is not within"),
        ("confidence,correct\n1,1\n85,1", "row 3: confidence 85 is above 1.*--scale 100"),
        ("confidence,correct\n0.5,maybe", "row 2: correct must be true or false"),
        ("confidence,correct\n0.5", "row 2: correct must be true or false"),
        ("confidence,correct\n0,1,1", "row 2 has more cells than the header"),
        ('confidence,correct\n"0.5,1\n0.6,1', "row 2 cannot be read"),
        ("confidence,correct,date\n0.5,1,03/04/2025", "row 2: '03/04/2025' could put the day or the month first"),
        ("confidence,correct,date\n0.5,1,2025-03-14 10:00 PST", "row 2: '2025-03-14 10:00 PST' is not a date"),
        ("confidence,correct,date\n0.5,1,March", "row 2: 'March' is not a date"),
        ("confidence,correct,date\n0.5,1,0001-01-01", "row 2: '0001-01-01' is not a date"),
        ('[{"confidence": 0.5}]', "row 1: correct is missing"),
        ("[[true, true]]", "row 1: confidence must be a number"),
        ("[0.5, 1]\n[0.5,", "row 2: this is not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
        ("confidence,correct".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_its_row_and_cause(text, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        read(text)
    assert refusal.value.words.in_language("zh") != str(refusal.value)


def test_the_scale_divides_bare_numbers_only():
    assert [one.confidence for one in read("confidence,correct\n1,1\n7,1\n50%,1", scale=10)] == [0.1, 0.7, 0.5]


@pytest.mark.parametrize("cell", ["2025-03-14", "2025/3/14 9:30", "14.03.2025", "3/14/25", "2025年3月14日", "45730"])
def test_dates_in_common_spellings(cell):
    assert read(f"confidence,correct,date\n0.5,1,{cell}")[0].at.date() == date(2025, 3, 14)


def test_one_plain_date_settles_the_order_of_day_and_month():
    assert read("confidence,correct,date\n0.5,1,03/04/2025\n0.5,1,25/04/2025")[0].at.date() == date(2025, 4, 3)


def test_a_domain_keeps_its_first_spelling():
    outcomes = read("domain,confidence,correct\nSQL,1,1\nsql,1,1\n,1,1", domain="css")
    assert [one.domain for one in outcomes] == ["SQL", "SQL", "css"]


def test_limits_of_rows_and_size(monkeypatch):
    with pytest.raises(BadInput, match="more than 2 rows"):
        read("confidence,correct" + "\n1,1" * 3, most_rows=2)
    monkeypatch.setattr("monitor.outcome_files.MOST_BYTES", 1_000_000)
    with pytest.raises(BadInput, match="larger than 1 MB"):
        read(b" " * 1_000_001)


def test_a_table_of_one_column_keeps_its_commas():
    rows = read_table('Question\nwhy, and when?\n"two\nlines"\nlast', wanted={"question": ()}, required=["question"])
    assert [(line, row["question"]) for line, row in rows] == [(2, "why, and when?"), (3, "two\nlines"), (5, "last")]
