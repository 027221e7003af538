"""A workspace's own profile: .learning/profile.toml, laid over a shipped one."""

import tomllib
from pathlib import Path

from learning.models import ReadMark, Workspace
from learning.models.prepared import prepared
from learning.profiles import load_profile
from learning.services.files.takeover_trust import came_with_clone
from learning.services.storing.transactions import EDITOR, history_add, locked
from learning.workspace.safe_files import inside, read_text, stamp
from smlearn_base.errors import Refused
from smlearn_base.words import Words

PROFILE = ".learning/profile.toml"
MOST_PROFILE_BYTES = 2**20


def profile_checked(file: Path, default: str) -> tuple[str, str]:
    """The name of the shipped profile that a file extends, and the file's text."""
    text = read_text(file, most=MOST_PROFILE_BYTES)
    try:
        own = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refused("{name} is not valid TOML: {error}", name=file.name, error=error) from error
    name = str(own.get("extends", default))
    load_profile(name, text)
    return name, text


def profile_read(workspace: Workspace) -> list[Words]:
    """Apply the file when it has changed. A broken or untrusted one leaves the profile as it was."""
    now = stamp(Path(workspace.root, PROFILE))
    mark = next(iter(prepared(lambda its: its.read_marks.filter(path=PROFILE), workspace)), None)
    if now == (mark.fingerprint if mark else ""):
        return []
    name, text = profile_checked(inside(workspace.root, PROFILE), workspace.profile_name)
    warnings = []
    if text != workspace.profile_changes and came_with_clone(workspace, PROFILE):
        warnings.append(
            Words(
                "{profile} is tracked by git and is not used; read it, then run `smlearn init --profile {profile}`",
                profile=PROFILE,
            )
        )
    else:
        profile_apply(workspace, name, text, actor=EDITOR)
    ReadMark.objects.update_or_create(workspace=workspace, path=PROFILE, defaults={"fingerprint": now})
    return warnings


def profile_apply(workspace: Workspace, name: str, changes: str, *, actor: str) -> None:
    if (name, changes) == (workspace.profile_name, workspace.profile_changes):
        return
    load_profile(name, changes)
    with locked(workspace):
        before = {"profile": workspace.profile_name, "changes": workspace.profile_changes}
        workspace.profile_name, workspace.profile_changes = name, changes
        workspace.save(update_fields=["profile_name", "profile_changes"])
        reason = Words("The workspace's profile changed.")
        after = {"profile": name, "changes": changes}
        history_add(workspace, "profile-changed", actor=actor, reason=reason, before=before, after=after)
