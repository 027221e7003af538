"""Dating a project's instructions costs little more than git's own reading of their history, and is done once."""

import random
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

INSTRUCTIONS, COMMITS, REWORDINGS, RUNS = 700, 5_000, 300, 3
FILES = ("CLAUDE.md", "AGENTS.md", "web/AGENTS.md")


def measure() -> list[tuple[str, float, float | None]]:
    from smlearn_site.boot import boot

    boot()
    from learning.instructions import history, identity, parsing, wordings
    from learning.services.running.workspaces import workspace_register
    from learning.services.storing.instructions import instructions_follow

    with tempfile.TemporaryDirectory() as scratch:
        _repository(root := Path(scratch).resolve())
        workspace = workspace_register(root, profile_name="coding").workspace
        log = ["git", "-C", str(root), "log", "-p", "--", *FILES]
        theirs, ours = [], []
        for _ in range(RUNS):
            workspace.instructions.all().delete()
            workspace.read_marks.all().delete()
            for cached in (history._key, identity.shown, parsing.units_of, wordings._wording):
                cached.cache_clear()
            theirs.append(_seconds(lambda: subprocess.run(log, capture_output=True, check=True)))
            ours.append(_seconds(lambda: instructions_follow(workspace, with_history=True)))
        assert workspace.instructions.exclude(committed_at=None).count() == INSTRUCTIONS
        with patch.object(history, "run_git", wraps=history.run_git) as git:
            again = _seconds(lambda: instructions_follow(workspace, with_history=True))
    return [
        (
            f"reading, dating and storing {INSTRUCTIONS} instructions, against one `git log -p`",
            min(ours) / min(theirs),
            3,
        ),
        ("readings of history in a second run", sum("log" in call.args for call in git.call_args_list), 0),
        ("the first run, ms", 1000 * min(ours), None),
        ("the second run, ms", 1000 * again, None),
    ]


def _repository(root: Path) -> None:
    """Each instruction comes in a commit of its own. The other commits reword one, or change the code."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(2_000)]
    steps = ["add"] * INSTRUCTIONS + ["reword"] * REWORDINGS + ["code"] * (COMMITS - INSTRUCTIONS - REWORDINGS)
    chance.shuffle(steps)
    lines: dict[str, list[str]] = {name: [] for name in FILES}
    stream = []
    for number, step in enumerate(steps):
        name = chance.choice(FILES)
        if step == "add":
            lines[name].append(f"- Always {' '.join(chance.sample(words, 12))}")
        elif step == "reword" and lines[name]:
            lines[name][chance.randrange(len(lines[name]))] += f" {chance.choice(words)}"
        text = "".join(f"{line}\n" for line in lines[name])
        if step == "code":
            name, text = f"src/{number % 20}/{number % 400}.py", f"value = {number}\n"
        stream.append(
            f"commit refs/heads/main\ncommitter t <t@example.com> {1_700_000_000 + 600 * number} +0000\ndata 0\n"
            f"M 644 inline {name}\ndata {len(text)}\n{text}\n"
        )
    for command in (["init", "-q", "-b", "main"], ["fast-import", "--quiet"], ["checkout", "-q", "main"]):
        subprocess.run(["git", "-C", str(root), *command], input="".join(stream).encode(), check=True)


def _seconds(work: Callable[[], object]) -> float:
    """Processor time, ours and git's together."""

    def used() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(one.ru_utime + one.ru_stime for one in usages)

    began = used()
    work()
    return used() - began
