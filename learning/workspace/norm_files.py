"""What the user and the pack have already written down: norms, a skill's own questions, a target's sector."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from learning.agents.delivering.loading import with_imports
from learning.profiles.schema import Profile
from learning.workspace.entries import ADOPTED
from learning.workspace.layout import ENTRY_FILES, Layout
from learning.workspace.markdown import LIST_MARKER, lines_of, one_line
from learning.workspace.safe_files import file_name, read_text
from smlearn_base.errors import Refused

MOST_NORM_FILE_BYTES = 2**20
_PLAIN_NORMS = (
    *ENTRY_FILES,
    *("CLAUDE.local.md", "AGENTS.override.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"),
    *(".cursorrules", ".cursor/rules/**/*.mdc", ".github/copilot-instructions.md", ".github/instructions/**/*.md"),
)
USUAL_PLACES = tuple(pattern.partition("/**")[0] for pattern in _PLAIN_NORMS)
MOST_FOLDERS = 500  # looked into for instruction files, nearest to the root first
_NOT_THE_PROJECTS = ("node_modules", "venv", "vendor", "build", "dist", "target", "site-packages", "__pycache__")
_HARNESS_NORMS = (*ENTRY_FILES, "memory.md", "user-templates/*.md", "user-skills/*/SKILL.md")
_PACK_EXAMPLES = {
    "daily-briefing",
    "weekly-coverage-review",
    "monthly-pm-report",
    "my-deepdive-esg",
    "my-hk-ipo-analysis",
}
_PACK_PARENTS = (
    "",
    ".claude/skills",
    ".codex/skills",
    ".config/opencode/skills",
    ".openclaw/skills",
    ".workbuddy/skills",
)
_PACK_PATH = re.compile(
    r"harness_path[*` ]*[:：][*` ]*(?P<named>[^`\r\n]+)"
    r"|`(?P<quoted>[^`\r\n]+?)[/\\](?:core[/\\]_boot\.md|skills[/\\])"
    r"|(?<!\S)(?P<bare>[^\s`]+?)/(?:core/_boot\.md|skills/)"
)
_QUESTION_HEADINGS = (("必答问题",), ("核心问题", "核心任务", "检查重点"))
_SECTOR = re.compile(r"(?im)^[ \t*-]*sector[* ]*[:：][* \t]*(.*)$")


def is_harness(root: Path) -> bool:
    """Whether the folder bears the marks of an Investor Harness workspace."""
    entry = " ".join(_text(root / name) for name in ENTRY_FILES)
    lists = sum((root / name).exists() for name in ("coverage.md", "watchlist.md", "biases.md", "decision-log.md"))
    return (
        lists >= 2
        or "## 生效规则" in _text(root / ADOPTED)
        or (root / ".task-pulse").exists()
        or (root / "user-skills/overlays").is_dir()
        or bool(re.search(r"(?i)investor[ _-]harness[:/]|coverage_root\W*[:：]|harness_path", entry))
    )


def norm_files(root: Path, profile: Profile) -> dict[Path, str]:
    """The user's own standards, each with the folder that it holds for. Not ours, nor the pack's examples."""
    patterns = _HARNESS_NORMS if profile.layout == "harness" else _PLAIN_NORMS
    at_root = [path for one in patterns for path in sorted(root.glob(one)) if not path.name.startswith("smlearn")]
    found = dict.fromkeys(with_imports(at_root, within=root), "")
    for nested in _in_subfolders(root) if profile.layout == "plain" else ():
        for path in with_imports([nested], within=root):
            found.setdefault(path, nested.parent.relative_to(root).as_posix())
    # Norms are sent to the judge, so a link that came with a clone must not bring in a file from elsewhere.
    return {
        path: folder
        for path, folder in found.items()
        if Path(os.path.realpath(path)).is_relative_to(root) and not _is_pack_example(root, path)
        if not path.name.startswith("smlearn")
    }


def _in_subfolders(root: Path) -> list[Path]:
    found, folders = [], [str(root)]
    for folder in islice(folders, MOST_FOLDERS):
        with suppress(OSError), os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
            if folder != folders[0] and any(entry.name in (".git", ".learning") for entry in entries):
                continue  # another project
            for entry in entries:
                if entry.name in ENTRY_FILES and folder != folders[0]:
                    found.append(Path(entry.path))
                elif (
                    entry.is_dir(follow_symlinks=False) and entry.name[0] != "." and entry.name not in _NOT_THE_PROJECTS
                ):
                    folders.append(entry.path)
    return found


def must_answer_questions(root: Path, profile: Profile, skill: str, *, pack: str = "") -> list[str]:
    """Those of a user skill, of the parents that it extends, and of the pack's skill."""
    questions: list[str] = []
    seen = set()
    while skill not in seen:
        seen.add(skill)
        text = _text(root / "user-skills" / file_name(skill) / "SKILL.md")
        if not text and skill in profile.skills and (folder := find_pack(root, pack)):
            text = _text(folder / "skills" / file_name(profile.skills[skill].long or skill) / "SKILL.md")
        questions += next(filter(None, (_items_under(text, headings) for headings in _QUESTION_HEADINGS)), [])
        if parent := re.search(r"(?m)^extends\s*[:：]\s*['\"]?([\w-]+)", text):
            skill = profile.skill_name(parent[1])
    return questions


def find_pack(root: Path, setting: str = "") -> Path | None:
    lines = (line for name in ENTRY_FILES for line in lines_of(_text(root / name)) if len(line) < 1000)
    named = [next(filter(None, found.groups())).strip() for line in lines for found in _PACK_PATH.finditer(line)]
    usual = [f"{parent}/investor-harness" for folder in _PACK_PARENTS for parent in (f"~/{folder}", f"./{folder}")]
    folders = (root / os.path.expanduser(name) for name in [setting, *named, *usual])  # noqa: PTH111
    return next((folder for folder in folders if any(folder.glob("skills/sm-*/SKILL.md"))), None)


def sector_of(layout: Layout, target: str) -> str:
    folder = layout.target_folder(target)
    found = _SECTOR.search(_text(folder / "INDEX.md")) if folder else None
    sector = one_line(found[1]).strip("*`'\" ") if found else ""
    return "" if sector in ("-", "TBD", "待补") or sector.startswith("{") else sector


def _is_pack_example(root: Path, path: Path) -> bool:
    """Without the pack to compare with, an example's name is taken to mean that it is unedited."""
    name = path.parent.name if path.name == "SKILL.md" else path.stem
    if name not in _PACK_EXAMPLES:
        return False
    pack = find_pack(root)
    originals = [file for file in (pack / "setup").rglob("*") if name in file.as_posix()] if pack else []
    return not originals or lines_of(_text(path)) in [lines_of(_text(file)) for file in originals]


def _items_under(text: str, headings: tuple[str, ...]) -> list[str]:
    items, wanted = [], False
    for line in lines_of(text):
        if line.startswith("## "):
            wanted = line[3:].strip().startswith(headings)
        elif wanted and (item := LIST_MARKER.match(line)):
            items.append(one_line(line[item.end() :]))
    return items


def _text(path: Path) -> str:
    """These files only advise the judge, so one that cannot be read counts as empty."""
    try:
        return read_text(path, most=MOST_NORM_FILE_BYTES)
    except (Refused, OSError):
        return ""
