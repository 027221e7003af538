"""A guard in plain words, and what the agent is told when it is refused."""

from collections.abc import Sequence

from learning.guards.actions import REFUSAL_MARK
from learning.guards.validation import guard_key
from smlearn_base.words import Words

BRIEF_CHARACTERS = 120
BRIEF_PATTERN = 24
_MORE = "…"
LEVEL_NAMES = {
    "off": Words("off"),
    "observe": Words("observe"),
    "remind": Words("remind"),
    "ask": Words("ask"),
    "block": Words("block"),
}
LEVEL_EFFECTS = {
    "off": Words("Nothing is checked."),
    "observe": Words("Breaches are counted, and nothing is refused."),
    "remind": Words("A breach is refused once. The same call again goes through."),
    "ask": Words("The agent's own permission prompt puts a breach to you. An agent without one is blocked."),
    "block": Words("A breach is refused each time, until you allow it for the session."),
}


def _any_of(items: list[str]) -> Words:
    if items[-1] == _MORE:
        return Words("`{first}` or the like", first=items[0])
    quoted = [f"`{item}`" for item in items]
    if len(quoted) == 1:
        return Words.verbatim(quoted[0])
    first = Words.listed(quoted[:-1], Words.within("between alternatives", ", "))
    return Words("{first} or {last}", first=first, last=quoted[-1])


def _files(patterns: list[str], *, existing: bool = False) -> Words:
    files = Words("an existing file") if existing else Words("a file")
    if wanted := [one for one in patterns if one not in ("*", "**") and not one.startswith("!")]:
        if all(one.endswith("/") for one in wanted):
            files = Words("{file} in {folders}", file=files, folders=_any_of(wanted))
        else:
            files = Words("{file} matching {patterns}", file=files, patterns=_any_of(wanted))
    if spared := [one[1:] for one in patterns if one.startswith("!")]:
        files = Words("{files} (except {patterns})", files=files, patterns=_any_of(spared))
    return files


def _occasion(guard: dict) -> Words:
    files = _files(guard.get("paths", []), existing=guard.get("existing", False))
    if guard["on"] == "edit":
        if "code" in guard:
            act = Words("add the code `{code}` to {files}", code=" ".join(guard["code"].split()), files=files)
            return _in_a_line(act, guard)
        if "matching" in guard:
            found = guard["matching"]
            return Words("add a line that matches `{found}` to {files}", found=found, files=files)
        return Words("edit {files}", files=files)
    if guard["on"] == "finish":
        act = Words("end its turn")
        if "after" in guard:
            act = Words("end a turn in which it ran {commands}", commands=_any_of(guard["after"]))
    else:
        commands = _any_of(guard["commands"]) if "commands" in guard else Words("a command")
        act = _in_a_line(Words("run {commands}", commands=commands), guard)
    return Words("{act} after editing {files}", act=act, files=files) if "paths" in guard else act


def _in_a_line(act: Words, guard: dict) -> Words:
    if "matching" not in guard:
        return act
    return Words("{act} in a line that matches `{found}`", act=act, found=guard["matching"])


def _on_branches(act: Words, patterns: list[str]) -> Words:
    wanted = [one for one in patterns if one != "*" and not one.startswith("!")]
    branches = Words("the branch {names}", names=_any_of(wanted)) if wanted else Words("any branch")
    if spared := [one[1:] for one in patterns if one.startswith("!")]:
        branches = Words("{files} (except {patterns})", files=branches, patterns=_any_of(spared))
    return Words("{act} while on {branches}", act=act, branches=branches)


def _excuses(guard: dict) -> list[Words]:
    excuses = []
    if found := guard.get("unless_matching"):
        in_file = Words("the file then holds a match for `{found}`", found=found)
        excuses.append(in_file if guard["on"] == "edit" else Words("the line matches `{found}`", found=found))
    if "unless_words" in guard:
        words = _any_of(guard["unless_words"])
        excuses.append(Words("the command has {words}", words=words))
    if "unless_ran" in guard:
        ran = _any_of(guard["unless_ran"])
        since_edit = Words("{ran} has run without failing since the last edit", ran=ran)
        excuses.append(Words("{ran} has run without failing since", ran=ran) if "after" in guard else since_edit)
    if "unless_read" in guard:
        excuses.append(Words("it has read {files} in this session", files=_files(guard["unless_read"])))
    if "unless_edited" in guard:
        files = _files(guard["unless_edited"])
        excuses.append(Words("{files} was edited too", files=files))
    return excuses


def in_plain_words(guard: dict) -> Words:
    act = _on_branches(_occasion(guard), guard["branches"]) if "branches" in guard else _occasion(guard)
    if excuses := _excuses(guard):
        listed = Words.listed(excuses, Words(", or "))
        act = Words("{act}, unless {excuses}", act=act, excuses=listed)
    sentences = [Words("The agent must not {act}.", act=act)]
    if "instead" in guard:
        sentences.append(Words("It can run {commands} instead.", commands=_any_of(guard["instead"])))
    return Words.joined(sentences)


def in_brief(guard: dict) -> Words:
    """One short sentence. What it leaves out of a long guard, `in_plain_words` has."""
    if len((whole := in_plain_words(guard)).en) <= BRIEF_CHARACTERS:
        return whole
    return in_plain_words({name: _in_brief(value) for name, value in guard.items() if name != "instead"})


def _in_brief(value: object) -> object:
    if isinstance(value, str):
        return value if len(value) <= BRIEF_PATTERN else f"{value[: BRIEF_PATTERN - 1]}{_MORE}"
    if not isinstance(value, list):
        return value
    first, *others = [one for one in value if not one.startswith("!")] or ["*"]
    return [_in_brief(first), _MORE] if others else [_in_brief(first)]


def _way_on(rule: str, guard: dict, level: str) -> Words:
    if guard["on"] == "finish":
        return Words("Do that now, or tell the user why it does not apply.")
    if level in ("ask", "block"):
        return Words(
            'This call did not run. Do not work around the rule: only the user can lift it, by typing "allow {rule}".',
            rule=rule,
        )
    return Words("This call did not run. Follow the rule, or if it does not apply here, make the same call again.")


def briefing_entry(
    rule: str,
    text: str,
    guard: dict,
    level: str,
    language: str = "en",
    *,
    key: str = "",
    absent_in: Sequence[str] = (),
    wrappers: Sequence[str] = (),
    shared: bool = False,
) -> dict:
    """What a hook needs of one guard. The refusal is worded here, so that the hook loads none of this."""
    heading = Words("The user's rule {rule}: {text}", rule=rule, text=text)
    if shared:
        heading = Words("The project's rule {rule}, from .smlearn.toml: {text}", rule=rule, text=text)
    # No hook hears of a file that an editor attached, or that an instruction file imports.
    unseen = [Words("If you have read it already, show it once more with `cat`.")] * ("unless_read" in guard)
    lines = (heading, Words.joined([in_plain_words(guard), *unseen]), _way_on(rule, guard, level))
    refusal = f"{REFUSAL_MARK} " + "\n".join(line.in_language(language) for line in lines)
    entry: dict = {
        "key": key or guard_key(rule, guard),
        "rule": rule,
        "level": level,
        "guard": guard,
        "refusal": refusal,
    }
    if level == "ask":
        question = Words("This goes against {rule}, “{text}” Let it run?", rule=rule, text=text)
        entry["question"] = f"{REFUSAL_MARK} {question.in_language(language)}"
    return entry | {name: list(items) for name, items in (("absent_in", absent_in), ("wrappers", wrappers)) if items}
