from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from learning.selectors.access import may
from smlearn_site.team.tokens import token_use

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> HttpResponseRedirect:
        """Signing in leads back only to a page: the address of a form that was sent cannot be opened."""
        if request.method in ("GET", "HEAD"):
            return super().handle_no_permission(request, view_func)
        return HttpResponseRedirect(reverse("signin"))


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response


class NoNulCharacters(MiddlewareMixin):
    """PostgreSQL cannot even compare with one."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> None:
        forms = [request.GET] if hasattr(view, "token_role") else [request.GET, request.POST]
        if "\0" in request.path or any("\0" in text for form in forms for _, texts in form.lists() for text in texts):
            raise BadRequest("the request holds a NUL character")


class BearerToken(MiddlewareMixin):
    """Guards the views marked `token_role`: they take a token in place of a session, and no other view takes one."""

    def process_view(self, request: Any, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        role = getattr(view, "token_role", None)
        if role is None:
            return None
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        token = token_use(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            cause = {"error": "the token is missing, unknown or revoked"}
            return JsonResponse(cause, status=401, headers={"WWW-Authenticate": "Bearer"})
        workspace = token.workspace
        if not (may(token.user, workspace, role) if workspace else token.user.is_superuser):
            return JsonResponse({"error": f"this needs the role of {role} in the token's workspace"}, status=403)
        request.user = token.user
        request.workspace = workspace
        request.token_scope = workspace.uid if workspace and not workspace.root else ""
        return None
