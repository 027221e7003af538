"""Two ways in: the link that `smlearn serve` prints, and a team account's password."""

import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django_htmx.http import HttpResponseClientRedirect

from learning.selectors.access import LOCAL_USER
from smlearn_site.team.models import SignInAttempt

ATTEMPT_WINDOW = timedelta(minutes=15)
ATTEMPTS_PER_NAME = 5
ATTEMPTS_PER_ADDRESS = 30

# Only in the memory of the process that printed the link: it dies with it, and `smlearn web` never has one.
_link_keys: list[str] = []


def link_issue() -> str:
    """The path that signs its holder in as this machine's user, in place of any earlier one."""
    _link_keys[:] = [secrets.token_urlsafe(32)]
    return f"{reverse('signin')}?key={_link_keys[0]}"


def local_user() -> User:
    powers = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    return User.objects.get_or_create(username=LOCAL_USER, defaults=powers)[0]


def accounts_exist() -> bool:
    return User.objects.filter(is_active=True).exclude(username=LOCAL_USER).exists()


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """No two accounts differ only in letter case, so any case names the account."""
        typed = self.cleaned_data["username"]
        known = User.objects.filter(username__iexact=typed).values_list("username", flat=True)
        return typed if typed in known else known.first() or typed


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "team/signin.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.headers.get("HX-Request"):  # the session ended under an open page
            return HttpResponseClientRedirect(reverse("signin"))
        if "key" not in request.GET:
            return super().get(request, *args, **kwargs)
        if any(constant_time_compare(request.GET["key"], key) for key in _link_keys):
            login(request, local_user())
        if request.user.is_authenticated:
            return redirect(self.get_success_url())
        return self.render_to_response(self.get_context_data(stale_link=True), status=403)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # Cleaned as the form cleans it, so that no other spelling of a name has attempts of its own.
        typed = self.get_form().fields["username"].to_python(request.POST.get("username", ""))
        name = str(typed).casefold().replace("\0", "")[:150]
        address = request.META.get("REMOTE_ADDR", "")[:64]
        SignInAttempt.objects.filter(at__lt=timezone.now() - ATTEMPT_WINDOW).delete()
        # Recorded before the password is checked, so that attempts made at the same moment count too.
        attempt = SignInAttempt.objects.create(name=name, address=address)
        by_name = SignInAttempt.objects.filter(name=name)
        if by_name.count() > ATTEMPTS_PER_NAME or self._attempts_from(address) > ATTEMPTS_PER_ADDRESS:
            attempt.delete()
            context = self.get_context_data(form=self.get_form_class()(request), limited=True)
            return self.render_to_response(context, status=429)
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            by_name.delete()
        return response

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(accounts=accounts_exist(), **kwargs)

    @staticmethod
    def _attempts_from(address: str) -> int:
        return SignInAttempt.objects.filter(address=address).count()
