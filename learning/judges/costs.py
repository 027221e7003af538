"""What questions cost. No tokenizer is at hand for every model, so tokens are estimated from characters."""

import json

LATIN_CHARACTERS_A_TOKEN = 4  # a character of another script counts as a token


def as_sent(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def tokens_in(value: object) -> int:
    text = value if isinstance(value, str) else as_sent(value)
    latin = len(text.encode("ascii", "ignore"))
    return len(text) - latin + -(-latin // LATIN_CHARACTERS_A_TOKEN)


def fewest_tokens_in(text: str) -> int:
    """What the thriftiest tokenizer could make of it."""
    latin = len(text.encode("ascii", "ignore"))
    return int((len(text) - latin) / 2.5 + latin / 5.5)
