"""A changed rule line is the person's edit, and a removed one is a revoke."""

from contextlib import suppress
from dataclasses import dataclass, field

from learning.engine.facts import ACTIVE
from learning.models import Workspace
from learning.services.files.takeover import record_take_in
from learning.services.files.text_edits import text_edit
from learning.services.files.workspace_files import EDITION, Renders, back_up, files_locked, folder_present
from learning.services.storing.admission import rule_veto
from learning.services.storing.transactions import EDITOR, locked
from learning.workspace.entries import ADOPTED, REJECTED
from learning.workspace.faults import noting
from learning.workspace.learn_state import STATE
from learning.workspace.markdown import lines_of, one_line
from learning.workspace.render import stamp_in
from learning.workspace.rule_lines import rule_texts
from learning.workspace.safe_files import read_text
from smlearn_base.errors import Refused
from smlearn_base.words import Words


@dataclass
class Found:
    texts: dict[str, str] = field(default_factory=dict)  # each file as it was read
    warnings: list[Words] = field(default_factory=list)
    changed: bool = False  # some file is not as it was rendered


def hand_edits_read(workspace: Workspace) -> list[Words]:
    if not folder_present(workspace):
        return []
    with files_locked(workspace):
        return edits_take_in(workspace, Renders(workspace)).warnings


def edits_take_in(workspace: Workspace, renders: Renders) -> Found:
    """The records come first: what the pack's inline round wrote there explains its changes to the other files."""
    found = Found()
    rule_paths = [path for path in renders.paths if path not in (ADOPTED, REJECTED, STATE, EDITION)]
    is_older = _is_older_copy(renders)
    for path in (ADOPTED, REJECTED, *rule_paths, EDITION):
        with noting(found.warnings, path):
            text = read_text(renders.layout.file(path))
            possible = renders.possible(path)
            found.changed |= possible != [text]
            if text.strip("\0 \t\r\n") and possible != [text]:
                with locked(workspace):
                    if is_older:
                        back_up(workspace, path)
                    elif path in rule_paths and stamp_in(text) not in map(stamp_in, possible):
                        back_up(workspace, path)
                        found.warnings.append(_went_back(path))
                    elif text not in possible and path != EDITION:
                        take_in = _rule_file_take_in if path in rule_paths else record_take_in
                        found.warnings += take_in(workspace, renders, path, text)
                    renders.settle(path, text)
            found.texts[path] = text
        found.changed |= path not in found.texts
    return found


def _went_back(path: str) -> Words:
    return Words(
        "{path} is not the file that was last written, so no rule was revoked or reworded. It is written again, and "
        "a copy is in .learning/backup/.",
        path=path,
    )


def _is_older_copy(renders: Renders) -> bool:
    """A rule that such a copy lacks was learned after it was made, and nobody removed it."""
    with suppress(Refused, OSError):
        if editions := renders.possible(EDITION):
            return read_text(renders.layout.file(EDITION)) < min(editions)
    return False


def _rule_file_take_in(workspace: Workspace, renders: Renders, path: str, text: str) -> list[Words]:

    now = rule_texts(text, dict(workspace.rules.filter(status__in=ACTIVE).values_list("code", "text")))
    earlier = [rule_texts(content) for content in renders.possible(path)]
    if not now and not _shares_a_line(text, renders.possible(path)):
        return []  # overwritten with something else, which is no statement about any rule
    renumbered = workspace.rules.filter(imported__has_key="id").values_list("imported__id", "text")
    not_edits = {(code, one_line(wording)) for code, wording in renumbered}
    warnings = []
    for rule in workspace.rules.filter(status__in=ACTIVE, code__in={code for texts in earlier for code in texts}):
        if renders.layout.path(rule.place).casefold() != path.casefold():
            continue
        wordings = [wording for wording in now.get(rule.code, []) if wording]
        rendered = {one_line(rule.text), *(wording for texts in earlier for wording in texts.get(rule.code, []))}
        if not wordings and all(rule.code in texts for texts in earlier):
            rule_veto(rule, actor=EDITOR, reason=Words("Its line was removed from {path}.", path=path))
        elif wordings and rendered.isdisjoint(wordings) and (rule.code, wordings[0]) not in not_edits:
            warnings += text_edit(workspace, rule, wordings[0], path)
    return warnings


def _shares_a_line(text: str, renders: list[str]) -> bool:
    rendered = {one_line(line) for content in renders for line in lines_of(content)} - {""}
    return not rendered.isdisjoint(map(one_line, lines_of(text)))
