import functools
from dataclasses import dataclass, field

import httpx
import pytest
from django.test import Client

from tests.teams.desk import Desk


@dataclass
class Line:
    """The network between workstations and the server, here a function call."""

    down: bool = False
    loses_replies: bool = False
    forged: bytes | None = None
    bodies: list[bytes] = field(default_factory=list)

    def carry(self, request):
        if self.down:
            raise httpx.ConnectError("no route")
        if self.forged is not None:
            return httpx.Response(200, content=self.forged)
        self.bodies.append(request.read())
        headers = {"Authorization": request.headers["Authorization"]}
        response = Client(enforce_csrf_checks=True).generic(
            request.method, request.url.raw_path.decode(), request.read(), "application/json", headers=headers
        )
        if self.loses_replies and request.method == "POST":
            raise httpx.ReadError("connection reset")
        return httpx.Response(response.status_code, content=response.content)


@pytest.fixture
def line(monkeypatch):
    line = Line()
    monkeypatch.setattr(httpx, "Client", functools.partial(httpx.Client, transport=httpx.MockTransport(line.carry)))
    return line


@pytest.fixture
def desk(db, tmp_path, line):
    return Desk("desk", tmp_path)
