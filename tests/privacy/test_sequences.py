"""Whatever is done, in whatever order: what is forgotten is gone, a member's words stay theirs, nothing else is lost.

SMLEARN_SEQUENCES=200 runs so many sequences of each kind, and longer ones. SMLEARN_FIRST_SEED says where they begin.
"""

import os
import sys
from random import Random

import pytest
from django.contrib.auth.models import User

from tests.privacy.worlds import Machine, Team

MANY, FIRST = int(os.environ.get("SMLEARN_SEQUENCES", "0")), int(os.environ.get("SMLEARN_FIRST_SEED", "0"))
SEEDS, STEPS = (range(FIRST, FIRST + MANY), 20) if MANY else ([1], 8)
pytestmark = pytest.mark.django_db(transaction=True)  # so that the database's own file is searched too


@pytest.fixture
def judging(monkeypatch):
    """Makes the world's judge the configured one."""
    monkeypatch.setattr("learning.agents.hooks.launch.launch", lambda *_, **__: None)
    import learning.services.running.replay  # noqa: F401

    def of(world):
        for name, module in list(sys.modules.items()):
            if name.startswith("learning.") and hasattr(module, "configured_judge"):
                monkeypatch.setattr(module, "configured_judge", lambda: world.judge)
        return world

    return of


def check(world, **found):
    faults = [f"{kind}: {places}" for kind, places in (found | {"lost": world.lost}).items() if places]
    assert not faults, "\n".join([*faults, f"after {' '.join(world.taken)}"])


@pytest.mark.parametrize("seed", SEEDS)
def test_on_ones_own_machine(seed, tmp_path, client, judging):
    client.force_login(User.objects.create_superuser("person"))
    world = judging(Machine(Random(seed), tmp_path, client))
    world.live(STEPS)
    world.learn()
    check(world, forgotten=world.places_of_the_forgotten())


@pytest.mark.parametrize("seed", SEEDS)
def test_on_a_team(seed, tmp_path, line, judging):
    world = judging(Team(Random(seed), tmp_path))
    world.live(STEPS)
    world.sync()
    readers = [*world.MEMBERS, "viewer"] if MANY else ["viewer"]
    check(world, forgotten=world.places_of_the_forgotten(), unshared=world.places_of_the_unshared(readers))
