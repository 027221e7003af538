"""An endpoint's key that was pasted into the dashboard. It is never in the database, its backups or a page."""

import os
from contextlib import suppress
from pathlib import Path

from learning.workspace.safe_files import read_text
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused
from smlearn_base.home import data_home

SERVICE = "smlearn"


def key_save(url: str, key: str) -> str:
    """Returns where it is kept: "keyring" or "file". It is filed under its URL, so no other host is ever sent it."""
    import keyring

    if not (key.isascii() and key.isprintable()):
        raise Refused("that is not a key: it holds characters that no key has")
    try:
        keyring.set_password(SERVICE, _account(url), key)
    except keyring.errors.KeyringError:
        with os.fdopen(os.open(_file(url), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(key)
        return "file"
    return "keyring"


def key_load(url: str, place: str) -> str:
    if place == "file":
        return read_text(_file(url))
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(SERVICE, _account(url)) or ""
    return ""


def key_delete(url: str, place: str) -> None:
    if place == "file":
        _file(url).unlink(missing_ok=True)
        return
    import keyring

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(SERVICE, _account(url))


def _account(url: str) -> str:
    return f"{url} for {data_home()}"


def _file(url: str) -> Path:
    return data_home() / f"judge-key-{digest_of(url)[:12]}"
