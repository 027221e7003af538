"""Fixtures for tests with the real agents. Run them with `python dev.py agents`."""

import socket
import subprocess
import sys
from functools import cache

import pytest
from filelock import FileLock

from learning.agents.local.faults import recent_faults
from learning.agents.local.user_level import HEARS_SCRIPTS
from tests.connecting.conftest import git
from tests.real_agents.programs import KINDS
from tests.real_agents.scripted_model import Model


@pytest.fixture
def model():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("real agents run only where no network can be reached; use `python dev.py agents`")
    model = Model()
    yield model
    model.close()


@pytest.fixture
def program_named(model, home, folder):
    """The real program for an agent's name. It trusts `folder`, which is a git repository on a branch."""
    git(folder, "init", "-q", "-b", "cart")
    (home / HEARS_SCRIPTS).touch()  # as `capture.scripts` does: these tests can only type through a script
    yield cache(lambda name: KINDS[name](model, home.parent, folder))
    if (folder / ".learning/agents").is_dir():  # let the rounds that hooks began in the background end
        with FileLock(folder / ".learning/agents/waiting.lock"), FileLock(folder / ".learning/agents/running.lock"):
            pass
    assert recent_faults(home) == []


@pytest.fixture(params=KINDS)
def program(request, program_named):
    """Each of the three in turn."""
    return program_named(request.param)


@pytest.fixture
def add_rules(smlearn, folder):
    """Start rules with these texts in the workspace, and return their ids."""

    def add(*texts, targets=()):
        code = (
            "import sys, pathlib; from smlearn_site.boot import boot; boot()\n"
            "from learning.services.running.workspaces import workspace_find\n"
            "from learning.services.changes import changing\n"
            "workspace = workspace_find(pathlib.Path.cwd())\n"
            "with changing(workspace):\n"
            f"    for text, target in zip(sys.argv[1:], {[*targets] or [''] * len(texts)}):\n"
            "        code = f'L-2026-01-01-{workspace.rules.count() + 1:02}'\n"
            "        place = {'layer': 'target' if target else 'global', 'place_name': target}\n"
            "        print(workspace.rules.create(code=code, text=text, status='trial', **place).code)"
        )
        done = subprocess.run([sys.executable, "-c", code, *texts], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return add
