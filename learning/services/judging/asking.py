"""What each kind of question needs of whoever puts it to the judge."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from smlearn_base.words import Words


class Asking(Protocol):
    collecting: bool
    unanswered: set[str]

    @property
    def expects_answers(self) -> bool: ...

    @property
    def listening(self) -> bool: ...

    def tell(self, progress: Words) -> None: ...

    def at_once(self) -> AbstractContextManager[None]: ...

    def ask(self, kind: str, payload: dict[str, Any], subject: dict[str, Any] | None = None) -> bool: ...
