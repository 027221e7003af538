"""Imports by the paths of earlier releases. Hooks load this too, so it imports next to nothing."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

from learning.moves import MOVES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_LOST_NAMES = {old.partition(":")[0] for old in MOVES}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> ModuleSpec | None:
        if name not in _LOST_NAMES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Forwarding(name, spec.origin)
            return spec
        return ModuleSpec(name, _Forwarding(name, ""))


class _Forwarding(SourceFileLoader):
    """Loads the module if it still has a file, and looks up the names that it lacks where they went."""

    def exec_module(self, module: "ModuleType") -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = self._moved

    def _moved(self, name: str) -> object:
        if name == "__all__" and not self.path:
            staying = vars(import_module(MOVES[self.name])) if self.name in MOVES else ()
            left = (old.partition(":")[2] for old in MOVES if old.startswith(f"{self.name}:"))
            return [each for each in (*staying, *left) if not each.startswith("_")]
        module, _, new_name = MOVES.get(f"{self.name}:{name}", MOVES.get(self.name, "")).partition(":")
        if not module or name.startswith("__"):
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        return getattr(import_module(module), new_name or name)
