"""What hooks leave for the database: one small JSON file a record, so that no writer waits for another."""

# The prompt hook has no time to import pathlib.
# ruff: noqa: PTH112, PTH118, PTH123, PTH208
import json
import os
import time

from learning.agents.limits import MOST_PAYLOAD_BYTES
from learning.agents.local.local_files import SPOOL, own_folder, put

OVERDUE_SECONDS = 120


def spool_write(root: str, record: dict[str, object]) -> None:
    name = f"{time.time_ns():020d}-{os.urandom(4).hex()}-{record.get('command') or record['kind']}.json"
    put(root, SPOOL, name, json.dumps({"v": 1, "at": time.time(), **record}, ensure_ascii=False))


def spooled_files(root: str) -> list[str]:
    """Oldest first."""
    folder = own_folder(root, SPOOL)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def spooled_record(path: str) -> object:
    """None for a file that is not JSON or is too long, which is then reported like any other bad record."""
    with open(path, encoding="utf-8-sig") as file:
        try:
            return json.loads(file.read(MOST_PAYLOAD_BYTES))
        except (ValueError, RecursionError):
            return None


def revokes_waiting(root: str) -> set[str]:
    """Ids that the person has revoked in chat, though the database may not have heard yet."""
    return {code for record in commands_waiting(root, "revoke") for code in str(record.get("text")).split()}


def commands_waiting(root: str, name: str) -> list[dict]:
    """Oldest first."""
    records = []
    for path in spooled_files(root):
        try:
            record = spooled_record(path) if path.endswith(f"-{name}.json") else None
        except FileNotFoundError:
            continue  # it has been read meanwhile
        if isinstance(record, dict):
            records.append(record)
    return records


def has_overdue_command(root: str) -> bool:
    """Its file is named after its time and the command, where that of any other record has the record's kind."""
    limit, kinds = f"{time.time_ns() - OVERDUE_SECONDS * 10**9:020d}", ("start", "message", "turn", "end")
    names = map(os.path.basename, spooled_files(root))
    return any(name < limit and name.removesuffix(".json").rpartition("-")[2] not in kinds for name in names)
