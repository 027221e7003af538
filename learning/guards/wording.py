"""A guard in plain words, and what the agent is told when it is refused."""

from learning.guards.actions import REFUSAL_MARK
from learning.guards.validation import guard_key
from smlearn_base.words import Words

LEVEL_NAMES = {
    "off": Words("off", "关闭"),
    "observe": Words("observe", "观察"),
    "remind": Words("remind", "提醒"),
    "block": Words("block", "拦截"),
}
LEVEL_EFFECTS = {
    "off": Words("Nothing is checked.", "不做任何检查。"),
    "observe": Words("Breaches are counted, and nothing is refused.", "只统计违反次数，不拒绝任何操作。"),
    "remind": Words(
        "A breach is refused once. The same call again goes through.", "违反时拒绝一次；再次发出同一调用即放行。"
    ),
    "block": Words(
        "A breach is refused each time, until you allow it for the session.", "每次违反都拒绝，直到你在该会话中放行。"
    ),
}


def _any_of(items: list[str]) -> Words:
    quoted = [f"`{item}`" for item in items]
    return Words(" or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]])), " 或 ".join(quoted))


def _files(patterns: list[str], *, existing: bool = False) -> Words:
    en, zh = ("an existing file", "已有文件") if existing else ("a file", "文件")
    if wanted := [one for one in patterns if one not in ("*", "**") and not one.startswith("!")]:
        place = "in" if all(one.endswith("/") for one in wanted) else "matching"
        en, zh = f"{en} {place} {_any_of(wanted).en}", f"匹配 {_any_of(wanted).zh} 的{zh}"
    if spared := [one[1:] for one in patterns if one.startswith("!")]:
        en, zh = f"{en} (except {_any_of(spared).en})", f"{zh}（{_any_of(spared).zh} 除外）"
    return Words(en, zh)


def _occasion(guard: dict) -> Words:
    files = _files(guard.get("paths", []), existing=guard.get("existing", False))
    if guard["on"] == "edit":
        if "matching" in guard:
            found = guard["matching"]
            return Words(f"add a line that matches `{found}` to {files.en}", f"向{files.zh}添加匹配 `{found}` 的行")
        return Words(f"edit {files.en}", f"编辑{files.zh}")
    if guard["on"] == "finish":
        en, zh = "end its turn", "结束回合"
    else:
        commands = _any_of(guard["commands"]) if "commands" in guard else Words("a command", "命令")
        en, zh = f"run {commands.en}", f"运行 {commands.zh}"
        if "matching" in guard:
            en, zh = f"{en} in a line that matches `{guard['matching']}`", f"{zh}（命令行匹配 `{guard['matching']}`）"
    return Words(f"{en} after editing {files.en}", f"在编辑{files.zh}后{zh}") if "paths" in guard else Words(en, zh)


def _excuses(guard: dict) -> list[Words]:
    excuses = []
    if "unless_words" in guard:
        words = _any_of(guard["unless_words"])
        excuses.append(Words(f"the command has {words.en}", f"命令带有 {words.zh}"))
    if "unless_ran" in guard:
        ran = _any_of(guard["unless_ran"])
        excuses.append(
            Words(f"{ran.en} has run without failing since the last edit", f"最后一次编辑后运行过 {ran.zh} 且未失败")
        )
    if "unless_edited" in guard:
        files = _files(guard["unless_edited"])
        excuses.append(Words(f"{files.en} was edited too", f"同时编辑了{files.zh}"))
    return excuses


def in_plain_words(guard: dict) -> Words:
    occasion = _occasion(guard)
    en, zh = f"The agent must not {occasion.en}", f"智能体不得{occasion.zh}"
    if excuses := _excuses(guard):
        en += ", unless " + ", or ".join(excuse.en for excuse in excuses)
        zh += "，除非" + "，或".join(excuse.zh for excuse in excuses)
    if "instead" in guard:
        instead = _any_of(guard["instead"])
        return Words(f"{en}. It can run {instead.en} instead.", f"{zh}。可改用 {instead.zh}。")
    return Words(f"{en}.", f"{zh}。")


def _way_on(rule: str, guard: dict, level: str) -> Words:
    if guard["on"] == "finish":
        return Words("Do that now, or tell the user why it does not apply.", "请现在补上，或向用户说明为何不适用。")
    if level == "block":
        return Words(
            f'This call did not run. Do not work around the rule: only the user can lift it, by typing "allow {rule}".',
            f"此调用未执行。不要绕过该规则：只有用户输入“放行 {rule}”才能解除。",
        )
    return Words(
        "This call did not run. Follow the rule, or if it does not apply here, make the same call again.",
        "此调用未执行。请遵守该规则；若此处确实不适用，再次发出同一调用即可。",
    )


def briefing_entry(rule: str, text: str, guard: dict, level: str, language: str = "en") -> dict:
    """What a hook needs of one guard. The refusal is worded here, so that the hook loads none of this."""
    heading = Words(f"The user's rule {rule}: {text}", f"用户的规则 {rule}：{text}")
    lines = (heading, in_plain_words(guard), _way_on(rule, guard, level))
    refusal = f"{REFUSAL_MARK} " + "\n".join(line.in_language(language) for line in lines)
    return {"key": guard_key(rule, guard), "rule": rule, "level": level, "guard": guard, "refusal": refusal}
