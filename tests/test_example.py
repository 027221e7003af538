"""The manual's examples are run as they are printed."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if "```console" in page.read_text(encoding="utf-8")]
AUTHOR = {f"GIT_{who}_{what}": "dev@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
PARTING = "=== next command ==="


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="the example is written for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_prints_what_the_page_shows(smlearn, folder, page):
    console = "".join(re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", console, re.MULTILINE)
    script = "exec 2>&1\n" + f"echo {PARTING}\n".join(typed.replace("\n> ", "\n") for typed, _ in steps)
    environment = os.environ | AUTHOR | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")

    assert steps and "Error" not in done.stdout
    # A chat phrase's result is printed only by a command that gets to it before the hook's background process.
    output = re.sub(r"^SM Learn: .*\n", "", done.stdout, flags=re.MULTILINE)
    for (typed, shown), printed in zip(steps, output.split(f"{PARTING}\n"), strict=True):
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{typed}{printed}"
