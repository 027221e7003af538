"""Any program as the judge: the question on its stdin, one JSON object on its stdout."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from learning.judges.costs import as_sent
from learning.judges.programs import missing_program, scratch
from learning.judges.protocol import CALL_SECONDS, Question, Reply, read_object
from smlearn_base.errors import Refused


@dataclass(frozen=True)
class CommandJudge:
    words: tuple[str, ...]
    seconds: float = CALL_SECONDS

    @property
    def name(self) -> str:
        """Without the arguments, which may hold a key."""
        return f"command {Path(self.words[0]).name}"

    def missing(self) -> str:
        return missing_program(self.words[0])

    def ask(self, question: Question) -> Reply:
        with scratch() as place:
            finished = place.run(self.words, as_sent(question) + "\n", self.seconds)
        finished.require_success()
        return Reply(read_object(finished.stdout))


def split_command(line: str, *, backslash_escapes: bool = os.name != "nt") -> tuple[str, ...]:
    """Quotes group words, and nothing is expanded. On Windows a backslash is part of a path."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split = True
    reader.commenters = ""
    reader.escape = "\\" if backslash_escapes else ""
    try:
        words = tuple(reader)
    except ValueError as error:
        raise Refused("the judge's command cannot be read: {error}", error=error) from error
    if not words or not words[0] or "\0" in line:
        raise Refused("the judge's command names no program")
    return words


def with_full_paths(line: str) -> str:
    """The command as it must be stored: it will run in an empty folder, whichever folder it was typed in."""
    program, *arguments = words = split_command(line)
    on_the_path = Path(program).name == program
    full = (program if on_the_path else _full_path(program), *map(_full_path, arguments))
    return line if full == words else shlex.join(full)


def _full_path(word: str) -> str:
    is_file = os.path.isfile(word)  # noqa: PTH113 - Path.is_file raises on a word too long to be a name
    return str(Path(word).absolute()) if is_file else word
