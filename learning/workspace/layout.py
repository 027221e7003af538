"""Which file holds the rules of each place."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from learning.engine.facts import Place
from learning.profiles.schema import Profile
from learning.workspace.safe_files import file_name, inside, read_text
from smlearn_base.errors import Refused

GLOBAL_RULES = ".learning/learned-rules.md"
HARNESS_OVERLAYS = "user-skills/overlays"
ENTRY_FILES = ("CLAUDE.md", "AGENTS.md")
_OVERLAY_SUFFIX = ".overlay.md"
_QUESTIONS = "questions.md"
_NOT_TARGETS = ("monitoring", "HK-IPO")
_COVERAGE_LINE = re.compile(r"(?im)^[ \t>*`-]*coverage_root[*` ]*[:：=][* \t]*(.+)$")


@dataclass(frozen=True)
class Layout:
    """Looks at the folder once, so make a new one for each piece of work. Without a root it gives the usual names."""

    profile: Profile
    root: Path | None = None
    coverage_setting: str = ""  # the user's own, which alone may lead outside the workspace

    def path(self, place: Place) -> str:
        """Relative to the workspace, or absolute under a coverage root that the user set elsewhere."""
        if place.layer == "global":
            return GLOBAL_RULES
        if place.layer == "overlay":
            return self._overlay_files.get(place.name) or f"{self.overlays}/{file_name(place.name)}{_OVERLAY_SUFFIX}"
        if self.profile.layout == "harness":
            folder = self.target_folder(place.name) or self.coverage / file_name(place.name)
            if name := self._writable_name(folder / _QUESTIONS):
                return name
        return f".learning/targets/{file_name(place.name)}/{_QUESTIONS}"

    def files(self, places: Iterable[Place]) -> dict[str, list[Place]]:
        """Places by file. Two spellings of a target share one, as do names that some disks cannot tell apart."""
        files: dict[str, list[Place]] = {}
        spellings: dict[str, str] = {}
        for place in dict.fromkeys(places):
            path = self.path(place)
            files.setdefault(spellings.setdefault(path.casefold(), path), []).append(place)
        return files

    def place_at(self, path: str) -> Place:
        file = PurePosixPath(path.replace("\\", "/"))
        if file.name.endswith(_OVERLAY_SUFFIX):
            return Place("overlay", self.profile.skill_name(file.name.removesuffix(_OVERLAY_SUFFIX)))
        return Place("target", file.parent.name) if file.name == _QUESTIONS else Place("global")

    def file(self, path: str) -> Path:
        """The real file behind a name that `path` gave; refused when it may not be written."""
        assert self.root is not None
        if self.coverage_setting and Path(path).is_absolute():
            return inside(self.coverage, path)
        return inside(self.root, path)

    def present(self) -> list[str]:
        """The rule files that exist, whoever wrote them."""
        if self.root is None:
            return []
        folders = [*self.target_folders, *_folders(self.root / ".learning/targets")]
        questions = [self._writable_name(folder / _QUESTIONS) for folder in folders if (folder / _QUESTIONS).is_file()]
        names = [GLOBAL_RULES, *self._overlay_names, *questions]
        return [name for name in names if name and (self.root / name).is_file()]

    @property
    def overlays(self) -> str:
        return HARNESS_OVERLAYS if self.profile.layout == "harness" else ".learning/overlays"

    @cached_property
    def coverage(self) -> Path:
        root = self.root or Path()
        named = self.coverage_setting or self._coverage_in_entry_file() or "coverage"
        return Path(os.path.normpath(root / os.path.expanduser(named.replace("\\", "/"))))  # noqa: PTH111

    @property
    def may_write_coverage(self) -> bool:
        return bool(self._writable_name(self.coverage / "target" / _QUESTIONS))

    @cached_property
    def target_folders(self) -> list[Path]:
        if self.root is None or self.profile.layout != "harness":
            return []
        companies = [folder for folder in _folders(self.coverage) if folder.name not in _NOT_TARGETS]
        return [*companies, *_folders(self.coverage / "HK-IPO"), *_folders(self.root / "themes")]

    def target_folder(self, target: str) -> Path | None:
        """By its whole name, or else by its ticker."""
        return self._folders_by_name.get(target.casefold()) or self._folders_by_name.get(_ticker(target))

    @cached_property
    def _folders_by_name(self) -> dict[str, Path]:
        folders = self.target_folders[::-1]
        return {_ticker(f.name): f for f in folders} | {f.name.casefold(): f for f in folders}

    @cached_property
    def _overlay_names(self) -> list[str]:
        found = sorted((self.root / self.overlays).glob(f"*{_OVERLAY_SUFFIX}")) if self.root else []
        return [f"{self.overlays}/{path.name}" for path in found]

    @cached_property
    def _overlay_files(self) -> dict[str, str]:
        return {self.place_at(name).name: name for name in reversed(self._overlay_names)}

    def _writable_name(self, path: Path) -> str:
        if self.root is None:
            return path.as_posix()
        for name in (path.relative_to(self.root) if path.is_relative_to(self.root) else path, path):
            try:
                self.file(name.as_posix())
            except Refused:
                continue
            return name.as_posix()
        return ""

    def _coverage_in_entry_file(self) -> str:
        for name in ENTRY_FILES:
            try:
                found = _COVERAGE_LINE.search(read_text(self.root / name)) if self.root else None
            except (Refused, OSError):
                continue
            if found:
                return re.split(r"\s#|（|\0", found[1])[0].strip(" \t\r`'\"*")
        return ""


def _ticker(name: str) -> str:
    return name.partition("_")[0].casefold()


def _folders(parent: Path) -> list[Path]:
    try:
        return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith("."))
    except OSError:
        return []
