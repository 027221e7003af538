"""A replay on past commits, for where there are no transcripts."""

from dataclasses import dataclass, field

from learning.guards.evaluator import reads_text
from learning.project.breaches import breaches_in, diff_shows, selected
from learning.project.changes import RAW, ChangedFile, files_in
from learning.project.guard_file import as_plain_text
from learning.project.repository import Repository
from smlearn_base.errors import Refused
from smlearn_base.words import Words

MOST_COMMITS = 5_000
SHOWN_CHARACTERS = 200
SHORT_ID = 10


@dataclass(frozen=True)
class CommitBreach:
    commit: str
    at: str  # in ISO form
    subject: str
    path: str
    line: int
    text: str


@dataclass
class CommitFindings:
    """An occasion is a commit's change to one file, or the commit itself for a guard on a command or a turn's end."""

    commits: int = 0
    occasions: int = 0
    breaches: list[CommitBreach] = field(default_factory=list)
    shallow: bool = False  # the clone holds fewer commits than were asked for

    @property
    def words(self) -> Words:
        return Words(
            "Broken {breaches} of {occasions} times, in the latest {commits:commit|commits}.",
            breaches=len(self.breaches),
            occasions=self.occasions,
            commits=self.commits,
        )


def commits_replay(folder: str, guards: list[dict], most: int) -> CommitFindings:
    """Merges are left out, as their changes are other commits'."""
    if not (shown := [guard for guard in guards if diff_shows(guard)]):
        raise Refused("A commit cannot show this guard: it is about commands, reading or branches, not about a diff.")
    findings = CommitFindings()
    with Repository(folder) as repository:
        if not repository.commit("HEAD"):
            return findings
        is_shallow = repository.output("rev-parse", "--is-shallow-repository").strip() == "true"
        # Where a shallow clone ends, a commit would seem to add every file.
        options = ("--no-merges", "--min-parents=1" if is_shallow else "--root", "--format=%x00%x00%H %cI %s", *RAW)
        log = repository.output("log", f"--max-count={min(most, MOST_COMMITS)}", "--no-color", *options, "HEAD", "--")
        for entry in filter(None, (part.strip("\0") for part in log.split("\0\0"))):
            heading, _, raw = entry.partition("\0")
            (commit, at, subject), files = heading.split(" ", 2), files_in(repository, raw.lstrip("\n"))
            findings.commits += 1
            findings.occasions += len(
                {
                    _occasion(guard, file)
                    for guard in shown
                    for file in selected(guard, files)
                    if not reads_text(guard) or file.lines not in ([], file.old_lines)
                }
            )
            first = {
                _occasion(guard, file): (file, number)
                for guard in shown
                for file, number in reversed(breaches_in("", guard, files))
            }
            for file, number in reversed(first.values()):
                texts = (subject, file.path, "".join(file.lines[number : number + 1]).strip())
                subject, path, text = (as_plain_text(one[:SHOWN_CHARACTERS]) for one in texts)
                findings.breaches.append(CommitBreach(commit[:SHORT_ID], at, subject, path, number + 1, text))
        findings.shallow = is_shallow and findings.commits < most
    return findings


def _occasion(guard: dict, file: ChangedFile) -> str:
    return file.path if guard["on"] == "edit" else ""
