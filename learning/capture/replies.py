"""Which messages can tell how the agent's work turned out, though they may teach nothing."""

from learning.agents.hooks.phrases import parse_phrase
from learning.capture.exclusions import _ANOTHER_AGENT


def is_reply(text: str) -> bool:
    """Whether the person said it to their agent, so that it may accept or fault the agent's work."""
    return not (_ANOTHER_AGENT.match(text.strip()) or parse_phrase(text.strip()))
