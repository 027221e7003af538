"""Whether a simple command is the one that a guard lists, such as `gh pr create`."""

from functools import lru_cache

# Programs that only start the command after them, with those of their options that take a value.
_WRAPPERS = {
    "env": ("-u", "-C", "--unset", "--chdir"),
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "nice": ("-n",),
    "xargs": ("-n", "-I", "-P", "-L", "-d", "-a", "-s"),
    "exec": ("-a",),
    **dict.fromkeys(("nohup", "command", "builtin", "stdbuf", "rtk"), ()),
}
# These start whatever follows `--`.
_BEFORE_DASHES = (["mise", "exec"], ["mise", "x"], ["dotenvx", "run"], ["doppler", "run"], ["op", "run"])
# These fetch or find a program, and are set aside everywhere.
_LAUNCHERS = {
    "python": ("-m",),
    "py": ("-m",),
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx"), ("",)),
    **dict.fromkeys(("pnpm", "npm", "yarn"), ("exec", "dlx")),
    "pipx": ("run",),
}
# These are often the very thing that a rule asks for, so they are set aside only in a check.
_RUNNERS = _LAUNCHERS | dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch"), ("run",)) | {"bundle": ("exec",)}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise")  # `pnpm run test` is `pnpm test`
_TAKE_SEVERAL_TARGETS = ("make", "gmake", "gradle", "gradlew", "mvn", "mvnw", "rake", "task")
_SAME_OPTIONS = {
    "git push": (("-f", "--force"), ("-d", "--delete"), ("-n", "--dry-run")),
    "git commit": (("-n", "--no-verify"), ("-s", "--signoff"), ("-a", "--all"), ("-S", "--gpg-sign")),
    "git add": (("-A", "--all"), ("-f", "--force")),
    "git clean": (("-f", "--force"), ("-n", "--dry-run")),
    "gh pr create": (("-d", "--draft"),),
    "rm": (("-r", "-R", "--recursive"), ("-f", "--force")),
}
_NO_RUN = ("--version", "--help", "--dry-run")
_TAKE_NO_VALUE = ("--no-", "--paginate", "--bare", "--quiet", "--verbose", "--silent", "--yes", "--help", "--version")
MCP_TOOL = "mcp__"
MOST_RUNNERS = 3
MOST_OPTIONS = 40  # before a subcommand


@lru_cache(maxsize=4096)
def program_of(word: str) -> str:
    """Without its folder and its version, as of `pip3.12` or `tool@latest`."""
    name = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd").partition("@")[0]
    return stem if len(stem := name.rstrip("0123456789.")) > 2 else name


def unwrapped(words: list[str], more_wrappers: tuple[str, ...] = ()) -> list[str]:
    at = 0
    while at < len(words):
        if words[at : at + 2] in _BEFORE_DASHES and "--" in words[at : at + MOST_OPTIONS]:
            at = words.index("--", at) + 1
            continue
        if (wrapper := program_of(words[at])) not in _WRAPPERS and wrapper not in more_wrappers:
            break
        at += 2 if words[at : at + 2] == ["rtk", "proxy"] else 1
        while at < len(words) and (words[at].startswith("-") or words[at].partition("=")[0].isidentifier()):
            if wrapper == "command" and words[at] in ("-v", "-V"):
                return []  # only looks the program up
            if not words[at].startswith("-") and "=" not in words[at]:
                break
            at += 2 if words[at] in _WRAPPERS.get(wrapper, ()) else 1
        at += wrapper == "timeout"  # its duration
    return words[at:]


def folder_option(written: list[str], words: list[str]) -> str:
    """The folder of `git -C`, `make -C` or `env -C`. `words` are the `written` ones, unwrapped."""
    options = written[: len(written) - len(words)]
    if (program := program_of(words[0])) in ("git", "make"):
        options += words[: max(_past_options(words, 1), default=0)] if program == "git" else words
    return options[options.index("-C") + 1] if "-C" in options[:-1] else ""


@lru_cache(maxsize=1024)
def telling_words(command: str) -> tuple[str, ...]:
    """A line that lacks one of these cannot hold the command, which spares most lines the parser."""
    if command.startswith(MCP_TOOL):
        return (command,)
    words = min(_forms(command.split(), _RUNNERS), key=len)
    return (program_of(words[0]), *(word for word in words[1:] if word[0] != "-"))


def may_hold(line: str, listed: list[str]) -> bool:
    return any(all(word in line for word in telling_words(command)) for command in listed)


def is_listed(words: list[str], listed: list[str]) -> bool:
    return any(_matches(form, command.split()) for form in _forms(words, _LAUNCHERS) for command in listed)


def is_listed_behind_runner(words: list[str], listed: list[str]) -> bool:
    """As `is_listed`, with a runner such as `uv run` set aside on either side."""
    wanted = [form for command in listed for form in _forms(command.split(), _RUNNERS, certain=True)]
    return any(_matches(form, one) for form in _forms(words, _RUNNERS) for one in wanted)


def is_spelled_as(words: list[str], listed: list[str]) -> bool:
    """With nothing set aside, for a rule such as "python3, not python"."""
    return any(words[: len(wanted := command.split())] == wanted for command in listed)


def has_word(words: list[str], wanted: str) -> bool:
    """`--base` is found in `--base=main`, `-a` in `-am`, and `--force` in `git push -f`."""
    given = {word.partition("=")[0] for word in words[1:] if word[:1] == "-" and not word.lower().endswith("=false")}
    given |= {f"-{letter}" for word in words[1:] if _is_short_options(word) for letter in word[1:]}
    for command, options in _SAME_OPTIONS.items():
        program, *leading = command.split()
        if program == program_of(words[0]) and _ends(words, leading):
            given.update(*(same for same in options if given.intersection(same)))
    letters = {f"-{letter}" for letter in wanted[1:]} if _is_short_options(wanted) else {wanted}
    return (
        wanted in words[1:]
        or letters <= given
        or any(word.startswith(f"{wanted}=") for word in words[1:] if wanted[0] != "-")
    )


def _is_short_options(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalpha() and len(word) <= 4


def _matches(words: list[str], wanted: list[str]) -> bool:
    """The options that end a listed command may stand anywhere, as in `git push origin --force`."""
    if wanted[0].startswith(MCP_TOOL):
        return _is_tool(words[0], wanted[0])
    if (program := program_of(words[0])) != program_of(wanted[0]):
        return False
    leading, options = wanted[1:], []
    while leading and leading[-1].startswith("-"):
        options.append(leading.pop())
    if not (set(leading) <= set(words) if program in _TAKE_SEVERAL_TARGETS else _ends(words, leading)):
        return False
    if any(has_word(words, word) for word in _NO_RUN if word not in options):
        return False
    return all(has_word(words, option) for option in options)


def _is_tool(called: str, listed: str) -> bool:
    """Agents spell `mcp__SERVER__TOOL` with other signs, or without the server. A server stands for all its tools."""
    tool = listed.removeprefix(MCP_TOOL).partition("__")[2]
    flat, wanted = (name.lower().replace("__", "_").replace("-", "_").replace(":", "_") for name in (called, listed))
    return flat == wanted or called == f"MCP:{tool}" if tool else flat.startswith(f"{wanted}_")


def branch_entered(words: list[str]) -> str | None:
    """Where `git switch` or `git checkout` leads. None for any other command."""
    if program_of(words[0]) != "git" or "--" in words:
        return None
    for at in _ends(words, ["switch"]) | _ends(words, ["checkout"]):
        named = [word for word in words[at:] if word == "-" or word[:1] != "-"]
        creates = set(words[at:]) & {"-b", "-B", "-c", "-C", "--create"}
        if named and (creates or (len(named) == 1 and named != ["."])):
            return named[0]
    return None


def _ends(words: list[str], leading: list[str]) -> set[int]:
    """The places at which the words go on after these leading ones."""
    places = {1}
    for wanted in leading:
        places = {at + 1 for start in places for at in _past_options(words, start) if words[at] == wanted}
    return places


def _past_options(words: list[str], at: int) -> list[int]:
    """Where the next word may stand. The word after an option may be its value, so both readings are tried."""
    may_be_value, last = False, min(len(words), at + MOST_OPTIONS)
    for place in range(at, last):
        word = words[place]
        if word.startswith(("-", "+")):
            may_be_value = word[0] == "-" and "=" not in word and not word.startswith(_TAKE_NO_VALUE)
            may_be_value &= word not in ("-m", "-y", "--")
        elif may_be_value:
            may_be_value = False
        else:
            return list(range(at, place + 1))
    return list(range(at, last))


def _forms(words: list[str], runners: dict, *, certain: bool = False, depth: int = 0) -> list[list[str]]:
    """The command as it stands, and with each runner in front of it set aside."""
    forms = [words]
    program = program_of(words[0])
    if program in _SCRIPT_RUNNERS:
        forms += [[program, *words[at:]] for at in _ends(words, ["run"]) if words[at:]]
    for leading in runners.get(program, ()) if depth < MOST_RUNNERS else ():
        ends = _ends(words, leading.split())
        starts = {at for end in ends for at in _past_options(words, end) if words[at][:1] != "-"}
        for at in sorted(starts)[-1 if certain else -MOST_RUNNERS :]:
            forms += _forms(words[at:], runners, certain=certain, depth=depth + 1)
    return forms
