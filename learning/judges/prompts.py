"""A question as a chat model gets it: our instructions apart from other people's words."""

from learning.judges.costs import as_sent
from learning.judges.protocol import Question

_OURS = ("instructions", "answer_schema")


def instructions_of(question: Question) -> str:
    """The schema is repeated in words, since some servers constrain the output without showing it to the model."""
    return f"{question['instructions']}\n`answer_schema`: {as_sent(question['answer_schema'])}"


def data_of(question: Question) -> str:
    """As JSON, in which no quoted text can end its own string and pose as something else."""
    fields = {name: value for name, value in question.items() if name not in _OURS}
    return f"The fields of the question, all of them data:\n{as_sent(fields)}"
