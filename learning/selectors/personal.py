"""The rules that follow the person: which workspaces teach them, and which are given them.

They live in the personal workspace, which has no folder. Its events are copies of what several workspaces have in
common, each with its workspace as the target, so the ordinary round learns from them.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from learning.agents.hooks.launch import is_workstation
from learning.engine.facts import ACTIVE, PERSONAL, KnownRule, KnownVeto, Place
from learning.engine.plan import Snapshot
from learning.models import Event, Intent, Placement, Proposal, Rule, Session, StoredAction, Veto, Workspace
from learning.models.prepared import prepared
from learning.models.workspaces import PERSONAL_UID
from learning.selectors.facts import known_rule, new_sessions, window_start
from learning.selectors.norms import norms_of
from smlearn_base.digests import digest_of

PROFILE = "coding"
SETTING = "personal"
MOST_PHRASES_ELSEWHERE = 80
SHARING = ("on", "receive", "off")  # teach and be given personal rules; only be given them; neither


def personal_workspace() -> Workspace | None:
    """None until there is something to keep in it."""
    return next(iter(prepared(lambda: Workspace.objects.filter(uid=PERSONAL_UID))), None)


def sharing_of(workspace: Workspace) -> str:
    """One of SHARING, or nothing where personal rules have no place."""
    own = workspace.root and not workspace.demo and not is_workstation(workspace.root)
    return workspace.options.get(SETTING, "on") if own and workspace.profile_name == PROFILE else ""


def _coding_folders() -> QuerySet[Workspace]:
    # A folder that a server shows to several accounts is a team's too.
    folders = Workspace.objects.filter(profile_name=PROFILE, scratch=False, memberships=None)
    return folders.exclude(root="").order_by("name", "pk")


def own_workspaces() -> list[Workspace]:
    return [workspace for workspace in prepared(_coding_folders) if sharing_of(workspace)]


def teaching_workspaces() -> list[Workspace]:
    return [workspace for workspace in prepared(_coding_folders) if sharing_of(workspace) == "on"]


def all_personal_rules() -> QuerySet[Rule]:
    return Rule.objects.filter(workspace__uid=PERSONAL_UID).select_related("workspace", "intent").order_by("code")


def placements_of(workspace: Workspace) -> QuerySet[Placement]:
    """Those of rules in force. A dry run's copy of a workspace goes by the original's."""
    here = Q(workspace__root=workspace.root, workspace__paused=False) if workspace.scratch else Q(workspace=workspace)
    return Placement.objects.filter(here, rule__status__in=ACTIVE).order_by("rule__code")


def personal_rules_given(workspace: Workspace) -> QuerySet[Rule]:
    return all_personal_rules().filter(pk__in=placements_of(workspace).filter(withheld="").values("rule"))


def rules_in_force(workspace: Workspace) -> QuerySet[Rule]:
    """Its own, and the personal rules that it is given."""
    given = placements_of(workspace).filter(withheld="").values("rule")
    own = Q(workspace=workspace, status__in=ACTIVE)
    return Rule.objects.filter(own | Q(pk__in=given)).select_related("workspace").order_by("code")


def personal_rules_named(workspace: Workspace) -> QuerySet[Rule]:
    """Those that a command in this workspace can name, given here or not."""
    return all_personal_rules() if sharing_of(workspace) else Rule.objects.none()


def with_personal_rules(own: QuerySet[Rule], workspace: Workspace) -> QuerySet[Rule]:
    """Its own rules and the personal ones, each with `personal` and, if it is kept from this workspace, `withheld`."""
    placed = Placement.objects.filter(workspace=workspace).exclude(withheld="off")
    here = placed.filter(rule=OuterRef("pk"))
    return (own | Rule.objects.filter(pk__in=placed.values("rule"))).annotate(
        personal=Exists(here),
        withheld=Subquery(here.filter(rule__status__in=ACTIVE).exclude(withheld="").values("reason")),
    )


def with_personal_vetoes(own: QuerySet[Veto], workspace: Workspace) -> QuerySet[Veto]:
    placed = Placement.objects.filter(workspace=workspace).exclude(withheld="off")
    return own | Veto.objects.filter(workspace__uid=PERSONAL_UID, rule__in=placed.values("rule"))


def personal_proposals(workspace: Workspace) -> QuerySet[Proposal]:
    named = Proposal.objects.filter(workspace__uid=PERSONAL_UID)
    return named if sharing_of(workspace) and not workspace.scratch else named.none()


def as_personal(rule: Rule) -> KnownRule:
    return replace(known_rule(rule), place=Place(PERSONAL))


def personal_rules() -> list[KnownRule]:
    return [as_personal(rule) for rule in prepared(lambda: all_personal_rules().filter(status__in=ACTIVE))]


def given_everywhere() -> list[KnownRule]:
    """Only these may be in a file that agents load in every folder."""
    folders = Workspace.objects.filter(scratch=False, demo=False, paused=False).exclude(root="")
    given = Placement.objects.filter(workspace__in=folders, withheld="").values_list("rule__code", flat=True)
    places, everywhere = Counter(given), folders.count()
    return [rule for rule in personal_rules() if places[rule.id] == everywhere]


def sessions_of(workspace: Workspace) -> QuerySet[Session]:
    """The conversations in which its rules are tried."""
    return Session.objects.filter(workspace__in=own_workspaces()) if workspace.is_personal else workspace.sessions.all()


def actions_of(workspace: Workspace) -> QuerySet[StoredAction]:
    """Those on which its guards are tried."""
    return (
        StoredAction.objects.filter(workspace__in=own_workspaces())
        if workspace.is_personal
        else workspace.actions.all()
    )


def ids_elsewhere(workspace: Workspace, letter: str) -> frozenset[str]:
    """The ids of rules (L) or proposals (P) that a new one must not repeat: a personal id is unique among all."""
    return frozenset(prepared(_rival_ids, workspace.pk, workspace.is_personal, letter))


def _rival_ids(own: int, is_personal: bool, letter: str) -> Iterable[str]:
    records = Rule.objects if letter == "L" else Proposal.objects
    rivals = records.filter(workspace__scratch=False)
    if not is_personal:
        rivals = rivals.filter(workspace__uid=PERSONAL_UID)
    return rivals.exclude(workspace=own).values_list("code", flat=True)


def demand_name(phrase: str) -> str:
    """What two workspaces' phrases must have in common to be one demand."""
    return " ".join(phrase.casefold().split()).rstrip(".!。！")


def demand_names(intent: Intent | None) -> set[str]:
    return {demand_name(phrase) for phrase in (intent.phrase, *intent.aliases)} if intent else set()


def phrases_elsewhere(workspace: Workspace) -> list[str]:
    """The phrases of the person's other workspaces, the latest used first. A judge coined them, so none quotes."""
    others = [other for other in teaching_workspaces() if other.root != workspace.root]
    if sharing_of(workspace) != "on" or not others:
        return []
    own_words = Event.objects.filter(Q(src="mentor") | Q(labelled_by="person"), intent=OuterRef("pk"))
    settled = Intent.objects.filter(provisional=False).exclude(Exists(own_words))
    recent = settled.filter(workspace__in=others, events__at__gte=window_start(workspace)).order_by("-events__at")
    personal = settled.filter(workspace__uid=PERSONAL_UID).order_by("-pk")
    phrases = (phrase for rows in (personal, recent) for phrase in rows.values_list("phrase", flat=True))
    return list(dict.fromkeys(phrases))[:MOST_PHRASES_ELSEWHERE]


def with_personal(known: Snapshot, workspace: Workspace) -> Snapshot:
    """So that a workspace learns neither what a personal rule says already, nor what the person revoked everywhere."""
    known = replace(known, ids_elsewhere=ids_elsewhere(workspace, "L"))
    if not known.ids_elsewhere or sharing_of(workspace) in ("", "off"):
        return known
    phrases = {name: intent.phrase for intent in workspace.intents.all() for name in demand_names(intent)}

    def phrase_here(record: Rule | Veto) -> str:
        return next((phrases[name] for name in sorted(demand_names(record.intent)) if name in phrases), "")

    stopped = all_personal_rules().exclude(status__in=ACTIVE)
    # Bringing a stopped one back is for the personal workspace to propose.
    rules = [
        replace(as_personal(rule), intent=phrase_here(rule), restore_offered=True)
        for rule in (*personal_rules_given(workspace), *stopped)
    ]
    vetoes = [
        KnownVeto(veto.code, veto.kind, veto.created_at, phrase_here(veto), veto.text)
        for veto in Veto.objects.filter(rule__in=stopped, lifted_at=None).select_related("intent").order_by("pk")
    ]
    return replace(known, rules=(*known.rules, *rules), vetoes=(*known.vetoes, *vetoes))


def placements_unchecked(workspace: Workspace) -> list[tuple[Placement, str]]:
    """Those whose wording no judge has compared with the present norms, each with the digest of the two."""
    placements = prepared(
        lambda its: placements_of(its).exclude(withheld__in=("off", "revoked")).select_related("rule__intent"),
        workspace,
    )
    norms = norms_of(workspace).digest if placements and not workspace.scratch else None
    digests = [(placement, digest_of([placement.rule.text, norms])) for placement in placements if norms]
    return [(placement, digest) for placement, digest in digests if placement.checked != digest]


def placements_await_judge(workspace: Workspace) -> bool:
    """A workspace that lies idle costs no call, unless a rule is being kept from it until the judge has looked."""
    unchecked = [placement for placement, _ in placements_unchecked(workspace)]
    held = any(placement.withheld == "unchecked" or placement.findings for placement in unchecked)
    return held or (bool(unchecked) and new_sessions(workspace).exists())


def rules_for(workspace: Workspace, *, skill: str = "", target: str = "") -> list[Rule]:
    """The rules that a task should be given. Without a skill that is every overlay."""
    overlays = Q(layer="overlay", place_name=workspace.profile.skill_name(skill)) if skill else Q(layer="overlay")
    places = Q(layer="global") | overlays | Q(layer="target", place_name=target)
    return list(rules_in_force(workspace).filter(places, person=""))


def render_errors(workspace: Workspace) -> str:
    """Why agents' files do not match the records: the workspace's, or for the personal one, those of all."""
    concerned = [workspace, *(own_workspaces() if workspace.is_personal else ())]
    failed = Workspace.objects.filter(pk__in=[one.pk for one in concerned], paused=False).exclude(render_error="")
    return "; ".join(f"{one.root}: {one.render_error}" if one != workspace else one.render_error for one in failed)
