"""How an agent starts this installation. Its PATH may lack ours, so paths are absolute."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

_EXPANDED = r'$`"\\!“”„'  # these mean something even between double quotes, which are the only kind that cmd knows
_NEEDS_QUOTES = rf"([{_EXPANDED}]+)|[^\w./:{_EXPANDED}-]+"


def program_words() -> list[str]:
    script = shutil.which("smlearn", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "smlearn_site"]


def hook_words(agent: str, home: Path) -> list[str]:
    return [*program_words(), "hook", "--agent", agent, "--home", str(home)]


def shell_line(words: Sequence[str], *, windows: bool = os.name == "nt") -> str:
    """One line for whichever shell an agent uses: sh, Git Bash, PowerShell or cmd.

    No word opens with a quote, which PowerShell would take for text and not for a program.
    """
    slashed = [word.replace("\\", "/") for word in words] if windows else words  # Git Bash swallows backslashes
    return " ".join(re.sub(_NEEDS_QUOTES, _quoted, word) for word in slashed)


def _quoted(run: re.Match[str]) -> str:
    return f"'{run[1]}'" if run[1] else f'"{run[0]}"'
