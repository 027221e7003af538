"""Changing the user's settings and a workspace's."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import transaction

from learning.agents.local.user_level import HEARS_SCRIPTS
from learning.judges.choose import KEY_PLACE
from learning.judges.command import CommandJudge, with_full_paths
from learning.judges.keys import key_delete, key_save
from learning.judges.presets import Preset
from learning.models import Event, Intent, JudgeCall, JudgeQuestion, Message, Setting, Workspace
from learning.selectors.personal import SHARING
from learning.selectors.settings import (
    CAPTURE_SCRIPTS,
    MOST_AT_ONCE,
    RESUMED_AFTER,
    USER_SETTINGS,
    configured_judge,
    require_known,
    user_settings,
)
from learning.services.changes import changing
from learning.services.storing.action_erasure import action_traces_wipe, actions_erase
from learning.services.storing.personal_evidence import evidence_gather
from learning.services.storing.transactions import history_add
from learning.workspace.layout import Layout
from learning.workspace.norm_files import find_pack
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.recognising import recognised
from smlearn_base.words import Words

_NAMES = {
    "actions": Words("the agent's commands and edits"),
    "coverage_root": Words("the coverage folder"),
    "monitor_lines": Words("the lines about the monitor"),
    "norms": Words("more instruction files"),
    "personal": Words("personal rules"),
    "pack": Words("the Investor Harness folder"),
}
JUDGE_CHOICES = ("judge.command", "judge.preset", "judge.url")


def setting_set(key: str, value: str, *, ws: Workspace | None = None, actor: str = "person") -> None:
    """An empty value unsets. Naming one kind of judge unsets the others."""
    require_known(key)
    value = value.strip()
    if key == "judge.daily_calls" and not re.fullmatch(r"[0-9]{0,6}", value):
        raise Refused("{key} is a whole number under a million", key=key)
    if key == "judge.parallel" and value not in ("", *map(str, range(1, MOST_AT_ONCE + 1))):
        raise Refused("{key} is a whole number from 1 to {most}", key=key, most=MOST_AT_ONCE)
    if key in ("monitor_lines", "actions") and (value := value.lower()) not in ("", "on", "off"):
        raise Refused("{key} is on or off", key=key)
    if key == "personal" and (value := value.lower()) not in ("", *SHARING):
        raise Refused("{key} is one of {values}", key=key, values=Words.listed(SHARING))
    if ws:
        require_path(ws, key, value)
    if key == CAPTURE_SCRIPTS:
        _scripts_hear(value.lower())
    elif key in USER_SETTINGS:
        _judge_setting_set(key, with_full_paths(value) if value and key == "judge.command" else value)
    elif ws is None:
        raise Refused("{key} is a workspace's setting", key=key)
    else:
        with changing(ws):
            before = {key: ws.options.get(key, "")}
            ws.options = {name: kept for name, kept in ws.options.items() if name != key} | (
                {key: value} if value else {}
            )
            ws.save(update_fields=["options"])
            reason = Words("You changed the setting for {name}.", name=_NAMES.get(key, key))
            if (key, value) == ("actions", "off"):
                actions_erase(ws)
            history_add(ws, "configured", actor=actor, reason=reason, before=before, after={key: value})
        if (key, value) == ("actions", "off"):
            action_traces_wipe(ws)
        if key == "personal":
            evidence_gather()


def require_path(workspace: Workspace, key: str, value: str) -> None:
    """A mistyped path would be obeyed: rules would move to a folder that no agent reads."""
    if not (root := workspace.path) or not value:
        return
    for name in filter(None, map(str.strip, value.split(","))) if key == "norms" else ():
        if not os.path.isfile(root / os.path.expanduser(name)):  # noqa: PTH111, PTH113
            raise Refused("there is no file {name}, so nothing was saved", name=name)
    if key in ("coverage_root", "pack"):
        folder = Layout(workspace.profile, root, value).coverage
        # The workspace's own entry file may name a coverage folder that is yet to be made.
        is_named = key == "coverage_root" and folder == Layout(workspace.profile, root).coverage
        if not (os.path.isdir(folder) or is_named):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            raise Refused("there is no folder {folder}, so nothing was saved", folder=folder)
        if key == "pack" and find_pack(root, str(folder)) != folder:
            raise Refused("{folder} holds no Investor Harness skills, so nothing was saved", folder=folder)


@contextmanager
def judge_warnings() -> Iterator[list[Words]]:
    """Filled, once the judge's settings are changed inside, with what the person would otherwise find out later."""
    warnings: list[Words] = []
    had_key = KEY_PLACE in user_settings()
    yield warnings
    if had_key and KEY_PLACE not in user_settings():
        warnings.append(
            Words("The saved key was for the old address, so it is deleted. A new address needs its key again.")
        )
    with suppress(Refused):  # a stored judge that cannot be read is no reason to refuse another setting
        if isinstance(judge := configured_judge(), CommandJudge | Preset) and judge.missing():
            warnings.append(Words("The judge cannot run yet: {cause}", cause=recognised(judge.missing())))


def _scripts_hear(value: str) -> None:
    if value in ("true", "on"):
        (data_home() / HEARS_SCRIPTS).touch()
    elif value in ("", "false", "off"):
        (data_home() / HEARS_SCRIPTS).unlink(missing_ok=True)
    else:
        raise Refused("{key} is one of {values}", key=CAPTURE_SCRIPTS, values=Words.listed(("true", "false")))


@transaction.atomic
def _judge_setting_set(key: str, value: str) -> None:
    if (before := user_settings()).get(key, "") == value:
        return
    Setting.objects.filter(key__in=JUDGE_CHOICES if value and key in JUDGE_CHOICES else [key]).delete()
    if value:
        Setting.objects.create(key=key, value=value)
    configured_judge()  # refuses a bad value
    if KEY_PLACE in before and user_settings().get("judge.url") != before.get("judge.url"):
        Setting.objects.filter(key=KEY_PLACE).delete()
        transaction.on_commit(partial(key_delete, before.get("judge.url", ""), before[KEY_PLACE]))
    judge_resume()
    # What the last judge passed on, the next one may answer.
    Event.objects.filter(label_passed=True).update(label_passed=False)
    Message.objects.filter(state="passed").update(state="screened")
    Intent.objects.filter(draft={"pass": True}).update(draft=None, draft_events=[])
    JudgeQuestion.objects.filter(answer={"pass": True}).update(status="outdated")


def judge_key_save(key: str) -> str:
    """For the endpoint that is set. Returns where it is kept."""
    place = key_save(user_settings()["judge.url"], key.strip())
    Setting.objects.update_or_create(key=KEY_PLACE, defaults={"value": place})
    judge_resume()
    return place


def judge_resume() -> None:
    last = JudgeCall.objects.order_by("pk").last()
    Setting.objects.update_or_create(key=RESUMED_AFTER, defaults={"value": str(last.pk if last else 0)})
