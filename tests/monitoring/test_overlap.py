import io
from random import Random

import pytest

from monitor import BadInput, calibration_error
from monitor.models import Domain, LoggedDecision, OutcomeImport
from monitor.outcome_files import read_outcomes
from monitor.services import import_remove, outcomes_import

pytestmark = pytest.mark.django_db


def table(seed, extra=lambda number: ""):
    random = Random(seed)
    return [f"{random.choice((0.6, 0.8, 0.9))},{int(random.random() < 0.7)},{extra(n)}" for n in range(150)]


def imported(rows, column="note"):
    content = "\n".join([f"confidence,correct,{column}", *rows]).encode()
    return outcomes_import(read_outcomes(io.BytesIO(content)), name="past.csv", actor="person")


COLUMNS = {
    "note": lambda number: "",
    "id": lambda number: f"task-{number}",
    "timestamp": lambda number: 1_750_000_000 + 60 * number,
    "date": lambda number: f"2025-03-{1 + number // 30:02}",
}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize(("first", "second"), [((0, 100), (50, 150)), ((50, 150), (0, 100)), ((40, 100), (0, 150))])
def test_rows_that_two_tables_share_count_once(column, first, second):
    rows = table(1, COLUMNS[column])
    imported(rows[slice(*first)], column)
    imported(rows[slice(*second)], column)
    assert LoggedDecision.objects.count() == Domain.objects.get().outcomes == 150


@pytest.mark.parametrize("column", ["id", "timestamp", "date"])
def test_with_ids_or_dates_the_order_does_not_matter(column):
    rows = table(1, COLUMNS[column])
    imported(rows[:100], column)
    assert imported(sorted(rows[60:]), column).rows == 50


@pytest.mark.parametrize("column", ["note", "id", "date"])
@pytest.mark.parametrize("order", [list, sorted])
def test_unrelated_tables_are_kept_whole_though_their_rows_look_alike(column, order):
    for seed in (1, 2):
        assert imported(order(table(seed, COLUMNS[column])), column).rows == 150


def test_a_table_that_adds_nothing_is_refused():
    imported(table(1))
    with pytest.raises(BadInput, match="already imported"):
        imported(table(1)[30:120])
    assert OutcomeImport.objects.count() == 1


def test_removing_a_table_keeps_what_another_holds_and_the_last_takes_its_domain_along():
    first, second = imported(table(1)[:100]), imported(table(1)[50:])
    import_remove(first.pk, actor="person")
    assert Domain.objects.get().outcomes == OutcomeImport.objects.get().rows == 100
    import_remove(second.pk, actor="person")
    assert not Domain.objects.exists()


def test_a_rounding_error_above_one_is_read_as_one():
    assert read_outcomes(io.BytesIO(b"confidence,correct\n1.0000000000000002,1"))[0].confidence == 1
    assert read_outcomes(io.BytesIO(b"confidence,correct\n100.00000000000001,1"), scale=100)[0].confidence == 1
    assert calibration_error([(1.0000000000000002, True), (-1e-17, False)]) == 0


@pytest.mark.parametrize(("heading", "scale"), [("confidence", 100), ("confidence", 10), ("confidence (%)", 1)])
def test_fractions_on_a_larger_scale_are_questioned(heading, scale):
    with pytest.raises(BadInput, match="no confidence is above 1"):
        read_outcomes(io.BytesIO(f"{heading},correct\n0.9,1\n1,0".encode()), scale=scale)
    assert read_outcomes(io.BytesIO(f"{heading},correct\n0.9%,1".encode()), scale=scale)[0].confidence == 0.009
