"""The manual's worked example is run as it is printed."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[1] / "docs/example.md"
PARTING = "=== next command ==="


@pytest.mark.skipif(not shutil.which("bash"), reason="the example is written for a POSIX shell")
def test_each_command_prints_what_the_page_shows(smlearn, folder):
    console = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", console, re.MULTILINE)
    script = f"echo {PARTING}\n".join(typed.replace("\n> ", "\n") for typed, _ in steps)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8")

    assert len(steps) > 10 and "Error" not in done.stderr
    for (typed, shown), printed in zip(steps, done.stdout.split(f"{PARTING}\n"), strict=True):
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{typed}{printed}"
