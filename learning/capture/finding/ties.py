"""Whether the sessions of a folder that is gone, such as a removed worktree, worked on a repository.

A wrong yes would bring another project's words into this one, so a name that two projects may share is never enough.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from learning.capture.transcripts import beginning_of
from learning.workspace.git_files import git_output

MOST_COMMITS = 10_000
MOST_SESSIONS = 20  # of one folder
MOST_BYTES = 2_000_000  # of one session
FILES_TO_TELL = 8  # deep in the tree, with no branch or commit to go by
_SHORT_HASH = 7
_COMMON_BRANCHES = frozenset(("", "HEAD", "main", "master", "trunk", "develop", "dev", "staging", "release", "test"))

_BRANCH = re.compile(r'"(?:gitBranch|branch)": ?"([^"\\]+)"')
# The commit that a session began on, or git's line for one that it made.
_COMMIT = re.compile(r'"(?:commit_hash|headCommit)": ?"([0-9a-f]{7})|\[[^\s\[\]]{1,200} ([0-9a-f]{7})[0-9a-f]{0,33}\] ')
_FILE = re.compile(r'"(?:file_path|path)": ?"([^"]{1,1000})"')
_MERGED = re.compile(r"(?m)^Merge (?:pull request #\d+ from [^/\s]+/(\S+)|branch '([^']+)')")


@dataclass
class Traces:
    commits: set[str] = field(default_factory=set)
    branches: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)  # those in subfolders, since every project has a README


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    def was_worked_on(self, folder: str, transcripts: Sequence[Path]) -> bool:
        if not self.known.commits:
            return False
        seen = _traces_of(folder, transcripts)
        shared = seen.files & self.known.files
        has_its_files = 2 * len(shared) >= len(seen.files) > 0
        if seen.commits & self.known.commits:
            return bool(shared) or not seen.files  # else it only came by, as with `git -C`
        if branches := (seen.branches & self.known.branches) - _COMMON_BRANCHES:
            return has_its_files if seen.files else any(len(re.findall(r"[^\W_]+", name)) > 2 for name in branches)
        return has_its_files and sum(name.count("/") > 1 for name in shared) >= FILES_TO_TELL

    @cached_property
    def known(self) -> Traces:
        """Empty for a workspace below the top of its repository, where a session may have been about the rest."""
        if not (self.root / ".git").exists():
            return Traces()
        log = git_output(
            self.root,
            "log",
            "--all",
            "--reflog",
            f"-{MOST_COMMITS}",
            "--no-renames",
            "--name-only",
            "--format=%x00%H%n%s",
        )
        refs = git_output(self.root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split()
        return Traces(
            commits={entry[:_SHORT_HASH] for entry in log.split("\0")[1:]},
            branches={re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs}
            | {"".join(names) for names in _MERGED.findall(log)},
            files={*log.splitlines(), *git_output(self.root, "ls-files", "-z").split("\0")},
        )


def _traces_of(folder: str, transcripts: Sequence[Path]) -> Traces:
    traces, top = Traces(), folder.replace("\\", "/").rstrip("/") + "/"
    for path in transcripts[:MOST_SESSIONS]:
        text = beginning_of(path, MOST_BYTES).decode(errors="replace")
        traces.commits.update(map("".join, _COMMIT.findall(text)))
        traces.branches.update(_BRANCH.findall(text))
        names = (name.replace("\\\\", "/") for name in _FILE.findall(text))
        traces.files.update(name[len(top) :] for name in names if name.startswith(top) and "/" in name[len(top) :])
    return traces
