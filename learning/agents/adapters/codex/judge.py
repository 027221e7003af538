"""`codex exec` as the judge."""

import json
import re

from learning.judges.presets import Preset, prompt_of
from learning.judges.programs import read_reply, scratch
from learning.judges.protocol import Question, Reply, read_object
from learning.judges.schemas import strict_schema


class CodexJudge(Preset):
    key, command, provider = "codex", "codex exec", "OpenAI"

    def ask(self, question: Question) -> Reply:
        with scratch() as place:
            schema, reply = place.files / "schema.json", place.files / "reply.json"
            schema.write_text(json.dumps(strict_schema(question["answer_schema"])), encoding="utf-8")
            words = [
                *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"),
                *("--disable", "hooks", "--disable", "shell_tool", "-c", "web_search=disabled"),
                *("-C", str(place.empty), *(["--model", self.model] if self.model else [])),
                *("--output-schema", str(schema), "-o", str(reply), "-"),
            ]
            finished = place.run(words, prompt_of(question), self.seconds)
            finished.require_success()
            answer = read_object(read_reply(reply) if reply.exists() else finished.stdout)
        # Codex ends its progress with one total. Nearly all of it is input.
        totals = re.findall(r"^tokens used:?\s+(\d[\d,]{0,9})\s*$", finished.stderr, re.MULTILINE)
        return Reply(answer, int(totals[-1].replace(",", "")) if totals else 0)
