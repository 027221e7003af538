"""The table of commands. Each is imported only when it runs, so that `smlearn --help` stays quick."""

from importlib import import_module
from typing import Any

import click

# section -> command -> (module:attribute in this package, one line of help)
COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Set up": {
        "checkup": ("checkup:checkup", "See what you keep repeating, and which instructions are ignored."),
        "serve": ("serving.server:serve", "Start the dashboard and its worker on this machine."),
        "open": ("serving.server:open_", "Open the dashboard, starting it in the background if need be."),
        "init": ("workspace:init", "Register this folder as a workspace."),
        "connect": ("agents:connect", "Connect an agent, so that it is heard and given your rules."),
        "disconnect": ("agents:disconnect", "Take out what connect installed."),
        "status": ("status:status", "Show what is learned, waiting and running."),
        "doctor": ("doctor:doctor", "Find out why something does not work."),
    },
    "Learn": {
        "import": ("history:import_", "Read ledgers, tables and transcripts."),
        "replay": ("history:replay", "Go through past conversations and report what they teach."),
        "learn": ("learn:learn", "Run one round."),
        "teach": ("teach:teach", "Import a mentor's list of questions."),
        "signal": ("learn:signal", "Report how a rule fared in a session."),
        "screen": ("screen:screen", "Show what capture would make of messages."),
    },
    "Look": {
        "rules": ("lists:rules", "List what SM Learn has learned."),
        "proposals": ("lists:proposals", "List what awaits your decision."),
        "watch": ("lists:watch", "List the groups that are not rules yet."),
        "vetoes": ("lists:vetoes", "List what was rejected, revoked or blocked."),
        "events": ("lists:events", "List events."),
        "messages": ("lists:messages", "List what was typed, before capture."),
        "why": ("why:why", "Tell the story of a rule or proposal."),
        "audit": ("status:audit", "Show what a round did."),
        "health": ("status:health", "Report failing and idle rules, cap room and drift."),
    },
    "Guard": {
        "instructions": ("instructions:instructions", "See which of your own instructions work, and which do not."),
        "guard": ("guards:guard", "See how well rules are obeyed, and hold the agent to them."),
        "check": ("sharing:check", "Hold a change to the project's guards, in a git hook or in CI."),
        "actions": ("lists:actions", "List the commands and edits of agents."),
    },
    "Decide": {
        "decide": ("decide:decide", "Adopt, edit, reject or defer a proposal."),
        "revoke": ("decide:revoke", "Take a rule out of every file that agents load."),
        "restore": ("decide:restore", "Bring a rule back for a new trial."),
        "edit": ("decide:edit", "Reword an active rule."),
        "promote": ("promote:promote", "Make a rule personal, or write it into the project's instructions."),
        "confirm": ("decide:confirm", "Say whether you use a low-confidence rule."),
        "group": ("decide:group", "Merge, split, adopt or dismiss watched groups."),
        "rejudge": ("decide:rejudge", "Have something that was blocked judged afresh."),
    },
    "Judges and settings": {
        "config": ("config:config", "Show and change settings."),
        "judge": ("judge:judge", "List and answer the judge's questions."),
    },
    "Monitor": {
        "monitor": ("monitoring.monitor:monitor", "Decide whether to proceed, take care or ask for help."),
        "calibration": ("monitoring.calibration:calibration", "Measure how far stated confidence can be trusted."),
        "learner": ("monitoring.learner:learner", "Record operations and preferences, and reflect on them."),
    },
    "Upkeep": {
        "rebuild": ("workspace:rebuild", "Write every file again from the records."),
        "forget": ("forget:forget", "Erase the stored text of an event, a rule or a workspace."),
        "backup": ("serving.backup:backup", "Save the database, or bring a saved one back."),
    },
    "Teams": {
        "web": ("serving.server:web", "Serve the pages and the API, without a worker."),
        "worker": ("serving.server:worker", "Run background work, without pages."),
        "team": ("serving.team:team", "Manage a server's workspaces, accounts and tokens."),
        "sync": ("serving.sync:sync", "Exchange events and rules with the team's server."),
    },
    "Run by agents": {
        "hook": ("agents:hook", "Handle an agent's hook payload from stdin."),
        "mcp": ("mcp:mcp", "Serve the MCP tools over stdio."),
    },
}
# What most people need, in the order in which they need it. The help shows these first, and the rest by section.
FIRST = ("checkup", "connect", "status", "open", "rules", "revoke", "doctor")


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for section in COMMANDS.values():
            if cmd_name in section:
                module, attribute = section[cmd_name][0].split(":")
                return getattr(import_module(f"{__name__}.{module}"), attribute)
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        lines = {name: line for section in COMMANDS.values() for name, (_, line) in section.items()}
        rest = {title: [name for name in section if name not in FIRST] for title, section in COMMANDS.items()}
        for title, names in {"Start here": FIRST, **rest}.items():
            with formatter.section(title):
                formatter.write_dl([(name, lines[name]) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        from smlearn_site.cli.errors import brief_errors

        with brief_errors():
            return super().invoke(ctx)


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="smlearn")
@click.option("--workspace", metavar="PATH", help="Act on this workspace, not the one around the current folder.")
@click.pass_context
def cli(ctx: click.Context, workspace: str | None) -> None:
    """Turn what you keep asking of your agent into rules, try each, and drop those that fail."""
    ctx.meta["workspace"] = workspace
