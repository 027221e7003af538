"""Paging whose cost does not grow with the table."""

from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

PAGE_ROWS = 25
ROWS_AHEAD = 1000  # how far past the wanted page rows are counted
LAST_PAGE = 1_000_000


class NearsightedPaginator(Paginator):
    """Counts only a little way ahead of the wanted page, since counting every row reads every row."""

    def __init__(self, rows: QuerySet[Any], per_page: int, wanted: str) -> None:
        super().__init__(rows, per_page)
        self.rows = rows
        self.wanted = min(int(wanted[:9]), LAST_PAGE) if wanted.isdecimal() else 1
        self.horizon = max(self.wanted - 1, 0) * per_page + ROWS_AHEAD

    @cached_property
    def count(self) -> int:
        return self.rows.order_by().values("pk")[: self.horizon].count()

    @property
    def has_uncounted(self) -> bool:
        return self.count == self.horizon


def page_of(rows: QuerySet[Any], wanted: str, per_page: int = PAGE_ROWS) -> Page:
    paginator = NearsightedPaginator(rows, per_page, wanted)
    page = paginator.get_page(paginator.wanted)
    page.object_list = list(page.object_list)
    return page
