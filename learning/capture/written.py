"""What a person writes as a rule is kept exactly, or refused. Only what is overheard is redacted."""

from learning.capture.redact import secrets_masked
from smlearn_base.errors import Refused
from smlearn_base.text import storable

_SHOWN_CHARACTERS = 120


def require_no_secret(text: str) -> None:
    masked = secrets_masked(text)
    if changed := [line for line in masked.splitlines() if line not in storable(text)]:
        shown = changed[0].strip()[:_SHOWN_CHARACTERS]
        raise Refused(
            "“{shown}” holds a key or password where [secret] stands. Rules are written to files and shown to "
            "the judge, so name the variable or file that holds it instead",
            shown=shown,
        )
