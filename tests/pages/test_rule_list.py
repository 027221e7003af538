import csv
import io

import pytest

from tests.pages.furniture import CHANGELOG, CHINESE, REVOKED, url


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "测试"}, {CHINESE}),
        ({"q": "CHANGELOG update"}, {CHANGELOG}),
        ({"q": "%"}, set()),
        ({"status": "active"}, {CHANGELOG, CHINESE}),
        ({"status": "retired"}, {REVOKED}),
        ({"status": "nonsense", "q": " "}, {CHANGELOG, CHINESE, REVOKED}),
    ],
)
def test_the_list_and_its_export_follow_the_search_and_filters(client, furnished, query, found):
    assert {rule.text for rule in client.get(url(furnished, "rules"), query).context["page"]} == found
    assert {rule["text"] for rule in client.get(url(furnished, "rules-json"), query).json()} == found


def test_exported_text_stays_text_in_a_spreadsheet(client, furnished):
    furnished.rules.filter(text=CHANGELOG).update(text='=HYPERLINK("x"), then\nmore', place_name=" ＋1")
    table = client.get(url(furnished, "rules-csv")).content.decode("utf-8-sig")
    rows = {row["text"]: row for row in csv.DictReader(io.StringIO(table))}
    assert rows.keys() == {'\'=HYPERLINK("x"), then\nmore', CHINESE, REVOKED}
    assert "' ＋1" in {row["place"] for row in rows.values()}
    assert len(rows[CHINESE]["events"].split()) == 3
