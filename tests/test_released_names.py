"""A program written against a release finds every function and class where it was, and can call it as before."""

import json
from functools import reduce
from importlib import import_module
from itertools import takewhile

import pytest

from learning.moves import MOVES
from scripts.public_names import parameters
from scripts.release_fixture import RELEASES


def find(path):
    module, _, name = path.partition(":")
    return reduce(getattr, filter(None, name.split(".")), import_module(module))


def positional(listed):
    return [name.rstrip("=") for name in takewhile(lambda name: not name.startswith("*"), listed)]


def still_callable(then, now):
    same_order = positional(now)[: len(positional(then))] == positional(then)
    none_lost = all(name in now or f"{name}=" in now for name in then if name != "*")
    none_newly_required = all(name in then for name in now if not name.endswith("=") and not name.startswith("*"))
    return same_order and none_lost and none_newly_required


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.names.json")), ids=lambda path: path.name)
def test_every_public_name_keeps_its_path_and_parameters(release):
    broken = []
    for path, then in json.loads(release.read_text(encoding="utf-8")).items():
        try:
            now = parameters(find(path))
        except (ImportError, AttributeError) as error:
            broken.append(f"{path} is gone: {error}")
        else:
            broken += [] if still_callable(then.split(), now) else [f"{path} took {then!r}, now {' '.join(now)!r}"]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    ("then", "now", "kept"),
    [
        ("a * b", "a c= * b= d=", True),
        ("a b", "b a", False),
        ("a b=", "a b", False),
        ("a b", "a * b", False),
        ("a", "a * b", False),
        ("a * b=", "a", False),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(then, now, kept):
    assert still_callable(then.split(), now.split()) == kept


def test_a_moved_name_is_the_very_object_at_its_new_place():
    for old, new in MOVES.items():
        if ":" in old:
            assert find(old) is find(new if ":" in new else f"{new}:{old.partition(':')[2]}"), old


def test_every_form_of_import_reaches_a_moved_module():
    names = {}
    exec("from learning.services import rules; from learning.services.rules import *", names)
    assert names["rules"].rule_revoke is names["rule_revoke"] is find("learning.services.deciding.rules:rule_revoke")
    assert "rule_get" in names
    with pytest.raises(ImportError):
        exec("from learning.services.rules import no_such_name")
