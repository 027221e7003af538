"""A file that cannot be read or written, put in words."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from smlearn_base.errors import Refused
from smlearn_base.words import Words, about


@contextmanager
def noting(faults: list[Words], path: str) -> Iterator[None]:
    """One file that cannot be read or written is noted, and does not keep the others from being done."""
    try:
        yield
    except (Refused, OSError) as error:
        faults.append(cause_of(path, error))


def cause_of(path: str, error: Refused | OSError) -> Words:
    if isinstance(error, Refused):
        return error.words if path in error.words.en else about(path, error)
    cause = os.strerror(error.errno) if error.errno else str(error)
    return about(path, cause)
