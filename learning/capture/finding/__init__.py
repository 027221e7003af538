"""Finding a workspace's sessions among all that the user's agents have kept."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.checkout import checkout_top
from learning.capture.finding.ties import Repository
from learning.capture.transcripts import folder_of
from learning.workspace.marker import find_root, in_main_checkout
from smlearn_base.words import Words


@dataclass
class Found:
    """Each count is of sessions."""

    paths: list[Path] = field(default_factory=list)  # oldest first
    recovered: int = 0  # of `paths`: their folder is gone, and what they did ties them to the repository
    untied: int = 0  # left out: their folder is gone, and nothing ties them to it
    unplaced: int = 0  # left out: they name no folder
    elsewhere: int = 0  # left out: they ran in other projects

    @property
    def remark(self) -> Words | None:
        """Only where there is more to tell than their number."""
        return self.words if self.recovered or self.untied or self.unplaced or self.elsewhere else None

    @property
    def words(self) -> Words:
        count, recovered = len(self.paths), self.recovered
        reasons = {
            Words("{count} from other projects", count=self.elsewhere): self.elsewhere,
            Words(
                "{count} from folders that are gone, with no commit, branch or files of this repository",
                count=self.untied,
            ): self.untied,
            Words("{count} with no folder named", count=self.unplaced): self.unplaced,
        }
        said = [Words("Found {count:session|sessions} of this project.", count=count)]
        if recovered:
            said.append(Words("{count} of them ran in worktrees or folders that are gone.", count=recovered))
        if left_out := [reason for reason, sessions in reasons.items() if sessions]:
            said.append(Words("Left out: {reasons}.", reasons=Words.listed(left_out, Words("; "))))
        return Words.joined(said)


def find_transcripts(root: Path) -> Found:
    """The folder need not be a workspace yet."""
    by_folder: dict[str, list[Path]] = defaultdict(list)
    for agent in HOOKED.values():
        for pattern in agent.transcripts:
            for path in Path(agent.user_folder()).glob(pattern):
                if path.is_file() and not path.name.startswith("agent-"):
                    by_folder[folder_of(path)].append(path)
    root = Path(in_main_checkout(str(root.resolve())))
    found, repository = Found(), Repository(root)
    for folder, paths in by_folder.items():
        if not folder:
            found.unplaced += len(paths)
        elif _lies_in(folder, root):
            found.paths += paths
        elif not _is_gone(folder, root):
            found.elsewhere += len(paths)
        elif repository.was_worked_on(folder, paths):
            found.paths += paths
            found.recovered += len(paths)
        else:
            found.untied += len(paths)
    found.paths.sort(key=lambda path: (path.stat().st_mtime, path))
    return found


def _lies_in(folder: str, root: Path) -> bool:
    """Subfolders and worktrees do, even deleted subfolders; a workspace nested in this one does not."""
    if not Path(folder).is_absolute():
        return False
    nearest = find_root(folder)
    if nearest and Path(nearest).resolve().is_relative_to(root):
        return Path(nearest).resolve() == root
    return Path(in_main_checkout(str(Path(folder).resolve()))).is_relative_to(root)


def _is_gone(folder: str, root: Path) -> bool:
    """What lay inside another project was that project's."""
    if not Path(folder).is_absolute():
        return True  # a path of another operating system
    around = find_root(folder) or checkout_top(folder)
    return not Path(folder).exists() and (not around or root.is_relative_to(around))
