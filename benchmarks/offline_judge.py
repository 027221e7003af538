"""How the offline judge's grouping grows with the number of distinct sentences."""

import random
import string
import time
from datetime import UTC, datetime

from learning.engine.facts import Evidence
from learning.judges.offline import group_offline


def _seconds(count: int) -> float:
    chance = random.Random(count)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(3_000)]
    at = datetime(2026, 1, 1, tzinfo=UTC)
    events = [
        Evidence(str(n), at, at.date(), str(n), "question", " ".join(chance.choices(words, k=10))) for n in range(count)
    ]
    start = time.process_time()
    group_offline(events)
    return time.process_time() - start


def measure() -> list[tuple[str, float, float | None]]:
    _seconds(10)  # pays for the imports
    few, many = _seconds(5_000), _seconds(20_000)
    return [
        ("offline grouping of 20,000 distinct sentences, CPU seconds", many, None),
        ("offline grouping, 20,000 sentences against 5,000", many / few, 8.0),
    ]
