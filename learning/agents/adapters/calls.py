"""What agents say of a call's end. Hooks and transcript readers share this, so that they agree."""

from learning.guards.actions import Action


def is_patch_command(action: Action) -> bool:
    """A command that is a patch and nothing else."""
    before, _, rest = action.text.partition("*** Begin Patch")
    is_alone = before.count("\n") == 1 and len(rest.rpartition("*** End Patch")[2].split()) <= 1
    return action.kind == "command" and before.lstrip().startswith("apply_patch <<") and "&" not in before and is_alone


def outcome_of_status(status: object) -> str:
    return "unknown" if not isinstance(status, int) else "failed" if status else "ok"


def task_ends_in(text: str) -> list[tuple[str, str]]:
    """The id and the outcome of each background task whose end a notice reports."""
    ends = []
    for notice in text.split("<task-notification>")[1:] if text.lstrip().startswith("<task-notification>") else ():
        task, status = (notice.partition(f"<{tag}>")[2].partition("<")[0] for tag in ("task-id", "status"))
        code = notice.partition("</summary>")[0].rpartition("exit code ")[2].rstrip(")")
        if status in ("completed", "failed"):
            ends.append((task, "failed" if status == "failed" or (code.isdecimal() and int(code)) else "ok"))
    return ends


def text_of(result: object, depth: int = 0) -> str:
    """All the text of a tool's result, whatever its shape."""
    if isinstance(result, dict | list) and depth < 3:
        return "\n".join(text_of(part, depth + 1) for part in (result.values() if isinstance(result, dict) else result))
    return result if isinstance(result, str) else ""
