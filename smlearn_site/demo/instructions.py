"""The demo's own instruction files, with made-up dates and simulated sessions, counted by the real code."""

from datetime import timedelta
from pathlib import Path

from learning import clock
from learning.agents.adapters import USUAL
from learning.guards.actions import Action
from learning.models import SessionStart, Workspace
from learning.selectors.norms import norms_of
from learning.services.running.guard_report import instructions_prepare
from learning.services.storing.actions import actions_store
from learning.services.storing.session_starts import starts_store

SESSIONS, WRITTEN_DAYS_AGO = 36, 20
FILES = {
    "CLAUDE.md": """\
# Web shop

The storefront is in `web/`, and talks to the API only through `src/client/`.

## Git

- Always use `-s` when committing.
- Never pass `--force` when pushing.
- Say in the subject what changes for the customer.

## Before every commit

```sh
make lint
```
""",
    "AGENTS.md": "# Releases\n\n- Write a line in the changelog for each change that a customer can see.\n",
}


def instructions_simulate(workspace: Workspace) -> None:
    for name, text in FILES.items():
        Path(workspace.root, name).write_text(text, encoding="utf-8")
    starts, actions = [], []
    for days_ago in range(1, SESSIONS):
        session, at = f"simulated-day-{days_ago}", clock.now() - timedelta(days=days_ago, hours=1)
        starts.append(SessionStart(workspace=workspace, session=session, at=at, agent=USUAL.name))
        signs = days_ago < WRITTEN_DAYS_AGO or days_ago % 7 == 0
        lines = [*(["make lint"] if days_ago % 3 else []), f"git commit {'-s ' * signs}-m 'Mend the cart'", "git push"]
        steps = [Action("edit", path="src/cart/cart.css"), *(Action("command", text=line) for line in lines)]
        for number, step in enumerate(steps):
            step.session, step.at, step.outcome = session, at.timestamp() + number, "ok"
        actions += steps
    starts_store(workspace, starts)
    actions_store(workspace, actions)
    with clock.pinned(clock.now() - timedelta(days=WRITTEN_DAYS_AGO)):
        instructions_prepare(workspace, lambda _note: None)
    workspace.instructions.update(dated=True)
    workspace.rules.update(checked_norms=norms_of(workspace).digest)
