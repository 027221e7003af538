"""Settings that run a program, contact a host or name a path are for the server's superuser alone."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.utils.translation import gettext as _

from learning.selectors.personal import sharing_of
from learning.selectors.settings import judge_state, user_settings
from learning.selectors.wordings import rules_in_their_words
from learning.services.deciding.settings import judge_key_save, judge_resume, judge_warnings, require_path, setting_set
from learning.services.forgetting.forget import workspace_forget
from learning.views.common import Visit, action, page
from learning.views.forms import JudgeSettings, PathSettings, ProfileChoice
from learning.views.jobs import job_start, jobs_shown
from smlearn_base.errors import Refused

SWITCHES = ("actions", "monitor_lines", "personal")
# Each kind of judge, with the settings that it takes; the first names it.
JUDGE_KINDS = {
    "offline": (),
    "preset": ("preset", "model"),
    "command": ("command",),
    "endpoint": ("url", "model", "key_env"),
}


def require_superuser(visit: Visit) -> None:
    if not visit.user.is_superuser:
        raise PermissionDenied


@page()
def settings_page(visit: Visit) -> HttpResponse:
    context: dict[str, Any] = {"profile": visit.workspace.profile, "sharing": sharing_of(visit.workspace)}
    context |= jobs_shown(visit, "judge-test")
    if visit.may("owner") and "erase" in visit.request.GET:  # it reads all the evidence
        context["at_risk"] = rules_in_their_words(visit.workspace)
    if visit.user.is_superuser:
        stored = {key.removeprefix("judge."): value for key, value in user_settings().items()}
        kind = next((kind for kind, names in JUDGE_KINDS.items() if names and names[0] in stored), "offline")
        context |= {"judge": judge_state(), "judge_form": JudgeSettings(initial=stored | {"kind": kind})}
        if visit.workspace.root:
            context["path_form"] = PathSettings(initial=visit.workspace.options)
            context["profile_form"] = ProfileChoice(initial={"profile": visit.workspace.profile_name})
    return visit.show("settings", **context)


@action("owner", back="settings")
def judge_save(visit: Visit) -> None:
    require_superuser(visit)
    form = visit.submitted(JudgeSettings)
    used, key = JUDGE_KINDS[form["kind"]], form.pop("key")
    with judge_warnings() as warnings:
        with transaction.atomic():
            for name in form.keys() - {"kind", *used}:
                setting_set(f"judge.{name}", "")
            for name in used:
                setting_set(f"judge.{name}", form[name])
        visit.tell(_("The judge is saved."))
        if key and form["kind"] == "endpoint":
            in_keyring = judge_key_save(key) == "keyring"
            visit.tell(
                _("The key is in the system's keyring.")
                if in_keyring
                else _("The key is in a file that only you can read.")
            )
    visit.warn(*warnings)


@action("owner", back="settings")
def judge_try(visit: Visit) -> None:
    require_superuser(visit)
    job_start(visit, "judge-test")


@action("owner", back="settings")
def switch(visit: Visit) -> None:
    for key in SWITCHES:
        if (value := visit.request.POST.get(key)) not in (None, visit.workspace.options.get(key, "on")):
            setting_set(key, str(value), ws=visit.workspace, actor=visit.actor)
    visit.tell(_("The choices are saved."))


@action("owner", back="settings")
def judge_unpause(visit: Visit) -> None:
    require_superuser(visit)
    judge_resume()
    visit.tell(_("The judge will be asked again."))


@action("owner", back="settings")
def paths_save(visit: Visit) -> None:
    require_superuser(visit)
    if not visit.workspace.root:
        raise PermissionDenied
    options = visit.workspace.options
    changed = {key: value for key, value in visit.submitted(PathSettings).items() if value != options.get(key, "")}
    for key, value in changed.items():
        require_path(visit.workspace, key, value)
    for key, value in changed.items():
        setting_set(key, value, ws=visit.workspace, actor=visit.actor)
    visit.tell(_("The paths are saved."))


@action("owner", back="settings")
def forget_all(visit: Visit) -> None:
    if visit.request.POST.get("name", "").strip() != visit.workspace.name.strip():
        raise Refused("That is not the workspace's name, so nothing was erased.")
    notes = workspace_forget(visit.workspace, actor=visit.actor)
    visit.tell(_("The stored text of every event and message is erased."))
    visit.warn(*notes)
