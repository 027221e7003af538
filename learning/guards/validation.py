"""A guard as a judge or a person wrote it, checked and put in the one form that the evaluator reads."""

import json
from difflib import get_close_matches
from hashlib import sha256

from learning.guards.commands import unwrapped
from learning.guards.expressions import line_found
from learning.guards.paths import path_matches
from smlearn_base.errors import Refused

MOST_GUARDS_A_RULE = 3
MOST_ITEMS = 30
MOST_ITEM_CHARACTERS = 200
MOST_EXPRESSION_CHARACTERS = 500
MOMENTS = ("command", "edit", "finish")
# Each field, with the values of `on` for which it has a meaning.
FIELDS = {
    "commands": ("command",),
    "paths": MOMENTS,
    "existing": MOMENTS,
    "matching": ("command", "edit"),
    "unless_words": ("command",),
    "unless_ran": MOMENTS,
    "unless_edited": MOMENTS,
    "instead": MOMENTS,
}
_COMMAND_LISTS = ("commands", "unless_ran", "instead")
_UNLIKE_TEXTS = ("ls", "Q = 7", "# (x);")
_UNLIKE_PATHS = ("q", "src/Zz.py", "docs/a/b.md")


def valid_guards(given: object) -> list[dict]:
    """One guard, or a list of them."""
    guards = list(
        {json.dumps(one): one for one in map(valid_guard, given if isinstance(given, list) else [given])}.values()
    )
    if len(guards) > MOST_GUARDS_A_RULE:
        raise Refused(
            f"A rule has at most {MOST_GUARDS_A_RULE} guards.", f"一条规则最多有 {MOST_GUARDS_A_RULE} 个守卫。"
        )
    return guards


def valid_guard(given: object) -> dict:
    """Empty fields are left out, so that equal guards are equal objects."""
    if not isinstance(given, dict):
        raise Refused(
            'A guard is a JSON object, such as {"on": "command", …}.', '守卫应是 JSON 对象，如 {"on": "command", …}。'
        )
    for name in given.keys() - {"on", *FIELDS}:
        near = get_close_matches(str(name), FIELDS, n=1) or ["on", *FIELDS]
        raise Refused(
            f"A guard has no field {str(name)[:40]!r}. Use: {', '.join(near)}.",
            f"守卫没有字段 {str(name)[:40]!r}。可用：{'、'.join(near)}。",
        )
    if (on := str(given.get("on")).strip().lower()) not in MOMENTS:
        raise Refused("`on` must be command, edit or finish.", "`on` 只能是 command、edit 或 finish。")
    guard: dict[str, object] = {"on": on}
    for name, moments in FIELDS.items():
        if given.get(name) in (None, "", [], False):
            continue
        if on not in moments:
            raise Refused(f"`{name}` has no meaning in a guard on {on}.", f"`{name}` 不适用于 {on} 守卫。")
        guard[name] = _valid_field(name, given[name])
    if "commands" not in guard and "unless_words" in guard:
        raise Refused("`unless_words` needs `commands`.", "`unless_words` 需要与 `commands` 同用。")
    _refuse_if_boundless(guard)
    return guard


def guard_key(rule: str, guard: dict) -> str:
    return sha256(json.dumps([rule, guard], sort_keys=True).encode()).hexdigest()[:12]


def _valid_field(name: str, value: object) -> object:
    if name == "existing":
        if value is not True:
            raise Refused("`existing` must be true or false.", "`existing` 只能是 true 或 false。")
        return value
    if name == "matching":
        return _valid_expression(value)
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and item.strip() for item in items):
        raise Refused(f"`{name}` must be a list of texts, none empty.", f"`{name}` 应是文本列表，且不能有空项。")
    items = list(dict.fromkeys(" ".join(item.split()) for item in items))
    if len(items) > MOST_ITEMS or any(len(item) > MOST_ITEM_CHARACTERS or not item.isprintable() for item in items):
        raise Refused(
            f"`{name}` takes at most {MOST_ITEMS} items of {MOST_ITEM_CHARACTERS} printable characters.",
            f"`{name}` 最多 {MOST_ITEMS} 项，每项最多 {MOST_ITEM_CHARACTERS} 个可见字符。",
        )
    for item in items if name in _COMMAND_LISTS else ():
        words = item.split()
        if set(item) & set("&|;<>`$()'\"") or item[0] == "-" or set(words[0]) & set("*=") or unwrapped(words) != words:
            raise Refused(
                f"`{name}` lists {item!r}. Give one program with its leading words, such as `gh pr create`, without"
                " quotes, operators, variables, or `sudo` and the like in front. `matching` can look for those.",
                f"`{name}` 中的 {item!r} 无效。请只写程序名及其开头的词（如 `gh pr create`），"
                "不要带引号、运算符、变量或 `sudo` 之类的前缀；这些可用 `matching` 查找。",
            )
    return items


def _valid_expression(value: object) -> str:
    if not isinstance(value, str) or len(value) > MOST_EXPRESSION_CHARACTERS or "\0" in value:
        raise Refused(
            f"`matching` must be one regular expression of at most {MOST_EXPRESSION_CHARACTERS} characters.",
            f"`matching` 应是一个正则表达式，最多 {MOST_EXPRESSION_CHARACTERS} 个字符。",
        )
    try:
        line_found(value, "")
    except ValueError as error:
        raise Refused(
            f"`matching` is not a valid regular expression ({error}). The syntax is RE2's, which has no"
            " lookahead, lookbehind or backreference.",
            f"`matching` 不是有效的正则表达式（{error}）。语法为 RE2，不支持前后查找和反向引用。",
        ) from error
    return value


def _refuse_if_boundless(guard: dict) -> None:
    if "matching" in guard and all(line_found(guard["matching"], text) is not None for text in _UNLIKE_TEXTS):
        raise Refused("`matching` matches everything.", "`matching` 会匹配一切内容。")
    some_files = "paths" in guard and not all(path_matches(guard["paths"], path) for path in _UNLIKE_PATHS)
    if guard["on"] == "command" and not guard.keys() & {"commands", "matching"}:
        raise Refused(
            "This guard matches every command. Give `commands` or `matching`.",
            "该守卫会匹配每一条命令。请给出 `commands` 或 `matching`。",
        )
    if guard["on"] == "edit" and not some_files and not guard.keys() & {"matching", "unless_ran", "unless_edited"}:
        raise Refused(
            "This guard matches every edit. Give narrower `paths`, or `matching`.",
            "该守卫会匹配每一次编辑。请缩小 `paths`，或给出 `matching`。",
        )
    if guard["on"] == "finish" and not guard.keys() & {"unless_ran", "unless_edited"}:
        raise Refused(
            "This guard matches every turn's end, and nothing would satisfy it. Give `unless_ran` or `unless_edited`.",
            "该守卫会匹配每次回合结束，且无法满足。请给出 `unless_ran` 或 `unless_edited`。",
        )
