"""A proposal in one line. No list may hide that adopting it ends another rule."""

from collections.abc import Mapping
from typing import Any

from smlearn_base.words import Words


def disclosed(text: str, findings: Mapping[str, Any]) -> Words:
    if not (codes := findings.get("replaces")):
        return Words.verbatim(text)
    return Words("{text} (replaces {codes})", text=text, codes=Words.listed(codes))
