import json

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.capture import transcripts
from learning.capture.transcripts import is_transcript
from learning.judges.prompts import data_of, instructions_of
from learning.judges.questions import capture_payload, whole_question
from learning.profiles import load_profile
from tests.capturing.samples import DATA, agent_line, read, texts_in, user_line, write_lines

AGENTS = DATA / "agents"
EXPECTED = json.loads((AGENTS / "expected.json").read_text(encoding="utf-8"))


def lines_of(name):
    return [json.loads(line) for line in (AGENTS / name).read_text(encoding="utf-8").splitlines()]


def queue(operation, text=None):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s1", "content": text}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_gives_exactly_what_was_typed(name):
    messages, warnings = read(AGENTS / name)
    assert is_transcript(AGENTS / name)
    assert [message.text for message in messages] == EXPECTED[name]
    assert {message.target for message in messages} == {"main"}
    assert not warnings


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_saved_again_gives_the_same_messages(name, path):
    respelled = (json.dumps(line, sort_keys=True) for line in lines_of(name))
    path.write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join(respelled).encode())
    assert read(path) == read(AGENTS / name)


def test_a_compressed_rollout_is_read(tmp_path):
    plain = AGENTS / "codex-rollout-current.jsonl"
    packed = tmp_path / "rollout-1.jsonl.zst"
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    assert is_transcript(packed)
    assert read(packed) == read(plain)


def test_a_damaged_archive_is_a_warning(tmp_path):
    packed = tmp_path / "rollout-1.jsonl.zst"
    packed.write_bytes(b"not compressed at all")
    assert "could not be read" in read(packed)[1][0]


def test_a_ledger_is_no_transcript():
    assert not is_transcript(DATA / "corpus/engineer-en.jsonl")


def test_a_changed_format_is_a_warning(path):
    write_lines(path, [{"speaker": "human", "words": "never use pip"}] * 3)
    assert is_transcript(path)
    messages, (warning,) = read(path)
    assert not messages
    assert "0 messages in 3 lines" in warning


def test_an_overlong_line_is_skipped_and_reported(path, monkeypatch):
    monkeypatch.setattr(transcripts, "LINE_BYTES", 1000)
    messages, (warning,) = read(write_lines(path, [user_line("x" * 5000), user_line("after")]))
    assert [message.text for message in messages] == ["after"]
    assert "skipped 1 lines" in warning


def test_a_real_repeat_is_two_messages(path):
    assert texts_in(write_lines(path, [user_line("use uv"), user_line("use uv")])) == ["use uv", "use uv"]


@pytest.mark.parametrize("flags", [{"origin": {"kind": "coordinator"}}, {"promptSource": "sdk"}, {"isSidechain": True}])
def test_a_machines_turn_is_not_typed(flags, path):
    assert texts_in(write_lines(path, [user_line("Never edit a file.", **flags)])) == []


def test_the_judges_own_run_is_not_typed(path):
    payload = capture_payload([{"id": "1", "text": "never use pip"}], load_profile("coding"))
    question = whole_question("Q-1", "capture", payload)
    prompts = (json.dumps(question), f"{instructions_of(question)}\n\n{data_of(question)}")
    assert texts_in(write_lines(path, map(user_line, prompts))) == []


def test_the_agents_last_words_are_the_context_and_never_a_message(path):
    said = agent_line({"type": "text", "text": "Your rule says: always use uv."})
    did = agent_line({"type": "tool_use", "name": "Bash", "input": {"command": "pip install x"}})
    (message,), _ = read(write_lines(path, [said, did, user_line("not like that")]))
    assert message.context == "Your rule says: always use uv.\n[Bash] pip install x"


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        ([queue("enqueue", "a"), queue("remove"), user_line("b")], ["a", "b"]),
        ([queue("enqueue", "a"), queue("dequeue"), user_line("a")], ["a"]),
        ([queue("enqueue", "a"), queue("enqueue", "b"), queue("dequeue"), user_line("a\nb")], ["a\nb"]),
        ([queue("enqueue", "a"), queue("popAll", "a"), user_line("b")], ["b"]),
        ([queue("enqueue", "a"), queue("remove"), user_line("a")], ["a", "a"]),
        ([queue("enqueue", "<task-notification>done</task-notification>")], []),
    ],
    ids=["only queued", "delivered", "joined", "withdrawn", "typed again", "notification"],
)
def test_a_queued_message_counts_once(lines, texts, path):
    assert texts_in(write_lines(path, lines)) == texts


def test_a_written_answer_is_typed_and_a_picked_one_is_not(path):
    options = [{"label": "Comma"}, {"label": "Tab"}]
    result = {
        "questions": [{"question": question, "options": options} for question in ("Which?", "And here?")],
        "answers": {"Which?": "Comma, Tab", "And here?": "always semicolons"},
    }
    line = user_line([{"type": "tool_result", "content": "answered"}], toolUseResult=result)
    assert texts_in(write_lines(path, [line])) == ["always semicolons"]


@pytest.mark.parametrize("source", ["exec", {"subagent": "review"}])
def test_a_rollout_that_a_program_drove_has_no_messages(source, path):
    lines = lines_of("codex-rollout-current.jsonl")
    lines[0]["payload"]["source"] = source
    messages, (warning,) = read(write_lines(path, lines))
    assert not messages
    assert f"0 messages in {len(lines)} lines" in warning


@pytest.mark.parametrize("name", ["codex-rollout-current.jsonl", "codex-rollout-user-message.jsonl"])
def test_a_forked_rollout_gives_the_same_ids(name, path):
    lines = lines_of(name)
    lines[0]["payload"]["id"] = "fork"
    assert [each.id for each in read(write_lines(path, lines))[0]] == [each.id for each in read(AGENTS / name)[0]]


def test_the_editors_context_is_cut_from_a_codex_prompt(path):
    text = "# Context from my IDE setup:\n## Open tabs: a.py\n## My request for Codex:\nuse uv"
    event = {"type": "event_msg", "payload": {"type": "user_message", "message": text}}
    assert texts_in(write_lines(path, [event])) == ["use uv"]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just("0001-01-01T00:00:00+14:00"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "kind"]), inner),
    max_leaves=4,
)


def slots_of(value):
    pairs = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [slot for key, inner in pairs for slot in [(value, key), *slots_of(inner)]]


@settings(max_examples=120)
@given(st.sampled_from(sorted(EXPECTED)), st.randoms(use_true_random=True), st.lists(ANY_JSON, min_size=1), st.binary())
def test_a_mangled_transcript_gives_messages_or_a_warning(tmp_path_factory, name, chance, values, noise):
    lines = lines_of(name)
    for holder, key in chance.sample(slots_of(lines), 30):
        holder[key] = chance.choice(values)
    path = write_lines(tmp_path_factory.getbasetemp() / "mangled.jsonl", lines)
    path.write_bytes(path.read_bytes() + noise + b'\n{"user":' + b"[" * 5000)
    messages, warnings = read(path)
    assert bool(messages) != bool(warnings)
    assert all(message.text and message.session and message.at.tzinfo for message in messages)
