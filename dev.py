"""One command from a fresh clone: `python dev.py demo`, `test`, `slow`, `agents` or `lint`."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTEST = ["pytest", "-q", "-n", "auto", "--maxprocesses", "4", "--dist", "worksteal"]
TASKS = {
    "demo": [["smlearn", "serve", "--demo"]],
    "test": [[*PYTEST, "-m", "not slow"]],
    "slow": [[*PYTEST, "-m", "slow"]],  # in a browser, or with processes killed
    "agents": [["python", "scripts/real_agents.py"]],
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["lint-imports"], ["mypy"]],
}


def install(extras: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{wanted[:12]}"
    if stamp.exists():
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    uv, python = shutil.which("uv"), PROGRAMS / "python"
    venv.create(ENVIRONMENT, with_pip=not uv, symlinks=os.name != "nt")
    pip = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
    subprocess.run([*pip, "--quiet", "--editable", f".{extras}"], cwd=ROOT, check=True)
    stamp.touch()


def main(task: str = "", *arguments: str) -> int:
    if task not in TASKS or sys.version_info < (3, 11):
        sys.exit(f"usage: python dev.py {'|'.join(TASKS)} [ARGUMENTS], with Python 3.11 or later")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start hundreds of processes
    install("" if task == "demo" else "[dev,postgres]")
    for program, *words in TASKS[task]:
        command = [str(PROGRAMS / program), *words, *arguments]
        if task == "demo" and os.name != "nt":
            os.execv(command[0], command)  # so that a signal reaches the server itself
        if failure := subprocess.run(command, cwd=ROOT).returncode:
            return failure
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
