"""Where we write a model's prompt ourselves, it gets the same question in fewer tokens.

A program gets the question as the manual gives it. A model needs neither long ids, which it must also copy into its
answer, nor the fields that only code reads, nor the same instructions again for each draft.
"""

from collections.abc import Sequence
from typing import Any

from learning.judges.protocol import Question

DRAFTS_A_CALL = 4
_LETTERS = {"messages": "m", "replies": "r", "events": "e"}
_FOR_CODE = ("id", "ts", "session", "sub")
_USUAL = {"skill": "none", "src": "live"}
_ANSWERED = ("events", "claims", "labels")
_SAME_TARGET = "\nA message without `target` has that of the one before it."
_SEVERAL = (
    "\nDo this task for each of `groups`, each by itself, with its own fields and those beside `groups`. "
    "Give each answer in `drafts`, with its group's `id`."
)


def brief(question: Question) -> tuple[Question, dict[str, str]]:
    """With the real id for each short one."""
    short, ids = dict(question), dict[str, str]()
    for name in _LETTERS.keys() & question.keys():
        items = {f"{_LETTERS[name]}{number}": item for number, item in enumerate(question[name], start=1)}
        ids |= {key: item["id"] for key, item in items.items()}
        short[name] = [{"id": key} | _meaning(item) for key, item in items.items()]
    if "evidence" in question:
        short["evidence"] = [_meaning(event) for event in question["evidence"]]
    if "messages" in question:
        short["instructions"] += _SAME_TARGET
        last = ""
        for message in short["messages"]:
            if (target := message.pop("target", "")) != last:
                message["target"] = last = target
    return short, ids


def with_real_ids(answer: object, ids: dict[str, str]) -> object:
    """The answer is not checked yet, and may have any shape."""

    def real(item: object) -> object:
        return item | {"id": ids.get(str(item.get("id")), item.get("id"))} if isinstance(item, dict) else item

    if not (ids and isinstance(answer, dict)):
        return answer
    return answer | {name: [*map(real, answer[name])] for name in _ANSWERED if isinstance(answer.get(name), list)}


def together(drafts: Sequence[Question]) -> Question:
    """Several draft questions with the same instructions, as one."""
    first, schema = drafts[0], drafts[0]["answer_schema"]
    shared = {name: value for name, value in first.items() if all(other.get(name) == value for other in drafts)}
    shared["norms"] = list(dict.fromkeys(line for draft in drafts for line in draft["norms"]))
    each = schema | {
        "required": ["id", *schema["required"]],
        "properties": {"id": {"type": "string"}} | schema["properties"],
    }
    listing = {"drafts": {"type": "array", "items": each}}
    return shared | {
        "kind": "drafts",
        "instructions": first["instructions"] + _SEVERAL,
        "answer_schema": {"type": "object", "required": ["drafts"], "properties": listing},
        "groups": [
            {name: value for name, value in draft.items() if name not in shared} | {"id": f"g{number}"}
            for number, draft in enumerate(drafts, start=1)
        ],
        "id": f"{first['id']}-{len(drafts)}",
    }


def apart(answer: object, count: int) -> list[object]:
    """Each draft's own answer, or None."""
    drafts = answer.get("drafts") if isinstance(answer, dict) else None
    by_id = {str(one.get("id")): one for one in drafts if isinstance(one, dict)} if isinstance(drafts, list) else {}
    return [by_id.get(f"g{number}") for number in range(1, count + 1)]


def _meaning(item: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in item.items() if value and name not in _FOR_CODE and value != _USUAL.get(name)
    }
