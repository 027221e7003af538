"""A payload of any size, with the middle of each long text left out, so that the rest can still be tested."""

from collections.abc import Iterable

from learning.agents.limits import MOST_PAYLOAD_BYTES, MOST_TESTED_BYTES

END_BYTES = 100_000  # what follows a long heredoc is here
LATER_BYTES = 4_096  # of each text, once the payload has used up half of its room


def abridged(chunks: Iterable[bytes]) -> bytes:
    """Still JSON, if it was."""
    kept, text, end = bytearray(), bytearray(), b""
    inside, carried = False, b""
    for chunk in chunks:
        # With these escapes spelled out, every quotation mark opens or closes a text.
        chunk = (carried + chunk).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        chunk, carried = (chunk[:-1], b"\\") if chunk.endswith(b"\\") else (chunk, b"")
        for number, part in enumerate(chunk.split(b'"')):
            if number:
                kept += b'"' + _joined(text, end) + b'"' if inside else b""
                inside, end = not inside, b""
                text.clear()
            if not inside:
                kept += part
                continue
            has_room = len(kept) < MOST_PAYLOAD_BYTES // 2
            room = max(0, (MOST_TESTED_BYTES if has_room else LATER_BYTES) - len(text))
            text += part[:room]
            end = (end + part[room:])[-(END_BYTES if has_room else LATER_BYTES) :]
        if len(kept) > MOST_PAYLOAD_BYTES:
            break
    return bytes(kept)


def _joined(beginning: bytearray, end: bytes) -> bytes:
    if len(end) not in (END_BYTES, LATER_BYTES):  # nothing is left out
        return bytes(beginning) + end
    escape = beginning.rfind(b"\\", -6)
    return (beginning[: escape if escape >= 0 else None] + b"\\n" + end).decode(errors="ignore").encode()
