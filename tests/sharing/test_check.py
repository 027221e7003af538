import json
import subprocess
import sys

import pytest

from tests.connecting.conftest import files_in, git
from tests.sharing.conftest import NO_LOG, TEXT, table

LOG = "console.log(total);\n"
OLD = "".join(f"const price{number} = {number};\n" for number in range(9)) + LOG
LONG = {"src/long.ts": "console.log(\n  one,\n);\n"}
MIGRATIONS = {"on": "edit", "paths": ["migrations/"], "existing": True}
BEGIN = {"on": "edit", "paths": ["*.sql"], "unless_matching": "BEGIN"}
TESTS_TOO = {"on": "finish", "paths": ["src/"], "unless_edited": ["tests/"]}
TODO = {"on": "edit", "matching": "TODO$"}
CASES = {
    "a new file": (NO_LOG, {"购物 车.ts": f"let a;\n{LOG}"}, ["购物 车.ts:2"]),
    "comments and strings": (NO_LOG, {"a.ts": f"// {LOG}/*\n{LOG}*/\nlet a = 'console.log(1)';\n"}, []),
    "an old breach": (NO_LOG, {"src/old.ts": f"let a;\n{OLD}"}, []),
    "an argument of an old one": (NO_LOG, {"src/long.ts": "console.log(\n  dialog,\n);\n"}, []),
    "a line like an old one": (NO_LOG, {"src/old.ts": f"let a;\n{LOG}{OLD}"}, ["src/old.ts:2"]),
    "other line ends and indents": (NO_LOG, {"src/old.ts": "\ufeff" + OLD.replace("\n", "\r\n  ")}, []),
    "a rename": (NO_LOG, {"src/old.ts": None, "src/new name.ts": OLD}, []),
    "a move with a breach": (NO_LOG, {"src/old.ts": None, "b/old.ts": f"{OLD}console.log(2)\n"}, ["b/old.ts:11"]),
    "a binary file": (TODO, {"a.png": b"\0TODO\n"}, []),
    "CRLF": (TODO, {"a.txt": "one\r\nTODO\r\nTODO not\r\nTODO\r\n"}, ["a.txt:2", "a.txt:4"]),
    "a file that git is told not to diff": (TODO, {".gitattributes": "* -diff\n", "a": "TODO\n"}, ["a:1"]),
    "allowed": (NO_LOG, {"a.ts": f"// smlearn: allow other, no-log\n{LOG}{LOG}"}, ["a.ts:3"]),
    "another guard allowed": (NO_LOG, {"a.ts": "console.log(1) // smlearn: allow no-logs\n"}, ["a.ts:1"]),
    "a new migration": (MIGRATIONS, {"migrations/2.sql": "x"}, []),
    "an edited migration": (MIGRATIONS, {"migrations/1.sql": "BEGIN;\nx\n"}, ["migrations/1.sql:2"]),
    "a deleted migration": (MIGRATIONS, {"migrations/1.sql": None}, ["migrations/1.sql:1"]),
    "what the file held already": (BEGIN, {"migrations/1.sql": "BEGIN;\nx\n", "2.sql": "x\n"}, ["2.sql:1"]),
    "what the change takes out": (BEGIN, {"migrations/1.sql": "x\n"}, ["migrations/1.sql:1"]),
    "no test": (TESTS_TOO, {"src/a.py": "x\n", "src/b.py": "x\n"}, ["src/a.py:1"]),
    "with a test": (TESTS_TOO, {"src/a.py": "x\n", "tests/a.py": "x\n"}, []),
    "the branch": (TODO | {"branches": ["main"]}, {"a": "TODO\n"}, ["a:1"]),
    "another branch": (TODO | {"branches": ["release/*"]}, {"a": "TODO\n"}, []),
}


def places(printed):
    return [f"{one['path']}:{one['line']}" for one in json.loads(printed)]


@pytest.mark.parametrize(("guard", "change", "expected"), CASES.values(), ids=CASES)
def test_a_change_gives_the_same_breaches_before_and_after_it_is_staged(project, check, guard, change, expected):
    project.commit({".smlearn.toml": table(guard=guard), "src/old.ts": OLD, "migrations/1.sql": "BEGIN;\n"} | LONG)
    project.write(change)
    status, printed, _ = check(form="json")
    git(project.path, "add", "-A")
    assert (status, places(printed)) == (int(bool(expected)), expected)
    assert check(form="json", staged=True)[:2] == (status, printed)


def test_it_prints_as_linters_do_and_needs_neither_django_nor_a_data_folder(project, home):
    pushing = table("no-push", guard={"on": "command", "commands": ["git push"]})
    project.commit({".smlearn.toml": table() + table("todo", "No TODO.", "remind", TODO) + pushing})
    project.write({"src/a.ts": f"{LOG}// TODO\n"})
    home.rmdir()
    before = files_in(project.path)
    command = [sys.executable, "-X", "importtime", "-m", "smlearn_site", "check"]
    done = subprocess.run(command, cwd=project.path / "src", capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout.splitlines()[:3] == [
        f"src/a.ts:1: error: {TEXT} [no-log]",
        "    To allow it here, add the comment `smlearn: allow no-log`.",
        "src/a.ts:2: warning: No TODO. [todo]",
    ]
    assert "hooks test them: no-push" in done.stderr and "django" not in done.stderr and "click" not in done.stderr
    assert files_in(project.path) == before and not home.exists()


def test_a_change_cannot_switch_off_its_own_check(project, check):
    project.commit({".smlearn.toml": table()})
    git(project.path, "switch", "-qc", "work")
    project.commit({".smlearn.toml": table(level="off"), "a.ts": LOG})
    git(project.path, "switch", "-q", "main")
    project.commit({"b.ts": LOG})
    git(project.path, "switch", "-q", "work")
    assert places(check(since="main", form="json")[1]) == ["a.ts:1"]


def test_only_what_is_staged_counts_and_a_deletion_is_allowed_in_the_guard_file(project, check):
    project.commit({".smlearn.toml": table() + table("old", guard=MIGRATIONS), "migrations/1.sql": "x"})
    git(project.path, "rm", "-q", "migrations/1.sql")
    project.write({"a.ts": LOG, ".smlearn.toml": f"{table()}{table('old', guard=MIGRATIONS)}# smlearn: allow old\n"})
    assert "add `# smlearn: allow old` to .smlearn.toml" in check(staged=True)[1]
    git(project.path, "add", ".smlearn.toml")
    assert check(staged=True)[:2] == (0, "")


def test_a_mistake_fails_it_until_a_change_mends_the_file(project, check):
    project.commit({".smlearn.toml": table() + table("other", level="loud")})
    project.write({"a.ts": LOG})
    status, printed, said = check()
    assert status == 2 and "a.ts:1" in printed and ".smlearn.toml:11: `level` must be" in said
    project.write({"a.ts": None, ".smlearn.toml": table()})
    assert check()[0] == 0


def test_an_unknown_ref_and_a_shallow_clone_say_what_to_fetch(project, check, tmp_path):
    project.commit({".smlearn.toml": table()})
    git(project.path, "switch", "-qc", "work")
    project.commit({"a.ts": LOG})
    git(tmp_path, "clone", "-q", "--depth=1", project.path.as_uri(), "shallow")
    status, _, said = check(shallow := tmp_path / "shallow", since="main")
    assert status == 2 and "`git fetch --unshallow origin main:refs/remotes/origin/main`" in said
    git(shallow, "fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert "`git fetch --unshallow`" in check(shallow, since="main")[2]
    git(shallow, "fetch", "-q", "--unshallow")
    assert check(shallow, since="main")[0] == 1
    assert check(since="--output=x")[0] == check(tmp_path)[0] == 2


def test_the_first_commit_can_be_checked(folder, check):
    git(folder, "init", "-q")
    (folder / ".smlearn.toml").write_text(table())
    git(folder, "add", "-A")
    assert check(staged=True)[:2] == (0, "")


def test_text_stays_text_in_every_format(project, check):
    project.commit({".smlearn.toml": table(text="100% \x1b[2J\n::error::[x](y) {0} ##[group]")})
    project.write({"::a,b\n.ts": LOG})
    text, github, sarif = (check(form=form)[1] for form in ("text", "github", "sarif"))
    assert text.startswith("./::a,b\\n.ts:1: error: 100% \\x1b[2J ::error::[x](y) {0} ## [group] [no-log]\n")
    assert (
        github.startswith("::error file=%3A%3Aa%2Cb%0A.ts,line=1,title=no-log::100%25 \\x1b")
        and github.count("\n") == 1
    )
    (result,) = json.loads(sarif)["runs"][0]["results"]
    assert "\\[x\\](y) {{0}}" in result["message"]["text"] and json.loads(sarif)["version"] == "2.1.0"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "%3A%3Aa%2Cb%0A.ts"


def test_a_guard_is_replayed_on_past_commits_with_no_workspace(project, command):
    project.commit({"a.ts": f"let a;\n{LOG}{LOG}", "b.ts": "let b;\n"})
    git(project.path, "mv", "a.ts", "c d.ts")
    git(project.path, "commit", "-qm", "Rename it")
    found = json.loads(command("guard", "try", "--commits", "9", "--json", stdin=json.dumps(NO_LOG)))
    assert (found["commits"], found["occasions"], found["breaches"]) == (3, 2, 1)
    assert [(one["path"], one["line"], one["text"]) for one in found["examples"]] == [("a.ts", 2, LOG.strip())]
    pushing = json.dumps({"on": "command", "commands": ["git push"]})
    assert "cannot show" in command("guard", "try", "--commits", "9", stdin=pushing, status=1)
