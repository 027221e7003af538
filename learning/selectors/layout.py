"""Where a workspace keeps each rule, and how the rule reads there."""

from learning.engine.facts import Place
from learning.models import Rule, Workspace
from learning.selectors.facts import known_rule
from learning.workspace.layout import Layout
from learning.workspace.render import rule_line


def layout_of(workspace: Workspace) -> Layout:
    return Layout(workspace.profile, workspace.path, workspace.options.get("coverage_root", ""))


def place_path(workspace: Workspace, place: Place) -> str:
    return layout_of(workspace).path(place)


def loaded_line(rule: Rule) -> str:
    return rule_line(rule.workspace.profile, known_rule(rule))
