"""Reading and writing that stays inside a workspace and never leaves half a file."""

import hashlib
import os
import re
from pathlib import Path

from smlearn_base.atomic import DRAFT, replace_whole
from smlearn_base.errors import Refused

MOST_TEXT_BYTES = 16 * 2**20
_PACK_FOLDERS = ("skills", "core")
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]+')
_DEVICE_NAMES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_MOST_NAME_CHARACTERS = 50


def inside(root: Path | str, relative: Path | str) -> Path:
    """The real path of a file that may be written. One that `..` or a link leads elsewhere is refused."""
    top = Path(os.path.realpath(root))
    path = Path(os.path.realpath(top / relative))
    if ".." in Path(relative).parts or not path.is_relative_to(top):
        raise Refused("{relative} leads outside the workspace", relative=relative)
    for folder in path.parents:
        if folder == top:
            break
        if folder.name in _PACK_FOLDERS and (folder.parent == top or (folder.parent / "core/_boot.md").exists()):
            raise Refused("{relative} lies in the pack's {name}/", relative=relative, name=folder.name)
    return path


def file_name(name: str) -> str:
    """A skill's or target's name as one path component. A name that had to change ends in a digest of the original."""
    safe = _UNSAFE_IN_NAMES.sub("-", name)[:_MOST_NAME_CHARACTERS].strip(". -")
    if safe and safe == name and not _DEVICE_NAMES.match(safe):
        return safe
    return f"{safe.replace('.', '-')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")


def read_text(path: Path, *, most: int = MOST_TEXT_BYTES, encoding: str = "utf-8-sig") -> str:
    """The text with its line ends as they are; empty when there is no such file."""
    if not path.is_file():
        return ""
    if path.stat().st_size > most:
        raise Refused("{name} is larger than {most} MB", name=path.name, most=most >> 20)
    return decoded(path.read_bytes(), path.name, encoding)


def decoded(content: bytes, name: str, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise not_utf8(name) from error


def not_utf8(name: str) -> Refused:
    return Refused("{name} is not UTF-8 text; save it as UTF-8", name=name)


def write_atomic(path: Path, text: str, *, expected: str | None = None) -> bool:
    """Whether the file was replaced. It is not when it holds the text already, or no longer holds `expected`."""
    content = text.encode()
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    return replace_whole(path, content, unless=lambda: expected is not None and read_text(path) != expected)


def remove_temporaries(path: Path) -> None:
    """Clear what a killed `write_atomic` left. The name may be a pattern. The caller must be the only writer."""
    for temporary in path.parent.glob(DRAFT.format(path.name)):
        temporary.unlink(missing_ok=True)


def append_lines(path: Path, lines: list[str]) -> None:
    """One write at the end of a file that others append to as well. A torn last line is closed first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(f"{line}\n" for line in lines).encode()
    with path.open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                content = b"\n" + content
        file.write(content)


def stamp(path: Path) -> str:
    """Changes whenever the file does; empty when it is missing."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}"
