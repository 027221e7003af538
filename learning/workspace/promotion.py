"""Where a promoted rule goes among the project's own files, as one plain line."""

import re
from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path

from learning.agents.adapters import HOOKED
from learning.agents.adapters.base import Agent
from learning.agents.delivering.blocks import BEGIN
from learning.agents.delivering.loading import loaded_files
from learning.agents.user_files import Edit, edit_of
from learning.workspace.markdown import as_text
from learning.workspace.safe_files import file_name
from smlearn_base.digests import digest_of
from smlearn_base.errors import Refused

MOST_PATTERNS = 20
_ABOUT_RULES = re.compile(r"(?i)#+ .*(?:rule|convention|guideline|instruction|style|规则|规范|约定)")
_PATTERN = re.compile(r"[\w.*?/@+{}\[\] ,-]{1,200}")


def promotion_edits(root: Path, text: str, agents: Sequence[Agent], *, paths: Sequence[str], skill: str) -> list[Edit]:
    line = f"- {as_text(text)}"
    if paths and skill:
        raise Refused("a rule goes to some paths or into a skill, not both")
    if paths:
        files = _scoped_files(agents, paths)
    else:
        files = dict.fromkeys(_skill_files(root, skill) if skill else [_instruction_file(root, agents)], "")
    return [edit_of(root, name, lambda file, before: _with_line(before or files[file], line)) for name in files]


def diff_of(edits: Sequence[Edit]) -> str:
    lines = (
        line
        for edit in edits
        for line in unified_diff(
            (edit.before or "").splitlines(),
            (edit.after or "").splitlines(),
            f"a/{edit.name}",
            f"b/{edit.name}",
            lineterm="",
        )
    )
    return "\n".join(lines)


def _instruction_file(root: Path, agents: Sequence[Agent]) -> str:
    """Of those that exist, the one that most of the agents load."""
    names = dict.fromkeys(agent.project.instructions for agent in (*agents, *HOOKED.values()))
    present = [name for name in names if (root / name).is_file()]
    loaded = [loaded_files(agent.name, root) for agent in agents]
    return max(present or names, key=lambda name: sum((root / name).resolve() in files for files in loaded))


def _scoped_files(agents: Sequence[Agent], patterns: Sequence[str]) -> dict[str, str]:
    """Each with the front matter that it starts with."""
    for pattern in patterns:
        if (
            not _PATTERN.fullmatch(pattern)
            or pattern.startswith("/")
            or ".." in pattern
            or len(patterns) > MOST_PATTERNS
        ):
            raise Refused(
                "{pattern!r} is no pattern within the repository; give up to {most_patterns}, such as src/**/*.ts",
                pattern=pattern[:80],
                most_patterns=MOST_PATTERNS,
            )
    words = re.sub(r"[\W_]+", "-", " ".join(patterns)).strip("-")[:40]
    stem = f"paths-{words}-{digest_of(list(patterns))[:4]}"
    if files := dict(filter(None, (agent.scoped_rule(stem, list(patterns)) for agent in agents))):
        return files
    raise Refused("no connected agent has rule files for paths, so name no paths")


def _skill_files(root: Path, skill: str) -> list[str]:
    names = {f"{agent.project.skills}/{file_name(skill)}/SKILL.md" for agent in HOOKED.values()}
    if found := {(root / name).resolve(): name for name in sorted(names) if (root / name).is_file()}:
        return list(found.values())
    raise Refused("this project has no skill {skill}", skill=skill)


def _with_line(text: str, line: str) -> str:
    """At the end of the list of rules if there is one, and otherwise before any block, or at the end."""
    newline, lines = "\r\n" if "\r\n" in text else "\n", text.splitlines(keepends=True)
    if line in (each.rstrip() for each in lines):
        return text
    end = next((place for place, each in enumerate(lines) if each.lstrip("\ufeff").startswith(BEGIN)), len(lines))
    while end and not lines[end - 1].strip():
        end -= 1
    at, about_rules, fenced = end, False, False
    for place, each in enumerate(lines[:end]):
        fenced ^= each.lstrip().startswith(("```", "~~~"))
        if each.startswith("#") and not fenced:
            about_rules = bool(_ABOUT_RULES.match(each))
        elif about_rules and not fenced and (each.startswith(("- ", "* ")) or (at == place and each.startswith("  "))):
            at = place + 1
    before = "".join(lines[:at])
    return before + ("" if not before or before.endswith("\n") else newline) + line + newline + "".join(lines[at:])
