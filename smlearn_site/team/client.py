"""A workstation's line to its server."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, RootModel, ValidationError

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.launcher import is_loopback
from smlearn_site.team.protocol import MOST_ITEMS, MOST_REPLY_BYTES, MOST_REQUEST_BYTES, Briefing, Outcome, fault_of

CONNECT_SECONDS = 5
REPLY_SECONDS = 180  # teaching waits for the server's judge
Reply = TypeVar("Reply", bound=BaseModel)


class TokenEnded(Refused):
    """Unlike a server that is away, this does not pass by itself."""


def server_address(url: str) -> str:
    """The URL in its plain form. One over which the token would travel in the clear is refused."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.port != 0 and httpx.URL(url.strip()).host
    except (ValueError, httpx.InvalidURL):
        usable = False
    if not usable or parts.username or parts.query:
        raise Refused("the server's address looks like https://learn.example.com, with no password or query in it")
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise Refused(
            "{netloc} is another machine, so it needs https: the token would be sent in the clear", netloc=parts.netloc
        )
    return f"{parts.scheme}://{parts.netloc}"


class Client:
    def __init__(self, server: str, token: str) -> None:
        if not (token.isascii() and token.isprintable() and token):
            raise Refused("that is not a token; the server's Team page makes one")
        self.server = server
        secure = server.startswith("https:")
        self._http = httpx.Client(
            base_url=f"{server}/api/v1/",
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            timeout=httpx.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
            # Plain HTTP stays on this machine: no proxy, and no certificates to load.
            trust_env=secure,
            verify=secure,
        )

    def close(self) -> None:
        self._http.close()

    def briefing(self, erased_up_to: int = 0) -> Briefing:
        return self._ask("GET", f"rules/?erased={erased_up_to}", None, Briefing)

    def upload(self, kind: str, items: Iterable[dict[str, Any]]) -> list[Words]:
        """When this returns, the server has stored every item or said why not."""
        bodies = (f'{{"{kind}":[{",".join(batch)}]}}'.encode() for batch in _batches(items))
        return [Words.from_json(one) for body in bodies for one in self._ask("POST", "upload/", body, Outcome).told]

    def monitor(self, route: str, body: object) -> dict[str, Any]:
        address = f"{self.server}/monitor/api/v1/decisions/{route}"
        return self._ask("POST", address, json.dumps(body).encode(), RootModel[dict[str, Any]]).root

    def _ask(self, method: str, route: str, body: bytes | None, shape: type[Reply]) -> Reply:
        content = bytearray()
        try:
            with self._http.stream(method, route, content=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MOST_REPLY_BYTES:
                        raise Refused(
                            "the answer of {server} is larger than {most_reply_bytes} MB",
                            server=self.server,
                            most_reply_bytes=MOST_REPLY_BYTES >> 20,
                        )
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise Refused("{server} could not be reached ({cause})", server=self.server, cause=cause) from error
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise TokenEnded(
                "{server} no longer accepts this token (unknown or revoked). Make one on its Team page, and run "
                "`smlearn connect AGENT --server {server}`",
                server=self.server,
            )
        if response.status_code != 200:
            raise Refused(
                "{server} answered {status_code}: {content}",
                server=self.server,
                status_code=response.status_code,
                content=_cause(content, response),
            )
        try:
            return shape.model_validate_json(content)
        except ValidationError as error:
            raise Refused(
                "{server} did not answer as SM Learn does ({error})", server=self.server, error=fault_of(error)
            ) from error


class _Complaint(BaseModel):
    error: str


def _cause(content: bytearray, response: httpx.Response) -> str:
    try:
        return _Complaint.model_validate_json(content).error[:300]
    except ValidationError:
        return response.reason_phrase


def _batches(items: Iterable[dict[str, Any]]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in map(json.dumps, items):  # ASCII, so its length is its size
        if batch and (len(batch) == MOST_ITEMS or size + len(text) > MOST_REQUEST_BYTES // 2):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    if batch:
        yield batch
