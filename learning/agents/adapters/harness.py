"""Investor Harness: a pack of instructions that any agent can follow. It has no hooks, so its block does their work."""

from learning.agents.adapters.base import Agent
from smlearn_base.words import Words


class Harness(Agent):
    name = "harness"
    title = "Investor Harness"
    profile = "investor"
    still_to_do = Words(
        "See that `smlearn` is on the agent's PATH, and allow it to run. Connect the agent itself as well, "
        "for typed phrases and the MCP tools."
    )
    events = {}
