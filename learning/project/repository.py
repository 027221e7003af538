"""What git holds. Nothing is written, and no program that a repository's settings name for a diff is run."""

import os
import subprocess
from io import BufferedReader

from learning.agents.checkout import checkout_top
from smlearn_base.errors import Refused
from smlearn_base.words import quoted

MOST_FILE_BYTES = 1_000_000
TOO_LARGE = b"\0too large"  # in place of a file's content, and binary like it
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


class Repository:
    """`as_given` heeds git's variables, by which a git hook is told of the index that is being committed."""

    def __init__(self, folder: str, *, as_given: bool = False) -> None:
        if not (top := checkout_top(folder)):
            raise Refused("{folder} is not in a git repository.", folder=folder)
        self.top = top
        self._variables = {name: value for name, value in os.environ.items() if as_given or not name.startswith("GIT_")}
        self._reader: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        if self._reader:
            self._reader.communicate()

    def output(self, *words: str) -> str:
        """Refused with git's own words if it fails."""
        process = self._started(*words)
        printed, complaint = process.communicate()
        if process.returncode:
            raise Refused("git failed: {cause}", cause=complaint.decode(errors="replace").strip().partition("\n")[0])
        return os.fsdecode(printed)

    def commit(self, name: str) -> str:
        """Empty if git knows no such commit."""
        return self._object(f"{name}^{{commit}}")[0]

    def content(self, name: str) -> bytes | None:
        """Of a blob, named by its id or as `COMMIT:PATH`."""
        return self._object(name)[1]

    def merge_base(self, ref: str) -> str:
        """A CI job often has a branch only as `origin/NAME`."""
        is_shallow = self.output("rev-parse", "--is-shallow-repository").strip() == "true"
        if not (commit := self.commit(ref) or self.commit(f"origin/{ref}")):
            name = ref.removeprefix("origin/")
            fetch = f"git fetch {'--unshallow ' * is_shallow}origin"
            if name.replace("/", "").replace("-", "").replace(".", "").replace("_", "").isalnum():
                fetch += f" {name}:refs/remotes/origin/{name}"
            raise Refused("git knows no commit {ref} here. Fetch it: `{fetch}`.", ref=quoted(ref), fetch=fetch)
        try:
            return self.output("merge-base", commit, "HEAD").strip()
        except Refused:
            if is_shallow:
                raise Refused(
                    "This clone is shallow, and lacks the commit at which it left {ref}. Fetch the history: "
                    "`git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions.",
                    ref=quoted(ref),
                ) from None
            raise Refused("{ref} and HEAD have no commit in common.", ref=quoted(ref)) from None

    def _object(self, name: str) -> tuple[str, bytes | None]:
        if "\n" in name:
            return "", None
        self._reader = self._reader or self._started("cat-file", "--batch")
        asking, answers = self._reader.stdin, self._reader.stdout
        assert asking and isinstance(answers, BufferedReader)
        try:
            os.write(asking.fileno(), os.fsencode(name) + b"\n")
            heading = answers.readline().split()
        except BrokenPipeError:
            heading = []
        if not heading:
            ended = self._reader
            self._reader = None
            raise Refused("git failed: {cause}", cause=ended.communicate()[1].decode(errors="replace").strip())
        if not heading[-1].isdigit():
            return "", None
        left = int(heading[-1]) + 1
        content = answers.read(min(left, MOST_FILE_BYTES + 1))
        for at in range(len(content), left, MOST_FILE_BYTES):
            answers.read(min(left - at, MOST_FILE_BYTES))
        return heading[0].decode(), content[:-1] if len(content) == left else TOO_LARGE

    def _started(self, *words: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                [*_GIT, *words], cwd=self.top, env=self._variables, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except OSError as error:
            raise Refused("git failed: {cause}", cause=error) from error
