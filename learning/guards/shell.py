"""The simple commands of a shell line, found by tree-sitter's Bash grammar."""

import re
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from itertools import pairwise
from typing import Any

from tree_sitter import Language, Node, Parser

from learning.guards.commands import program_of, unwrapped

MOST_COMMANDS = 500
MOST_NESTED_SHELLS = 4
_SHELLS = ("bash", "sh", "zsh", "dash", "ksh")
_NEVER_FAIL = ("echo", "printf", "true", ":")
_HOLD_NO_COMMAND = frozenset({"word", "raw_string", "string_content", "comment", "number", "heredoc_content"})
_PROSE = ("string", "raw_string", "string_content", "heredoc_body", "heredoc_content")


class SimpleCommand:
    def __init__(self, words: list[str], after: "list[SimpleCommand]") -> None:
        self.words = words  # without quotes, and without `env`, `sudo` and the like in front
        self.after = after  # the commands of the line that must succeed before this one runs
        self.decides = False  # if the line failed, this command did


@cache
def _parser() -> Parser:
    """The grammar's binding is loaded alone: its package imports more than a tool hook has time for."""
    package: Any = PathFinder.find_spec("tree_sitter_bash")
    spec: Any = PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    spec.loader.exec_module(binding := spec.loader.create_module(spec))
    return Parser(Language(binding.language()))


@lru_cache(maxsize=4096)
def simple_commands(line: str) -> list[SimpleCommand]:
    """In the order in which they run. A line that does not parse has none."""
    reader = _Reader()
    try:
        needed = reader.line(line, [], 0)
    except (ValueError, RecursionError):
        return []
    fallible = [stage for stage in needed if any(program_of(one.words[0]) not in _NEVER_FAIL for one in stage)]
    for command in fallible[-1] if fallible else ():
        command.decides = True
    return reader.found


Stages = list[list[SimpleCommand]]  # the pipelines that succeeded, if the statement that holds them did


class _Reader:
    def __init__(self) -> None:
        self.found: list[SimpleCommand] = []

    def line(self, line: str, after: list[SimpleCommand], depth: int) -> Stages:
        root = _parser().parse(line.replace("\r\n", "\n").encode(errors="replace") + b"\n").root_node
        if root.has_error or depth > MOST_NESTED_SHELLS:
            raise ValueError("the line does not parse")
        return self.statement(root, after, depth)

    def statement(self, node: Node, after: list[SimpleCommand], depth: int) -> Stages:
        parts = [child for child in node.named_children if child.type not in _HOLD_NO_COMMAND]
        if node.type == "list" and len(parts) == 2:
            left = self.statement(parts[0], after, depth)
            if any(child.type == "&&" for child in node.children):
                return left + self.statement(parts[1], after + [one for stage in left for one in stage], depth)
            self.statement(parts[1], after, depth)
            return []
        if node.type == "pipeline":
            # The grammar reads `a && b 2>&1 | c` as a pipeline that opens with a list; the shell pipes only `b`.
            stages = self.statement(parts[0], after, depth) or [[]]
            after = after + [one for stage in stages[:-1] for one in stage]
            for part in parts[1:]:
                first, *rest = self.statement(part, after, depth) or [[]]
                stages = [*stages[:-1], stages[-1] + first, *rest]
            return stages
        inner = [self.statement(part, after, depth) for part in parts]
        if node.type == "command":
            return self.command(node, after, depth)
        if node.type == "negated_command" or not inner:
            return []
        return inner[0] if node.type == "redirected_statement" else inner[-1]

    def command(self, node: Node, after: list[SimpleCommand], depth: int) -> Stages:
        named = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        if not (words := unwrapped([_word(one) for one in named])):
            return []
        if len(self.found) >= MOST_COMMANDS:
            raise ValueError("the line has too many commands")
        self.found.append(command := SimpleCommand(words, after))
        if program_of(words[0]) in _SHELLS:
            for option, script in pairwise(words[1:]):
                if option[:1] == "-" and option[1:].isalpha() and "c" in option:
                    return self.line(script, after, depth + 1)
        return [[command]]


def _word(node: Node) -> str:
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_word, node.children))
    text = (node.text or b"").decode(errors="replace")
    if node.type in ("raw_string", "ansi_c_string"):
        return text.removeprefix("$")[1:-1]
    if node.type == "string":
        return re.sub(r'\\([\\"$`])', r"\1", text[1:-1]) if "\\" in text else text[1:-1]
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


def shortened(line: str, most: int) -> str:
    """Cuts long messages and heredocs first, so that what is left still parses and keeps its options."""
    data = line.encode(errors="replace")
    prose, waiting = [], [_parser().parse(data).root_node] if len(line) > most else []
    while waiting:
        node = waiting.pop()
        if node.type in _PROSE and all(child.type == "string_content" for child in node.named_children):
            prose.append((node.start_byte, node.end_byte))
        else:
            waiting += node.named_children
    for keep in (most // 2, most // 8, most // 50):
        if len(line) <= most:
            break
        cut = data
        for start, end in sorted(prose, reverse=True):
            if end - start > keep + 8:
                closing = data[start:end][len(data[start:end].rstrip()) :] or data[end - 1 : end]
                cut = cut[: start + keep].rstrip(b"\\") + "…".encode() + closing.strip(b"\\") + cut[end:]
        line = cut.decode(errors="ignore")
    return line[:most]
