"""The files that a change touches, and the lines that it adds to each."""

# `smlearn check` has no time to import pathlib.
# ruff: noqa: PTH113, PTH114, PTH118, PTH119, PTH123
import os
from collections import Counter
from functools import cached_property
from itertools import pairwise

from learning.project.repository import MOST_FILE_BYTES, TOO_LARGE, Repository

RAW = ("--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules")
ON_DISK = "on disk"  # in place of a blob's id
MOST_PAIRED = 200  # deleted files, in which a new one's old name is looked for


class ChangedFile:
    """`old` and `new` are the ids of blobs, or empty where there is no file. Contents are read only when needed."""

    def __init__(self, repository: Repository, path: str, old: str, new: str, *, created: bool = False) -> None:
        self.repository, self.path, self.old, self.new = repository, path, old, new
        self.created = created  # under this name

    @cached_property
    def content(self) -> bytes | None:
        if self.new != ON_DISK:
            return self.repository.content(self.new) if self.new else None
        whole = os.path.join(self.repository.top, self.path)
        if os.path.islink(whole) or not os.path.isfile(whole):
            return None
        with open(whole, "rb") as file:
            return content if len(content := file.read(MOST_FILE_BYTES + 1)) <= MOST_FILE_BYTES else TOO_LARGE

    @cached_property
    def lines(self) -> list[str]:
        """None of a file that is deleted or binary."""
        return _lines(self.content)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def old_lines(self) -> list[str]:
        return _lines(self.repository.content(self.old)) if self.old else []

    @cached_property
    def added(self) -> list[int]:
        """Counted from 0. A line that only moved, or changed in its white space, is not added."""
        if not self.lines or self.old == self.new:
            return []
        new, old = (["".join(line.split()) for line in lines] for lines in (self.lines, self.old_lines))
        more = Counter(new) - Counter(old)
        around = Counter(zip(["", *old], old, [*old[1:], ""], strict=False))
        pairs = set(pairwise(old))
        ranked = []  # of lines that read the same, the added one is that with new neighbours
        for number, (above, line, below) in enumerate(zip(["", *new], new, [*new[1:], ""], strict=False)):
            if line in more:
                around[above, line, below] -= 1
                ranked.append(
                    (around[above, line, below] >= 0, ((above, line) in pairs) + ((line, below) in pairs), -number)
                )
        added = []
        for *_, negated in sorted(ranked):
            more[new[-negated]] -= 1
            if more[new[-negated]] >= 0:
                added.append(-negated)
        return sorted(added)


def _lines(content: bytes | None) -> list[str]:
    if not content or b"\0" in content:
        return []
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")


def staged_files(repository: Repository, base: str) -> list[ChangedFile]:
    """While a merge is concluded, a file that is as the other side has it is not this commit's work."""
    files = files_in(repository, repository.output("diff-index", "--cached", *RAW, base))
    if merged := repository.commit("MERGE_HEAD"):
        own = {file.path for file in files_in(repository, repository.output("diff-index", "--cached", *RAW, merged))}
        return [file for file in files if file.path in own]
    return files


def working_files(repository: Repository, base: str) -> list[ChangedFile]:
    """With those that git does not track yet. `git diff` would do, but it rewrites the index."""
    listed = repository.output(
        "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"
    )
    files = {file.path: file for file in files_in(repository, repository.output("diff-index", "--cached", *RAW, base))}
    for status, path in ((line[:2], line[3:]) for line in listed.split("\0") if line and line[1] != " "):
        if path not in files and not path.endswith("/"):
            old = "" if status == "??" else f"{base}:{path}"
            files[path] = ChangedFile(repository, path, old, "", created=not old)
        if path in files:
            files[path].new = "" if status[1] == "D" else ON_DISK
    deleted = [file for file in files.values() if file.old and not file.new][:MOST_PAIRED]
    for file in files.values() if deleted else ():
        if not file.old and file.new == ON_DISK:
            file.old = next((one.old for one in deleted if _became(one, file)), "")
    return [file for file in files.values() if file.old or file.new]


def _became(deleted: ChangedFile, new: ChangedFile) -> bool:
    """Git sees a rename only once it is staged."""
    return os.path.basename(deleted.path) == os.path.basename(new.path) or deleted.old_lines == new.lines


def files_in(repository: Repository, raw: str) -> list[ChangedFile]:
    """From git's raw diff. A rename deletes one name and creates another, whose lines are as old as they were."""
    files, parts = [], iter(raw.split("\0"))
    for heading in parts:
        if heading.startswith(":"):
            *_, old, new, status = (word if word.strip("0") else "" for word in heading.split())
            if status[0] == "R":
                files.append(ChangedFile(repository, next(parts), old, ""))
            files.append(ChangedFile(repository, next(parts), old, new, created=status[0] in "AR"))
    return files
