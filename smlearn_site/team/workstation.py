"""A folder that learns on a team's server. It needs neither Django nor a database."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from learning.agents.hooks.phrases import LOOKS, parse_phrase
from learning.agents.local.local_files import leave_notice
from learning.capture.erasing import order_carry_out
from learning.profiles import load_profile
from learning.workspace.faults import noting
from learning.workspace.marker import MARKER, read_marker, register
from learning.workspace.safe_files import inside, read_text, write_atomic
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.boot import home_prepare
from smlearn_site.team.client import Client, TokenEnded, server_address
from smlearn_site.team.local_rules import keep_from_git, rules_set_aside, rules_write
from smlearn_site.team.outbox import Outbox, Progress, redacted_record
from smlearn_site.team.protocol import Briefing

TEAM = ".learning/team.json"  # says that the folder is linked; where requests go is never read from it
PROGRESS = ".learning/sync.json"
LOCK_SECONDS = 300
MOST_TOLD = 20


class Link(BaseModel):
    """Kept in the user's data folder, so that a cloned repository can neither read the token nor redirect it."""

    server: str
    token: str
    workspace: str
    person: str
    profile: str
    may_send: bool


@dataclass(frozen=True)
class Synced:
    briefing: Briefing
    sent: int
    told: list[Words]


def link(folder: Path, url: str, token: str) -> dict[str, str]:
    """Linking again, with a new token or address, keeps what was sent. Nothing changes if the server refuses."""
    root, server, token = folder.resolve(), server_address(url), token.strip()
    with closing(Client(server, token)) as client:
        briefing = client.briefing()
    language = load_profile(briefing.profile).language
    earlier = _stored_link(root)
    same = earlier and (earlier.workspace, earlier.person) == (briefing.workspace, briefing.person)
    if earlier and not same:
        raise Refused("{root} is linked to another workspace or account; run `smlearn sync --unlink` first", root=root)
    # An id of its own, so that a local workspace which had this folder lets go of it.
    uid = read_marker(root)["id"] if same else uuid.uuid4().hex
    keep_from_git(root, ".learning")
    if not same:
        _progress_save(root, Progress(rule_ids=rules_set_aside(root, briefing.profile), epoch=briefing.epoch))
    _link_save(uid, server, token, briefing)
    write_atomic(inside(root, TEAM), json.dumps({"server": server, "name": briefing.name}) + "\n")
    write_atomic(
        inside(root, MARKER), json.dumps({"id": uid, "profile": briefing.profile, "language": language}) + "\n"
    )
    register(data_home(), uid, root)
    return {"language": language, **briefing.model_dump(include={"name", "profile", "person", "role"})}


def unlink(root: Path) -> None:
    """Take the team's rules out of the folder, and forget the token. The ledger and the spool stay."""
    uid, linked = read_marker(root).get("id", ""), _stored_link(root)
    if not linked and not (root / TEAM).exists():
        raise Refused("{root} is not linked to a server", root=root)
    if linked:
        with _sole_sync(root):
            names = {"workspace": "", "name": "", "person": "", "profile": linked.profile, "role": "viewer"}
            empty: dict[str, object] = {"rules": [], "stopped": [], "summaries": {}, "answers": {}, "tuning": []}
            rules_write(root, Briefing.model_validate(names | empty), written_before=_progress(root).rule_ids)
            _link_file(uid).unlink()
            (data_home() / "workspaces" / uid).unlink(missing_ok=True)
    for name in (TEAM, PROGRESS, *([MARKER] if linked else [])):
        inside(root, name).unlink(missing_ok=True)


def sync(root: Path) -> Synced:
    """Send what waits, then write the rules. Offline it raises Refused: the last rules stay and the spool waits."""
    with _connected(root) as (linked, client):
        return _exchange(root, linked, client)


def chat(root: Path, text: str, session: str) -> str:
    """Carry out a phrase that an agent passed on, and answer at once."""
    if not (phrase := parse_phrase(text)):
        raise Refused("that is not one of SM Learn's phrases")
    name, argument = phrase
    with _connected(root) as (linked, client):
        if name in LOOKS:
            return _exchange(root, linked, client).briefing.answers.get(name, "")
        record = {"kind": "command", "at": time.time(), "session": session, "agent": "mcp", "command": name}
        said = client.upload("records", [redacted_record(record | {"text": argument})])
        _exchange(root, linked, client)
    return "\n".join(words.in_language(load_profile(linked.profile).language) for words in said)


def _exchange(root: Path, linked: Link, client: Client) -> Synced:
    progress = _progress(root)
    outbox = Outbox(root, load_profile(linked.profile), client, progress)
    try:
        unsent = _attempt(outbox) if linked.may_send else None
        briefing = client.briefing(progress.erased)
        if briefing.epoch != progress.epoch and progress.erased:
            progress.erased, briefing = 0, client.briefing()  # a restored server counts from an earlier number
        if briefing.workspace != linked.workspace:
            raise Refused("the token now belongs to another workspace on {server}; connect again", server=linked.server)
        if briefing.role == "viewer":
            outbox.withhold()
        elif briefing.epoch != progress.epoch:
            progress.epoch, progress.ledgers, progress.trial_rows = briefing.epoch, {}, set()
            unsent = _attempt(outbox)
        _link_save(read_marker(root)["id"], linked.server, linked.token, briefing)
        progress.rule_ids.update(rule.id for rule in briefing.rules)
        _progress_save(root, progress)  # before the lines are written, so that none is ever left without an owner
        _erase(root, briefing, progress, outbox.told)
        outbox.told += rules_write(root, briefing, written_before=progress.rule_ids)
    except TokenEnded as ended:
        outbox.told.append(Words("Nothing is sent or received: {cause}.", cause=ended))
        outbox.tell_undone(Words("the token has ended; it waits for a new one"))
        raise
    except Refused as refusal:
        outbox.tell_undone(Words("{words}; it waits for the next sync", words=refusal.words))
        raise
    finally:
        _progress_save(root, progress)
        for words in outbox.told[:MOST_TOLD]:
            leave_notice(str(root), f"SM Learn: {words.in_language(outbox.profile.language)}")
    if unsent and briefing.role != "viewer":
        raise unsent
    return Synced(briefing, outbox.sent, outbox.told)


def _erase(root: Path, briefing: Briefing, progress: Progress, told: list[Words]) -> None:
    """What was forgotten on the server. One that fails is tried again at the next sync, and holds up no rule."""
    keep = [rule.text for rule in briefing.rules]
    with noting(told, ".learning"):
        for number, order in sorted(briefing.erasures.items()):
            if number > progress.erased:
                order_carry_out(root, order, keep=keep)
                progress.erased = number


def _attempt(outbox: Outbox) -> Exception | None:
    """Returns what stopped the sending: a revoke must still arrive when, say, the ledger cannot be read."""
    try:
        outbox.send()
    except (Refused, OSError) as error:
        return error
    return None


def client_of(root: Path) -> Client:
    linked = _required_link(root)
    return Client(linked.server, linked.token)


def _required_link(root: Path) -> Link:
    if not (linked := _stored_link(root)):
        raise Refused(
            "{root} is not linked to a server by this user; run `smlearn connect AGENT --server URL` there", root=root
        )
    return linked


@contextmanager
def _connected(root: Path) -> Iterator[tuple[Link, Client]]:
    linked = _required_link(root)
    with _sole_sync(root), closing(client_of(root)) as client:
        yield linked, client


@contextmanager
def _sole_sync(root: Path) -> Iterator[None]:
    """A later sync waits its turn, since it may have been started for a record that the running one has not seen."""
    try:
        with FileLock(_link_file(read_marker(root)["id"]).with_suffix(".lock"), timeout=LOCK_SECONDS):
            yield
    except Timeout:
        raise Refused("another `smlearn sync` is still running in this folder") from None


def _link_file(uid: str) -> Path:
    return data_home() / "links" / f"{uid}.json"


def _stored_link(root: Path) -> Link | None:
    uid = read_marker(root).get("id")
    try:
        return Link.model_validate_json(read_text(_link_file(uid))) if uid else None
    except ValidationError:
        return None


def _link_save(uid: str, server: str, token: str, briefing: Briefing) -> None:
    file = _link_file(uid)
    home_prepare(data_home())
    file.parent.mkdir(mode=0o700, exist_ok=True)
    file.touch(mode=0o600)  # a rewrite keeps the mode
    who = briefing.model_dump(include={"workspace", "person", "profile"})
    write_atomic(file, Link(server=server, token=token, may_send=briefing.role != "viewer", **who).model_dump_json())


def _progress(root: Path) -> Progress:
    """When it is lost or damaged everything is sent again, which the server ignores."""
    try:
        return Progress.model_validate_json(read_text(inside(root, PROGRESS)))
    except ValidationError:
        return Progress()


def _progress_save(root: Path, progress: Progress) -> None:
    write_atomic(inside(root, PROGRESS), json.dumps(progress.model_dump(), default=sorted))
