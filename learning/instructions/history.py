"""When git first held each line of the instruction files, on any branch and through rewordings.

One `git log` gives the lines that each commit added and removed. Parsing every version of a file would take a hundred
times as long, so lines are dated, and an instruction takes its date from its lines.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from itertools import accumulate
from math import inf
from pathlib import Path

from learning.instructions.wordings import Wordings, gist, without_marker
from learning.workspace.git_files import run_git
from smlearn_base.errors import Refused

EVERY_BRANCH = ("--branches", "--remotes", "--tags", "HEAD")
SHARE_OF_WORDS = 0.7  # a paragraph is as old as this much of it
MOST_RENAMES = 5
# The options after the format undo what a user's configuration could change in the output.
_LOG = ("log", "--format=%x00%H %at %ct", "--no-show-signature", "--no-follow", "--root", "--ignore-missing")
_DIFF = ("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--relative")
_PATCH = ("--unified=0", "--src-prefix=a/", "--dst-prefix=b/")
_CHANGED = re.compile(r"\n(?!--- (?:\"?a/|/dev/null))([+-].*)")
_FILE = re.compile(r'\+\+\+ (?:"?b/(.*?)"?\t?|/dev/null)$')


@dataclass
class Commit:
    id: str
    at: float  # when it was written: a rebase moves only the committer's time
    output: str

    @cached_property
    def changes(self) -> tuple[list[tuple[str, str]], list[str]]:
        """The lines added, each with its file, and those removed. A merge's own lines are new to both parents."""
        plus, minus = ("++", "--") if "\n@@@ " in self.output else ("+", "-")
        added, removed, file = [], [], ""
        for line in _CHANGED.findall(self.output):
            if line.startswith("+++ ") and (named := _FILE.match(line)):
                file = named[1]
            elif line.startswith(plus):
                added.append((file, line[len(plus) :]))
            elif line.startswith(minus):
                removed.append(line[len(minus) :])
        return added, removed


def git_text(root: Path, *words: str, stdin: str = "") -> str:
    done = run_git(root, "-c", "core.quotepath=false", "--literal-pathspecs", *words, stdin=stdin.encode())
    if done is None or done.returncode:
        raise Refused("Git could not read this project's history, so its instructions are undated.")
    return done.stdout.decode(errors="replace")


def state_of(root: Path) -> str:
    """Changes whenever the history does. Refuses a history that cannot date anything."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        raise Refused("This folder is not in git, so its instructions are undated.")
    state = git_text(root, "rev-parse", "--is-shallow-repository", "--branches", "--remotes", "--revs-only", "HEAD")
    if state.startswith("true"):
        raise Refused("This is a shallow clone, so its instructions are undated. `git fetch --unshallow` dates them.")
    return state


def commits_of(root: Path, *words: str) -> list[Commit]:
    """The newest first."""
    commits = []
    for output in git_text(root, *_LOG, *_DIFF, *words).split("\0")[1:]:
        name, written, committed = output.partition("\n")[0].split()
        commits.append(Commit(name, min(int(written), int(committed)), output))
    return commits


def patches_of(root: Path, revisions: Sequence[str], files: Collection[str]) -> list[Commit]:
    return commits_of(root, "--full-history", "--cc", *_PATCH, *revisions, "--", *sorted(files))


def renames_in(root: Path, commits: Collection[str]) -> list[tuple[str, str]]:
    """Each old name with its new one."""
    if not commits:
        return []
    options = ("--stdin", "-r", "-M", "--diff-filter=R", "--name-status", "--no-commit-id", "--relative")
    rows = git_text(root, "diff-tree", *options, stdin="".join(f"{one}\n" for one in commits)).split("\n")
    return [(cells[1], cells[2]) for row in rows if len(cells := row.split("\t")) == 3]


class Births:
    """The history of these files, and of those that they were renamed from."""

    def __init__(self, root: Path, files: Collection[str]) -> None:
        commits: list[Commit] = []
        known, wanted = set(files), set(files)
        for _ in range(MOST_RENAMES):
            commits += (found := patches_of(root, EVERY_BRANCH, wanted))
            creating = [commit.id for commit in found if "\nnew file mode " in commit.output]
            if not (wanted := {old for old, new in renames_in(root, creating) if new in wanted} - known):
                break
            known |= wanted
        if commits:  # so that a line which is reworded and not yet committed keeps its date
            commits.append(Commit("", inf, git_text(root, "diff", *_DIFF, *_PATCH, "HEAD", "--", *sorted(known))))
        self._added = {added: one for one in sorted(commits, key=lambda one: -one.at) for added in one.changes[0]}
        self._first: dict[str, dict[str, Commit]] = {}  # by the line's words, and by file
        for (file, line), commit in sorted(self._added.items(), key=lambda pair: pair[1].at):
            self._first.setdefault(_key(line), {}).setdefault(file, commit)
        self._removed: dict[str, Wordings[str]] = {}

    def of_import(self, file: str, spelling: str) -> datetime | None:
        times = (commit.at for (name, line), commit in self._added.items() if name == file and spelling in line)
        return _moment(min(times, default=inf))

    def arrivals(self, lines: Sequence[str]) -> dict[str, float]:
        """When each file first held it, going by its longest line."""
        return {file: at for file, at in self._of_line(max(lines, key=len)).items() if at < inf}

    def of_unit(self, prose: Sequence[str], code: Sequence[str] = ()) -> datetime | None:
        """None when it is not committed. Each line of a block may be a demand, so it is as new as its newest."""
        times = [self._date(line) for line in code if _key(line)]
        dated = sorted((self._date(line), len(key)) for line in prose if (key := _key(line)))
        wanted = SHARE_OF_WORDS * sum(length for _, length in dated)
        for at, length in dated:
            if (wanted := wanted - length) <= 0:
                times.append(at)
                break
        return _moment(max(times, default=inf))

    def _date(self, line: str) -> float:
        return min(self._of_line(line).values(), default=inf)

    def _of_line(self, line: str) -> dict[str, float]:
        """By file, following it back through its rewordings."""
        times: dict[str, float] = {}
        latest = None
        while line and (by_file := self._first.get(_key(line))):
            first = next(iter(by_file.values()))
            if latest is not None and first.at >= latest:
                break
            times |= {file: min(commit.at, times.get(file, inf)) for file, commit in by_file.items()}
            line, latest = self._forerunner(line, first), first.at
        return times

    def _forerunner(self, line: str, commit: Commit) -> str:
        """What the commit replaced with this line: a line like it, or one of those that it wrapped anew."""
        if not (removed := commit.changes[1]):
            return ""
        if commit.id not in self._removed:
            self._removed[commit.id] = Wordings((old, without_marker(old)) for old in removed)
        if like := self._removed[commit.id].like(without_marker(line)):
            return like[0][1]
        keys = [_key(old) for old in removed]
        if (start := f" {' '.join(keys)} ".find(f" {_key(line)} ")) < 0:
            return ""
        ends = accumulate(len(key) + 1 for key in keys)
        return next(old for old, end in zip(removed, ends, strict=True) if end > start + len(_key(line)) // 2)


def _moment(at: float) -> datetime | None:
    return None if at == inf else datetime.fromtimestamp(at, UTC)


@lru_cache(maxsize=8192)
def _key(line: str) -> str:
    return gist(without_marker(line))
