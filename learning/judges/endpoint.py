"""An OpenAI-compatible chat endpoint as the judge: OpenAI, Ollama, llama.cpp.

It makes its own retries. OpenAI's client and httpx-retries bound neither a whole call's time nor a reply's size, and
both try again when the account has no credit left.
"""

import asyncio
import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from learning.judges.prompts import data_of, instructions_of
from learning.judges.protocol import (
    CALL_SECONDS,
    REPLY_BYTES,
    BadAnswer,
    JudgeFailed,
    Question,
    Reply,
    excerpt,
    read_object,
    token_count,
    too_long,
    too_slow,
)
from learning.judges.schemas import closed_schema
from smlearn_base.errors import Refused
from smlearn_base.words import Words

RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
_PASSING_STATUSES = (408, 409, 429)
_LASTING_ERRORS = ("insufficient_quota", "exceed_context_size_error")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Passing(JudgeFailed):
    """A failure that waiting may cure."""

    wait: float | None = None


@dataclass(frozen=True)
class EndpointJudge:
    url: httpx.URL
    model: str
    key_env: str = ""
    seconds: float = CALL_SECONDS
    saved_key: Callable[[], str] | None = None

    @property
    def name(self) -> str:
        return f"{self.model or 'endpoint'} at {self.url.host}"

    def ask(self, question: Question) -> Reply:
        if not self.model:
            raise JudgeFailed("judge.model is not set")
        schema = {"name": question["kind"], "strict": True, "schema": closed_schema(question)}
        # No temperature and no output limit: servers disagree on their names, and reasoning models refuse some.
        request = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": instructions_of(question)},
                {"role": "user", "content": data_of(question)},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        # Only a cancelled task bounds the whole call; httpx's own time-outs start again with each byte.
        # It gets a thread because the caller's may already run an event loop.
        with ThreadPoolExecutor(1) as pool:
            completion = pool.submit(asyncio.run, self._complete(json.dumps(request))).result()
        return _reply(completion)

    async def _complete(self, request: str) -> dict[str, Any]:
        key = self._key()
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        try:
            # A proxy from the environment must not see what is meant for a model on this machine.
            client = httpx.AsyncClient(headers=headers, timeout=None, trust_env=self.url.host not in _LOOPBACK)
        except (ImportError, OSError, ValueError) as error:
            raise self._unreachable(error) from None
        try:
            async with asyncio.timeout(self.seconds) as limit, client:
                for attempt in range(RETRIES):
                    try:
                        return await self._post(client, request, key)
                    except _Passing as failure:
                        wait = FIRST_WAIT_SECONDS * 2**attempt if failure.wait is None else failure.wait
                        if asyncio.get_running_loop().time() + wait >= (limit.when() or 0):
                            raise
                        await asyncio.sleep(wait)
                return await self._post(client, request, key)
        except TimeoutError:
            raise too_slow(self.seconds) from None

    async def _post(self, client: httpx.AsyncClient, request: str, key: str) -> dict[str, Any]:
        body = bytearray()
        try:
            async with client.stream("POST", self.url, content=request) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > REPLY_BYTES:
                        raise too_long()
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        text = body.decode("utf-8-sig", "replace")
        if response.is_success:
            return read_object(text)
        raise _refusal(response, text.replace(key, "[key]") if key else text)

    def _key(self) -> str:
        if self.saved_key and not self.key_env:
            if key := self.saved_key():
                return key
            raise JudgeFailed("the saved key cannot be read; paste it again in Settings")
        key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        if self.key_env and not (key and key.isascii() and key.isprintable()):
            raise JudgeFailed("the environment variable {key_env} holds no key", key_env=self.key_env)
        return key

    def _unreachable(self, error: Exception) -> _Passing:
        cause = excerpt(str(error)) or type(error).__name__
        return _Passing("{host} could not be reached: {cause}", host=self.url.host, cause=cause)


def chat_url(given: str) -> httpx.URL:
    """The address to post to, from a server's root, its versioned base or the full address."""
    try:
        url = httpx.URL(given)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise Refused("judge.url must be an http:// or https:// address")
    base = url.path.rstrip("/").removesuffix("/chat/completions") if url.path.strip("/") else "/v1"
    return url.copy_with(path=f"{base}/chat/completions")


def _refusal(response: httpx.Response, text: str) -> JudgeFailed:
    try:
        said = excerpt(str(read_object(text)["error"]["message"]))
    except (BadAnswer, KeyError, TypeError):
        said = excerpt(text)
    status = response.status_code
    words = Words("the endpoint answered HTTP {status}: {said}", status=status, said=said)
    if any(code in text for code in _LASTING_ERRORS) or not (status in _PASSING_STATUSES or response.is_server_error):
        return JudgeFailed(words)
    failure = _Passing(words)
    failure.wait = _asked_wait(response.headers)
    return failure


def _asked_wait(headers: httpx.Headers) -> float | None:
    after = headers.get("retry-after", "")
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif after[:1].isdigit():
            seconds = float(after)
        else:
            seconds = (parsedate_to_datetime(after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return None
    return max(0.0, seconds)


def _reply(completion: dict[str, Any]) -> Reply:
    try:
        choice = completion["choices"][0]
        ending, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
    except (AttributeError, LookupError, TypeError):
        raise BadAnswer("the reply is not a chat completion") from None
    if ending == "length":
        raise BadAnswer("the reply was cut off; give the model a longer context or output limit")
    if refusal or ending == "content_filter":
        said = excerpt(str(refusal or ending))
        raise JudgeFailed("the model declined to answer: {said}", said=said)
    usage = completion.get("usage")
    answer = read_object(content if isinstance(content, str) else "")
    return Reply(answer, token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens"))
