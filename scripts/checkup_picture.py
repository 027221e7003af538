"""Draws the README's picture: what `smlearn checkup` prints for tests/data/history, with the judge that you name.

    python scripts/checkup_picture.py "JUDGE COMMAND" [docs/images/checkup.svg]

The history's project is made in a temporary folder, with its instruction file committed before the first session.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

ROOT = Path(__file__).resolve().parents[1]
HISTORY = ROOT / "tests/data/history"
SMLEARN = [sys.executable, "-P", "-m", "smlearn_site"]
WRITTEN_ON = "2026-10-01T09:00:00Z"
COLUMNS = 100
RULE = "─" * COLUMNS  # the checkup draws it above its report


def project_make(folder: Path) -> Path:
    folder.mkdir()
    shutil.copy(HISTORY / "AGENTS.md.txt", folder / "AGENTS.md")
    dated = os.environ | {"GIT_AUTHOR_DATE": WRITTEN_ON, "GIT_COMMITTER_DATE": WRITTEN_ON}
    for words in (["init", "-q"], ["add", "AGENTS.md"], ["commit", "-qm", "Add the instructions"]):
        command = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words]
        subprocess.run(command, cwd=folder, env=dated, check=True)
    return folder


def printed_at_a_terminal(command: list[str], folder: Path, environment: dict[str, str]) -> str:
    """Its last question is answered with no."""
    ours, theirs = os.openpty()
    chunks = []
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        os.write(ours, b"n\n")
        with contextlib.suppress(OSError):  # how Linux says that the program has ended
            while chunk := os.read(ours, 4096):
                chunks.append(chunk)
    return b"".join(chunks).decode().replace("\r\n", "\n")


def draw(printed: str, picture: Path) -> None:
    report = printed.rpartition(RULE)[2].partition("\n")[2].partition("[n]: ")
    console = Console(record=True, width=COLUMNS, force_terminal=True)
    console.print(Text.from_ansi(report[0] + report[1]))
    console.save_svg(str(picture), title="smlearn checkup", theme=MONOKAI, unique_id="checkup")
    # The picture must load nothing from the network.
    picture.write_text(re.sub(r"@font-face \{.*?\}", "", picture.read_text("utf-8"), flags=re.DOTALL), "utf-8")


def main(judge: str, picture: str = str(ROOT / "docs/images/checkup.svg")) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = project_make(Path(scratch, "roombook"))
        environment = os.environ | {"SMLEARN_HOME": f"{scratch}/data", "COLUMNS": str(COLUMNS), "TERM": "xterm"}
        subprocess.run([*SMLEARN, "config", "set", "judge.command", judge], env=environment, check=True)
        command = [*SMLEARN, "checkup", "--yes", str(HISTORY / "sessions")]
        draw(printed_at_a_terminal(command, project, environment), Path(picture))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 1 < len(sys.argv) < 4 else __doc__)
