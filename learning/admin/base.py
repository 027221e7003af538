"""The admin is an audit trail: every record can be read and followed, and none can be edited."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import JSONField, Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from learning.admin.names import VALUE_NAMES, field_name
from learning.selectors import access
from learning.selectors.naming import plainly
from learning.selectors.pages.labels import LABELS
from learning.selectors.pages.paging import NearsightedPaginator
from learning.templatetags.wording import words
from smlearn_base.errors import Refused
from smlearn_base.words import Words

EVIDENCE_LOOKUPS = [f"{relation}__id__exact" for relation in ("evidence", "rules", "proposals", "vetoes")]


class WorkspaceFilter(admin.SimpleListFilter):
    """Django's own filter would name every workspace of the server."""

    title = _("Workspace")
    parameter_name = "in"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(access.workspaces_for(request.user, "owner").values_list("uid", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(workspace__uid=self.value()) if self.value() else queryset


def value_filter(field: str, names: dict[str, Any]) -> type[admin.SimpleListFilter]:
    """A filter over known values. Django's own reads the whole table to find them."""

    class ValueFilter(admin.SimpleListFilter):
        title = field_name(field)
        parameter_name = field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
            return list(names.items())

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{field: self.value()}) if self.value() in names else queryset

    return ValueFilter


def excerpt(field: str) -> Callable[[Model], str]:
    @admin.display(description=field_name(field))
    def column(row: Model) -> str:
        return Truncator(words(getattr(row, field))).chars(100)

    return column


def _named_value(field: str, names: dict[str, Any]) -> Callable[[Model], str]:
    def shown(row: Model) -> str:
        return str(names.get(getattr(row, field), getattr(row, field)))

    shown.__name__ = field
    return admin.display(description=field_name(field), ordering=field)(shown)


def _readable_json(field: str) -> Callable[[Model], str]:
    def shown(row: Model) -> str:
        value = getattr(row, field)
        if isinstance(value, dict) and value.keys() == {"en", "zh"}:
            return words(value)
        return format_html("<pre>{}</pre>", json.dumps(value, ensure_ascii=False, indent=2)) if value else "-"

    shown.__name__ = field
    return admin.display(description=field_name(field))(shown)


class TrailAdmin(admin.ModelAdmin):
    change_form_template = "admin/trail_form.html"
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-pk"]
    workspace_path = "workspace"
    leads_to: dict[type[Model], str] = {}  # a model, and its look-up back to this one

    def __init__(self, model: type[Model], site: admin.AdminSite) -> None:
        super().__init__(model, site)
        stored = [field for field in self.opts.concrete_fields if field.name not in ("id", *(self.exclude or ()))]
        plain = [field.name for field in stored if not isinstance(field, JSONField) and not field.is_relation]
        linked = [field.name for field in stored if field.is_relation]
        nested = [_readable_json(field.name) for field in stored if isinstance(field, JSONField)]
        tables = VALUE_NAMES.get(str(self.opts.model_name), {})
        named = {field: _named_value(field, LABELS[table]) for field, table in tables.items()}
        self.columns: list[Any] = [named.get(str(column), column) for column in self.list_display]
        self.shown: list[Any] = [*(["trail"] if self.leads_to else []), *linked]
        self.shown += [*(named.get(field, field) for field in plain), *nested]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return self.columns

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Only for owners: following links from record to record reaches everyone's words."""
        rows = access.visible(request.user, super().get_queryset(request))
        if request.user.is_superuser:
            return rows
        owned = access.workspaces_for(request.user, "owner").values("pk")
        return rows.filter(**{f"{self.workspace_path}__in": owned})

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> Any:
        return NearsightedPaginator(queryset, per_page, request.GET.get("p", ""))

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return self.shown

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return self.shown

    @admin.display(description=_("Follow the trail"))
    def trail(self, row: Model) -> str:
        links = (
            (reverse(f"admin:learning_{model._meta.model_name}_changelist"), lookup, row.pk, _plural(model))
            for model, lookup in self.leads_to.items()
        )
        return format_html_join(" · ", '<a href="{}?{}__id__exact={}">{}</a>', links)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in EVIDENCE_LOOKUPS or super().lookup_allowed(lookup, value, request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def run_on_each(
        self, request: HttpRequest, rows: Iterable[Any], service: Callable[[Any, str], Words | None]
    ) -> None:
        """Call a service for each row, with the user as its actor. One refusal does not stop the rest."""
        for row in rows:
            try:
                news = service(row, request.user.get_username())
            except Refused as refusal:
                self.message_user(request, f"{row}: {_with_text(row, refusal.words)}", messages.ERROR)
            else:
                self.message_user(request, _with_text(row, news) if news else f"{row}: {_('Done')}", messages.SUCCESS)


class InstallationAdmin(TrailAdmin):
    """For records that belong to no workspace."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser


def _plural(model: type[Model]) -> str:
    return capfirst(str(model._meta.verbose_name_plural))


def _with_text(row: Any, news: Words) -> str:
    return words(plainly(row.workspace, news))
