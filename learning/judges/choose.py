"""From the user's settings to a judge. Nothing is detected: without a setting there is none."""

import re
from collections.abc import Mapping
from functools import partial

from learning.agents.adapters import HOOKED
from learning.judges.command import CommandJudge, split_command
from learning.judges.keys import key_load
from learning.judges.protocol import Judge
from smlearn_base.errors import Refused

KEY_PLACE = "judge.key_place"  # where a pasted key is kept; set with the key, and unset with the URL
PRESETS = {preset.key: preset for _, agent in sorted(HOOKED.items()) if (preset := agent.judge())}


def judge_from(settings: Mapping[str, str]) -> Judge | None:
    """A command comes before a preset, and a preset before an endpoint. Nothing is run or contacted here."""
    command, preset, url, model, key_env = (
        settings.get(f"judge.{name}", "").strip() for name in ("command", "preset", "url", "model", "key_env")
    )
    if key_env and not re.fullmatch(r"[A-Za-z_]\w*", key_env, re.ASCII):
        raise Refused("the key variable is the name of an environment variable, not the key itself")
    if command:
        return CommandJudge(split_command(command))
    if preset:
        if preset not in PRESETS:
            known = ", ".join(PRESETS)
            raise Refused("there is no preset {preset!r}; choose from {known}", preset=preset, known=known)
        return PRESETS[preset](model)
    if url:
        from learning.judges.endpoint import EndpointJudge, chat_url

        place = settings.get(KEY_PLACE)
        return EndpointJudge(chat_url(url), model, key_env, saved_key=partial(key_load, url, place) if place else None)
    return None
