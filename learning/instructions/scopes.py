"""A nested file writes paths from its own folder, and guards have them from the top of the repository."""

_PATH_FIELDS = ("paths", "unless_edited", "unless_read")


def moved(guard: dict, old: str, new: str) -> dict:
    """With the paths that start in the folder `old` starting in `new`. An empty folder is the top."""
    if old == new:
        return guard
    return guard | {name: [_moved(one, old, new) for one in guard[name]] for name in _PATH_FIELDS if name in guard}


def _moved(pattern: str, old: str, new: str) -> str:
    spared, given = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    path = given.removeprefix("./").removeprefix("/")
    fits_anywhere = "/" not in given.rstrip("/") or path.startswith("**/")
    if fits_anywhere or (old and not path.startswith(f"{old}/")) or (not old and path.startswith(f"{new}/")):
        return pattern
    return f"{spared}{new}/{path.removeprefix(f'{old}/')}" if new else f"{spared}/{path.removeprefix(f'{old}/')}"
