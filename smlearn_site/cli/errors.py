"""Faults that the person can mend end a command with one line and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.cli.common import printable


@contextmanager
def brief_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (Refused, OSError, UnicodeError) as error:
        raise click.ClickException(printable(Words.verbatim(error))) from error
    except Exception as error:
        from django.db import DatabaseError

        if isinstance(error, DatabaseError):
            raise click.ClickException(
                printable(Words("the database could not be used: {error}", error=error))
            ) from error
        raise
