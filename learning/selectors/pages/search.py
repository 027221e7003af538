from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model, Q, QuerySet

Row = TypeVar("Row", bound=Model)
MOST_WORDS = 8


def containing(rows: QuerySet[Row], text: str, fields: Sequence[str]) -> QuerySet[Row]:
    """Rows with every word in one of the fields. Substrings, since a word index misses short Chinese words."""
    for word in text.split()[:MOST_WORDS]:
        rows = rows.filter(Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR))
    return rows
