"""The audit trail. Rows are read here and changed only through services."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from monitor import access, services
from monitor.models import Domain, LoggedDecision, OutcomeImport, ThresholdChange


class ScopedAdmin(admin.ModelAdmin):
    scope_path = "domain__scope"
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        scopes = access.scopes_of(request.user, "viewer")
        rows = super().get_queryset(request)
        return rows if scopes is None else rows.filter(**{f"{self.scope_path}__in": scopes})

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


# A filter on the domain itself would list every scope's names.
DOMAIN_FILTER = ("domain", admin.RelatedOnlyFieldListFilter)


@admin.register(LoggedDecision)
class DecisionAdmin(ScopedAdmin):
    list_display = ["id", "at", "domain", "verdict", "confidence", "uncertainty", "correct", "actor"]
    list_filter = ["verdict", "correct", DOMAIN_FILTER]
    list_select_related = ["domain"]
    search_fields = ["id", "domain__name", "actor"]
    ordering = ["-at"]


@admin.register(ThresholdChange)
class ThresholdChangeAdmin(ScopedAdmin):
    list_display = ["at", "domain", "kind", "before", "after", "budget", "undone", "actor"]
    list_filter = ["kind", DOMAIN_FILTER]
    list_select_related = ["domain"]
    search_fields = ["domain__name", "actor"]
    actions = ["undo"]

    @admin.action(description=_("Undo the selected lowerings"))
    def undo(self, request: HttpRequest, changes: QuerySet[ThresholdChange]) -> None:
        for change in changes.filter(kind=ThresholdChange.Kind.LOWERED).select_related("domain"):
            if access.may(request.user, change.domain.scope, "owner"):
                services.tuning_undo(change.pk, actor=request.user.get_username(), scope=change.domain.scope)
                messages.success(request, _("The lowering is undone."))
            else:
                messages.error(request, _("Only an owner of the workspace can do this."))


@admin.register(Domain)
class DomainAdmin(ScopedAdmin):
    scope_path = "scope"
    list_display = ["name", "scope", "inferred", "outcomes", "help_threshold", "budget", "certified_threshold"]
    fields = ["name", "scope", "inferred", "outcomes", "help_threshold", "budget", "certified_threshold"]
    search_fields = ["name"]


@admin.register(OutcomeImport)
class OutcomeImportAdmin(ScopedAdmin):
    scope_path = "scope"
    list_display = ["name", "scope", "rows", "at", "actor"]
    exclude = ["listed"]  # megabytes
