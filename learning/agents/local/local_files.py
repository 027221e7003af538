"""The hooks' small files under .learning/: the briefing, notices for the person, and claims to say a thing once."""

# The prompt hook has no time to import pathlib.
# ruff: noqa: PTH103, PTH107, PTH112, PTH118, PTH123, PTH204, PTH208
import json
import os
import time

from smlearn_base.atomic import replace_whole

BRIEFING = ("agents", "briefing.json")
SPOOL = "spool"
NOTICES = "agents/notices"
CLAIMS = "agents/claims"
SESSIONS = "agents/sessions"
PROJECT = "agents/project"  # what the hooks keep of .smlearn.toml
PARTIAL_SECONDS = 3600
TWIN_SECONDS = 10  # two agents' hooks that fire this close together fired for the same thing
CLAIM_SECONDS = 30 * 24 * 3600  # how long a session can be resumed without being told again


def own_folder(root: str, name: str) -> str:
    folder = os.path.realpath(os.path.join(root, ".learning", name))
    if not folder.startswith(os.path.join(os.path.realpath(root), "")):
        raise OSError(f".learning/{name} leads out of the workspace")
    return folder


def put(root: str, folder_name: str, name: str, text: str) -> None:
    """Write whole or not at all, for this user's eyes only."""
    folder = own_folder(root, folder_name)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    replace_whole(os.path.join(folder, name), text.encode(errors="replace"), durable=False)


def read_briefing(root: str) -> dict:
    """What the last delivery left for the hooks; empty before the first, and while it is damaged."""
    try:
        with open(os.path.join(own_folder(root, BRIEFING[0]), BRIEFING[1]), encoding="utf-8") as file:
            return json.load(file)
    except (FileNotFoundError, ValueError):
        return {}


def write_briefing(root: str, briefing: dict) -> None:
    if read_briefing(root) != briefing:
        put(root, *BRIEFING, json.dumps(briefing, ensure_ascii=False))


def leave_notice(root: str, text: str) -> None:
    put(root, NOTICES, f"{time.time_ns():020d}-{os.urandom(4).hex()}.txt", text)


def take_notices(root: str) -> list[str]:
    folder = own_folder(root, NOTICES)
    notices = []
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".txt"):
            try:
                with open(os.path.join(folder, name), encoding="utf-8") as file:
                    text = file.read()
                os.remove(os.path.join(folder, name))
            except FileNotFoundError:
                continue  # another hook took it
            notices.append(text)
    return list(dict.fromkeys(notices))


def _claim_path(root: str, subject: str) -> str:
    from hashlib import sha256

    folder = own_folder(root, CLAIMS)
    os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, sha256(subject.encode(errors="replace")).hexdigest()[:24])


def claim(root: str, subject: str, handler: str = "") -> bool:
    """True for the first caller only."""
    try:
        with open(_claim_path(root, subject), "x", encoding="utf-8") as file:
            file.write(handler)
    except FileExistsError:
        return False
    except OSError:
        return True  # on a full disk, better twice than never
    return True


def twin_was_first(root: str, subject: str, handler: str) -> bool:
    """Cursor also runs Claude Code's hooks, so one moment can reach two handlers."""
    if claim(root, subject, handler):
        return False
    from contextlib import suppress

    path = _claim_path(root, subject)
    with suppress(OSError), open(path, "r+", encoding="utf-8") as file:
        if file.read() != handler and time.time() - os.path.getmtime(path) < TWIN_SECONDS:
            return True
        file.seek(0)
        file.write(handler)
        file.truncate()
    return False


def sweep(root: str, *, keep_claims: list[str]) -> None:
    """Remove old claims and sessions, and what a process that was killed while writing left behind."""
    from contextlib import suppress

    kept = {_claim_path(root, subject) for subject in keep_claims}
    for name in (CLAIMS, SESSIONS, NOTICES, BRIEFING[0], SPOOL):
        folder = own_folder(root, name)
        for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
            is_partial = entry.name.endswith(".tmp")
            if is_partial or (name in (CLAIMS, SESSIONS) and entry.path not in kept):
                with suppress(FileNotFoundError):  # its writer has just finished, or another hook swept it
                    if time.time() - entry.stat().st_mtime > (PARTIAL_SECONDS if is_partial else CLAIM_SECONDS):
                        os.remove(entry.path)
