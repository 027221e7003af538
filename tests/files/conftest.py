import shutil
from datetime import datetime
from pathlib import Path

import pytest

from learning import clock
from learning.services.running.workspaces import workspace_register

SAMPLE = Path(__file__).parents[1] / "data" / "harness-workspace"


@pytest.fixture(autouse=True)
def _fixed_day():
    with clock.pinned(datetime(2026, 10, 13, 12, 0)):
        yield


@pytest.fixture(params=["coding", "investor"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def used_folder(db, folder):
    """A workspace in which the pack's own rounds have been running."""
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    (folder / "dot-learning").rename(folder / ".learning")
    (folder / "CLAUDE.md.txt").rename(folder / "CLAUDE.md")
    return folder


@pytest.fixture
def taken_over(used_folder):
    return workspace_register(used_folder).workspace
