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


def _proposed(item: Item) -> Words:
    return disclosed(item["text"] or item["reason"], item["findings"])


rules = _list_command(
    "rules",
    "List rules of every status.",
    Words("Rule|Status|Where|Events|Text", "规则|状态|范围|事件|内容"),
    lambda rule: (rule["id"], label(rule["status"], "status"), _where(rule), len(rule["events"]), rule["text"]),
    Words("No rules yet.", "还没有规则。"),
)
proposals = _list_command(
    "proposals",
    "List open proposals, strongest first. `smlearn why ID` shows the evidence.",
    Words("Proposal|Kind|Where|Events|Text", "提案|类型|范围|事件|内容"),
    lambda row: (row["id"], label(row["kind"], "proposal_kind"), _where(row), len(row["events"]), _proposed(row)),
    Words("Nothing awaits your decision.", "没有待你裁决的提案。"),
)
watch = _list_command(
    "watch",
    "List the groups that are not rules yet, strongest first.",
    Words("Group|Events|Targets|Needs|Intent", "簇|事件|标的|还差|意图"),
    lambda group: (group["id"], len(group["events"]), group["targets"], group["lacks"], group["intent"]),
    Words("The watch pool is empty.", "观察池是空的。"),
)
vetoes = _list_command(
    "vetoes",
    "List what was rejected, revoked or blocked.",
    Words("Id|Kind|Text|Why", "编号|类型|内容|原因"),
    lambda veto: (veto["id"], label(veto["kind"], "veto_kind"), veto["text"], veto["reason"]),
    Words("No vetoes.", "没有否决记录。"),
)
events = _list_command(
    "events",
    "List events, oldest first.",
    Words("Event|When|Home|Type|Words", "事件|时间|归属|类型|原话"),
    lambda one: (one["id"], one["ts"][:16], one["home"], label(one["type"], "event_type"), one.get("raw", "")),
    Words("No events yet.", "还没有事件。"),
)
messages = _list_command(
    "messages",
    "List what was typed, redacted, before capture.",
    Words("Message|When|State|Text", "消息|时间|状态|内容"),
    lambda message: (message["id"], message["ts"][:16], message["state"], message["text"]),
    Words("No messages yet.", "还没有消息。"),
)
actions = _list_command(
    "actions",
    "List the commands and edits of agents, redacted, oldest first.",
    Words("When|Session|Outcome|Action", "时间|会话|结果|操作"),
    lambda one: (
        one["at"][:16],
        one["session"][:8],
        "refused" if one["refused"] else one["outcome"],
        f"{'create' if one['created'] else 'edit'} {one['path']}" if one["path"] else " ".join(one["text"].split()),
    ),
    Words("No actions yet. `smlearn import --find` reads past sessions.", "还没有操作记录。"),
)
