"""A workspace's rule, proposal, group or question, by the id that a person gives."""

from learning.models import Intent, JudgeQuestion, Proposal, Rule, Workspace
from learning.selectors.personal import personal_proposals, personal_rules_named
from smlearn_base.errors import Refused


def rule_get(workspace: Workspace, code: str) -> Rule:
    """Its own, or a personal one."""
    for rules in (workspace.rules.all(), personal_rules_named(workspace)):
        if rule := rules.filter(code__iexact=code.strip().strip("〔〕[]")).first():
            return rule
    raise Refused("there is no rule {code} in this workspace", code=code)


def proposal_get(workspace: Workspace, code: str) -> Proposal:
    for proposals in (workspace.proposals.all(), personal_proposals(workspace)):
        if proposal := proposals.filter(code__iexact=code.strip()).first():
            return proposal
    raise Refused("there is no proposal {code} in this workspace", code=code)


def group_get(workspace: Workspace, name: str) -> Intent:
    """By its id in the watch pool, its phrase or its fingerprint."""
    number = name.upper().removeprefix("G-")
    intents = workspace.intents
    found = intents.filter(phrase=name).first() or intents.filter(fingerprint=name).first()
    if not found and number.isdecimal() and len(number) < 18:
        found = intents.filter(pk=int(number)).first()
    if not found:
        raise Refused("there is no group {name} in this workspace", name=name)
    return found


def question_get(workspace: Workspace, code: str) -> JudgeQuestion:
    if question := workspace.questions.filter(code__iexact=code.strip()).first():
        return question
    raise Refused("there is no question {code} in this workspace", code=code)
