"""Who may see and do what. On a person's own machine the one signed-in user is a superuser, and may everything."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.http import Http404

from learning.models import Event, History, Intent, Message, Proposal, Rule, Session, Signal, Veto, Workspace
from learning.models.prepared import prepared

Role = Literal["viewer", "member", "owner"]
Visitor = User | AnonymousUser
Row = TypeVar("Row", bound=Model)

ROLES: tuple[Role, ...] = ("viewer", "member", "owner")
LOCAL_USER = "person"  # the account behind the link that `smlearn serve` prints


def workspaces_for(user: Visitor, role: Role = "viewer") -> QuerySet[Workspace]:
    """The workspaces in which the user has this role or a higher one."""
    if not user.is_active:  # as nobody is who has not signed in
        return Workspace.objects.none()
    return _workspaces_of(user.pk, user.is_superuser, role)


def workspaces_listed(user: Visitor, role: Role = "viewer") -> list[Workspace]:
    return prepared(_workspaces_of, user.pk, user.is_superuser, role) if user.is_active else []


def _workspaces_of(user_id: int | None, is_superuser: bool, role: Role) -> QuerySet[Workspace]:
    listed = Workspace.objects.filter(scratch=False).order_by("name", "pk")
    held = ROLES[ROLES.index(role) :]
    return listed if is_superuser else listed.filter(memberships__user=user_id or 0, memberships__role__in=held)


def may(user: Visitor, workspace: Workspace, role: Role) -> bool:
    if user.is_superuser:
        return user.is_active
    # Kept on the user, who is loaded afresh for each request, so that a page asks once and not once a row.
    known: dict[Role, set[int]] = vars(user).setdefault("_workspaces_by_role", {})
    if role not in known:
        known[role] = {one.pk for one in workspaces_listed(user, role)}
    return workspace.pk in known[role]


def require(user: Visitor, workspace: Workspace, role: Role) -> None:
    """An outsider does not even learn that the workspace exists."""
    if not may(user, workspace, role):
        raise PermissionDenied if may(user, workspace, "viewer") else Http404


def person_of(user: Visitor, workspace: Workspace) -> str:
    """The name recorded on this user's evidence: nobody's in a folder that only one person works in."""
    return "" if workspace.root or user.get_username() == LOCAL_USER else user.get_username()


def may_decide(user: Visitor, proposal: Proposal) -> bool:
    """Members decide their own proposals and the team's; what sets one person against others is for an owner."""
    workspace = proposal.workspace
    if may(user, workspace, "owner"):
        return True
    name = user.get_username()
    if not may(user, workspace, "member") or proposal.person not in ("", name):
        return False
    touched = [*proposal.contradicts, *(entry["id"] for entry in proposal.findings.get("retire", []))]
    replaced = workspace.rules.filter(Q(code__in=touched) | Q(pk=proposal.rule_id or 0))
    if proposal.kind in ("amendment", "cap"):
        return proposal.person == name and not replaced.exclude(person=name).exists()
    return not replaced.exclude(person__in=("", name)).exists()


def monitor_scopes(user: Visitor, role: Role = "viewer") -> list[str] | None:
    """The scopes of the monitor's log that the user may use; None for all."""
    return None if user.is_superuser else [one.uid for one in workspaces_listed(user, role)]


def visible(user: Visitor, rows: QuerySet[Row], workspace: Workspace | None = None) -> QuerySet[Row]:
    """Owners read all of a workspace. Others read what is their own or the team's, and the sentences offered to it."""
    model: Any = rows.model
    path = {Workspace: "pk", Signal: "rule__workspace"}.get(model, "workspace")
    if path == "workspace" and not hasattr(model, "workspace"):
        return rows if user.is_superuser else rows.none()
    if workspace is not None:
        rows = rows.filter(**{path: workspace.pk})
    if user.is_superuser or (workspace is not None and may(user, workspace, "owner")):
        return rows
    return rows.filter(_readable(model, path, user.pk, user.get_username())) if user.is_active else rows.none()


@lru_cache(maxsize=1000)
def _readable(model: type[Model], path: str, user_id: int | None, name: str) -> Q:
    """Only the condition is kept, which is slow to build. The roles are looked up by each query that uses it."""
    readable = Q(**{f"{path}__in": _workspaces_of(user_id, False, "owner").values("pk")})
    if shared := _SHARED.get(model):
        readable |= Q(**{f"{path}__in": _workspaces_of(user_id, False, "viewer").values("pk")}) & shared(name)
    return readable


def _own(name: str) -> Q:
    return Q(person=name)


def _own_or_teams(name: str) -> Q:
    return Q(person__in=("", name))


def _about_readable_rule(name: str) -> Q:
    return Q(rule__isnull=True) | Q(rule__person__in=("", name))


def _about_readable_proposal(name: str) -> Q:
    return Q(proposal__isnull=True) | Q(proposal__in=Proposal.objects.filter(_proposals(name)))


def _proposals(name: str) -> Q:
    # One that comes back after another person's own veto quotes what they vetoed.
    anothers = Veto.objects.filter(workspace=OuterRef("workspace"), code=OuterRef("vetoed")).exclude(
        _own_or_teams(name)
    )
    disclosing = Proposal.objects.annotate(vetoed=KT("findings__veto__id")).filter(Exists(anothers))
    return _own_or_teams(name) & _about_readable_rule(name) & ~Q(pk__in=disclosing.values("pk"))


def _events(name: str) -> Q:
    behind_rules = Rule.evidence.through.objects.filter(rule__person="").values("event")
    teams_proposals = Proposal.objects.filter(_proposals(name), person="")
    behind_proposals = Proposal.evidence.through.objects.filter(proposal__in=teams_proposals).values("event")
    consenting = User.objects.filter(
        username=OuterRef("person"), memberships__workspace=OuterRef("workspace"), memberships__shares_sentences=True
    )
    # Events without a person are from before the workspace was a team's, when its one person shared it.
    offered = Q(person="") | Q(Exists(consenting))
    return _own(name) | (offered & (Q(pk__in=behind_rules) | Q(pk__in=behind_proposals)))


def _intents(name: str) -> Q:
    # The offline judge names a group by one of its sentences, so a group with another's words in it stays unseen.
    anothers = Event.objects.filter(intent__isnull=False).exclude(_events(name))
    # So does one that the sentence has left, since its name may then be anybody's.
    naming = Q(raw__icontains=OuterRef("phrase")) | Q(norm__icontains=OuterRef("phrase"))
    its_events = Event.objects.filter(intent=OuterRef("pk"))
    named_by_its_own = Q(Exists(its_events), provisional=False) | Q(Exists(its_events.filter(naming)))
    return named_by_its_own & ~Q(pk__in=anothers.values("intent"))


def _vetoes(name: str) -> Q:
    return _own_or_teams(name) & _about_readable_rule(name) & _about_readable_proposal(name)


def _history(name: str) -> Q:
    concerns_me = Q(rule__isnull=False) | Q(proposal__isnull=False) | Q(actor=name)
    # How a rule or proposal was worded while it was another person's alone stays theirs.
    same = Q(rule=OuterRef("rule")) | Q(proposal=OuterRef("proposal"))
    shared_later = History.objects.filter(same, action="shared", pk__gt=OuterRef("pk"))
    worded = Q(before__has_key="text") | Q(after__has_key="text")
    private = worded & Q(Exists(shared_later.exclude(before__person=name)))
    return concerns_me & ~private & _about_readable_rule(name) & _about_readable_proposal(name)


# What is not listed (rounds, judge questions, bad lines, files) mixes everyone's words, and is for owners.
_SHARED: dict[type[Model], Callable[[str], Q]] = {
    Workspace: lambda name: Q(),
    Event: _events,
    Message: _own,
    Session: _own,
    Intent: _intents,
    Rule: _own_or_teams,
    Signal: _about_readable_rule,
    Proposal: _proposals,
    Veto: _vetoes,
    History: _history,
}
