"""Print the installed release's public functions, classes and methods with their parameters, as JSON.

Each release's list is kept in tests/data/releases/, and later code is held to it.
"""

import inspect
import json
import os
import pkgutil
import tempfile
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import click

PACKAGES = ("learning", "monitor", "smlearn_site")
_MARKS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def parameters(thing: Callable[..., Any]) -> list[str]:
    """As in a signature: `*` comes before those that need their keyword, and `=` follows those with a default."""
    if isinstance(thing, click.Command):
        options = (each for each in thing.params if isinstance(each, click.Option))
        return ["*", *(flag + ("" if each.required else "=") for each in options for flag in each.opts)]
    try:
        signature = inspect.signature(thing)
    except ValueError:  # it inherits a built-in constructor
        return []
    listed: list[str] = []
    for each in signature.parameters.values():
        if each.kind == each.KEYWORD_ONLY and not any(name.startswith("*") for name in listed):
            listed.append("*")
        listed.append(_MARKS.get(each.kind, "") + each.name + ("" if each.default is each.empty else "="))
    return listed


def public_names() -> Iterator[tuple[str, Any]]:
    for package in PACKAGES:
        for found in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if "migrations" in found.name or found.name.endswith("__main__"):
                continue
            for name, thing in vars(import_module(found.name)).items():
                defined = thing.callback if isinstance(thing, click.Command) else thing
                if name.startswith("_") or not callable(thing) or getattr(defined, "__module__", "") != found.name:
                    continue
                if not hasattr(defined, "__name__"):
                    continue  # an instance, not a function or class
                yield f"{found.name}:{name}", thing
                for member in vars(thing) if inspect.isclass(thing) else ():
                    if not member.startswith("_") and inspect.isroutine(method := getattr(thing, member, None)):
                        yield from [(f"{found.name}:{name}.{member}", method)] if callable(method) else []


if __name__ == "__main__":
    from smlearn_site.boot import start_django

    with tempfile.TemporaryDirectory() as os.environ["SMLEARN_HOME"]:
        start_django()
        print(json.dumps({name: " ".join(parameters(thing)) for name, thing in public_names()}, indent=0))
