"""Replacing a file whole or not at all."""

# The prompt hook has no time to import pathlib or contextlib.
# ruff: noqa: PTH101, PTH105, PTH107, PTH116, PTH118, PTH123, SIM105
import os
from collections.abc import Callable

DRAFT = ".{}." + "[0-9a-f]" * 8 + ".tmp"  # given a file's name, the glob pattern of what a killed writer leaves


def replace_whole(
    path: "str | os.PathLike[str]", content: bytes, *, durable: bool = True, unless: Callable[[], bool] | None = None
) -> bool:
    """Whether it was replaced: `unless` is asked at the last moment. A `durable` file also survives a power cut."""
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            try:  # before it holds anything, so that a private file's draft is private
                os.chmod(draft, os.stat(path).st_mode)
            except FileNotFoundError:
                pass
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if not (unless and unless()):
            os.replace(draft, path)
            return True
        return False
    finally:
        if os.path.lexists(draft):
            os.remove(draft)
