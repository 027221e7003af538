"""Whether a step is an occasion for a guard, and a breach of it. Hooks and replays both ask here.

A guard is the validated JSON object. Its `facts` are the little that it must know of one checkout so far, so that the
2,000th call costs what the first did:

    touched       a file of `paths` was edited
    near          a file of `within`, its instruction's scope, was edited
    accompanied   a file of `unless_edited` was edited
    called        a command of `after` ran
    read          a file of `unless_read` was read, in any checkout
    ran, ran_at   the outcome and the time of the latest command of `unless_ran`, if no edit has followed it
    task          while that runs in the background: its id, and what its success and its failure will mean
"""

from learning.guards.actions import EDIT_CHARACTERS, Action
from learning.guards.commands import has_word, is_listed, is_listed_behind_runner, is_spelled_as
from learning.guards.expressions import line_found, lines_found
from learning.guards.paths import path_matches
from learning.guards.steps import Step

KEPT, BREACH = "kept", "breach"
UNSEEN = "unseen"  # kept, if the check passed; but its status did not show
Facts = dict


def verdict_on(step: Step, guard: dict, facts: Facts, *, own_file: bool = False) -> str:
    """KEPT, UNSEEN, BREACH, or "" for no occasion. `own_file` says that this session created the file of an edit."""
    if step.kind == "edit":
        if guard["on"] != "edit" or not concerns(step.path, guard, own_file=own_file):
            return ""
    elif not _applies(step, guard, facts):
        return ""
    elif step.kind != guard["on"] or ("commands" in guard and not _is_forbidden(step, guard)):
        keeps = step.command and "instead" in guard and is_listed_behind_runner(step.command.words, guard["instead"])
        return KEPT if keeps else ""
    if facts.get("accompanied") or facts.get("read") or not offending_lines(guard, step.action):
        return KEPT
    if "unless_matching" in guard:
        left = _left_by(step.action)
        if line_found(guard["unless_matching"], step.action.text if left is None else left) is not None:
            return KEPT
        if left is None:
            return ""  # the rest of the file may hold it
    if step.command and any(has_word(step.command.words, word) for word in guard.get("unless_words", ())):
        return KEPT
    return {"ok": KEPT, "unknown": UNSEEN}.get(_checked(step, guard, facts), BREACH)


def reads_text(guard: dict) -> bool:
    return guard["on"] == "edit" and bool(guard.keys() & {"matching", "code", "unless_matching"})


def offending_lines(guard: dict, action: Action) -> list[str]:
    """Those that `matching` or `code` finds. One empty line stands for all, where the guard has neither."""
    lines = lines_found(guard["matching"], action.text) if "matching" in guard else [""]
    if lines and "code" in guard:
        from learning.guards.code_patterns import lines_holding

        return lines_holding(guard["code"], action.path, action.text, action.whole)
    return lines


def _left_by(action: Action) -> str | None:
    """The command line, or the file as an edit leaves it. A transcript shows that only of a short new file."""
    if action.kind != "edit":
        return action.text
    is_cut = len(action.text) in (0, 2_000, EDIT_CHARACTERS)  # release 0.2.0 stored 2,000 characters
    if action.whole is None and action.created and not is_cut:
        return None if "…" in action.text else action.text
    return action.whole


def note(step: Step, guard: dict, facts: Facts, *, own_file: bool = False) -> None:
    """Adds a step that has happened to the facts."""
    action = step.action
    if step.kind == "edit":
        if "unless_edited" in guard and path_matches(guard["unless_edited"], step.path):
            facts["accompanied"] = True
        if "within" in guard and path_matches(guard["within"], step.path):
            facts["near"] = True
        if (guard["on"] != "edit" or "unless_ran" in guard) and concerns(step.path, guard, own_file=own_file):
            facts["touched"] = True
            # The working tree shows an edit late, and the check may have followed it, or have made it itself.
            if "after" not in guard and not (action.found and action.at <= facts.get("ran_at", 0)):
                _forget_check(facts)
    elif step.command and "after" in guard and is_listed(step.command.words, guard["after"]):
        if _outcome(step, action.outcome) != "failed":
            facts["called"] = True
            _forget_check(facts)
    elif step.command and is_listed_behind_runner(step.command.words, guard.get("unless_ran", [])):
        facts.update(ran=_outcome(step, action.outcome), ran_at=action.at)
        facts.pop("task", None)
        if action.task:
            facts["task"] = [action.task, _outcome(step, "ok"), _outcome(step, "failed")]


def _forget_check(facts: Facts) -> None:
    for name in ("ran", "ran_at", "task"):
        facts.pop(name, None)


def note_turn_end(guard: dict, facts: Facts) -> None:
    for name in ("touched", "near", "accompanied", "called") if guard["on"] == "finish" else ():
        facts.pop(name, None)


def concerns(path: str, guard: dict, *, own_file: bool = False) -> bool:
    if own_file and guard.get("existing"):
        return False
    return all(path_matches(guard[name], path) for name in ("paths", "within") if name in guard)


def _applies(step: Step, guard: dict, facts: Facts) -> bool:
    if "after" in guard and not facts.get("called"):
        return False
    if step.action.kind == "tool" and "commands" not in guard:
        return False
    if "paths" in guard and guard["on"] != "edit":
        return bool(facts.get("touched"))
    if "within" not in guard or facts.get("near"):
        return True
    return step.kind == "command" and path_matches(guard["within"], f"{step.path}/_".lstrip("/"))


def _is_forbidden(step: Step, guard: dict) -> bool:
    if not (step.command and is_listed(words := step.command.words, guard["commands"])):
        return False
    programs = [command.split()[0] for command in guard["commands"]]
    return words[0] in programs or not is_spelled_as(words, guard.get("instead", []))


def _checked(step: Step, guard: dict, facts: Facts) -> str:
    """The outcome of the latest check, which may stand earlier in the same line, joined by &&."""
    for command, surely in reversed(step.command.after) if step.command and "unless_ran" in guard else ():
        earlier = step.earlier.get(command)
        is_fresh = earlier and earlier.checkout == step.checkout and earlier.number > facts.get("edited_by", 0)
        if is_fresh and is_listed_behind_runner(command.words, guard["unless_ran"]):
            return "ok" if surely else "failed" if step.action.shows_failure else "unknown"
    return facts.get("ran", "")


def _outcome(step: Step, of_line: str) -> str:
    """A check has passed only if it was seen to pass."""
    if step.command and step.command.shows and of_line == "ok":
        return "ok"
    failed = step.action.shows_failure or (step.command and step.command.decides and of_line == "failed")
    return "failed" if failed else "unknown"
