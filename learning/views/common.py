"""What every view shares: finding the workspace, checking the role, and telling the person what happened."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import get_language
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import reswap

from learning.engine.facts import ACTIVE
from learning.models import Proposal, Rule, Veto, Workspace
from learning.models.undoing import journal_kept
from learning.selectors import access
from learning.selectors.naming import with_texts
from learning.selectors.personal import personal_rules_named, with_personal_rules, with_personal_vetoes
from learning.services.deciding.undoing import undo_apply, undo_offer
from learning.services.storing.writes import Outcome
from smlearn_base.errors import Refused, Stale
from smlearn_base.recognising import without_flags
from smlearn_base.words import Words

Row = TypeVar("Row", bound=Model)
View = Callable[..., HttpResponse]

LAST_WORKSPACE = "smlearn_workspace"
COOKIE_SECONDS = 365 * 24 * 3600


class Visit:
    """One request for one workspace, by someone whose role has been checked."""

    def __init__(self, request: HttpRequest, uid: str, role: access.Role) -> None:
        self.request = request
        self.user = request.user
        self.workspace = get_object_or_404(Workspace, uid=uid, scratch=False)
        access.require(self.user, self.workspace, role)
        self.actor = self.user.get_username()
        self.person = access.person_of(self.user, self.workspace)

    def may(self, role: access.Role) -> bool:
        return access.may(self.user, self.workspace, role)

    def rows(self, model: type[Row]) -> QuerySet[Row]:
        """All that this user may read of a table, in this workspace. Their personal rules are among its rules."""
        rows: QuerySet[Any] = access.visible(self.user, model._default_manager.all(), self.workspace)
        if self.user.is_superuser and model is Rule:
            rows = with_personal_rules(rows, self.workspace)
        elif self.user.is_superuser and model is Veto:
            rows = with_personal_vetoes(rows, self.workspace)
        return rows

    def rules_in_force(self) -> QuerySet[Rule]:
        return (
            self.rows(Rule)
            .filter(status__in=ACTIVE)
            .exclude(pk__in=self.workspace.placements.exclude(withheld="").values("rule"))
        )

    def related(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """The readable part of a record's own rows. Naming the workspace again would steer SQLite to a worse index."""
        return rows if self.may("owner") else access.visible(self.user, rows)

    def row(self, model: type[Row], **lookup: object) -> Row:
        return get_object_or_404(self.rows(model), **lookup)

    def url(self, route: str, *arguments: object) -> str:
        return reverse(f"learning:{route}", args=[self.workspace.uid, *arguments])

    def show(self, template: str, **context: Any) -> HttpResponse:
        roles = {"is_member": self.may("member"), "is_owner": self.may("owner"), "person": self.person}
        response = render(self.request, f"learning/{template}.html", {"workspace": self.workspace, **roles, **context})
        response.set_signed_cookie(
            LAST_WORKSPACE, self.workspace.uid, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax"
        )
        return response

    def submitted(self, form_class: type[forms.Form]) -> dict[str, Any]:
        """The cleaned values of a small form that is not shown again when it is wrong."""
        form = form_class(self.request.POST)
        if not form.is_valid():
            raise Refused(Words.joined(Words.verbatim(error) for errors in form.errors.values() for error in errors))
        return form.cleaned_data

    def tell(self, news: Words | str, *, undo: str = "") -> None:
        messages.success(self.request, self.plainly(news), extra_tags=undo)

    def warn(self, *notes: Words | str) -> None:
        if notes:
            messages.warning(self.request, "\n".join(map(self.plainly, notes)))

    def plainly(self, text: Words | str) -> str:
        """In the reader's language, with the text of each rule and proposal that it names."""
        words = text if isinstance(text, Words) else Words.verbatim(text)
        personal = [personal_rules_named(self.workspace)] if self.user.is_superuser else []
        return spoken(with_texts(words, self.rows(Rule), self.rows(Proposal), *personal))


def current_uid(request: HttpRequest) -> str:
    """Of the workspace whose page was seen last."""
    return request.get_signed_cookie(LAST_WORKSPACE, "") or ""


def spoken(text: Words | str) -> str:
    return without_flags(text.in_language(get_language())) if isinstance(text, Words) else text


def in_workspace(role: access.Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @functools.wraps(view)
        def with_visit(request: HttpRequest, uid: str, **parts: Any) -> HttpResponse:
            return view(Visit(request, uid, role), **parts)

        return with_visit

    return decorate


def page(role: access.Role = "viewer") -> Callable[[View], View]:
    return lambda view: require_safe(in_workspace(role)(view))


def action(role: access.Role, *, back: str) -> Callable[[Callable[..., str | None]], View]:
    """A POST that changes something, then goes to the path that it returns, the form's `next` or the route `back`."""

    def decorate(change: Callable[..., str | None]) -> View:
        @functools.wraps(change)
        def view(visit: Visit, **parts: Any) -> HttpResponse:
            try:
                onward = change(visit, **parts)
            except Refused as refusal:
                level = messages.WARNING if isinstance(refusal, Stale) else messages.ERROR
                messages.add_message(visit.request, level, visit.plainly(refusal.words), extra_tags="refused")
                if level == messages.ERROR and visit.request.headers.get("HX-Request"):
                    # Only the message is taken from this answer, so what the person typed stays in the form.
                    return reswap(render(visit.request, "base.html"), "none")
                onward = None
            came_from = visit.request.POST.get("next", "")
            is_ours = came_from.startswith("/") and url_has_allowed_host_and_scheme(came_from, allowed_hosts=None)
            return redirect(onward or (came_from if is_ours else visit.url(back)))

        return require_POST(in_workspace(role)(view))

    return decorate


def decision(role: access.Role, *, back: str) -> Callable[[Callable[..., Outcome]], View]:
    """An action whose message is what the service returned, and which comes with an Undo."""

    def decorate(decide: Callable[..., Outcome]) -> View:
        @functools.wraps(decide)
        def change(visit: Visit, **parts: Any) -> None:
            with journal_kept() as journal:
                outcome = decide(visit, **parts)
            offer = undo_offer(visit.workspace, journal, actor=visit.actor)
            visit.tell(outcome.words, undo=visit.url("undo", offer.pk) if offer else "")

        return action(role, back=back)(change)

    return decorate


@action("member", back="overview")
def undo(visit: Visit, pk: int) -> None:
    visit.tell(undo_apply(visit.workspace, pk, actor=visit.actor).words)
