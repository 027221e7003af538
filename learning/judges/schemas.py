"""JSON Schemas of the answers: the plain one in a question, and the strict one that structured output demands."""

import functools
import re
from typing import Any

from learning.judges.answers import ANSWERS
from learning.judges.protocol import Question

Schema = dict[str, Any]

# Servers refuse or mishandle other keywords. The limits are enforced when the answer is read.
_PORTABLE = ("type", "enum", "required")
_ANSWERED_BY_ID = {"label": ("events", "labels"), "capture": ("messages", "events")}


@functools.cache
def answer_schema(kind: str) -> Schema:
    """Self-contained, and true to the reader: an optional field may be left out or null."""
    full = ANSWERS[kind].model_json_schema()
    return _portable(full, full.get("$defs", {}))


def strict_schema(schema: Schema) -> Schema:
    """The same with every property required and no other allowed."""
    strict = dict(schema)
    if "items" in schema:
        strict["items"] = strict_schema(schema["items"])
    if "properties" in schema:
        strict["properties"] = {name: strict_schema(part) for name, part in schema["properties"].items()}
        strict |= {"required": list(schema["properties"]), "additionalProperties": False}
    return strict


def closed_schema(question: Question) -> Schema:
    """The strict schema, in which only the question's ids can be written: a small model makes others up."""
    schema = strict_schema(question["answer_schema"])
    if question["kind"] in _ANSWERED_BY_ID:
        asked, answered = _ANSWERED_BY_ID[question["kind"]]
        ids = [item["id"] for item in (*question[asked], *question.get("replies", ()))]
        if ids and all(re.fullmatch(r"[\w./~@+-]+", key) for key in ids):  # a server may refuse what needs escaping
            schema["properties"][answered]["items"]["properties"]["id"]["enum"] = ids
    return schema


def _portable(node: Schema, definitions: Schema) -> Schema:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    if "anyOf" in node:
        node = next(option for option in node["anyOf"] if option["type"] != "null")
    schema = {key: node[key] for key in _PORTABLE if key in node}
    if "items" in node:
        schema["items"] = _portable(node["items"], definitions)
    if "properties" in node:
        parts = {name: _portable(part, definitions) for name, part in node["properties"].items()}
        required = node.get("required", ())
        schema["properties"] = {name: part if name in required else _or_null(part) for name, part in parts.items()}
    return schema


def _or_null(schema: Schema) -> Schema:
    if "enum" in schema:  # Anthropic's servers refuse a list of types beside it
        return {"anyOf": [schema, {"type": "null"}]}
    return schema | {"type": [schema["type"], "null"]}
