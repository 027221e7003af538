"""Reading a command line, with Bash itself as the judge."""

import os
import random
import shlex
import shutil
import subprocess

import pytest

from learning.guards.shell import simple_commands
from learning.guards.shell_tokens import shortened

STUB = '#!/bin/sh\necho "${{PWD##*/}}|${{0##*/}} $*" >> "$LOG"\nexit {status}\n'
ARGUMENTS = ["x", "'a b'", '"c;d"', r"e\ f", "--g=1", "'#h'", "i#j", '"k\'s"', "'&& bad 0'", r'"l\"m"', "$'n'"]
FRONTS = ["", "", "", "A=1 ", "env B='1 2' ", "timeout 9 ", "command ", "2>/dev/null "]
BACKS = ["", "", "", " 2>&1", " >/dev/null", " </dev/null y", " \\\n z"]
SHAPES = [
    *["{a} && {b}"] * 3,
    *("{a} || {b}", "{a}; {b}", "{a}\n{b}", "{a} | {b}", "{a} |\n{b}", "{a} &&\n{b}", "{a} # bad 0 '\n{b}"),
    *("( {a} )", "{{ {a}; }}", "{{ {a}; }} 2>&1 | {b}", "{{ ! {s}; }}", "( {a} ) || true", "{{ {a} & wait; }}"),
    *("( cd in; {s} ) && {b}", "( set -o pipefail; {s} | {t} )", "( {s} || exit 1; {t} )", "bash -ec {lines}"),
    *("if {a}; then {b}; else {s}; fi", "for v in 1 2; do {a}; done", "while {s}; do {a}; break; done"),
    *("case q in p|q) {a};; *) {b};; esac", 'echo "$( {a} )"', "V=$( {a} )", "echo `{bare}`", "cat <( {a} )"),
    *("bash -c {quoted}", "eval {quoted}", "{{ f() {{ {s}; }}; f; true; }}", "echo $((1 << 2)); {a}"),
    "{{ {s} <<'E{n}' 2>&1 | {t}\nbad 0 \"\nE{n}\n}}",
    "{{ cat <<E{n}; {s}\nit's $({t})\nE{n}\n}}",
    "{{ cat <<A{n} <<-B{n} && {s}\nbad 0\nA{n}\n\tbad 0\n\tB{n}\n}}",
    "{{ bash <<'S{n}'\n{s} && {t}\nS{n}\n}}",
    "echo \"$(cat <<'M{n}'\nDon't (ever\nM{n}\n)\" && {a}",
]


class Lines:
    """Each stub's first argument is a number of its own, and never 0."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def bare(self):
        self.count += 1
        return f"{self.random.choice(['good', 'good', 'bad'])} {self.count}"

    def simple(self):
        pick = self.random.choice
        return f"{pick(FRONTS)}{self.bare()} {pick(ARGUMENTS)}{pick(BACKS)}"

    def line(self, depth):
        if not depth:
            return self.simple()
        a, b, s, t = self.line(depth - 1), self.line(self.random.randrange(depth)), self.simple(), self.simple()
        quoted = {"quoted": shlex.quote(a), "lines": shlex.quote(f"{s}\n{t}")}
        return self.random.choice(SHAPES).format(a=a, b=b, s=s, t=t, bare=self.bare(), n=self.count, **quoted)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SHELL_SEEDS", "1"))))
def test_what_is_said_to_run_includes_what_bash_ran_and_what_is_said_to_have_passed_did(tmp_path, seed):
    (tmp_path / "top/in").mkdir(parents=True)
    for name, status in (("good", 0), ("bad", 1)):
        (tmp_path / name).write_text(STUB.format(status=status))
        (tmp_path / name).chmod(0o755)
    log, lines = tmp_path / "log", Lines(seed)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "LOG": str(log)}
    for number in range(90):
        line = lines.line(1 + number % 3)
        log.write_text("")
        done = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path / "top", env=environment, input=b"", capture_output=True
        )
        assert b"syntax error" not in done.stderr, line
        ran = set(log.read_text().splitlines())
        stubs = [one for one in simple_commands(line) if one.words[0] in ("good", "bad")]
        said = {one: f"{'in' if one.folder.endswith('in') else 'top'}|{' '.join(one.words)}" for one in stubs}
        assert ran <= set(said.values()) and all(one.words[1] != "0" for one in stubs), line
        passed = [one for one in stubs if one.shows and not done.returncode]
        passed += [
            one for later in stubs if said[later] in ran for one, surely in later.after if surely and one in said
        ]
        assert all(one.words[0] == "good" and said[one] in ran for one in passed), line


@pytest.mark.parametrize(
    "text",
    ["a | " * 30_000, "$(" * 50_000, '"$(' * 50_000, "{ (" * 50_000, "<<a " * 50_000, "`" * 99_999, "eval " * 9_999],
    ids=lambda text: text[:4],
)
def test_a_malformed_part_of_any_size_hides_nothing_before_it(text):
    assert simple_commands(f"git push\n{text}")[0].words == ["git", "push"]


@pytest.mark.parametrize(
    "line",
    [
        "if ($?) { git commit --no-verify }",
        'Set-Location .\\api; & "C:\\Program Files\\Git\\git.exe" commit `\n --no-verify',
        "$m = @'\nit's done\n'@\nforeach ($x in 1) {git commit -m $m --no-verify}",
    ],
)
def test_the_plain_commands_of_powershell_are_found(line):
    assert any(one.words[1:2] == ["commit"] and "--no-verify" in one.words for one in simple_commands(line, True))


@pytest.mark.parametrize("body", ["'{}'", '"{}"', "\"$(cat <<'EOF'\n{}\nEOF\n)\""])
def test_a_long_command_is_cut_inside_its_prose_and_keeps_its_options(body):
    line = shortened(f"gh pr create --body {body} --draft".format("长 word here\n" * 900), 2_000)
    assert len(line) <= 2_000 and simple_commands(line)[-1].words[-1] == "--draft"
