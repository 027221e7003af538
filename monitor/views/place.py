"""The scope and domain that a page is about, checked against what its user may see."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from monitor import access
from monitor.errors import BadInput
from monitor.models import Domain
from monitor.selectors.activity import Decisions, decisions_in
from monitor.services.demo import HABITS
from smlearn_base.recognising import without_flags
from smlearn_base.words import Words

PAGE_SIZE = 20


@dataclass
class Place:
    request: HttpRequest
    scope: str
    scopes: dict[str, str]

    @classmethod
    def of(cls, request: HttpRequest, role: access.Role = "viewer") -> "Place":
        readable = access.scopes_of(request.user, "viewer")
        scopes = ({"": _("This installation")} if readable is None else {}) | access.scope_names(readable)
        current = access.current_scope(request)
        scope = request.POST.get("scope", request.GET.get("scope", current if current in scopes else None))
        if not scope and scope not in scopes:
            scope = next(iter(scopes), None)
        if scope is None or scope not in scopes:
            raise Http404
        if role != "viewer" and not access.may(request.user, scope, role):
            raise PermissionDenied
        return cls(request, scope, scopes)

    @cached_property
    def domains(self) -> dict[str, Domain]:
        """Those of stated confidences. Claims have no decisions or thresholds, and show above all domains."""
        listed = Domain.objects.filter(scope=self.scope, inferred=False).defer("recalibration").order_by("name")
        return {domain.name: domain for domain in listed}

    @cached_property
    def domain(self) -> Domain | None:
        """A name that this scope lacks, as after switching workspace, stands for all domains."""
        return self.domains.get(self.request.GET.get("domain", ""))

    @property
    def decisions(self) -> Decisions:
        return decisions_in(self.scope, self.domain.name if self.domain else "")

    @property
    def simulated(self) -> bool:
        return any(habit.domain in self.domains for habit in HABITS)

    @property
    def query(self) -> str:
        return urlencode({"scope": self.scope, "domain": self.domain.name if self.domain else ""})

    @property
    def actor(self) -> str:
        return self.request.user.get_username()

    @cached_property
    def is_member(self) -> bool:
        return access.may(self.request.user, self.scope, "member")

    @cached_property
    def is_owner(self) -> bool:
        return access.may(self.request.user, self.scope, "owner")

    def page_of(self, rows: Any) -> Page:
        return Paginator(rows, PAGE_SIZE).get_page(self.request.GET.get("page"))

    def render(self, name: str, *, status: int = 200, **context: object) -> HttpResponse:
        return render(self.request, f"monitor/{name}.html", {"place": self, "tab": name, **context}, status=status)

    def go_to(self, route: str, anchor: str = "") -> HttpResponse:
        return redirect(f"{reverse(route)}?{self.query}{anchor}")

    def go_back(self) -> HttpResponse:
        address = self.request.POST.get("next", "")
        is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, allowed_hosts=None)
        return redirect(address) if is_ours else self.go_to("monitor:index")

    @contextmanager
    def telling(self, success: str) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            messages.error(self.request, worded(error.words))
        else:
            messages.success(self.request, success)


def worded(words: Words) -> str:
    return without_flags(words.in_language(get_language()))
