"""How long a commit waits for `smlearn check --staged` under 30 guards, and how that grows with the diff."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.startup import median_seconds
from learning.agents.connecting.program import program_words

FILES = 20
OLD_LINES, NEW_LINES = 150, 30
KINDS = (
    'on = "edit"\npaths = ["*.ts"]\ncode = "console.log{n}($$$)"',
    'on = "edit"\npaths = ["src/"]\nmatching = "TODO{n}\\\\b"',
    'on = "edit"\npaths = ["*.ts"]\nunless_matching = "licence|notice{n}"',
    'on = "edit"\npaths = ["migrations{n}/"]\nexisting = true',
    'on = "finish"\npaths = ["api{n}/"]\nunless_edited = ["tests/"]',
)


def measure() -> list[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as scratch:
        check = [*program_words(), "check", "--staged"]
        small, large = (_repository(Path(scratch, str(files)), files) for files in (FILES, 10 * FILES))
        if b"20 warnings" not in subprocess.run(check, cwd=small, capture_output=True, check=True).stderr:
            raise RuntimeError("the check did not find its breaches, so its time means nothing")
        bare, usual = median_seconds([([sys.executable, "-c", "import json"], ""), (check, "")], small)
        bare_again, tenfold = median_seconds([([sys.executable, "-c", "import json"], ""), (check, "")], large)
    return [
        ("check --staged, 20 files and 30 guards / python -c 'import json'", usual / bare, 6.0),
        ("the same on ten times the diff / on 20 files", (tenfold / bare_again) / (usual / bare), 10.0),
        ("check --staged, ms", usual * 1000, None),
    ]


def _repository(root: Path, files: int) -> Path:
    """Each file gains a breach of a `code` guard, so each has to be parsed."""

    def git(words: str) -> None:
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words.split()], cwd=root, check=True
        )

    def write(lines: int, last: str) -> None:
        for number in range(files):
            body = "".join(f"export const price{line} = rounded(cart.total, {number});\n" for line in range(lines))
            (root / f"src/{number}.ts").write_text(f"// licence\n{body}{last}")
        git("add -A")

    (root / "src").mkdir(parents=True)
    guards = (
        f'[[guard]]\nid = "guard-{n}"\ntext = "Mind it."\nlevel = "remind"\n{KINDS[n % 5].format(n=n)}\n'
        for n in range(30)
    )
    (root / ".smlearn.toml").write_text("\n".join(guards))
    git("init -q")
    write(OLD_LINES, "")
    git("commit -qm a")
    write(OLD_LINES + NEW_LINES, "console.log0(cart);\n")
    return root
