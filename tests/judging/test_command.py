import os
import socket
import sys

import pytest

from learning.judges.choose import judge_from
from learning.judges.command import CommandJudge, split_command, with_full_paths
from learning.judges.protocol import JudgeFailed
from smlearn_base.errors import Refused


def python(source, *arguments, seconds=60):
    return CommandJudge((sys.executable, "-S", "-c", f"import json, os, sys\n{source}", *arguments), seconds)


def test_the_question_arrives_whole_on_stdin(question):
    assert python("json.dump(json.load(sys.stdin), sys.stdout)").ask(question).answer == question


def test_it_runs_in_an_empty_folder_with_hooks_off(question, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "somewhere")
    source = "print(json.dumps({'files': os.listdir(), 'cwd': os.getcwd(), 'env': dict(os.environ)}))"
    seen = python(source).ask(question).answer
    assert seen["files"] == []
    assert not os.path.exists(seen["cwd"])  # noqa: PTH110
    assert seen["env"]["SMLEARN_JUDGE"] == "1"
    assert "CLAUDE_PROJECT_DIR" not in seen["env"]


def test_no_shell_reads_the_command(question, stand_in):
    stand_in("judge", "print(json.dumps({'words': sys.argv[1:]}))")
    judge = judge_from({"judge.command": "judge $HOME * ; 'two words' #end"})
    assert judge.ask(question).answer == {"words": ["$HOME", "*", ";", "two words", "#end"]}


def test_a_program_that_reads_nothing_cannot_block_a_large_question(question):
    assert python("print('{\"pass\": true}')").ask(question | {"more": "x" * 500_000}).answer == {"pass": True}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("sys.exit('no login')", "status 1: no login"),
        ("print('{\"pass\": true}'); sys.exit(3)", "status 3"),
        ("print('I think so')", "not a JSON object"),
        ("pass", "not a JSON object"),
        ("sys.stdout.buffer.write(b'\\xff\\xfe{')", "not UTF-8"),
        ("while True: print('x' * 9999)", "longer than"),
    ],
)
def test_a_failure_names_its_cause(question, source, cause):
    with pytest.raises(JudgeFailed, match=cause):
        python(source).ask(question)


def test_a_secret_in_the_programs_complaint_is_not_repeated(question):
    with pytest.raises(JudgeFailed) as failure:
        python("sys.exit('refused: postgres://me:hunter2hunter2@db/x')").ask(question)
    assert "hunter2" not in str(failure.value)


def test_a_missing_program_is_named(question, stand_in):
    with pytest.raises(JudgeFailed, match="'absent' was not found"):
        CommandJudge(("absent",)).ask(question)


def test_a_time_out_ends_the_programs_children_too(question):
    child = "import socket, sys; socket.create_connection(('127.0.0.1', int(sys.argv[1]))).recv(1)"
    parent = "import subprocess; subprocess.run([sys.executable, '-S', '-c', *sys.argv[1:]])"
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(JudgeFailed, match="timed out"):
            python(parent, child, str(server.getsockname()[1]), seconds=3).ask(question)
        server.settimeout(30)
        with server.accept()[0] as line:
            line.settimeout(30)
            assert line.recv(1) == b""  # only its death makes the child hang up


def test_a_windows_path_keeps_its_backslashes():
    words = split_command(r'"C:\Program Files\judge.exe" C:\gold.json', backslash_escapes=False)
    assert words == (r"C:\Program Files\judge.exe", r"C:\gold.json")


def test_without_a_setting_there_is_no_judge():
    assert judge_from({"judge.command": " ", "judge.model": "any"}) is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"judge.command": "judge 'open"}, "closing quotation"),
        ({"judge.command": "''"}, "no program"),
        ({"judge.preset": "oracle"}, "choose from claude, codex"),
        ({"judge.url": "localhost:11434"}, "http://"),
        ({"judge.key_env": "sk-not-a-name"}, "not the key itself"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(Refused, match=cause):
        judge_from(settings)


def test_files_named_from_the_current_folder_are_stored_with_their_full_paths(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for name in ("judge", "gold.json"):
        (folder / name).touch()
    stored = split_command(with_full_paths("./judge --from gold.json"))
    assert stored == (str(folder / "judge"), "--from", str(folder / "gold.json"))
    assert with_full_paths('judge "-p"') == 'judge "-p"'
