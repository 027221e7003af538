import pytest

from learning.services.files.ledger import ledger_archive
from learning.services.running.intake import workspace_read
from learning.services.storing.events import event_record
from learning.workspace.ledger import LEDGER, MOST_LINE_BYTES
from tests.files.helpers import append, line, read, replace, said


@pytest.fixture
def ledger(coding):
    return coding.path / LEDGER


def keys(workspace):
    return list(workspace.events.order_by("pk").values_list("key", flat=True))


def fill(ledger, first=0):
    append(ledger, "".join(line(first + number, raw="word " * 1800) for number in range(16)))


def test_a_line_read_twice_is_one_event(coding, ledger):
    append(ledger, line(1) + line(2))
    workspace_read(coding)
    append(ledger, line(1))
    assert workspace_read(coding) == []
    assert keys(coding) == ["s1.1", "s1.2"]


def test_the_same_id_with_other_content_is_kept_once_under_a_new_id(coding, ledger):
    append(ledger, line(1) + line(1, raw="Something else") * 2)
    warnings = workspace_read(coding)
    renamed = coding.events.get(raw="Something else").key
    assert keys(coding) == ["s1.1", renamed]
    assert renamed in said(warnings)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"v": 1, "id": ', "not valid JSON"),
        ("[1, 2]", "not a JSON object"),
        (line(9, raw=None), "no `raw`"),
        (line(9, type="complaint"), "`type` is 'complaint'"),
        (line(9, ts="yesterday"), "not a date"),
        (line(9, ts="0001-01-01T00:00"), "not a date"),
        (line(9, v=2), "`v` is not 1"),
        (line(9, target=["a"]), "`target` is not text"),
        ("[" * 100_000, "nested too deeply"),
        ("x" * (MOST_LINE_BYTES * 2), "longer than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_line_is_reported_and_the_rest_is_read(coding, ledger, bad, cause):
    append(ledger, f"{line(1)}{bad.strip()}\n{line(2)}")
    before = read(ledger)
    warning = said(workspace_read(coding))
    assert "line 2" in warning and cause in warning
    assert keys(coding) == ["s1.1", "s1.2"]
    assert coding.bad_lines.get().number == 2
    assert read(ledger) == before


def test_a_write_in_progress_is_read_when_it_ends(coding, ledger):
    append(ledger, line(1)[:30])
    assert workspace_read(coding) == []
    append(ledger, line(1)[30:])
    assert workspace_read(coding) == []
    assert keys(coding) == ["s1.1"]


def test_a_whole_last_line_needs_no_newline_and_later_numbers_stay_right(coding, ledger):
    append(ledger, line(1).strip())
    workspace_read(coding)
    assert keys(coding) == ["s1.1"]
    append(ledger, "\nbroken\n")
    assert "line 2:" in said(workspace_read(coding))


def test_a_mended_line_is_read_and_no_longer_counted_as_bad(coding, ledger):
    append(ledger, line(1, type="korrection") + line(2))
    workspace_read(coding)
    replace(ledger, "korrection", "correction")
    workspace_read(coding)
    assert sorted(keys(coding)) == ["s1.1", "s1.2"]
    assert not coding.bad_lines.exists()


def test_a_ledger_saved_on_windows_reads_the_same(coding, ledger):
    append(ledger, "\ufeff" + (line(1) + "\n" + line(2, type="Follow Up")).replace("\n", "\r\n"))
    assert workspace_read(coding) == []
    assert coding.events.get(key="s1.2").type == "follow-up"


def test_characters_that_a_database_refuses_are_dropped(coding, ledger):
    append(ledger, line(1, raw="aXb").replace("X", "\\u0000\\ud800"))
    workspace_read(coding)
    assert coding.events.get().raw == "ab"


def test_secrets_reach_no_row(coding, ledger):
    secret = "postgres://admin:hunter2secret@db.internal/app"
    append(ledger, line(1, raw=f"Use {secret}") + f'{{"raw": "{secret}"\n')
    warning = said(workspace_read(coding))
    assert "hunter2" not in coding.events.get().raw + coding.bad_lines.get().text + warning


def test_a_forgotten_line_comes_back_forgotten(coding, ledger):
    append(ledger, line(1, raw="[forgotten]"))
    workspace_read(coding)
    assert coding.events.get(forgotten=True, processed=True).raw == ""


def test_an_event_recorded_after_a_torn_line_stands_on_its_own(coding, ledger):
    append(ledger, line(1)[:30])
    event = event_record(coding, {"type": "question", "raw": "Who owns it?"}, session="chat")
    coding.events.all().delete()
    workspace_read(coding)
    assert keys(coding) == [event.key]


def test_only_a_large_and_fully_read_ledger_is_archived(coding, ledger):
    archives = ledger.parent / "archive"
    append(ledger, line(100))
    workspace_read(coding)
    ledger_archive(coding)
    fill(ledger)
    ledger_archive(coding)
    assert not archives.exists()
    workspace_read(coding)
    whole = read(ledger)
    ledger_archive(coding)
    assert (read(archives / "question-ledger-202610.jsonl"), read(ledger)) == (whole, "")


def test_a_line_that_lands_in_the_archive_is_still_read(coding, ledger):
    fill(ledger)
    append(ledger, "broken\n")
    workspace_read(coding)
    ledger_archive(coding)
    append(ledger.parent / "archive/question-ledger-202610.jsonl", line(100))
    append(ledger, line(101))
    assert workspace_read(coding) == []
    assert keys(coding)[-2:] == ["s1.100", "s1.101"]
    assert coding.bad_lines.get().source.endswith("202610.jsonl")


def test_a_second_archive_of_the_month_replaces_none(coding, ledger):
    for first in (0, 100):
        fill(ledger, first)
        workspace_read(coding)
        ledger_archive(coding)
    assert [read(path).count("\n") for path in (ledger.parent / "archive").iterdir()] == [16, 16]


def test_reading_an_unchanged_workspace_changes_nothing(coding, ledger):
    append(ledger, line(1))
    workspace_read(coding)
    revision = coding.revision
    workspace_read(coding)
    assert coding.revision == coding.rendered_revision == revision
