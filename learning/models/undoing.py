"""Noting what a decision changes, row by row, so that it can be put back."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeVar

from django.db import models

from learning import clock
from learning.models.workspaces import Workspace

Values = dict[str, Any]
UndoKey = Literal["instruction", "guard-file", "skill", "outcome"]  # stored, so never renamed
Row = TypeVar("Row", bound=models.Model)


class Undo(models.Model):
    """What one decision changed. It quotes rules, so it is short-lived, and forgetting deletes it."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="undos")
    actor = models.TextField()
    at = models.DateTimeField(default=clock.now)
    rows = models.JSONField()  # [{model, pk, before, after}]; a side is null where the row does not exist
    calls = models.JSONField(default=list, blank=True)  # [[key, arguments]] that undo what is no row
    others = models.JSONField(default=list, blank=True)  # further workspaces that it changed

    def __str__(self) -> str:
        return f"undo for {self.actor}"


def values_of(model: type[models.Model], pks: Iterable[Any], names: Iterable[str] = ()) -> dict[Any, Values]:
    """These fields, or all, as JSON holds them."""
    rows = model._base_manager.filter(pk__in=pks).values("pk", *(names or _columns(model)))
    return {row.pop("pk"): json.loads(json.dumps(row, default=str)) for row in rows}


def _columns(model: type[models.Model]) -> list[str]:
    return [column.attname for column in model._meta.concrete_fields if not column.primary_key]


@dataclass
class Journal:
    before: dict[type[models.Model], dict[Any, Values | None]] = field(default_factory=dict)
    calls: list[tuple[str, tuple[Any, ...]]] = field(default_factory=list)
    rows: list[Values] = field(default_factory=list)
    workspaces: set[int] = field(default_factory=set)

    def note(self, model: type[models.Model], pks: Iterable[Any], names: Iterable[str] = ()) -> None:
        known = self.before.setdefault(model, {})
        for pk, values in values_of(model, pks, names).items():
            if (earlier := known.get(pk, {})) is not None:
                known[pk] = values | earlier

    def compare(self) -> None:
        self.rows = []
        for model, known in self.before.items():
            now = values_of(model, known)
            for pk, before in known.items():
                after = now.get(pk)
                if before is not None and after is not None:
                    before = {name: value for name, value in before.items() if after[name] != value}
                    after = {name: after[name] for name in before}
                if before != after:
                    self.rows.append({"model": model._meta.label, "pk": pk, "before": before, "after": after})


_kept: ContextVar[Journal | None] = ContextVar("kept", default=None)
_open: ContextVar[Journal | None] = ContextVar("open", default=None)


@contextmanager
def journal_kept() -> Iterator[Journal]:
    """Collects the changes made inside."""
    token = _kept.set(journal := Journal())
    try:
        yield journal
    finally:
        _kept.reset(token)


@contextmanager
def journal_open(workspace: Workspace) -> Iterator[None]:
    """Around the change proper, so that reading hand edits and rendering are no part of a decision."""
    token = _open.set(journal := _kept.get())
    try:
        yield
    finally:
        _open.reset(token)
    if journal:
        journal.workspaces.add(workspace.pk)
        journal.compare()


def on_undo(key: UndoKey, *arguments: Any) -> None:
    """For an effect that is no undoable row, such as a file. The arguments must be JSON."""
    if journal := _open.get():
        journal.calls.append((key, arguments))


class JournalledRows(models.QuerySet[Row]):
    def update(self, **changes: Any) -> int:
        if journal := _open.get():
            names = [column.attname for column in self.model._meta.fields if {column.name, column.attname} & {*changes}]
            journal.note(self.model, self.values("pk"), names)
        return super().update(**changes)

    def delete(self) -> tuple[int, dict[str, int]]:
        if journal := _open.get():
            journal.note(self.model, self.values("pk"))
        return super().delete()


class Undoable(models.Model):
    """`save`, `create` and a queryset's `update` and `delete` are noted. Bulk calls and cascades are not."""

    objects = JournalledRows.as_manager()
    rewritten_by_rounds: ClassVar[bool] = False  # then a later change stands, and does not prevent an undo

    class Meta:
        abstract = True

    def save(self, *arguments: Any, **options: Any) -> None:
        journal, is_new = _open.get(), self._state.adding
        if journal and not is_new:
            journal.note(type(self), [self.pk])
        super().save(*arguments, **options)
        if journal and is_new:
            journal.before.setdefault(type(self), {})[self.pk] = None
