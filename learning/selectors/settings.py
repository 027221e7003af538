"""The user's settings, and the state of the judge that they name."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from django.db.models import Count, Sum
from django.utils import timezone

from learning import clock
from learning.agents.local.user_level import hears_scripts
from learning.judges.choose import KEY_PLACE, judge_from
from learning.judges.command import CommandJudge
from learning.judges.presets import Preset
from learning.judges.protocol import Judge
from learning.models import JudgeCall, Setting, Workspace
from learning.models.prepared import prepared
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words

AUTOMATIC_CALLS_A_DAY = 50
MOST_AT_ONCE = 16
CAPTURE_SCRIPTS = "capture.scripts"
USER_SETTINGS = {
    CAPTURE_SCRIPTS: "true or false (the default): whether the prompts of `claude -p` and `codex exec` count as yours.",
    "judge.command": "A program that gets a question on stdin and prints its answer.",
    "judge.preset": "claude or codex: use that agent's own command as the judge.",
    "judge.url": "The base URL of an OpenAI-compatible endpoint.",
    "judge.model": "The model for the endpoint or the preset.",
    "judge.key_env": "The name of the environment variable that holds the endpoint's key.",
    "judge.parallel": "How many questions the judge is asked at once (4 for an endpoint or Claude Code, else 1).",
    "judge.daily_calls": f"How many automatic calls the judge gets a day (default {AUTOMATIC_CALLS_A_DAY}).",
}
WORKSPACE_SETTINGS = {
    "actions": "on (the default) or off: whether the agent's commands and edits are kept.",
    "coverage_root": "A folder outside the workspace in which targets' questions may be written.",
    "monitor_lines": "on (the default) or off: whether agents load the lines about the monitor.",
    "norms": "More files of your instructions, separated by commas.",
    "personal": "on (the default), receive or off: whether it teaches and is given your personal rules.",
    "wrappers": "More programs that only start the command after them, as `sudo` does, separated by commas.",
    "pack": "Where the Investor Harness pack is installed.",
}
SETTINGS = USER_SETTINGS | WORKSPACE_SETTINGS
FAILURES_TO_PAUSE = 3
FIRST_REST, LATER_RESTS = timedelta(hours=1), timedelta(days=1)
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
    daily_calls: int = AUTOMATIC_CALLS_A_DAY
    estimated: bool = False  # some tokens were counted from characters
    retry_at: datetime | None = None  # of a paused judge

    @property
    def spent(self) -> Words:
        calls, today, sent, received = self.calls, self.calls_today, self.input_tokens, self.output_tokens
        about = Words("about ") if self.estimated else ""
        return Words(
            "calls: {calls} ({today} today), tokens: {about}{sent} in, {received} out",
            calls=calls,
            today=today,
            about=about,
            sent=sent,
            received=received,
        )

    @property
    def resting(self) -> bool:
        return self.retry_at is not None and timezone.now() < self.retry_at


def require_known(key: str) -> None:
    if key not in SETTINGS:
        raise Refused("there is no setting {key!r}; choose from {keys}", key=key, keys=", ".join(SETTINGS))


def user_settings() -> dict[str, str]:
    return dict(
        prepared(lambda: Setting.objects.filter(key__in=[*USER_SETTINGS, KEY_PLACE]).values_list("key", "value"))
    )


def setting_get(key: str, *, ws: Workspace | None = None) -> str:
    require_known(key)
    if key == CAPTURE_SCRIPTS:
        return "true" if hears_scripts(data_home()) else ""
    return user_settings().get(key, "") if key in USER_SETTINGS else (ws.options.get(key, "") if ws else "")


def monitor_is_loaded(workspace: Workspace) -> bool:
    return workspace.options.get("monitor_lines") != "off"


def configured_judge() -> Judge | None:
    return judge_from(user_settings())


def calls_at_once(judge: Judge) -> int:
    chosen = setting_get("judge.parallel")
    return int(chosen) if chosen else getattr(judge, "parallel", 1)


def judge_state() -> JudgeState:
    resumed = Setting.objects.filter(key=RESUMED_AFTER).values_list("value", flat=True).first() or 0
    recent = JudgeCall.objects.filter(pk__gt=resumed).order_by("-pk")
    failed = list(takewhile(lambda call: call.error, recent[: FAILURES_TO_PAUSE + 1]))
    try:
        judge = configured_judge()
        name, error = judge.name if judge else "offline", (failed[0].error if failed else "") if judge else ""
        error = error or (judge.missing() if isinstance(judge, CommandJudge | Preset) else "")
    except Refused as refusal:
        judge, name, error = None, "offline", str(refusal)
    today = JudgeCall.objects.filter(at__gte=clock.now().replace(hour=0, minute=0, second=0, microsecond=0))
    allowed = int(setting_get("judge.daily_calls") or AUTOMATIC_CALLS_A_DAY)
    total = JudgeCall.objects.aggregate(calls=Count("pk"), sent=Sum("input_tokens"), received=Sum("output_tokens"))
    paused = judge is not None and len(failed) >= FAILURES_TO_PAUSE
    rest = FIRST_REST if len(failed) == FAILURES_TO_PAUSE else LATER_RESTS
    return JudgeState(
        name=name,
        configured=judge is not None,
        paused=paused,
        retry_at=failed[0].at + rest if paused else None,
        estimated=JudgeCall.objects.filter(estimated=True).exists(),
        error=error,
        calls_today=today.count(),
        automatic_calls_left=max(0, allowed - today.filter(automatic=True).count()),
        daily_calls=allowed,
        calls=total["calls"],
        input_tokens=total["sent"] or 0,
        output_tokens=total["received"] or 0,
    )
