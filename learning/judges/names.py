"""Taking a target's name out of a sentence, so that the same demand on two targets reads the same."""

import functools
import re

_LONGEST_TARGET = 200
_CODE_AND_NAME = re.compile(r"([A-Z0-9.]+)_(.+)")
_PLACEHOLDER = re.compile(r"\{[^{}\s]{1,12}\}")


def without_name(sentence: str, target: str, stand_in: str = " ") -> str:
    return _spellings(target[:_LONGEST_TARGET]).sub(lambda _: stand_in, sentence) if target.strip() else sentence


def without_placeholders(sentence: str) -> str:
    return _PLACEHOLDER.sub(" ", sentence)


@functools.lru_cache(maxsize=4_096)
def _spellings(target: str) -> re.Pattern[str]:
    names = {target}
    if parts := _CODE_AND_NAME.fullmatch(target):
        code, name = parts.groups()
        names |= {code, name, name.replace("_", " ")}
        if not name.isascii() and len(name) > 2:
            names.add(name[:2])  # a Chinese name is mostly shortened to its first two characters
    # Letter case counts, or the code ALL would take the word "all" with it.
    options = (
        rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])" if name.isascii() else re.escape(name)
        for name in sorted(names, key=lambda name: (-len(name), name))
        if len(name.strip()) > 1
    )
    return re.compile("|".join(options) or "(?!)")
