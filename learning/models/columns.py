"""The columns that can hold words, as the models declare them. Whatever erases or redacts starts from here."""

from functools import cache

from django.db import models


@cache
def text_columns(model: type[models.Model]) -> list[str]:
    kinds = (models.CharField, models.TextField, models.JSONField)
    return [column.attname for column in model._meta.concrete_fields if isinstance(column, kinds)]


@cache
def word_columns(model: type[models.Model]) -> list[str]:
    """Those that may be changed: no row is known by them, and they are too long for a status or a digest."""
    keys = {name for one in model._meta.constraints for name in getattr(one, "fields", ())}
    return [
        column.attname
        for column in model._meta.concrete_fields
        if column.attname in text_columns(model)
        and not (column.unique or column.name in keys or 0 < (column.max_length or 0) <= 64)
    ]
