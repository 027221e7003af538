"""The user's settings, and the state of the judge that they name."""

import re
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Sum

from learning import clock
from learning.errors import Refused
from learning.judges.choose import judge_from
from learning.judges.command import with_full_paths
from learning.judges.protocol import Judge
from learning.models import Event, Intent, JudgeCall, JudgeQuestion, Message, Setting, Workspace
from learning.services.changes import changing, history_add
from learning.words import Words

AUTOMATIC_CALLS_A_DAY = 50
USER_SETTINGS = {
    "judge.command": "A program that gets a question on stdin and prints its answer.",
    "judge.preset": "claude or codex: use that agent's own command as the judge.",
    "judge.url": "The base URL of an OpenAI-compatible endpoint.",
    "judge.model": "The model for the endpoint or the preset.",
    "judge.key_env": "The name of the environment variable that holds the endpoint's key.",
    "judge.daily_calls": f"How many automatic calls the judge gets a day (default {AUTOMATIC_CALLS_A_DAY}).",
}
WORKSPACE_SETTINGS = {
    "coverage_root": "A folder outside the workspace in which targets' questions may be written.",
    "norms": "More files of your norms, separated by commas.",
    "pack": "Where the Investor Harness pack is installed.",
}
SETTINGS = USER_SETTINGS | WORKSPACE_SETTINGS
JUDGE_CHOICES = ("judge.command", "judge.preset", "judge.url")
FAILURES_TO_PAUSE = 3
RESUMED_AFTER = "judge.resumed_after_call"


@dataclass(frozen=True)
class JudgeState:
    name: str
    configured: bool
    paused: bool
    error: str
    calls_today: int
    automatic_calls_left: int
    calls: int
    input_tokens: int
    output_tokens: int


def _require_known(key: str) -> None:
    if key not in SETTINGS:
        raise Refused(f"there is no setting {key!r}; choose from {', '.join(SETTINGS)}", f"没有设置项 {key}")


def user_settings() -> dict[str, str]:
    return dict(Setting.objects.filter(key__in=USER_SETTINGS).values_list("key", "value"))


def setting_get(key: str, *, ws: Workspace | None = None) -> str:
    _require_known(key)
    return user_settings().get(key, "") if key in USER_SETTINGS else (ws.options.get(key, "") if ws else "")


def setting_set(key: str, value: str, *, ws: Workspace | None = None, actor: str = "person") -> None:
    """An empty value unsets. Naming one kind of judge unsets the others."""
    _require_known(key)
    value = value.strip()
    if key == "judge.daily_calls" and not re.fullmatch(r"[0-9]{0,6}", value):
        raise Refused(f"{key} is a whole number under a million", f"{key} 须是小于一百万的整数")
    if key in USER_SETTINGS:
        _judge_setting_set(key, with_full_paths(value) if value and key == "judge.command" else value)
    elif ws is None:
        raise Refused(f"{key} is a workspace's setting", f"{key} 是工作区的设置")
    else:
        with changing(ws):
            before = {key: ws.options.get(key, "")}
            ws.options = {name: kept for name, kept in ws.options.items() if name != key} | (
                {key: value} if value else {}
            )
            ws.save(update_fields=["options"])
            reason = Words(f"You changed {key}.", f"你修改了 {key}。")
            history_add(ws, "configured", actor=actor, reason=reason, before=before, after={key: value})


@transaction.atomic
def _judge_setting_set(key: str, value: str) -> None:
    if user_settings().get(key, "") == value:
        return
    Setting.objects.filter(key__in=JUDGE_CHOICES if value and key in JUDGE_CHOICES else [key]).delete()
    if value:
        Setting.objects.create(key=key, value=value)
    configured_judge()  # refuses a bad value
    judge_resume()
    # What the last judge passed on, the next one may answer.
    Event.objects.filter(label_passed=True).update(label_passed=False)
    Message.objects.filter(state="passed").update(state="screened")
    Intent.objects.filter(draft={"pass": True}).update(draft=None, draft_events=[])
    JudgeQuestion.objects.filter(answer={"pass": True}).update(status="outdated")


def configured_judge() -> Judge | None:
    return judge_from(user_settings())


def judge_resume() -> None:
    last = JudgeCall.objects.order_by("pk").last()
    Setting.objects.update_or_create(key=RESUMED_AFTER, defaults={"value": str(last.pk if last else 0)})


def judge_state() -> JudgeState:
    resumed = Setting.objects.filter(key=RESUMED_AFTER).values_list("value", flat=True).first() or 0
    recent = JudgeCall.objects.filter(pk__gt=resumed).order_by("-pk").values_list("error", flat=True)
    errors = list(recent[:FAILURES_TO_PAUSE])
    try:
        judge = configured_judge()
        name, error = judge.name if judge else "offline", errors[0] if errors and judge else ""
    except Refused as refusal:
        judge, name, error = None, "offline", str(refusal)
    today = JudgeCall.objects.filter(at__gte=clock.now().replace(hour=0, minute=0, second=0, microsecond=0))
    allowed = int(setting_get("judge.daily_calls") or AUTOMATIC_CALLS_A_DAY)
    total = JudgeCall.objects.aggregate(calls=Count("pk"), sent=Sum("input_tokens"), received=Sum("output_tokens"))
    return JudgeState(
        name=name,
        configured=judge is not None,
        paused=judge is not None and len(errors) == FAILURES_TO_PAUSE and all(errors),
        error=error,
        calls_today=today.count(),
        automatic_calls_left=max(0, allowed - today.filter(automatic=True).count()),
        calls=total["calls"],
        input_tokens=total["sent"] or 0,
        output_tokens=total["received"] or 0,
    )
