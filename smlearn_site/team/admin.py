"""What Django's and django-q2's own admin pages may not do here."""

from typing import Any

import django_q.admin  # noqa: F401  (registers what is taken out below)
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.utils.translation import get_language
from django_q.models import Schedule

from smlearn_site.team.accounts import ownerless_without

# A schedule can name any function for the workers to run, and roles take the place of groups.
admin.site.unregister([User, Group, Schedule])


@admin.register(User)
class AccountAdmin(UserAdmin):
    """Evidence records its person by name, so a name that was freed would hand their words to its next holder."""

    readonly_fields = ["username", "last_login", "date_joined"]
    fieldsets = [(None, {"fields": ["username", "password", "is_active", "last_login", "date_joined"]})]
    list_display = ["username", "is_active", "is_superuser"]
    list_filter = ["is_active"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not obj.is_active and (warning := ownerless_without(obj)):
            self.message_user(request, warning.in_language(get_language()), messages.WARNING)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
