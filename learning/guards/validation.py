"""A guard as a judge or a person wrote it, checked and put in the one form that the evaluator reads."""

import json

from learning.guards.code_patterns import LANGUAGES, fits, fixed_parts
from learning.guards.commands import unwrapped
from learning.guards.expressions import line_found
from learning.guards.fields import FIELDS, MOMENTS
from learning.guards.paths import alternatives, path_matches
from smlearn_base.errors import Refused
from smlearn_base.words import Words

MOST_GUARDS_A_RULE = 3
MOST_ITEMS = 30
MOST_ITEM_CHARACTERS = 200
MOST_EXPRESSION_CHARACTERS = 500
_UNLIKE_TEXTS = ("ls", "Q = 7", "# (x);")
_UNLIKE_PATHS = ("q", "src/Zz.py", "docs/a/b.md")


def valid_guards(given: object) -> list[dict]:
    """One guard, or a list of them."""
    guards = list(
        {json.dumps(one): one for one in map(valid_guard, given if isinstance(given, list) else [given])}.values()
    )
    if len(guards) > MOST_GUARDS_A_RULE:
        raise Refused("A rule has at most {most_guards_a_rule} guards.", most_guards_a_rule=MOST_GUARDS_A_RULE)
    return guards


def valid_guard(given: object) -> dict:
    """Empty fields are left out, so that equal guards are equal objects."""
    if not isinstance(given, dict):
        raise Refused('A guard is a JSON object, such as {{"on": "command", …}}.')
    for name in given.keys() - {"on", *FIELDS}:
        from difflib import get_close_matches

        near = get_close_matches(str(name), FIELDS, n=1) or ["on", *FIELDS]
        raise Refused("A guard has no field {name!r}. Use: {fields}.", name=str(name)[:40], fields=Words.listed(near))
    if (on := str(given.get("on")).strip().lower()) not in MOMENTS:
        raise Refused("`on` must be command, edit or finish.")
    guard: dict[str, object] = {"on": on}
    for name, field in FIELDS.items():
        if given.get(name) in (None, "", [], False):
            continue
        if on not in field.moments:
            raise Refused("`{name}` has no meaning in a guard on {on}.", name=name, on=on)
        if field.needs and not given.get(field.needs):
            raise Refused("`{name}` needs `{other}`.", name=name, other=field.needs)
        guard[name] = _valid_field(name, given[name])
    if "code" in guard:
        _require_language(guard)
    _refuse_if_boundless(guard)
    return guard


def guard_key(rule: str, guard: dict) -> str:
    from hashlib import sha256

    return sha256(json.dumps([rule, guard], sort_keys=True).encode()).hexdigest()[:12]


def _valid_field(name: str, value: object) -> object:
    holds = FIELDS[name].holds
    if holds == "flag":
        if value is not True:
            raise Refused("`{name}` must be true or false.", name=name)
        return value
    if holds == "expression":
        return _valid_expression(name, value)
    if holds == "code":
        return _valid_code(value)
    items = valid_items(name, value)
    if holds == "commands":
        _require_commands(name, items)
    return items


def valid_items(name: str, value: object) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and item.strip() for item in items):
        raise Refused("`{name}` must be a list of texts, none empty.", name=name)
    items = list(dict.fromkeys(" ".join(item.split()) for item in items))
    if len(items) > MOST_ITEMS or any(len(item) > MOST_ITEM_CHARACTERS or not item.isprintable() for item in items):
        raise Refused(
            "`{name}` takes at most {most_items} items of {most_item_characters} printable characters.",
            name=name,
            most_items=MOST_ITEMS,
            most_item_characters=MOST_ITEM_CHARACTERS,
        )
    return items


def _require_commands(name: str, items: list[str]) -> None:
    for item in items:
        words = item.split()
        if set(item) & set("&|;<>`$()'\"") or item[0] == "-" or set(words[0]) & set("*=") or unwrapped(words) != words:
            raise Refused(
                "`{name}` lists {item!r}. Give one program with its leading words, such as `gh pr create`, "
                "without quotes, operators, variables, or `sudo` and the like in front. `matching` can look for "
                "those.",
                name=name,
                item=item,
            )


def _valid_expression(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MOST_EXPRESSION_CHARACTERS or "\0" in value:
        raise Refused(
            "`{name}` must be one regular expression of at most {most_expression_characters} characters.",
            name=name,
            most_expression_characters=MOST_EXPRESSION_CHARACTERS,
        )
    try:
        line_found(value, "")
    except ValueError as error:
        raise Refused(
            "`{name}` is not a valid regular expression ({error}). The syntax is RE2's, which has no "
            "lookahead, lookbehind or backreference.",
            name=name,
            error=error,
        ) from error
    return value


def _valid_code(value: object) -> str:
    if (
        not isinstance(value, str)
        or len(value) > MOST_EXPRESSION_CHARACTERS
        or not "".join(value.split()).isprintable()
    ):
        raise Refused("`code` must be one pattern of at most {most} characters.", most=MOST_EXPRESSION_CHARACTERS)
    if not fixed_parts(value):
        raise Refused("`{name}` matches everything.", name="code")
    return value.strip()


def _require_language(guard: dict) -> None:
    """A pattern that none of its files could hold would pass for a guard that is always kept."""
    names = [one.rpartition("/")[2] for path in guard["paths"] if path[0] != "!" for one in alternatives(path)]
    endings = {name.rpartition(".")[2].lower() if "." in name[1:] else "" for name in names}
    languages = {LANGUAGES[ending] for ending in LANGUAGES if endings & {ending, "", "*"}}
    if not languages:
        raise Refused("`code` cannot read such files. Use `matching` for them.")
    if not any(fits(guard["code"], language) for language in sorted(languages)):
        raise Refused("`code` must be one whole expression or statement, such as `console.log($$$)`.")


def _refuse_if_boundless(guard: dict) -> None:
    for name in guard.keys() & {"matching", "unless_matching"}:
        if all(line_found(guard[name], text) is not None for text in _UNLIKE_TEXTS):
            raise Refused("`{name}` matches everything.", name=name)
    some_files = "paths" in guard and not all(path_matches(guard["paths"], path) for path in _UNLIKE_PATHS)
    if guard["on"] == "command" and not guard.keys() & {"commands", "matching"}:
        raise Refused("This guard matches every command. Give `commands` or `matching`.")
    if guard["on"] == "edit" and not some_files and guard.keys() <= {"on", "paths", "existing", "instead"}:
        raise Refused("This guard matches every edit. Give narrower `paths`, or `matching`.")
    if guard["on"] == "finish" and not guard.keys() & {"unless_ran", "unless_edited", "unless_read"}:
        raise Refused(
            "This guard matches every turn's end, and nothing would satisfy it. Give `unless_ran` or `unless_edited`."
        )
