"""Whether a simple command is the one that a guard lists, such as `gh pr create`."""

# Programs that only start the command after them, with those of their options that take a value.
_WRAPPERS = {
    "env": ("-u", "-C", "--unset", "--chdir"),
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "nice": ("-n",),
    "xargs": ("-n", "-I", "-P", "-L", "-d", "-a", "-s"),
    "nohup": (),
    "exec": ("-a",),
    "command": (),
}
_RUNNERS = {
    **{program: ["run"] for program in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx")},
    **{program: ["exec"] for program in ("pnpm", "npm", "yarn", "bundle")},
    **{program: [] for program in ("npx", "uvx", "bunx")},
    "python": ["-m"],
}
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")  # `pnpm run test` is `pnpm test`
_TAKE_NO_VALUE = ("--no-", "--paginate", "--bare", "--quiet", "--verbose", "--silent", "--help", "--version")
MOST_RUNNERS = 3


def program_of(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words) and (wrapper := program_of(words[at])) in _WRAPPERS:
        at += 1
        while at < len(words) and (words[at].startswith("-") or words[at].partition("=")[0].isidentifier()):
            if wrapper == "command" and words[at] in ("-v", "-V"):
                return []  # only looks the program up
            if not words[at].startswith("-") and "=" not in words[at]:
                break
            at += 2 if words[at] in _WRAPPERS[wrapper] else 1
        at += wrapper == "timeout"  # its duration
    return words[at:]


def may_hold(line: str, listed: list[str]) -> bool:
    """False only if parsing would find none of them, which spares most lines the parser."""
    for command in listed:
        words = min(_without_runners(command.split()), key=len)
        if program_of(words[0]) in line and all(word in line for word in words[1:] if word[0] != "-"):
            return True
    return False


def is_listed(words: list[str], listed: list[str]) -> bool:
    return any(_matches(words, command.split()) for command in listed)


def is_listed_behind_runner(words: list[str], listed: list[str]) -> bool:
    """As `is_listed`, with a runner such as `uv run` set aside on either side."""
    wanted = [form for command in listed for form in _without_runners(command.split(), certain=True)]
    return any(_matches(form, one) for form in _without_runners(words) for one in wanted)


def has_word(words: list[str], wanted: str) -> bool:
    """`--base` is found in `--base=main`, and `-a` in `-am`."""
    if wanted in words:
        return True
    if _is_short_options(wanted):
        return set(wanted) <= {letter for word in words if _is_short_options(word) for letter in word}
    return any(word.startswith(f"{wanted}=") for word in words)


def _is_short_options(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalpha() and len(word) <= 4


def _matches(words: list[str], wanted: list[str]) -> bool:
    """The options that end a listed command may stand anywhere, as in `git push origin --force`."""
    if program_of(words[0]) != program_of(wanted[0]):
        return False
    leading, options = wanted[1:], []
    while leading and leading[-1].startswith("-"):
        options.append(leading.pop())
    return bool(_ends(words, leading)) and all(has_word(words[1:], option) for option in options)


def _ends(words: list[str], leading: list[str]) -> set[int]:
    """The places at which the words go on after these leading ones."""
    places = {1}
    for wanted in leading:
        places = {at + 1 for start in places for at in _past_options(words, start) if words[at] == wanted}
    return places


def _past_options(words: list[str], at: int) -> list[int]:
    """Where the next word may stand. The word after an option may be its value, so both readings are tried."""
    may_be_value = False
    for place in range(at, len(words)):
        word = words[place]
        if word.startswith("-"):
            may_be_value = "=" not in word and word not in ("-m", "--") and not word.startswith(_TAKE_NO_VALUE)
        elif may_be_value:
            may_be_value = False
        else:
            return list(range(at, place + 1))
    return list(range(at, len(words)))


def _without_runners(words: list[str], *, certain: bool = False, depth: int = 0) -> list[list[str]]:
    forms = [words]
    program = program_of(words[0])
    if program in _SCRIPT_RUNNERS:
        forms += [[program, *words[at:]] for at in _ends(words, ["run"]) if words[at:]]
    leading = _RUNNERS.get("python" if program.rstrip("0123456789.") in ("python", "py") else program)
    if leading is not None and depth < MOST_RUNNERS:
        starts = {at for end in _ends(words, leading) for at in _past_options(words, end) if words[at][:1] != "-"}
        for at in sorted(starts)[-1 if certain else -MOST_RUNNERS :]:
            forms += _without_runners(words[at:], certain=certain, depth=depth + 1)
    return forms
