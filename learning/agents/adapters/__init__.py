"""One module for each agent, behind the interface in `base`. Nothing outside this package tests an agent's name."""

from learning.agents.adapters.base import Agent, Fields
from learning.agents.adapters.claude_code import ClaudeCode
from learning.agents.adapters.codex import Codex
from learning.agents.adapters.copilot import Copilot
from learning.agents.adapters.cursor import Cursor
from learning.agents.adapters.harness import Harness

USUAL = ClaudeCode()
HARNESS = Harness()
# In the order in which they choose a file for their rules: those that load fewest of the others' files go first.
HOOKED: dict[str, Agent] = {agent.name: agent for agent in (Codex(), USUAL, Cursor(), Copilot())}
AGENTS: dict[str, Agent] = {HARNESS.name: HARNESS, **HOOKED}


def caller_of(fields: Fields, installed_for: str) -> Agent:
    """Some agents also run another's hooks, so their marks in the payload count for more than the hook's name."""
    marked = [agent for agent in HOOKED.values() if agent.sent(fields)]
    borrower = next((agent for agent in marked if agent.runs_others_hooks), None)
    return borrower or HOOKED.get(installed_for) or next(iter(marked), USUAL)


def agent_for_layout(layout: str) -> Agent:
    """The one to suggest first."""
    return HARNESS if layout == "harness" else USUAL
