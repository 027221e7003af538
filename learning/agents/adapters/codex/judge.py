"""`codex exec` as the judge."""

import json
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from learning.judges.presets import ROLE, Preset, prompt_of
from learning.judges.programs import read_reply, scratch
from learning.judges.protocol import Question, Reply, read_object
from learning.judges.schemas import strict_schema

# Codex calls -c deprecated, but no flag sets these, and a profile would be a file in the user's own folder.
# Unlike --disable, it passes over a name that the installed version does not know.
_LEAN = (
    "web_search=disabled",
    "skills.include_instructions=false",
    "agents.enabled=false",
    "analytics.enabled=false",
    "notify=[]",  # the user's own program would be handed the whole question
    "model_reasoning_effort=medium",
    "include_environment_context=false",
    *(f"features.{name}=false" for name in ("multi_agent", "goals", "view_image", "apps", "plugins", "memories")),
)


class CodexJudge(Preset):
    key, command, provider = "codex", "codex exec", "OpenAI"

    def ask(self, question: Question) -> Reply:
        with scratch() as place:
            schema, reply = place.files / "schema.json", place.files / "reply.json"
            schema.write_text(json.dumps(strict_schema(question["answer_schema"])), encoding="utf-8")
            (role := place.files / "role.md").write_text(ROLE, encoding="utf-8")  # in place of 17 KB about coding
            settings = (*_LEAN, *_servers_off(), f"model_instructions_file={role}")
            words = [
                *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
                *("--disable", "hooks", "--disable", "shell_tool"),
                *(word for setting in settings for word in ("-c", setting)),
                *("-C", str(place.empty), *(["--model", self.model] if self.model else [])),
                *("--output-schema", str(schema), "-o", str(reply), "-"),
            ]
            finished = place.run(words, prompt_of(question), self.seconds)
            finished.require_success()
            answer = read_object(read_reply(reply) if reply.exists() else finished.stdout)
        # Codex ends its progress with one total. Nearly all of it is input.
        totals = re.findall(r"^tokens used:?\s+(\d[\d,]{0,9})\s*$", finished.stderr, re.MULTILINE)
        return Reply(answer, int(totals[-1].replace(",", "")) if totals else 0)


def _servers_off() -> list[str]:
    """No switch stops all MCP servers, so each is named. Codex itself reports a file that cannot be read."""
    folder = os.environ.get("CODEX_HOME") or Path.home() / ".codex"
    with suppress(OSError, ValueError, TypeError):
        servers = tomllib.loads(Path(folder, "config.toml").read_text(encoding="utf-8-sig")).get("mcp_servers", ())
        each = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in servers)
        return [f"mcp_servers={{{each}}}"] if each else []
    return []
