"""Telling whether something has changed, without keeping it."""

import hashlib
import json


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
