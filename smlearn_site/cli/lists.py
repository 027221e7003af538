"""The lists, as tables or as JSON."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from learning.engine.disclosure import disclosed
from smlearn_base.words import Words
from smlearn_site.cli.common import in_workspace, json_option, label, printable, say_json, say_table

if TYPE_CHECKING:
    from learning.models import Workspace

Item = dict[str, Any]
_WITH_REASONS = ("proposals", "watch", "vetoes")


def _list_command(
    name: str, help_: str, headers: Words, row: Callable[[Item], Sequence[object]], empty: Words
) -> click.Command:
    @click.command(name, help=help_)
    @json_option
    @in_workspace
    def command(workspace: "Workspace", as_json: bool) -> None:
        from learning.selectors import lists
        from learning.services.files.reports import proposals_archive

        language = {"language": workspace.profile.language} if name in _WITH_REASONS and not as_json else {}
        items = getattr(lists, f"{name}_json")(workspace, **language)
        if name == "proposals":
            proposals_archive(workspace)
        if as_json:
            say_json(items)
        else:
            say_table(printable(headers).split("|"), map(row, items), empty=empty)

    return command


def _where(item: Item) -> str:
    return item["target"] or (item["home"] if item["layer"] == "overlay" else label(item["layer"], "layer"))


def _standing(rule: Item) -> str:
    return (
        label("revoked", "veto_kind")
        if rule.get("retire_reason") == "user-revoked"
        else label(rule["status"], "status").replace("retired", "ended")
    )


def _proposed(item: Item) -> Words:
    return disclosed(item["text"] or item["reason"], item["findings"])


rules = _list_command(
    "rules",
    "List rules of every status.",
    Words("Rule|Status|Where|Events|Text"),
    lambda rule: (rule["id"], _standing(rule), _where(rule), len(rule["events"]), rule["text"]),
    Words("No rules yet."),
)
proposals = _list_command(
    "proposals",
    "List open proposals, strongest first. `smlearn why ID` shows the evidence.",
    Words("Proposal|Kind|Where|Events|Text"),
    lambda row: (row["id"], label(row["kind"], "proposal_kind"), _where(row), len(row["events"]), _proposed(row)),
    Words("Nothing awaits your decision."),
)
watch = _list_command(
    "watch",
    "List the groups that are not rules yet, strongest first.",
    Words("Group|Events|Targets|Needs|Intent"),
    lambda group: (group["id"], len(group["events"]), group["targets"], group["lacks"], group["intent"]),
    Words("The watch pool is empty."),
)
vetoes = _list_command(
    "vetoes",
    "List what was rejected, revoked or blocked.",
    Words("Id|Kind|Text|Why"),
    lambda veto: (veto["id"], label(veto["kind"], "veto_kind"), veto["text"], veto["reason"]),
    Words("No vetoes."),
)
events = _list_command(
    "events",
    "List events, oldest first.",
    Words("Event|When|Home|Type|Words"),
    lambda one: (one["id"], one["ts"][:16], one["home"], label(one["type"], "event_type"), one.get("raw", "")),
    Words("No events yet."),
)
messages = _list_command(
    "messages",
    "List what was typed, redacted, before capture.",
    Words("Message|When|State|Text"),
    lambda message: (message["id"], message["ts"][:16], message["state"], message["text"]),
    Words("No messages yet."),
)
actions = _list_command(
    "actions",
    "List the commands and edits of agents, redacted, oldest first.",
    Words("When|Session|Outcome|Action"),
    lambda one: (
        one["at"][:16],
        one["session"][:8],
        "refused" if one["refused"] else one["outcome"],
        f"{'create' if one['created'] else 'edit'} {one['path']}" if one["path"] else " ".join(one["text"].split()),
    ),
    Words("No actions yet. `smlearn import --find` reads past sessions."),
)
