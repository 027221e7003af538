"""The shape of the source, beyond the layers that import-linter holds."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from learning.agents.adapters import AGENTS, HOOKED

PACKAGES = ("smlearn_site", "learning", "monitor", "smlearn_base")
ROOT = Path(__file__).resolve().parents[1]
SOURCES = [path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py")]


def test_no_import_cycle_not_even_inside_functions_or_for_types():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imported = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imported).static_order())) == len(graph.modules)


def test_no_folder_holds_more_than_25_modules():
    sizes = Counter(path.parent for path in SOURCES if path.stem != "__init__")
    assert [folder for folder, size in sizes.items() if size > 25] == []


def test_only_an_agents_own_module_knows_its_name():
    """`cursor` is also a field and `harness` a layout, so those two count only where code compares or looks up."""
    found = []
    for path in SOURCES:
        if {"adapters", "migrations"} & set(path.parts):
            continue
        for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
            named = isinstance(node, ast.Constant) and node.value in tuple(HOOKED.keys() - {"cursor"})
            code = ast.unparse(node) if isinstance(node, ast.Compare | ast.Subscript) else ""
            if named or ("agent" in code.lower() and any(repr(name) in code for name in AGENTS)):
                found.append(f"{path}:{node.lineno}")
    assert found == []
