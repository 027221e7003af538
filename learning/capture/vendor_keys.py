"""The vendors' key formats that detect-secrets knows.

Only its patterns are used. Their `verify` step, which sends a key to its vendor, is never reached. The library is slow
to load, so that waits for a word which could be a key: no path, name or commit hash is.
"""

import functools
import re

_MAY_BE_A_KEY = (
    r"(?a)(?<![A-Za-z\d])(?![a-f\d]+\b)(?=[A-Za-z]*\d+[A-Za-z]+\d)[A-Za-z\d]{16}|[a-z\d]{32}-us\d|[A-Z]{2}[a-z\d]{32}"
    r"|\b(?:xox|gl[a-z]{2,5}-|GR1348941|sq0csp-|SG\.|A[A-Z\d]{19})|\d{8}:[\w-]{35}|[\w-]{24}\.[\w-]{6}\.[\w-]{27}"
    r"|(?i:key|token)=|softlayer"
)
_SURROUNDINGS = 60
_LONGEST_KEY = 1_000
# Public addresses are no secrets; Artifactory's pattern matches words; the other two are covered with their bodies.
_UNUSED = ("IPPublicDetector", "ArtifactoryDetector", "PrivateKeyDetector", "BasicAuthDetector")


def is_a_vendors_key(text: str, start: int, end: int) -> bool:
    end = min(end, start + _LONGEST_KEY)
    if not re.search(_MAY_BE_A_KEY, text[start:end]):
        return False
    lead = min(start, _SURROUNDINGS)
    around = text[start - lead : end + 1]
    return any(found.end() > lead for pattern in _patterns() for found in pattern.finditer(around))


@functools.cache
def _patterns() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    return [pattern for each in detectors if each.__name__ not in _UNUSED for pattern in getattr(each, "denylist", ())]
