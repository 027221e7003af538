"""An OpenAI-compatible chat endpoint as the judge: OpenAI, DeepSeek, Ollama, llama.cpp.

It makes its own retries. OpenAI's client and httpx-retries bound neither a whole call's time nor a reply's size, and
both try again when the account has no credit left.
"""

import asyncio
import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from learning.judges.chat_formats import (
    FORMATS,
    Passing,
    Request,
    ollama_reply,
    ollama_request,
    openai_reply,
    openai_request,
)
from learning.judges.protocol import (
    CALL_SECONDS,
    POLL_SECONDS,
    REPLY_BYTES,
    BadAnswer,
    JudgeFailed,
    Question,
    Reply,
    excerpt,
    read_object,
    require_wanted,
    too_long,
    too_slow,
)
from smlearn_base.errors import Refused
from smlearn_base.words import Words

RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
PARALLEL = 4
OLLAMA_PORT, OLLAMA_MARK = 11434, "fp_ollama"
_PASSING_STATUSES = (408, 409, 429)
_LASTING_ERRORS = ("insufficient_quota", "exceed_context_size_error")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NotUnderstood(JudgeFailed):
    """The server refuses the form of the request, at no cost, and may take another."""


class _NoSuchRoute(JudgeFailed):
    """Or no such model: Ollama answers both with 404."""


@dataclass
class _Server:
    """What calls so far have shown of it."""

    is_ollama: bool | None = None
    formats: tuple[str, ...] = FORMATS


@dataclass(frozen=True)
class EndpointJudge:
    url: httpx.URL
    model: str
    key_env: str = ""
    seconds: float = CALL_SECONDS
    saved_key: Callable[[], str] | None = None
    server: _Server = field(default_factory=_Server, compare=False)
    is_model = True

    @property
    def name(self) -> str:
        return f"{self.model or 'endpoint'} at {self.url.host}"

    @property
    def parallel(self) -> int:
        """Ollama answers one at a time, and the others would time out in its queue."""
        return 1 if self._seems_ollama else PARALLEL

    @property
    def _seems_ollama(self) -> bool:
        return self.url.port == OLLAMA_PORT if self.server.is_ollama is None else self.server.is_ollama

    def ask(self, question: Question) -> Reply:
        if not self.model:
            raise JudgeFailed("no model is set for the judge")
        # Only a cancelled task bounds the whole call; httpx's own time-outs start again with each byte.
        # It gets a thread because the caller's may already run an event loop.
        context = copy_context()
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: context.run(asyncio.run, self._while_wanted(question))).result()

    async def _while_wanted(self, question: Question) -> Reply:
        call = asyncio.create_task(self._complete(question))
        while not call.done():
            require_wanted()
            await asyncio.wait([call], timeout=POLL_SECONDS)
        return call.result()

    async def _complete(self, question: Question) -> Reply:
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
                        return await self._exchange(client, question)
                    except Passing as failure:
                        wait = FIRST_WAIT_SECONDS * 2**attempt if failure.wait is None else failure.wait
                        if asyncio.get_running_loop().time() + wait >= (limit.when() or 0):
                            raise
                        await asyncio.sleep(wait)
                        question = question | {"id": f"{question['id']} (asked again)"}  # so its length differs
                return await self._exchange(client, question)
        except TimeoutError:
            raise too_slow(self.seconds) from None

    async def _exchange(self, client: httpx.AsyncClient, question: Question) -> Reply:
        if self._seems_ollama and (reply := await self._as_ollama(client, question)):
            return reply
        request, completion = await self._as_openai(client, question)
        if completion.get("system_fingerprint") == OLLAMA_MARK and self.server.is_ollama is not False:
            self.server.is_ollama = True
            if reply := await self._as_ollama(client, question):
                return reply
        return openai_reply(request, completion)

    async def _as_ollama(self, client: httpx.AsyncClient, question: Question) -> Reply | None:
        root = self.url.path.removesuffix("/chat/completions").removesuffix("/v1")
        request = ollama_request(question, self.model)
        try:
            return ollama_reply(request, await self._post(client, self.url.copy_with(path=f"{root}/api/chat"), request))
        except _NoSuchRoute:
            self.server.is_ollama = False
            return None

    async def _as_openai(self, client: httpx.AsyncClient, question: Question) -> tuple[Request, dict[str, Any]]:
        """In the most binding format that the server takes."""
        formats = self.server.formats
        for place, name in enumerate(formats):
            with suppress(*([_NotUnderstood] if name != formats[-1] else [])):
                request = openai_request(question, self.model, name)
                completion = await self._post(client, self.url, request)
                self.server.formats = formats[place:]
                break
        return request, completion

    async def _post(self, client: httpx.AsyncClient, url: httpx.URL, request: Request) -> dict[str, Any]:
        body = bytearray()
        try:
            async with client.stream("POST", url, content=json.dumps(request)) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > REPLY_BYTES:
                        raise too_long()
        except httpx.HTTPError as error:
            raise self._unreachable(error) from None
        text = body.decode("utf-8-sig", "replace")
        if response.is_success:
            return read_object(text)
        key = client.headers.get("Authorization", "").removeprefix("Bearer ")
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

    def _unreachable(self, error: Exception) -> Passing:
        cause = excerpt(str(error)) or type(error).__name__
        return Passing("{host} could not be reached: {cause}", host=self.url.host, cause=cause)


def chat_url(given: str) -> httpx.URL:
    """The address to post to, from a server's root, its versioned base or the full address."""
    try:
        url = httpx.URL(given)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise Refused("the judge's address must begin with http:// or https://")
    base = url.path.rstrip("/").removesuffix("/chat/completions") if url.path.strip("/") else "/v1"
    return url.copy_with(path=f"{base}/chat/completions")


def _refusal(response: httpx.Response, text: str) -> JudgeFailed:
    try:
        said = excerpt(str(read_object(text)["error"]["message"]))
    except (BadAnswer, KeyError, TypeError):
        said = excerpt(text)
    status = response.status_code
    words = Words("the endpoint answered HTTP {status}: {said}", status=status, said=said)
    if any(code in text for code in _LASTING_ERRORS):
        return JudgeFailed(words)
    if not (status in _PASSING_STATUSES or response.is_server_error):
        return {400: _NotUnderstood, 422: _NotUnderstood, 404: _NoSuchRoute}.get(status, JudgeFailed)(words)
    failure = Passing(words)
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
