"""How an agent starts this installation. Its PATH may lack ours, so paths are absolute."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path


def program_words() -> list[str]:
    script = shutil.which("smlearn", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "smlearn_site"]


def hook_words(agent: str, home: Path) -> list[str]:
    return [*program_words(), "hook", "--agent", agent, "--home", str(home)]


def shell_line(words: Sequence[str], *, windows: bool = os.name == "nt") -> str:
    if not windows:
        return shlex.join(words)
    # Forward slashes and double quotes mean the same to cmd and to Git Bash, which would swallow backslashes.
    slashed = [word.replace("\\", "/") for word in words]
    return " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in slashed)
