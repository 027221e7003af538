"""What a person writes as a rule is kept exactly, or refused. Only what is overheard is redacted."""

from learning.capture.detector import storable, without_vendor_keys
from learning.capture.redact import without_secrets
from smlearn_base.errors import Refused

_SHOWN_CHARACTERS = 120


def secrets_masked(text: str) -> str:
    """For a copy of written text that cannot be refused, such as a list's original. Addresses and numbers stay."""
    return without_vendor_keys(without_secrets(storable(text)))


def require_no_secret(text: str) -> None:
    masked = secrets_masked(text)
    if changed := [line for line in masked.splitlines() if line not in storable(text)]:
        shown = changed[0].strip()[:_SHOWN_CHARACTERS]
        raise Refused(
            "“{shown}” holds a key or password where [secret] stands. Rules are written to files and shown to "
            "the judge, so name the variable or file that holds it instead",
            shown=shown,
        )
