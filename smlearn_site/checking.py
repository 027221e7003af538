"""`smlearn check`. Every commit waits for it, so its plain forms run without click, Django or a data folder."""

import os
import sys

from learning.project.checking import change_check
from learning.project.formats import FORMATS
from learning.project.guard_file import as_plain_text
from learning.project.repository import Repository
from learning.workspace.marker import find_root, read_marker
from smlearn_base.errors import Refused
from smlearn_base.words import Words

BAD_INPUT = 2


def plain_options(words: list[str]) -> dict | None:
    """None for anything unusual, which click reads or explains."""
    options: dict = {}
    rest = iter(words)
    for word in rest:
        if word == "--staged":
            options["staged"] = True
        elif word == "--json":
            options["form"] = "json"
        elif word in ("--since", "--format") and (value := next(rest, "")):
            options["since" if word == "--since" else "form"] = value
        else:
            return None
    return options if options.get("form", "text") in FORMATS and not {"staged", "since"} <= options.keys() else None


def check_run(folder: str = os.curdir, *, staged: bool = False, since: str = "", form: str = "text") -> int:
    """Prints, and returns the exit status."""
    language = read_marker(root).get("language", "en") if (root := find_root(folder)) else "en"
    if staged and (pushed_from := os.environ.get("PRE_COMMIT_FROM_REF")):  # pre-commit runs on a range, not the index
        staged, since = False, pushed_from

    def tell(words: Words) -> None:
        print(as_plain_text(words.in_language(language)), file=sys.stderr, flush=True)

    try:
        with Repository(os.path.abspath(folder), as_given=True) as repository:  # noqa: PTH100
            checked = change_check(repository, staged=staged, since=since)
    except (Refused, OSError) as error:
        tell(Words.verbatim(error))
        return BAD_INPUT
    if printed := FORMATS[form](checked.findings, language):
        print(printed, flush=True)
    for words in (*checked.notes, *checked.faults):
        tell(words)
    return checked.status
