"""Queries that every round and render repeats. Django takes ten times as long to build one as SQLite to answer it.

Only the SQL is kept. The database is asked each time, so no answer can be out of date.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from django.db import DEFAULT_DB_ALIAS, connections

from learning.models.workspaces import Workspace

Row = TypeVar("Row")
Arguments = TypeVarTuple("Arguments")
MOST_KEPT = 500  # for each connection
_COLUMNS = [column.attname for column in Workspace._meta.concrete_fields]


def prepared(build: Callable[[*Arguments], Iterable[Row]], *arguments: *Arguments) -> list[Row]:
    """The rows of the queryset `build(*arguments)`, which must depend on nothing else, such as the time.

    The arguments are plain values and at most one workspace, which may serve only to say whose rows are meant.
    """
    assert isinstance(build, FunctionType) and not build.__closure__, "pass what it needs as arguments"
    connection = vars(connections[DEFAULT_DB_ALIAS])
    kept = connection.get("prepared") or connection.setdefault("prepared", lru_cache(MOST_KEPT)(_slot))
    slot = kept(build.__module__, build.__code__, *map(_key, arguments))
    if not slot:
        slot.extend(_compiled(build, arguments))
    queryset, owner_fields = slot
    rows = list(queryset._iterable_class(queryset))
    for field in owner_fields:  # as `workspace.rules` does, so that `rule.workspace` costs no query
        workspace = next(one for one in arguments if isinstance(one, Workspace))
        for row in rows:
            field.set_cached_value(row, workspace)
    return rows


def reread(workspace: Workspace) -> None:
    """A quicker `refresh_from_db`."""
    rows = prepared(lambda pk: Workspace.objects.filter(pk=pk).values(*_COLUMNS), workspace.pk)
    if not rows:
        raise Workspace.DoesNotExist
    vars(workspace).update(rows[0])


class _Whose(NamedTuple):
    """All that a prepared query may know of a workspace. A dry run's copy finds its original by the folder."""

    id: int
    scratch: bool
    root: str | None


def _key(argument: object) -> object:
    if isinstance(argument, Workspace):
        return _Whose(argument.pk, argument.scratch, argument.root if argument.scratch else None)
    return argument


def _slot(module: str, code: CodeType, *keys: object) -> list[Any]:
    return []


def _compiled(build: Callable[..., Any], arguments: Iterable[object]) -> tuple[Any, list[Any]]:
    queryset = build(*(_stand_in(key) if isinstance(key, _Whose) else key for key in map(_key, arguments)))
    compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    statement = compiler.as_sql()
    converters = compiler.get_converters([column for column, _, _ in compiler.select[: compiler.col_count]])
    compiler.as_sql, compiler.get_converters = lambda: statement, lambda _: converters
    queryset.query.get_compiler = lambda *_, **__: compiler
    owner_fields, queryset._known_related_objects = list(queryset._known_related_objects), {}
    return queryset, [] if queryset._fields is not None else owner_fields


def _stand_in(whose: _Whose) -> Workspace:
    def refuse(*_: object, fields: object = None, **__: object) -> None:
        raise AssertionError(f"a prepared query cannot depend on a workspace's {fields}")

    known = {name: value for name in _COLUMNS if (value := getattr(whose, name, None)) is not None}
    workspace = Workspace.from_db(DEFAULT_DB_ALIAS, list(known), list(known.values()))
    vars(workspace)["refresh_from_db"] = refuse  # which Django calls for a field that was left out
    return workspace
