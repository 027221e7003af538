import asyncio
import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from learning.judges import endpoint
from learning.judges.choose import judge_from
from learning.judges.protocol import REPLY_BYTES, JudgeFailed, called_off
from learning.judges.schemas import answer_schema

ANSWER = {"labels": [{"id": "s.1", "intent": "timestamps in UTC"}]}
DRIP, HANG_UP = "drip", "hang up"


def completion(content=None, finish_reason="stop", read=90, fingerprint=None, **message):
    choice = {"finish_reason": finish_reason, "message": {"content": content or json.dumps(ANSWER), **message}}
    usage = {"prompt_tokens": read, "completion_tokens": 12}
    return 200, {}, json.dumps({"choices": [choice], "usage": usage, "system_fingerprint": fingerprint})


def error(status, message="busy", code=None, headers=None):
    return status, headers or {}, json.dumps({"error": {"message": message, "code": code}})


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        step = self.server.script.pop(0)
        if step == HANG_UP:
            return
        status, headers, text = (200, {}, "") if step == DRIP else step
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(text.encode())
            while step == DRIP and not self.server.over.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_):
        """Keep the test's output clean."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_WAIT_SECONDS", 0.01)
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as running:
        running.requests, running.script, running.over = [], [], threading.Event()
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.over.set()
        running.shutdown()


def judge(server, *script, **settings):
    server.script += script
    given = {"url": f"http://127.0.0.1:{server.server_port}", "model": "small"} | settings
    return judge_from({f"judge.{name}": value for name, value in given.items()})


def test_an_answer_comes_with_its_tokens(server, question):
    reply = judge(server, completion()).ask(question)
    assert (reply.answer, reply.input_tokens, reply.output_tokens) == (ANSWER, 90, 12)


def test_the_request_has_a_strict_schema_and_keeps_data_out_of_the_instructions(server, question, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "open-sesame")
    judge(server, completion(), key_env="TEST_KEY").ask(question)
    [(path, headers, body)] = server.requests
    system, user = body["messages"]
    assert (path, headers["Authorization"], body["model"]) == ("/v1/chat/completions", "Bearer open-sesame", "small")
    assert body["response_format"]["json_schema"]["strict"] is True
    assert body["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert "时间用 UTC" in user["content"]
    assert "时间用 UTC" not in system["content"]


@pytest.mark.parametrize(("event_id", "admitted"), [("s.1", ["s.1"]), ('say "a"', None)])
def test_the_schema_admits_only_the_ids_asked_about_unless_they_need_escaping(server, question, event_id, admitted):
    question["events"][0]["id"] = event_id
    judge(server, completion()).ask(question)
    schema = server.requests[0][2]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["labels"]["items"]["properties"]["id"].get("enum") == admitted


@pytest.mark.parametrize(
    "setback",
    [
        error(429, headers={"Retry-After": "0"}),
        error(429, headers={"retry-after-ms": "5", "Retry-After": "900"}),
        error(429, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        error(429, headers={"Retry-After": "soon"}),
        error(503),
        completion(" "),
        HANG_UP,
    ],
)
def test_a_passing_failure_is_retried(server, question, setback):
    assert judge(server, setback, completion()).ask(question).answer == ANSWER


def test_retries_end(server, question):
    with pytest.raises(JudgeFailed, match="HTTP 429: busy"):
        judge(server, *[error(429)] * 5).ask(question)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(429, "no credit", "insufficient_quota"), "no credit"),
        (error(429, headers={"Retry-After": "900"}), "HTTP 429"),
        (error(401, "bad key"), "HTTP 401: bad key"),
        ((307, {"Location": "/elsewhere"}, ""), "HTTP 307"),
        (completion(finish_reason="length"), "cut off"),
        (completion(finish_reason="content_filter"), "declined"),
        (completion(refusal="I would rather not"), "rather not"),
        (completion('{"labels": [{"id"'), "not valid JSON"),
        ((200, {}, "<html>Welcome</html>"), "not a JSON object"),
        ((200, {}, '{"choices": []}'), "not a chat completion"),
        ((200, {}, " " * (REPLY_BYTES + 1)), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lasting_failure_names_its_cause_at_once(server, question, reply, cause):
    with pytest.raises(JudgeFailed, match=cause):
        judge(server, reply, completion()).ask(question)
    assert len(server.requests) == 1


def test_a_reply_that_never_ends_times_out(server, question):
    with pytest.raises(JudgeFailed, match="timed out"):
        replace(judge(server, DRIP), seconds=0.5).ask(question)


def test_a_key_that_the_server_echoes_is_not_repeated(server, question, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "open-sesame")
    with pytest.raises(JudgeFailed) as failure:
        judge(server, error(401, "open-sesame is wrong"), key_env="TEST_KEY").ask(question)
    assert "sesame" not in str(failure.value)


@pytest.mark.parametrize(
    ("settings", "cause"), [({"key_env": "UNSET_KEY"}, "UNSET_KEY"), ({"model": ""}, "no model is set")]
)
def test_nothing_is_sent_while_a_setting_is_missing(server, question, settings, cause):
    with pytest.raises(JudgeFailed, match=cause):
        judge(server, completion(), **settings).ask(question)
    assert server.requests == []


def test_it_can_be_asked_from_inside_an_event_loop(server, question):
    async def ask():
        return judge(server, completion()).ask(question)

    with ThreadPoolExecutor(1) as pool:  # a browser test may have left a loop running in this thread
        assert pool.submit(asyncio.run, ask()).result().answer == ANSWER


@pytest.mark.parametrize("given", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_any_spelling_of_the_address_leads_to_the_same_place(given):
    assert endpoint.chat_url(f"http://127.0.0.1:8080{given}") == "http://127.0.0.1:8080/v1/chat/completions"


def formats_asked(server):
    return [body.get("response_format", {}).get("type") for _, _, body in server.requests]


def test_a_server_that_takes_no_schema_is_asked_for_any_object_from_then_on(server, question):
    refusal = error(400, "This response_format type is unavailable now")
    deepseek = judge(server, refusal, completion(), completion())
    assert [deepseek.ask(question).answer for _ in range(2)] == [ANSWER, ANSWER]
    assert formats_asked(server) == ["json_schema", "json_object", "json_object"]
    assert "JSON" in server.requests[-1][2]["messages"][0]["content"], "that format needs the word in the prompt"


def test_a_request_that_is_refused_in_every_format_fails_and_teaches_nothing(server, question):
    picky = judge(server, *[error(400, "no such model")] * 3, completion())
    with pytest.raises(JudgeFailed, match="no such model"):
        picky.ask(question)
    picky.ask(question)
    assert formats_asked(server) == ["json_schema", "json_object", None, "json_schema"]


def test_no_schema_has_a_list_of_types_beside_its_choices():
    event = answer_schema("capture")["properties"]["events"]["items"]["properties"]
    assert event["apr"] == {"anyOf": [{"type": "string", "enum": ["weak", "strong"]}, {"type": "null"}]}


@pytest.mark.parametrize(
    ("words", "read", "is_whole"),
    [(4_700, 4_096, False), (3_000, 4_096, False), (4_700, 2_050, False), (4_700, 5_700, True)],
)
def test_an_answer_to_a_question_that_was_not_read_whole_is_a_failure(server, question, words, read, is_whole):
    question["events"][0]["raw"] = "word " * words
    with contextlib.nullcontext() if is_whole else pytest.raises(JudgeFailed, match=f"read only {read:,} tokens"):
        assert judge(server, *[completion(read=read)] * 3).ask(question).answer == ANSWER


def test_a_whole_question_that_happens_to_be_as_long_as_a_context_is_answered(server, question):
    question["events"][0]["raw"] = "word " * 3_000
    assert judge(server, completion(read=4_096), completion(read=4_100)).ask(question).answer == ANSWER
    first, second = (len(body["messages"][1]["content"]) for _, _, body in server.requests)
    assert second > first


def test_ollama_is_asked_one_question_at_a_time_and_for_a_context_that_holds_it(server, question):
    question["events"][0]["raw"] = "word " * 9_000
    own = 200, {}, json.dumps({"message": {"content": json.dumps(ANSWER)}, "prompt_eval_count": 11_000})
    ollama = judge(server, completion('{"labels": []}', read=4_096, fingerprint="fp_ollama"), own, own)
    assert ollama.parallel == 4
    assert [ollama.ask(question).answer for _ in range(2)] == [ANSWER, ANSWER]
    assert [path for path, _, _ in server.requests] == ["/v1/chat/completions", "/api/chat", "/api/chat"]
    body = server.requests[-1][2]
    assert (body["options"]["num_ctx"], body["truncate"], ollama.parallel) == (32_768, False, 1)


def test_ollama_behind_a_proxy_that_hides_its_own_route_still_answers(server, question):
    assert judge(server, completion(fingerprint="fp_ollama"), error(404)).ask(question).answer == ANSWER


def test_a_call_that_is_no_longer_wanted_ends(server, question):
    def ask():
        called_off.set(signal := threading.Event())
        threading.Timer(0.05, signal.set).start()
        judge(server, DRIP).ask(question)

    with ThreadPoolExecutor(1) as pool, pytest.raises(JudgeFailed, match="stopped"):
        pool.submit(ask).result()
