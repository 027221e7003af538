"""The user's settings, and the state of the judge that they name."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from learning import clock
from learning.errors import Refused
from learning.judges.choose import judge_from
from learning.judges.protocol import Judge
from learning.models import JudgeCall, Setting, Workspace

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
    "monitor_lines": "on (the default) or off: whether agents load the lines about the monitor.",
    "norms": "More files of your norms, separated by commas.",
    "pack": "Where the Investor Harness pack is installed.",
}
SETTINGS = USER_SETTINGS | WORKSPACE_SETTINGS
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


def require_known(key: str) -> None:
    if key not in SETTINGS:
        raise Refused(f"there is no setting {key!r}; choose from {', '.join(SETTINGS)}", f"没有设置项 {key}")


def user_settings() -> dict[str, str]:
    return dict(Setting.objects.filter(key__in=USER_SETTINGS).values_list("key", "value"))


def setting_get(key: str, *, ws: Workspace | None = None) -> str:
    require_known(key)
    return user_settings().get(key, "") if key in USER_SETTINGS else (ws.options.get(key, "") if ws else "")


def monitor_is_loaded(workspace: Workspace) -> bool:
    return workspace.options.get("monitor_lines") != "off"


def configured_judge() -> Judge | None:
    return judge_from(user_settings())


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
