from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.views.generic import RedirectView
from django.views.i18n import set_language

from smlearn_site.health import health
from smlearn_site.signin import SignIn

urlpatterns = [
    path("signin/", SignIn.as_view(), name="signin"),
    path("signout/", login_not_required(LogoutView.as_view()), name="signout"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("health/", health, name="health"),
    path("team/", include("smlearn_site.team.urls")),
    path("api/v1/", include("smlearn_site.team.api")),
    # The admin's own form would not limit attempts.
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="signin", query_string=True))),
    path("admin/", admin.site.urls),
    path("monitor/", include("monitor.urls")),
    path("", include("learning.urls")),
]
