"""The lists, as tables or as JSON."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from learning.engine.disclosure import disclosed
from smlearn_site.cli.common import in_workspace, json_option, say_json, say_table

if TYPE_CHECKING:
    from learning.models import Workspace

Item = dict[str, Any]


def _list_command(
    name: str, help_: str, headers: Sequence[str], row: Callable[[Item], Sequence[object]], empty: str
) -> click.Command:
    @click.command(name, help=help_)
    @json_option
    @in_workspace
    def command(workspace: "Workspace", as_json: bool) -> None:
        from learning.selectors import lists
        from learning.services.rendering.reports import proposals_archive

        items = getattr(lists, f"{name}_json")(workspace)
        if name == "proposals":
            proposals_archive(workspace)
        if as_json:
            say_json(items)
        else:
            say_table(headers, map(row, items), empty=empty)

    return command


def _where(item: Item) -> str:
    return item["target"] or (item["home"] if item["layer"] == "overlay" else "global")


def _proposed(item: Item) -> str:
    return disclosed(item["text"] or item["reason"], item["findings"]).en


rules = _list_command(
    "rules",
    "List rules of every status.",
    ("Rule", "Status", "Where", "Events", "Text"),
    lambda rule: (rule["id"], rule["status"], _where(rule), len(rule["events"]), rule["text"]),
    "No rules yet.",
)
proposals = _list_command(
    "proposals",
    "List open proposals, strongest first. `smlearn why ID` shows the evidence.",
    ("Proposal", "Kind", "Where", "Events", "Text"),
    lambda row: (row["id"], row["kind"], _where(row), len(row["events"]), _proposed(row)),
    "Nothing awaits your decision.",
)
watch = _list_command(
    "watch",
    "List the groups that are not rules yet, strongest first.",
    ("Group", "Events", "Targets", "Needs", "Intent"),
    lambda group: (group["id"], len(group["events"]), group["targets"], group["lacks"], group["intent"]),
    "The watch pool is empty.",
)
vetoes = _list_command(
    "vetoes",
    "List what was rejected, revoked or blocked.",
    ("Id", "Kind", "Text", "Why"),
    lambda veto: (veto["id"], veto["kind"], veto["text"], veto["reason"]),
    "No vetoes.",
)
events = _list_command(
    "events",
    "List events, oldest first.",
    ("Event", "When", "Home", "Type", "Words"),
    lambda event: (event["id"], event["ts"][:16], event["home"], event["type"], event.get("raw", "")),
    "No events yet.",
)
messages = _list_command(
    "messages",
    "List what was typed, redacted, before capture.",
    ("Message", "When", "State", "Text"),
    lambda message: (message["id"], message["ts"][:16], message["state"], message["text"]),
    "No messages yet.",
)
