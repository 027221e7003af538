"""Registering a folder, and finding its workspace again after it was moved or copied."""

import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from learning.models import Workspace
from learning.models.workspaces import new_uid
from learning.profiles import SHIPPED, load_profile
from learning.selectors.layout import layout_of
from learning.selectors.norms import unreadable_norms
from learning.services.files.profile import PROFILE, profile_apply, profile_checked
from learning.services.files.projection import ignore_in_git, marker_write
from learning.services.files.takeover_folder import PENDING
from learning.services.files.takeover_trust import TRUSTED
from learning.services.files.workspace_files import back_up
from learning.services.running.intake import workspace_read
from learning.services.storing.transactions import LEARNER, history_add, locked
from learning.workspace import marker
from learning.workspace.git_files import first_commit, is_tracked
from learning.workspace.norm_files import is_harness
from learning.workspace.safe_files import inside, remove_temporaries, write_atomic
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words

_FOLDER_ID = "folder_id"  # an option that tells the registered folder from a new one at its path


_REPOSITORY = "repository"  # and one that knows a new clone for the same project
_RELINKED = Words(
    "This folder had lost its .learning/. It is linked to its rules again; `smlearn connect AGENT` brings the "
    "hooks back."
)
_HAD_A_PREDECESSOR = Words(
    "Another workspace once lay at this path. If this is the same project, `smlearn init --relink` brings its "
    "rules back."
)


@dataclass(frozen=True)
class Registered:
    workspace: Workspace
    notes: list[Words]


def workspace_register(
    folder: Path | str, *, profile_name: str | None = None, trust: bool = False, relink: bool = False
) -> Registered:
    """Take over what the folder holds. `profile_name` is a shipped profile or a TOML file. Repeating it is harmless."""
    root = _root_for(folder)
    _refuse_team_folder(root)
    notes: list[Words] = []
    with _registry_lock():
        workspace = _predecessor(root) if relink else _known(root, notes) or _emptied(root)
        if relink and not workspace:
            raise Refused("no earlier workspace lay at {root}", root=root)
        if workspace and marker.read_marker(root).get("id") != workspace.uid:
            notes.append(_RELINKED)
        elif not workspace and _predecessor(root):
            notes.append(_HAD_A_PREDECESSOR)
        name, changes = _chosen_profile(profile_name, workspace.profile_name if workspace else _likely_profile(root))
        inside(root, ".learning").mkdir(exist_ok=True)
        ignore_in_git(root, ".learning")
        workspace = workspace or _created(root, name)
        _link(workspace)
    if changes is not None:
        back_up(workspace, PROFILE)
        write_atomic(inside(root, PROFILE), changes)
    profile_apply(workspace, name, workspace.profile_changes if changes is None else changes, actor="person")
    if trust:
        _trust(workspace)
    notes += workspace_read(workspace)
    return Registered(workspace, list(dict.fromkeys([*notes, *_remarks(workspace, Path(folder))])))


def workspace_find(folder: Path | str, *, mend: bool = False) -> Workspace:
    """The workspace around a folder. With `mend`, also one whose .learning/ was deleted, which gets its id back."""
    found = marker.find_root(str(folder)) if Path(folder).is_dir() else None
    if found:
        uid = marker.read_marker(found).get("id", "")
        usual = Workspace.objects.filter(uid=uid, root=found, paused=False).first()
        if usual and marker.is_registered(data_home(), uid):
            return usual
        _refuse_team_folder(Path(found))
    with _registry_lock():
        workspace = _known(Path(found), []) if found else None
        if not workspace and mend:
            workspace = _emptied(Path(found or os.path.realpath(folder)))
        if workspace:
            _link(workspace)
            return workspace
    where = found or folder
    if not found and (earlier := _predecessor(Path(os.path.realpath(folder)))):
        raise Refused(
            "{where} has lost its .learning/; `smlearn init` there brings back its {count} rules",
            where=where,
            count=earlier.rules.count(),
        )
    raise Refused("{where} is not a registered workspace; run `smlearn init` there", where=where)


def project_around(folder: Path | str) -> Path | None:
    """The workspace or git repository that a new folder lies in, which is more likely what the person means."""
    root = _root_for(folder)
    if (root / marker.MARKER).exists() or (root / ".git").exists():
        return None
    above = (one for one in root.parents if (one / marker.MARKER).exists() or (one / ".git").exists())
    return next((one for one in above if one != Path.home().resolve()), None)


def _refuse_team_folder(root: Path) -> None:
    if (root / ".learning/team.json").exists():
        raise Refused(
            "this folder learns on a team's server; use its pages or the chat phrases, or `smlearn sync --unlink`"
        )


def _registry_lock() -> FileLock:
    data_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(data_home() / "registry.lock")


def _root_for(folder: Path | str) -> Path:
    real = os.path.realpath(folder)
    if not Path(real).is_dir():
        raise Refused("there is no folder {folder}", folder=folder)
    main = Path(marker.in_main_checkout(real))
    return main if main.is_dir() else Path(real)


def _known(root: Path, notes: list[Words]) -> Workspace | None:
    """The workspace that the folder's id names: relinked if it moved here, or a new one if this is a copy."""
    workspace = Workspace.objects.filter(uid=marker.read_marker(root).get("id", ""), scratch=False).first()
    if not workspace or not workspace.root or workspace.root == str(root):
        return workspace if workspace and workspace.root else None
    former = workspace.root
    if marker.read_marker(former).get("id") == workspace.uid and not root.samefile(former):
        notes.append(Words("This is a copy of {former}, so it gets an id of its own.", former=former))
        return _created(root, workspace.profile_name)
    moved = Words("The workspace moved here from {former}.", former=former)
    notes.append(moved)
    with locked(workspace):
        workspace.root = str(root)
        workspace.name = root.name if workspace.name == Path(former).name else workspace.name
        workspace.save(update_fields=["root", "name"])
        history_add(workspace, "moved", actor=LEARNER, reason=moved, before={"root": former}, after={"root": str(root)})
    return workspace


def _emptied(root: Path) -> Workspace | None:
    """The workspace of this very folder, when its id is gone, as after `git clean -x` or a crash in `init`."""
    if not root.is_dir():
        return None
    earlier, repository = _predecessor(root), first_commit(root)
    if earlier and repository:  # cloned again
        return earlier if earlier.options.get(_REPOSITORY, repository) == repository else None
    return earlier if earlier and earlier.options.get(_FOLDER_ID) == _folder_id(root) else None


def _predecessor(root: Path) -> Workspace | None:
    """The latest workspace that lay at this path, and whose id the folder no longer has."""
    here = Workspace.objects.filter(root=str(root), scratch=False)
    return here.exclude(uid=marker.read_marker(root).get("id", "")).order_by("pk").last()


def _folder_id(root: Path) -> str:
    return f"inode {root.stat().st_ino}"


def _created(root: Path, profile_name: str) -> Workspace:
    """After the database is lost a folder keeps its id, unless the id came with a clone."""
    uid = marker.read_marker(root).get("id", "")
    if not uid or Workspace.objects.filter(uid=uid).exists() or is_tracked(root, marker.MARKER):
        uid = new_uid()
    options = {PENDING: True, _FOLDER_ID: _folder_id(root)}
    name = root.name or str(root)
    workspace = Workspace.objects.create(uid=uid, name=name, root=str(root), profile_name=profile_name, options=options)
    history_add(workspace, "registered", actor="person", reason=Words("Registered {root}.", root=root))
    return workspace


def _link(workspace: Workspace) -> None:
    remove_temporaries(inside(workspace.root, marker.MARKER))
    marker_write(workspace)
    marker.register(data_home(), workspace.uid, workspace.root)
    with locked(workspace):
        workspace.paused = False
        workspace.options[_FOLDER_ID] = _folder_id(Path(workspace.root))
        workspace.options |= {_REPOSITORY: commit} if (commit := first_commit(Path(workspace.root))) else {}
        workspace.save(update_fields=["paused", "options"])


def _trust(workspace: Workspace) -> None:
    with locked(workspace):
        workspace.options[TRUSTED] = True
        workspace.save(update_fields=["options"])
        workspace.read_marks.filter(path=PROFILE).delete()
        reason = Words("Files that git tracks are the person's own.")
        history_add(workspace, "trusted", actor="person", reason=reason)


def _likely_profile(root: Path) -> str:
    earlier = marker.read_marker(root).get("profile", "")
    if earlier in SHIPPED and not is_tracked(root, marker.MARKER):
        return earlier
    return "investor" if is_harness(root) else "coding"


def _chosen_profile(choice: str | None, default: str) -> tuple[str, str | None]:
    """The shipped profile, and the text to lay over it if a file was named."""
    if choice and choice.casefold() not in SHIPPED and Path(choice).expanduser().is_file():
        return profile_checked(Path(choice).expanduser(), default)
    name = (choice or default).casefold()
    load_profile(name)
    return name, None


def _remarks(workspace: Workspace, folder: Path) -> list[Words]:
    remarks = unreadable_norms(workspace)
    if workspace.root != os.path.realpath(folder):
        root = workspace.root
        remarks.append(Words("This git worktree shares the workspace in {root}.", root=root))
    layout = layout_of(workspace)
    if workspace.profile.layout == "harness" and not layout.may_write_coverage:
        command = f'smlearn config set coverage_root "{layout.coverage}"'
        remarks.append(
            Words(
                "The coverage root is read but not written, so rules for one target go under .learning/targets/, "
                "which the pack does not load. To allow writing there: {command}",
                command=command,
            )
        )
    return remarks
