import re

_UNSTORABLE = r"[\x00\ud800-\udfff]|\x1b\[[\d;]{0,20}m"


def storable(text: str) -> str:
    """Without NUL and halves of surrogate pairs, which databases refuse, and colour codes, which would split a key."""
    is_clean = "\0" not in text and "\x1b" not in text and text.encode(errors="replace").decode() == text
    return text if is_clean else re.sub(_UNSTORABLE, "", text)  # a hook has no time to compile it for nothing
