"""The pinned copies of the agents, each pointed at the scripted model, with an environment built from nothing."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from scripts.real_agents import PROGRAMS

MODULES = PROGRAMS / "node_modules"


class Turn:
    def __init__(self, requests, printed):
        self.requests, self.printed = requests, printed

    @property
    def opening(self):
        """All that the model was sent before it first answered."""
        return json.dumps(self.requests[0], ensure_ascii=False)

    @property
    def whole(self):
        """The last request, which holds the conversation with every tool's result."""
        return json.dumps(self.requests[-1], ensure_ascii=False)


class Program:
    def __init__(self, model, user, folder):
        self.model, self.user, self.folder = model, user, folder
        self.links = user / f"{self.name}-bin"  # on the PATH, for the judge presets
        self.links.mkdir(exist_ok=True)
        for program in (self.path(), Path(shutil.which("node"))):
            (self.links / program.name).symlink_to(program)
        self.trust(folder)

    @property
    def environment(self):
        # Not /usr/bin itself at the front: the machine may have an agent of its own there.
        return {"HOME": str(self.user), "PATH": f"{self.links}{os.pathsep}{os.defpath}", **self.variables()}

    def turn(self, prompt, *steps, at=None, words=()):
        """One session of one typed prompt, in which the model plays `steps` and then says that it is done."""
        self.model.steps, first = list(steps), len(self.model.requests)
        command = [self.path(), *self.words(prompt, at or self.folder, words)]
        done = subprocess.run(
            command, cwd=at or self.folder, env=self.environment, input="", capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return Turn(self.model.requests[first:], done.stdout + done.stderr)

    def trust(self, folder):
        """What a person does when the agent first asks about a folder."""

    def _append(self, name, text):
        (self.user / name).parent.mkdir(exist_ok=True)
        with (self.user / name).open("a", encoding="utf-8") as file:
            file.write(text)


class ClaudeCode(Program):
    name = "claude-code"
    resuming = ("--continue",)

    def path(self):
        return next(MODULES.glob("@anthropic-ai/claude-code-*/claude"))

    def variables(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def words(self, prompt, folder, more):
        servers = ["--mcp-config", ".mcp.json"] if (folder / ".mcp.json").is_file() else []
        return ["-p", prompt, *more, *servers, "--allowedTools", "Bash,Write,Edit,Agent,mcp__smlearn"]

    def run(self, command):
        return "Bash", {"command": command}

    def create(self, name, text):
        return "Write", {"file_path": str(self.folder / name), "content": text}

    def read(self, path):
        return "Read", {"file_path": str(path)}

    def mcp(self, tool, **arguments):
        return f"mcp__smlearn__{tool}", arguments

    def delegate(self, task):
        """The steps that hand a task to the kind of subagent that inherits least, and wait for it."""
        return [
            ("Agent", {"description": "Look", "prompt": task, "subagent_type": "Explore", "run_in_background": False})
        ]


class Codex(Program):
    name = "codex"
    resuming = ("resume", "--last")

    def __init__(self, model, user, folder):
        self.user = user
        self._append(
            ".codex/config.toml",
            f'model_provider = "scripted"\nmodel = "scripted"\n[model_providers.scripted]\nname = "scripted"\n'
            f'base_url = "{model.url}/v1"\nwire_api = "responses"\n',
        )
        super().__init__(model, user, folder)

    def path(self):
        return MODULES / ".bin/codex"

    def variables(self):
        return {}

    def trust(self, folder):
        self._append(".codex/config.toml", f'[projects.{json.dumps(str(folder))}]\ntrust_level = "trusted"\n')

    def words(self, prompt, folder, more):
        unasked = ["--dangerously-bypass-hook-trust", "--skip-git-repo-check", "-s", "danger-full-access"]
        return ["exec", *unasked, *more, prompt]

    def run(self, command):
        return "exec_command", {"cmd": command, "login": False}

    def create(self, name, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return self.run(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\nEOF")

    def read(self, path):
        return self.run(f"sed -n 1,200p {path.name}")

    def mcp(self, tool, **arguments):
        return f"mcp__smlearn.{tool}", arguments

    def delegate(self, task):
        def wait(request):
            return "multi_agent_v1.wait_agent", {"targets": re.findall(r"[\da-f-]{36}", request["input"][-1]["output"])}

        return [("multi_agent_v1.spawn_agent", {"message": task}), wait]


class Copilot(Program):
    name = "copilot"
    resuming = ("--continue",)
    trusted = ()

    def path(self):
        return MODULES / ".bin/copilot"

    def variables(self):
        return {
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_API_KEY": "none",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_OFFLINE": "true",
            "XDG_CACHE_HOME": str(PROGRAMS / "cache"),  # it unpacks itself there, which takes seconds
        }

    def trust(self, folder):
        self.trusted = [*self.trusted, str(folder)]
        (self.user / ".copilot/config.json").unlink(missing_ok=True)
        self._append(".copilot/config.json", json.dumps({"trustedFolders": self.trusted}))

    def words(self, prompt, folder, more):
        return ["-p", prompt, *more, "--allow-all-tools"]

    def run(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def create(self, name, text):
        return "create", {"path": str(self.folder / name), "file_text": text}

    def read(self, path):
        return "view", {"path": str(path)}

    def mcp(self, tool, **arguments):
        return f"smlearn-{tool}", arguments

    def delegate(self, task):
        return [("task", {"description": "Look", "prompt": task, "agent_type": "task", "name": "look", "mode": "sync"})]


KINDS = {kind.name: kind for kind in (ClaudeCode, Codex, Copilot)}
