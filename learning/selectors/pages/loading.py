"""How one rule really reaches each connected agent."""

from dataclasses import dataclass

from learning.agents.connected import agents_at_work, connected_agents
from learning.agents.delivering.delivery import harness_runs, line_of
from learning.agents.delivering.listing import for_start_hook
from learning.agents.delivering.loading import glance, loaded_files, loaded_text, user_level_file, user_level_text
from learning.agents.local.local_files import read_briefing
from learning.models import Rule, Workspace
from learning.selectors.facts import known_rule
from learning.selectors.layout import loaded_line, place_path
from smlearn_base.home import data_home
from smlearn_base.words import Words


@dataclass(frozen=True)
class Loading:
    line: str  # as the model reads it
    ways: list[Words]


def loading_of(rule: Rule, workspace: Workspace) -> Loading:
    root, line = workspace.path if workspace.has_files else None, line_of(known_rule(rule))
    by_harness = harness_runs(root, workspace.profile, connected_agents(root)) if root else None
    if by_harness or (root is None and workspace.profile.layout == "harness"):
        file = place_path(workspace, rule.place)
        return Loading(loaded_line(rule), [Words("Investor Harness loads it from {file}.", file=file)])
    if root is None:
        return Loading(line, [])  # each folder that is given it has its own files
    ways, briefing = [], read_briefing(str(root))
    for agent in agents_at_work(root, data_home()):
        files = [path for path in sorted(loaded_files(agent.name, root)) if line in glance(path)]
        inside = [path.relative_to(root.resolve()).as_posix() for path in files if path.is_relative_to(root.resolve())]
        name = inside[0] if inside else user_level_file(agent.name)
        loaded = loaded_text(agent.name, root) + user_level_text(agent.name)
        target = rule.place_name if rule.layer == "target" else ""
        told, _ = for_start_hook(
            briefing.get("rules", ()),
            agent=agent.name,
            loaded=loaded,
            target=target,
            language=workspace.profile.language,
        )
        if line in loaded:
            ways.append(Words("{agent} loads it from {file}.", agent=agent.title, file=name))
        elif any(item["id"] == rule.code for item in told):
            ways.append(Words("{agent} is told it as a session starts.", agent=agent.title))
        else:
            ways.append(Words("{agent} has no room for it, and is not given it.", agent=agent.title))
    return Loading(line, ways or [Words("No agent is connected, so none is given it yet.")])
