"""Redaction in full: our own patterns, then the vendors' key formats that detect-secrets knows.

Only the detectors' patterns are used. Their `verify` step, which sends a key to its vendor, is never reached.
"""

import functools
import re

from learning.capture.messages import CONTEXT_CHARACTERS, MESSAGE_CHARACTERS
from learning.capture.redact import SECRET, redact_typed

_LEFT_OUT = "\n[…]\n"
_MARGIN = 4_000  # redacted beyond a cut, so that the cut cannot hide what a secret is known by
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]|\x1b\[[\d;]{0,20}m")
_KEY_LIKE = re.compile(r"[\w+/=.:-]{20,}", re.ASCII)
_KEY_SURROUNDINGS = 60
_LONGEST_KEY = 1_000
# Public addresses are no secrets; Artifactory's pattern matches words; the other two are covered with their bodies.
_UNUSED = ("IPPublicDetector", "ArtifactoryDetector", "PrivateKeyDetector", "BasicAuthDetector")


def clean_message(text: str, *, broad_trades: bool = True) -> str:
    """A message as it is stored. A very long one keeps its two ends, where people write around what they paste."""
    half, cleaned = MESSAGE_CHARACTERS // 2, functools.partial(redact_fully, broad_trades=broad_trades)
    if len(text) <= MESSAGE_CHARACTERS:
        return cleaned(text)
    return cleaned(text[: half + _MARGIN])[:half] + _LEFT_OUT + cleaned(text[-half - _MARGIN :])[-half:]


def clean_context(text: str, *, broad_trades: bool = True) -> str:
    return redact_fully(text[-CONTEXT_CHARACTERS - _MARGIN :], broad_trades=broad_trades)[-CONTEXT_CHARACTERS:]


def storable(text: str) -> str:
    """JSON can carry NUL and half of a surrogate pair, which databases refuse. Colour codes would split a key."""
    return _UNSTORABLE.sub("", text)


def redact_fully(text: str, *, broad_trades: bool = True) -> str:
    return without_vendor_keys(redact_typed(storable(text), broad_trades=broad_trades))


def without_vendor_keys(text: str) -> str:
    return _KEY_LIKE.sub(_unless_a_key, text)


def _unless_a_key(word: re.Match[str]) -> str:
    if not any(map(str.isdigit, word[0])):
        return word[0]
    start = max(0, word.start() - _KEY_SURROUNDINGS)
    around = word.string[start : min(word.end(), word.start() + _LONGEST_KEY) + 1]
    for pattern in _vendor_patterns():
        if any(found.end() > word.start() - start for found in pattern.finditer(around)):
            return SECRET
    return word[0]


@functools.cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    return [pattern for each in detectors if each.__name__ not in _UNUSED for pattern in getattr(each, "denylist", ())]
