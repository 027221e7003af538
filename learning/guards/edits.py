"""The edits that a patch or a shell command spells out, and the lines that they add."""

from learning.guards.actions import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.guards.shell import SimpleCommand

_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_READERS = ("cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "grep", "rg", "jq", "yq", "get-content")
MOST_READ_FILES = 50  # of one command


def added_lines(old: str, new: str) -> str:
    """A line that only moved, or changed in its white space, is not added."""
    if not old:
        return new
    left: dict[str, int] = {}
    for line in old.splitlines():
        key = "".join(line.split())
        left[key] = left.get(key, 0) + 1
    added = []
    for line in new.splitlines():
        if left.get(key := "".join(line.split())):
            left[key] -= 1
        else:
            added.append(line)
    return "\n".join(added)


def added_in_diff(lines: list[str]) -> str:
    old, new = (
        "\n".join(line[1:] for line in lines if line[:1] == sign and line[:4] != f"{sign * 3} ") for sign in "-+"
    )
    return added_lines(old, new)


def patch_edits(patch: str) -> list[Action]:
    """An edit for each file of a patch in the form that OpenAI's models write. A move edits both of its files."""
    files: list[tuple[str, bool, list[str]]] = []
    for line in patch.splitlines():
        if line.startswith(_PATCH_HEADS):
            files.append((line.partition(": ")[2].strip(), line.startswith(("*** Add", "*** Move")), []))
        elif files:
            files[-1][2].append(line)
    return [
        Action("edit", path=path, created=created, text=added_in_diff(lines), replaces=_hunks(lines))
        for path, created, lines in files
    ]


def _hunks(lines: list[str]) -> tuple[tuple[str, str], ...]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith(("@@", "***")):
            hunks.append([])
        else:
            hunks[-1].append(line)

    def without(sign: str, hunk: list[str]) -> str:
        return "\n".join(line[1:] for line in hunk if line[:1] != sign)

    return tuple((without("+", hunk), without("-", hunk)) for hunk in hunks if hunk)


def left_by(edit: Action, old: str) -> str | None:
    """The file as the edit will leave it, if the call tells."""
    if edit.created:
        return edit.text or None
    if not edit.replaces:
        return f"{old}\n{edit.text}" if edit.text else None
    for before, after in edit.replaces:
        old = old.replace(before, after, 1) if before and before in old else f"{old}\n{after}"
    return old


def files_read(command: "SimpleCommand") -> list[str]:
    """The words that may name a file whose text the command shows."""
    if command.words[0].rpartition("/")[2].lower() not in _READERS or command.writes:
        return []
    return [word for word in command.words[1:MOST_READ_FILES] if word and word[0] != "-"]


def may_read(line: str) -> bool:
    return any(f"{reader} " in line.lower() for reader in _READERS)


def may_edit(line: str) -> bool:
    """False only if `command_edits` would find nothing, which spares most lines the parser."""
    if (
        "tee " in line
        or "apply_patch" in line
        or (("sed " in line or "perl " in line) and ("-i" in line or "i " in line))
    ):
        return True
    return ">" in line.replace("2>", "") and ("cat" in line or "echo " in line or "printf " in line)


def command_edits(command: "SimpleCommand") -> list[Action]:
    """Only the plain ways to write a file. The working tree shows the others afterwards."""
    program, arguments = command.words[0].rpartition("/")[2], command.words[1:]
    written = command.writes if program in ("cat", "echo", "printf") else []
    if program == "apply_patch":
        return patch_edits(command.stdin or " ".join(arguments))
    if program == "tee":
        written = [(word, "-a" in arguments or "--append" in arguments) for word in arguments if word[:1] != "-"]
    elif program in ("sed", "gsed", "perl") and any(map(_is_in_place, arguments)):
        written = [(path, True) for path in _files_after_script(arguments)]
    return [
        Action("edit", path=path, created=not appended, text=command.output)
        for path, appended in written
        if path and not set(path) & set("$`{") and not path.startswith("/dev/")
    ]


def _is_in_place(word: str) -> bool:
    letters = word[1:].partition(".")[0]
    return word.startswith("--in-place") or (
        word[:1] == "-" and letters.isalnum() and len(letters) < 5 and "i" in letters
    )


def _files_after_script(arguments: list[str]) -> list[str]:
    """BSD's `sed -i ''` has an empty word before the script."""
    scripts = {at + 1 for at, word in enumerate(arguments) if word in ("-e", "-f", "-pe", "-ne", "--expression")}
    operands = [word for at, word in enumerate(arguments) if word and word[0] != "-" and at not in scripts]
    return operands if scripts else operands[1:]
