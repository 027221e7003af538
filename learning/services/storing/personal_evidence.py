"""Copying into the personal workspace what the person has asked for in several workspaces."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Q, QuerySet

from learning import clock
from learning.engine.facts import GENERAL_HOME, NO_HOME
from learning.models import Event, Intent, Workspace
from learning.models.workspaces import PERSONAL_UID
from learning.selectors.facts import window_start
from learning.selectors.personal import PROFILE, demand_names, personal_workspace, teaching_workspaces
from learning.services.storing.transactions import locked
from learning.services.storing.vocabulary import intents_for, records_follow
from learning.services.storing.writes import round_want

_COPIED = (
    *("digest", "ts", "at", "day", "session", "skill", "section", "note", "type", "sub", "apr", "src", "raw", "norm"),
    *("disp", "mrule", "screened", "historical"),
)


def personal_workspace_open() -> Workspace:
    made = {"name": "Personal rules", "profile_name": PROFILE}
    return Workspace.objects.get_or_create(uid=PERSONAL_UID, defaults=made)[0]


def evidence_gather() -> Workspace | None:
    """Bring the copies up to date, and ask for a round if they changed. None while no demand is shared."""
    personal, teachers = personal_workspace(), teaching_workspaces()
    if not personal and len(teachers) < 2:
        return None
    shared = _shared_demands(teachers, personal)
    if not (personal or shared):
        return None
    personal = personal or personal_workspace_open()
    named = Q(intent__in=shared) | Q(mrule__in=personal.rules.values("code"))
    wanted = _evidence(teachers).filter(named)
    with locked(personal):
        withdrawn = _copies_withdraw(personal, teachers, wanted)
        if events_copy(personal, wanted, shared) or withdrawn:
            round_want(personal)
    return personal


def _evidence(teachers: Sequence[Workspace]) -> QuerySet[Event]:
    """A mentor's item is no habit of the person's, and an event that no round has read may yet get another label."""
    if not teachers:
        return Event.objects.none()
    window = (window_start(teachers[0]), clock.horizon())
    said = Event.objects.filter(workspace__in=teachers, at__range=window, processed=True, forgotten=False, person="")
    return said.exclude(src="mentor")


def _shared_demands(teachers: Sequence[Workspace], personal: Workspace | None) -> dict[int, Intent]:
    """For each workspace's intent that counts, the intent whose phrase its copies get."""
    vetoed = Intent.objects.filter(workspace__in=teachers, vetoes__isnull=False, vetoes__lifted_at=None)
    asked = Intent.objects.filter(pk__in=_evidence(teachers).values("intent")).exclude(pk__in=vetoed.values("pk"))
    known = personal.intents.order_by("pk") if personal else Intent.objects.none()
    fields = ("workspace", "phrase", "aliases", "provisional")
    first_with_name: dict[str, Intent] = {}
    alike: dict[Intent, list[Intent]] = defaultdict(list)
    for intent in (*known.only(*fields), *asked.only(*fields).order_by("pk")):
        names = sorted(demand_names(intent))
        first = next((first_with_name[name] for name in names if name in first_with_name), intent)
        first_with_name |= {name: first for name in names if name not in first_with_name}
        if not personal or intent.workspace_id != personal.pk:
            alike[first].append(intent)
    ruled = set(known.exclude(rules=None).values_list("pk", flat=True))
    return {
        intent.pk: first
        for first, intents in alike.items()
        if first.pk in ruled or len({intent.workspace_id for intent in intents}) > 1
        for intent in intents
    }


def _copies_withdraw(personal: Workspace, teachers: Sequence[Workspace], wanted: QuerySet[Event]) -> bool:
    """What stands behind a record stays, unless its workspace has opted out."""
    opted_out = personal.events.exclude(origin__workspace__in=teachers)
    loose = personal.events.filter(rules=None, proposals=None, vetoes=None, at__lte=clock.horizon())
    gone = personal.events.filter(
        Q(pk__in=opted_out.values("pk")) | Q(pk__in=loose.exclude(origin__in=wanted).values("pk"))
    )
    if not (keys := set(gone.values_list("key", flat=True))):
        return False
    # No question or phrase may go on quoting an event that `forget` could no longer trace to this workspace.
    quoting = [
        question.pk
        for question in personal.questions.all()
        if question.kind != "draft" or keys & {event["id"] for event in question.payload["evidence"]}
    ]
    personal.questions.filter(pk__in=quoting).delete()
    gone.delete()
    personal.intents.filter(events=None, rules=None, proposals=None, vetoes=None).delete()
    return True


def events_copy(personal: Workspace, originals: QuerySet[Event], named_after: dict[int, Intent]) -> bool:
    """Whether anything changed. `named_after` gives the phrase for each intent of the originals."""
    intents = {
        phrase: intent
        for provisional in (True, False)
        for phrase, intent in intents_for(
            personal,
            {one.phrase for one in named_after.values() if one.provisional == provisional},
            provisional=provisional,
        ).items()
    }
    copies = {copy.origin_id: copy for copy in personal.events.only("origin", "key", "digest", "intent", "labelled_by")}
    digests = {copy.key: copy.digest for copy in copies.values()}
    targets = _target_names()
    new, moved = [], []
    for event in originals.order_by("at", "pk"):
        source = named_after.get(event.intent_id or 0)
        intent = intents[source.phrase] if source else None
        if copy := copies.get(event.pk):
            if intent and copy.intent_id != intent.pk and copy.labelled_by != "person":
                copy.intent = intent
                moved.append(copy)
        elif digests.get(event.key) != event.digest:  # a copied folder, or a file imported twice, was said once
            key = f"{event.key}~w{event.workspace_id}" if event.key in digests else event.key
            digests[key] = event.digest
            new.append(_copy_of(event, workspace=personal, key=key, intent=intent, target=targets[event.workspace_id]))
    Event.objects.bulk_create(new)
    Event.objects.bulk_update(moved, ["intent"])
    records_follow(personal.events.filter(pk__in=[copy.pk for copy in moved]))
    for workspace_id in {event.origin.workspace_id for event in new if event.origin}:
        personal.events.filter(origin__workspace=workspace_id).update(target=targets[workspace_id])  # it may be renamed
    return bool(new or moved)


def _copy_of(event: Event, **fields: object) -> Event:
    # Personal rules have one file, so no activity splits them; a procedure stays recognisable as one.
    home = NO_HOME if event.home == NO_HOME else GENERAL_HOME
    copied = {name: getattr(event, name) for name in _COPIED}
    return Event(origin=event, home=home, labelled_by="judge", **copied, **fields)


def _target_names() -> dict[int, str]:
    """A workspace's name, with its number where the name alone would not count as a distinct target."""
    teachers = teaching_workspaces()
    uses = Counter(workspace.name for workspace in teachers)
    return {
        workspace.pk: workspace.name
        if uses[workspace.name] == 1 and workspace.profile.subject(workspace.name)
        else f"{workspace.name} ({workspace.pk})"
        for workspace in teachers
    }


def phrase_adopt(intent: Intent | None, phrases: Collection[str]) -> None:
    """A judge found that a workspace's phrase asks for what a personal rule says, so its events count for that rule."""
    if intent and (new := [phrase for phrase in phrases if phrase not in (intent.phrase, *intent.aliases)]):
        intent.aliases += new
        intent.save(update_fields=["aliases"])
