"""Writing a rule into the project's own instructions. From then on it is the person's own norm."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from learning.agents.adapters import USUAL
from learning.agents.checkout import checkout_top
from learning.agents.connected import agents_at_work
from learning.agents.user_files import Edit, apply_edits, edit_of
from learning.models import Rule, Workspace
from learning.models.undoing import on_undo
from learning.selectors.guards import Instruction
from learning.selectors.norms import PROMOTED_SKILLS, norm_line
from learning.services.changes import changing
from learning.services.deciding.lost_promotions import AWAITED
from learning.services.deciding.sharing import guard_file_edit, guard_file_write
from learning.services.storing import writes
from learning.services.storing.guards import guards_follow
from learning.services.storing.instructions import instructions_follow
from learning.services.storing.rewording import require_active
from learning.services.storing.transactions import history_add
from learning.services.storing.writes import Outcome
from learning.workspace.markdown import as_text
from learning.workspace.promotion import diff_of, promotion_edits
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused, Stale
from smlearn_base.home import data_home
from smlearn_base.words import Words


@dataclass(frozen=True)
class Promotion:
    rule: Rule
    workspace: Workspace
    paths: tuple[str, ...]
    skill: str
    edits: list[Edit]
    guard_edits: list[Edit]  # that of .smlearn.toml, if the rule has a guard that refuses

    @property
    def diff(self) -> str:
        return diff_of([*self.edits, *self.guard_edits])

    @property
    def digest(self) -> str:
        """Of all that the person was shown."""
        return digest_of([astuple(edit) for edit in (*self.edits, *self.guard_edits)])


def promotion_plan(rule: Rule, workspace: Workspace, *, paths: Sequence[str] = (), skill: str = "") -> Promotion:
    """Changes nothing."""
    require_active(rule)
    if not (workspace.has_files and workspace.profile.layout == "plain"):
        raise Refused("only a coding workspace on this machine has project files to write into")
    if rule.layer == "target":
        raise Refused("{code} is only about {place_name}", code=rule.code, place_name=rule.place_name)
    root = Path(workspace.root)
    agents = agents_at_work(root, data_home()) or [USUAL]
    edits, top = promotion_edits(root, rule.text, agents, paths=paths, skill=skill), checkout_top(workspace.root)
    scope = {"within": list(paths)} if paths else {}
    refusing = rule.guards.exclude(level__in=("off", "observe")).order_by("pk")
    guards = [(guard.level, guard.definition | scope) for guard in refusing]
    shared = [guard_file_edit(top, rule.text, guards)] if top and guards else []
    return Promotion(rule, workspace, tuple(paths), skill, edits, [edit for edit in shared if edit.changes])


def rule_promote(shown: Promotion, *, seen: str, actor: str) -> Outcome:
    """`seen` is the digest of the plan that the person agreed to. Nothing is committed."""
    rule, workspace = shown.rule, shown.workspace
    with changing(workspace):
        rule.refresh_from_db()
        plan = promotion_plan(rule, workspace, paths=shown.paths, skill=shown.skill)
        names = ", ".join(edit.name for edit in plan.edits)
        if plan.digest != seen:
            raise Stale("{names} or the rule has changed since the diff was shown, so nothing was written", names=names)
        reason = Words("You wrote it into {names}.", names=names)
        after = {"text": rule.text, "paths": list(plan.paths), "skill": plan.skill}
        history_add(workspace, "promoted", actor=actor, reason=reason, rule=rule, after=after)
        guards_follow(rule, Instruction.of_line(workspace, norm_line(rule.text)), actor=actor)
        if not rule.workspace.is_personal:
            writes.rule_stop(
                rule, "upstreamed", status="retired", retire_reason="upstreamed", actor=actor, reason=reason
            )
            awaited = rule.imported | {AWAITED: [edit.name for edit in plan.edits]}
            workspace.rules.filter(pk=rule.pk).update(restore_offered=True, imported=awaited)  # the project says it now
        if plan.skill:
            skills = {*workspace.options.get(PROMOTED_SKILLS, ()), *(edit.name for edit in plan.edits)}
            workspace.options[PROMOTED_SKILLS] = sorted(skills)
            workspace.save(update_fields=["options"])
        for edit in plan.guard_edits:
            guard_file_write(workspace, edit)
        on_undo("instruction", workspace.root, [edit.name for edit in plan.edits if edit.changes], rule.text)
        apply_edits(Path(workspace.root), plan.edits)
    instructions_follow(workspace)  # so that the line keeps its id if it is reworded at once
    words = Words(
        "{code} is now an instruction in {names}. Commit that when you are ready.", code=rule.code, names=names
    )
    if plan.guard_edits:
        words = Words.joined([words, Words("Commit .smlearn.toml with it, so that its guard holds for everybody.")])
    return Outcome(words, rule=rule)


def line_take_back(root: str, names: list[str], text: str) -> None:
    def without_line(_name: str, content: str | None) -> str | None:
        lines = (content or "").splitlines(keepends=True)
        left = "".join(line for line in lines if line.rstrip() != f"- {as_text(text)}")
        return (
            None if re.fullmatch(r"(?s)(?:---\s(?:(?!\n---).)*\n---)?\s*", left) else left
        )  # front matter alone says nothing

    apply_edits(Path(root), [edit_of(Path(root), name, without_line) for name in names])
