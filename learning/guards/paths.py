"""Patterns as in `.gitignore`. The pathspec library takes longer to import than a tool hook may take in all."""

from functools import lru_cache

from learning.guards.actions import is_inside

MOST_ALTERNATIVES = 100


def path_matches(patterns: list[str], path: str) -> bool:
    """The last pattern that fits decides, and one that starts with `!` takes the file out again."""
    if not is_inside(path):
        return False
    for pattern in reversed(patterns):
        if _fits(pattern, path):
            return not pattern.startswith("!")
    return False


def names_one_of(patterns: list[str], path: str) -> bool:
    """The path of a search may leave the folders open, as `**/schema.sql` does."""
    if "**/" in path and "*" not in path.rpartition("/")[2] and is_inside(path):
        return any(path_matches([f"/{path}"], one.removeprefix("./").lstrip("/")) for one in patterns)
    return path_matches(patterns, path)


def branch_matches(patterns: list[str], branch: str) -> bool:
    """A whole name: `main` is not `ada/main`."""
    return path_matches([f"!/{one[1:]}" if one[0] == "!" else f"/{one}" for one in patterns], branch)


@lru_cache(maxsize=16_384)
def _fits(pattern: str, path: str) -> bool:
    return any(_fits_one(one, path.split("/")) for one in alternatives(pattern.removeprefix("!")))


@lru_cache(maxsize=1024)
def alternatives(pattern: str) -> list[str]:
    """`*.{ts,tsx}` stands for two patterns."""
    inside, closed, after = pattern.partition("}")
    before, opened, choices = inside.rpartition("{")
    if not (opened and closed and "," in choices):
        return [pattern]
    found: dict[str, None] = {}
    for choice in choices.split(","):
        if len(found) < MOST_ALTERNATIVES:
            found |= dict.fromkeys(alternatives(before + choice.strip() + after))
    return [*found]


def _fits_one(pattern: str, names: list[str]) -> bool:
    pattern = "/" + pattern[2:] if pattern.startswith("./") else pattern
    parts = pattern.strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        parts.insert(0, "**")
    if pattern.endswith("/") or parts[-1] == "**":
        parts.append("*")
    depths = {0}  # how many of the path's names the parts so far can stand for
    for part in parts:
        if part == "**":
            depths = set(range(min(depths), len(names) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(names) and _name_fits(part, names[depth])}
        if not depths:
            return False
    return True  # the file itself, or a folder above it


def _name_fits(part: str, name: str) -> bool:
    rest = part.removeprefix("*")
    if "*" in rest or "?" in rest or "[" in rest:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, part.replace("\\[", "[[]").replace("\\]", "]"))
    return name == part if rest == part else name.endswith(rest)
