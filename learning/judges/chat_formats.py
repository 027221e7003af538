"""How a question is put to a chat server, and how its reply is read: OpenAI's way, and Ollama's own."""

from typing import Any

from learning.judges.costs import fewest_tokens_in, tokens_in
from learning.judges.prompts import data_of, instructions_of
from learning.judges.protocol import BadAnswer, JudgeFailed, Question, Reply, excerpt, read_object, token_count
from learning.judges.schemas import closed_schema
from smlearn_base.words import Words

# From the most to the least binding. The schema is in the instructions too, and every answer is checked.
FORMATS = ("json_schema", "json_object", "text")
SMALLEST_CONTEXT = 500  # a lower count of tokens read is no context's size, but a server that does not count
OLLAMA_CONTEXT = 16_384  # doubled as needed; each new size has the model loaded again
ANSWER_TOKENS = 4_096

Request = dict[str, Any]


class Passing(JudgeFailed):
    """A failure that waiting may cure."""

    wait: float | None = None


def openai_request(question: Question, model: str, answer_format: str) -> Request:
    # No temperature and no output limit: servers disagree on their names, and reasoning models refuse some.
    request: Request = {"model": model, "messages": _messages(question)}
    if answer_format == "json_schema":
        schema = {"name": question["kind"], "strict": True, "schema": closed_schema(question)}
        return request | {"response_format": {"type": answer_format, "json_schema": schema}}
    return request | ({} if answer_format == "text" else {"response_format": {"type": answer_format}})


def ollama_request(question: Question, model: str) -> Request:
    """Only Ollama's own route takes a context size. Its default is shorter than most questions."""
    messages, context = _messages(question), OLLAMA_CONTEXT
    while context < 1.5 * tokens_in(messages) + ANSWER_TOKENS:
        context *= 2
    return {
        "model": model,
        "messages": messages,
        "format": closed_schema(question),
        "options": {"num_ctx": context, "temperature": 0.2},
        **dict.fromkeys(("stream", "think", "truncate", "shift"), False),
    }


def openai_reply(request: Request, completion: dict[str, Any]) -> Reply:
    try:
        choice = completion["choices"][0]
        ending, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
    except (AttributeError, LookupError, TypeError):
        raise BadAnswer("the reply is not a chat completion") from None
    if refusal or ending == "content_filter":
        said = excerpt(str(refusal or ending))
        raise JudgeFailed("the model declined to answer: {said}", said=said)
    usage = completion.get("usage")
    read = token_count(usage, "prompt_tokens")
    _require_read_whole(request, read + token_count(usage, "cache_read_input_tokens", "cache_creation_input_tokens"))
    return Reply(_answer(content, ending), read, token_count(usage, "completion_tokens"))


def ollama_reply(request: Request, completion: dict[str, Any]) -> Reply:
    if not isinstance(message := completion.get("message"), dict):
        raise BadAnswer("the reply is not a chat completion")
    _require_read_whole(request, read := token_count(completion, "prompt_eval_count"))
    answer = _answer(message.get("content"), completion.get("done_reason"))
    return Reply(answer, read, token_count(completion, "eval_count"))


def _messages(question: Question) -> list[dict[str, str]]:
    return [{"role": "system", "content": instructions_of(question)}, {"role": "user", "content": data_of(question)}]


def _answer(content: object, ending: object) -> dict[str, Any]:
    if ending == "length":
        raise BadAnswer("the reply was cut off; give the model a longer context or output limit")
    text = content.strip() if isinstance(content, str) else ""
    if not text or ending == "insufficient_system_resource":  # DeepSeek says that both happen now and then
        raise Passing("the model gave no whole reply")
    return read_object(text)


def _require_read_whole(request: Request, read: int) -> None:
    """A server may drop what its context cannot hold and answer all the same. Only its count of tokens tells."""
    text = "".join(message["content"] for message in request["messages"])
    is_short = read < fewest_tokens_in(text)
    fills_a_context = any(size.bit_count() == 1 for size in (read, read + 1)) and read < 1.25 * tokens_in(text)
    if read >= SMALLEST_CONTEXT and (is_short or fills_a_context):
        cause = Words(
            "the model read only {read:,} tokens of a longer question, so its answer was not used; give it a context "
            "of 16,000 tokens or more",
            read=read,
        )
        # A whole question may have just that length. Asked again, it is a little longer, and the count shows which.
        raise JudgeFailed(cause) if is_short else Passing(cause)
