"""The two shipped profiles, and a workspace's changes to one of them."""

import functools
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from learning.profiles.schema import Profile
from smlearn_base.errors import Refused

SHIPPED = ("coding", "investor")


@functools.lru_cache(maxsize=256)
def load_profile(name: str, changes: str = "") -> Profile:
    """A shipped profile with `changes` (TOML) laid over it. Hard constraints can be added, never removed."""
    if name not in SHIPPED:
        known = ", ".join(SHIPPED)
        raise Refused("there is no profile {name!r}; choose from {known}", name=name, known=known)
    shipped = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    try:
        own = tomllib.loads(changes)
        own.pop("extends", None)
        return Profile.model_validate(_laid_over(shipped, own))
    except tomllib.TOMLDecodeError as error:
        raise Refused("the profile is not valid TOML: {error}", error=error) from error
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise Refused("the profile has a bad setting, {cause}", cause=cause) from error


def _laid_over(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in own.items():
        if key in ("constraints", "protected_sections") and isinstance(value, list):
            merged[key] = [*base.get(key, []), *value]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _laid_over(base[key], value)
        else:
            merged[key] = value
    return merged
