from collections.abc import Sequence
from typing import TypeVar

from django.db import connection
from django.db.models import Model, Q, QuerySet

from learning.models import Event

Row = TypeVar("Row", bound=Model)
MOST_WORDS = 8
FEW = 900


def containing(rows: QuerySet[Row], text: str, fields: Sequence[str]) -> QuerySet[Row]:
    """Rows with every word in one of the fields. Substrings, since a word index misses short Chinese words."""
    for word in text.split()[:MOST_WORDS]:
        rows = rows.filter(Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR))
    return rows


def events_containing(events: QuerySet[Event], text: str) -> QuerySet[Event]:
    """The index finds the few events that may hold a rare word. A common one is soon found by reading."""
    runs = {word[at : at + 3] for word in text.split()[:MOST_WORDS] for at in range(len(word) - 2)}
    if runs and has_search_index():
        query = " AND ".join('"{}"'.format(run.replace('"', '""')) for run in sorted(runs))
        with connection.cursor() as cursor:
            cursor.execute("SELECT rowid FROM event_search WHERE event_search MATCH %s LIMIT %s", [query, FEW + 1])
            if len(candidates := [row[0] for row in cursor.fetchall()]) <= FEW:
                events = events.filter(pk__in=candidates)
    return containing(events, text, ("raw", "target", "key"))


def has_search_index() -> bool:
    """A migration that rebuilds the table of events drops the triggers, and must create them again."""
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        return bool(cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'event_search_add'").fetchone())
