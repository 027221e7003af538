from django.urls import path

from smlearn_site.team import views

app_name = "team"
urlpatterns = [
    path("", views.index, name="index"),
    path("password/", views.PasswordChange.as_view(), name="password"),
    path("tokens/", views.token_add, name="token_add"),
    path("tokens/<int:number>/revoke/", views.token_remove, name="token_revoke"),
    path("roles/<slug:uid>/", views.role_change, name="role"),
    path("sentences/<slug:uid>/", views.sentences_share, name="sentences"),
]
