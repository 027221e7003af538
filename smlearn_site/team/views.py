"""The team page: a person's tokens and password, and for owners the roles in their workspaces."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from learning.selectors import access
from learning.views.common import current_uid
from smlearn_base.errors import Refused
from smlearn_base.text import storable
from smlearn_site.team import accounts
from smlearn_site.team.models import Membership, Token
from smlearn_site.team.tokens import token_issue, token_revoke

ROLE_NAMES = {"viewer": gettext_lazy("Viewer"), "member": gettext_lazy("Member"), "owner": gettext_lazy("Owner")}


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return _page(request)


@require_POST
@never_cache
def token_add(request: HttpRequest) -> HttpResponse:
    uid = storable(request.POST.get("workspace", ""))
    workspace = None
    if uid or not request.user.is_superuser:
        workspace = get_object_or_404(access.workspaces_for(request.user) & accounts.hosted_workspaces(), uid=uid)
    _token, secret = token_issue(cast(User, request.user), workspace, label=request.POST.get("label", ""))
    # Not after a redirect, which would have to keep the secret somewhere.
    return _page(request, secret=secret, linked=workspace, server=request.build_absolute_uri("/").rstrip("/"))


@require_POST
def token_remove(request: HttpRequest, number: int) -> HttpResponse:
    token_revoke(get_object_or_404(_tokens_in_reach(request), pk=number))
    messages.success(request, _("The token is revoked."))
    return redirect("team:index")


@require_POST
def role_change(request: HttpRequest, uid: str) -> HttpResponse:
    workspace = get_object_or_404(accounts.hosted_workspaces(), uid=uid)
    access.require(request.user, workspace, "owner")
    try:
        user = accounts.user_get(storable(request.POST.get("name", "")).strip())
        if "adding" in request.POST:
            accounts.member_add(workspace, user, actor=request.user.get_username())
        else:
            accounts.role_set(workspace, user, request.POST.get("role") or None, actor=request.user.get_username())
    except Refused as refusal:
        messages.error(request, refusal.words.in_language(get_language()))
    else:
        messages.success(request, _("The role is saved."))
    return redirect("team:index")


@require_POST
def sentences_share(request: HttpRequest, uid: str) -> HttpResponse:
    workspace = get_object_or_404(accounts.hosted_workspaces(), uid=uid, memberships__user=request.user)
    access.require(request.user, workspace, "member")
    shared = request.POST.get("shared") == "yes"
    accounts.sentences_share(workspace, cast(User, request.user), shared=shared)
    messages.success(
        request,
        _("Colleagues can read your sentences behind the team's rules.")
        if shared
        else _("Only you and the owners can read your sentences."),
    )
    return redirect("team:index")


class PasswordChange(SuccessMessageMixin, PasswordChangeView):
    template_name = "team/password.html"
    success_url = reverse_lazy("team:index")
    success_message = gettext_lazy("Your password is changed.")


def _tokens_in_reach(request: HttpRequest) -> QuerySet[Token]:
    working = Token.objects.filter(revoked_at=None)
    if request.user.is_superuser:
        return working
    return working.filter(Q(user=request.user) | Q(workspace__in=access.workspaces_for(request.user, "owner")))


def _page(request: HttpRequest, **shown: object) -> HttpResponse:
    people = Prefetch("memberships", Membership.objects.select_related("user").order_by("user__username"))
    hosted = (access.workspaces_for(request.user) & accounts.hosted_workspaces()).prefetch_related(people)
    context = {
        "teams": [(workspace, access.may(request.user, workspace, "owner")) for workspace in hosted],
        "tokens": _tokens_in_reach(request).select_related("user", "workspace").order_by("-pk"),
        "roles": ROLE_NAMES,
        "current": current_uid(request),
    }
    return render(request, "team/index.html", context | shown)
