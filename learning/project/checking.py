"""`smlearn check`: one change, held to the guards of the commit that it is compared with."""

from learning.agents.checkout import GUARD_FILE, branch_of
from learning.guards.evaluator import reads_text
from learning.project.breaches import breaches_in, diff_shows, selected
from learning.project.changes import staged_files, working_files
from learning.project.guard_file import ProjectGuard, as_plain_text, guards_in
from learning.project.repository import MOST_FILE_BYTES, TOO_LARGE, Repository
from smlearn_base.words import Words

FAILING = ("ask", "block")
CHECKED = ("remind", *FAILING)


class Finding:
    def __init__(self, guard: ProjectGuard, path: str, line: int, *, has_lines: bool) -> None:
        self.guard, self.path, self.line = guard, path, line
        self.fails = guard.level in FAILING
        self.way_out = (
            Words("To allow it here, add the comment `smlearn: allow {code}`.", code=guard.code)
            if has_lines
            else Words("To allow it this once, add `# smlearn: allow {code}` to .smlearn.toml.", code=guard.code)
        )


class Checked:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.faults: list[Words] = []  # mistakes in the guard file, as the change leaves it
        self.notes: list[Words] = []  # what was and was not tested

    @property
    def status(self) -> int:
        return 2 if self.faults else int(any(finding.fails for finding in self.findings))


def change_check(repository: Repository, *, staged: bool = False, since: str = "") -> Checked:
    checked = Checked()
    base = repository.merge_base(since) if since else repository.commit("HEAD")
    base = base or repository.output("hash-object", "-t", "tree", "--stdin").strip()  # before the first commit
    files = staged_files(repository, base) if staged else working_files(repository, base)
    guards, checked.faults = guards_in(repository.content(f"{base}:{GUARD_FILE}"))
    for file in files:
        if file.path == GUARD_FILE:  # a change that mends the file must be able to pass
            checked.faults = guards_in(file.content)[1]
            checked.notes.append(Words("This change alters .smlearn.toml. It is held to the guards from before."))
    if not (guards or checked.faults):
        checked.notes.append(Words("The commit compared with has no guards. `smlearn guard share ID` writes one."))
        return checked

    branch = "" if since else branch_of(repository.top)
    acting = [guard for guard in guards if guard.level in CHECKED]
    tested = [guard for guard in acting if diff_shows(guard.tested, branch)]
    found = {
        (file.path, number, guard.code): Finding(guard, file.path, number + 1, has_lines=bool(file.lines))
        for guard in sorted(tested, key=lambda guard: CHECKED.index(guard.level))
        for file, number in breaches_in(guard.code, guard.tested, files, branch)
    }
    checked.findings = [found[place] for place in sorted(found)]
    if untested := [guard.code for guard in acting if guard not in tested]:
        names = Words.listed(dict.fromkeys(untested))
        checked.notes.append(
            Words("A diff cannot show these, so only an agent's hooks test them: {names}.", names=names)
        )
    read = {file for guard in tested if reads_text(guard.tested) for file in selected(guard.tested, files, branch)}
    if large := sorted(as_plain_text(file.path) for file in read if file.content == TOO_LARGE):
        most, names = MOST_FILE_BYTES, Words.listed(large)
        checked.notes.append(Words("Not read, being over {most:,} bytes: {names}.", most=most, names=names))
    failing = sum(finding.fails for finding in checked.findings)
    checked.notes.append(
        Words(
            "{guards:guard|guards} on {files:changed file|changed files}: {errors:error|errors}, "
            "{warnings:warning|warnings}.",
            guards=len(tested),
            files=len(files),
            errors=failing,
            warnings=len(checked.findings) - failing,
        )
    )
    return checked
