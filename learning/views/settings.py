"""Settings that run a program, contact a host or name a path are for the server's superuser alone."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.errors import Refused
from learning.forms import JudgeSettings, PathSettings
from learning.selectors.settings import judge_state, user_settings
from learning.services.deciding.settings import judge_resume, setting_set
from learning.services.forgetting.forget import workspace_forget
from learning.views.common import Visit, action, page

# Each kind of judge, with the settings that it takes; the first names it.
JUDGE_KINDS = {
    "offline": (),
    "preset": ("preset", "model"),
    "command": ("command",),
    "endpoint": ("url", "model", "key_env"),
}


def _require_superuser(visit: Visit) -> None:
    if not visit.user.is_superuser:
        raise PermissionDenied


@page()
def settings_page(visit: Visit) -> HttpResponse:
    context: dict[str, Any] = {"profile": visit.workspace.profile}
    if visit.user.is_superuser:
        stored = {key.removeprefix("judge."): value for key, value in user_settings().items()}
        kind = next((kind for kind, names in JUDGE_KINDS.items() if names and names[0] in stored), "offline")
        context |= {"judge": judge_state(), "judge_form": JudgeSettings(initial=stored | {"kind": kind})}
        if visit.workspace.root:
            context["path_form"] = PathSettings(initial=visit.workspace.options)
    return visit.show("settings", **context)


@action("owner", back="settings")
def judge_save(visit: Visit) -> None:
    _require_superuser(visit)
    form = visit.submitted(JudgeSettings)
    used = JUDGE_KINDS[form["kind"]]
    with transaction.atomic():
        for name in form.keys() - {"kind", *used}:
            setting_set(f"judge.{name}", "")
        for name in used:
            setting_set(f"judge.{name}", form[name])
    visit.tell(_("The judge is saved."))


@action("owner", back="settings")
def judge_unpause(visit: Visit) -> None:
    _require_superuser(visit)
    judge_resume()
    visit.tell(_("The judge will be asked again."))


@action("owner", back="settings")
def paths_save(visit: Visit) -> None:
    _require_superuser(visit)
    if not visit.workspace.root:
        raise PermissionDenied
    for key, value in visit.submitted(PathSettings).items():
        if value != visit.workspace.options.get(key, ""):
            setting_set(key, value, ws=visit.workspace, actor=visit.actor)
    visit.tell(_("The paths are saved."))


@action("owner", back="settings")
def forget_all(visit: Visit) -> None:
    if visit.request.POST.get("name", "").strip() != visit.workspace.name.strip():
        raise Refused(_("That is not the workspace's name, so nothing was erased."))
    notes = workspace_forget(visit.workspace, actor=visit.actor)
    visit.tell(_("The stored text of every event and message is erased."))
    visit.warn(*notes)
