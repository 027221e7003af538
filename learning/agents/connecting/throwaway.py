"""`uvx` and `pipx run` start SM Learn from a cache. A hook that pointed there would break when it is cleaned."""

import json
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from smlearn_base.errors import Refused


def require_lasting_installation() -> None:
    around = Path(sys.prefix).parents  # an environment's own tag only tells backups to skip it
    if any((folder / "CACHEDIR.TAG").is_file() or folder.name.startswith("archive-v") for folder in around):
        raise Refused(
            "this copy of SM Learn is temporary, so its hooks would not last. Install it with `uv tool install "
            "{source}`, then run the command again; nothing is paid for twice",
            source=shlex.quote(_source()),
        )


def _source() -> str:
    from importlib.metadata import PackageNotFoundError, distribution
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    with suppress(PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(distribution("smlearn").read_text("direct_url.json") or "")
        if "vcs_info" in origin:
            return f"git+{origin['url']}"
        address = urlsplit(origin["url"])
        return url2pathname(address.path) if address.scheme == "file" else origin["url"]
    return "PATH-OF-YOUR-CLONE"
