"""Investor Harness: a pack of instructions that any agent can follow. It has no hooks, so its block does their work."""

from learning.agents.adapters.base import Agent


class Harness(Agent):
    name = "harness"
    title = "Investor Harness"
    profile = "investor"
    still_to_do = (
        "See that `smlearn` is on the agent's PATH, and allow it to run. Connect the agent itself as well, "
        "for typed phrases and the MCP tools."
    )
    still_to_do_zh = "请允许智能体运行 `smlearn`。再连接你所用的智能体，即可使用对话口令和 MCP 工具。"
    events = {}
