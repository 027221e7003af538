"""How many typed secrets redaction catches, how many ordinary sentences it changes, and what it costs.

The samples are model-written and every secret in them is invented. A seeded shuffle sets half of each file aside:
patterns are written while looking at the other half only, and the figures are those of the half set aside.
"""

import random
import re
from pathlib import Path

from learning.capture.messages import clean_message

SAMPLES = Path(__file__).resolve().parents[1] / "tests" / "data" / "redaction"
SEED = 20261226
_PIECE = 5  # a secret counts as caught when no run of this many of its characters is left


def half(name: str, *, held_out: bool) -> list[str]:
    """One half of a sample file. `⏎` stands for a line break, and `¦` keeps scanners off an invented key."""
    lines = (SAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    random.Random(SEED).shuffle(lines)
    return [line.replace("⏎", "\n").replace("¦", "") for line in lines[held_out::2]]


def missed(samples: list[str]) -> list[str]:
    """The samples in which some of the secret, which stands between `⟦` and `⟧`, survives."""
    left = []
    for sample in samples:
        before, secret, after = re.split("[⟦⟧]", sample)
        kept = clean_message(before + secret + after, broad_trades=False)
        pieces = (secret[start : start + _PIECE] for start in range(len(secret) - _PIECE + 1))
        if any(piece in kept and piece not in before + after for piece in pieces):
            left.append(sample)
    return left


def changed(sentences: list[str]) -> list[str]:
    return [sentence for sentence in sentences if clean_message(sentence, broad_trades=False) != sentence]


def measure() -> list[tuple[str, float, float | None]]:
    secrets, sentences = half("secrets", held_out=True), half("sentences", held_out=True)
    return [
        (f"% missed of {len(secrets)} held-out secrets", 100 * len(missed(secrets)) / len(secrets), 5.0),
        (f"% changed of {len(sentences)} held-out sentences", 100 * len(changed(sentences)) / len(sentences), 1.0),
    ]
