"""A server's accounts, its workspaces and who has which role in them."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from learning.models import Workspace
from learning.models.workspaces import PERSONAL_UID
from learning.profiles import load_profile
from learning.selectors.access import LOCAL_USER, ROLES
from learning.services.storing.sharing import all_readers_settle, kept_private
from learning.services.storing.transactions import LEARNER, history_add, locked
from learning.workspace.trial_log import TRIAL_LOG
from smlearn_base.errors import Refused
from smlearn_base.words import Words
from smlearn_site.team.models import Membership, SignInAttempt
from smlearn_site.team.tokens import tokens_revoke

RESERVED_NAMES = (LOCAL_USER, LEARNER, "agent")  # the history gives these to actors without an account
MOST_NAME_CHARACTERS = 60


def user_add(name: str, *, password: str, admin: bool = False) -> User:
    user = User(username=User.normalize_username(name), is_staff=admin, is_superuser=admin)
    if user.username.casefold() in RESERVED_NAMES:
        raise Refused("the name {name} is reserved", name=name)
    if User.objects.filter(username__iexact=user.username).exists():
        raise Refused("there is an account named {name} already", name=name)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError as error:
        raise Refused("{name!r} cannot be a user name; use letters, digits and @ . + - _", name=name) from error
    _check_length(name)
    password_set(user, password)
    return user


def user_get(name: str) -> User:
    if user := accounts().filter(username__iexact=name).first():
        return user
    raise Refused("there is no account named {name}", name=name)


def accounts() -> QuerySet[User]:
    return User.objects.exclude(username=LOCAL_USER).order_by("username")


def password_set(user: User, password: str) -> None:
    """Also ends the user's sessions, and lets them try to sign in again at once."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(Words.verbatim(" ".join(error.messages))) from error
    user.set_password(password)
    user.save()
    SignInAttempt.objects.filter(name=user.username.casefold()).delete()


def ownerless_without(user: User) -> Words | None:
    """What to tell whoever has shut this account out."""
    led = Membership.objects.filter(role="owner", user__is_active=True).exclude(user=user).values("workspace")
    alone = Workspace.objects.filter(memberships__user=user, memberships__role="owner").exclude(pk__in=led)
    if not (names := list(alone.order_by("name").values_list("name", flat=True))):
        return None
    return Words(
        "{user} was the only owner of {names}. Name another, or nobody there can decide what needs an owner.",
        user=user,
        names=Words.listed(names),
    )


def hosted_workspaces() -> QuerySet[Workspace]:
    return Workspace.objects.filter(root="", scratch=False).exclude(uid=PERSONAL_UID).order_by("name", "pk")


def workspace_add(name: str, *, profile_name: str, actor: str) -> Workspace:
    name = " ".join(name.split())
    _check_length(name)
    load_profile(profile_name)
    if hosted_workspaces().filter(name__iexact=name).exists():
        raise Refused("there is a team workspace named {name} already", name=name)
    workspace = Workspace.objects.create(name=name, profile_name=profile_name)
    history_add(workspace, "registered", actor=actor, reason=Words("Made for a team."))
    return workspace


def workspace_named(name: str, among: QuerySet[Workspace]) -> Workspace:
    found = list(among.filter(Q(name__iexact=name) | Q(uid=name)))
    if not found:
        raise Refused("there is no such workspace as {name}; `smlearn team list` shows them", name=name)
    if len(found) > 1:
        raise Refused(
            "{count} workspaces are named {name}; give an id: {ids}",
            count=len(found),
            name=name,
            ids=Words.listed(one.uid for one in found),
        )
    return found[0]


def workspace_host(workspace: Workspace, *, actor: str) -> None:
    """Make one person's workspace a team's. What it has learned is everyone's, and its folder is no longer touched."""
    with locked(workspace):
        before = {"root": workspace.root}
        Workspace.objects.filter(pk=workspace.pk).update(root="", paused=False, options={}, render_error="")
        workspace.read_marks.exclude(path=TRIAL_LOG).delete()  # which tells the rows that are counted already
        workspace.rendered_files.all().delete()
        reason = Words("Its folder was let go, to serve a team.")
        history_add(workspace, "hosted", actor=actor, reason=reason, before=before)
    workspace.refresh_from_db()


def role_set(workspace: Workspace, user: User, role: str | None, *, actor: str) -> None:
    """None takes the user out of the workspace. The last owner stays one, so that someone can always decide."""
    if role not in (*ROLES, None):
        raise Refused("there is no role {role!r}", role=role)
    with locked(workspace):
        held = Membership.objects.filter(workspace=workspace, user=user)
        before = held.values_list("role", flat=True).first()
        if before == role:
            return
        other_owners = workspace.memberships.filter(role="owner", user__is_active=True).exclude(user=user)
        if before == "owner" and user.is_active and not other_owners.exists():
            raise Refused("{user} is the only owner of {workspace}; name another first", user=user, workspace=workspace)
        if role:
            Membership.objects.update_or_create(workspace=workspace, user=user, defaults={"role": role})
        else:
            held.delete()
            tokens_revoke(workspace.tokens.filter(user=user))
        reason = Words("The role of {user} is now {role}.", user=user, role=role or Words.within("no role", "none"))
        history_add(workspace, "role-set", actor=actor, reason=reason, before={"role": before}, after={"role": role})


def member_add(workspace: Workspace, user: User, *, actor: str) -> None:
    with locked(workspace):
        if workspace.memberships.filter(user=user).exists():
            raise Refused("{user} is in {workspace} already, and keeps their role", user=user, workspace=workspace)
        role_set(workspace, user, "member", actor=actor)


def sentences_share(workspace: Workspace, user: User, *, shared: bool) -> None:
    """Whether colleagues may read this person's sentences behind the team's rules. Only the person decides it."""
    with locked(workspace):
        if not workspace.memberships.filter(user=user).update(shares_sentences=shared):
            raise Refused("{user} has no role in {workspace}", user=user, workspace=workspace)
        reason = (
            Words("{user} shows their sentences to the team.", user=user)
            if shared
            else Words("{user} keeps their sentences private.", user=user)
        )
        history_add(workspace, "configured", actor=user.username, reason=reason)
        with kept_private(workspace):
            all_readers_settle(workspace)


def _check_length(name: str) -> None:
    if not 0 < len(name) <= MOST_NAME_CHARACTERS:
        raise Refused("a name has 1 to {most_name_characters} characters", most_name_characters=MOST_NAME_CHARACTERS)
