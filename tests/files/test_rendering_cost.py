"""Files are rendered when something that they show has changed, and only then."""

import pytest

from learning.models import Workspace
from learning.services.files import projection
from learning.services.running.intake import workspace_read
from learning.services.running.workspaces import workspace_register
from learning.services.storing.events import events_store
from learning.services.storing.transactions import locked
from tests.builders import append, event


@pytest.fixture
def renders(monkeypatch):
    """The workspace of each render, as it ends."""
    rendered, deliver = [], projection.rules_deliver
    monkeypatch.setattr(projection, "rules_deliver", lambda workspace: rendered.append(workspace) or deliver(workspace))
    return rendered


def test_registering_renders_once(db, folder, renders):
    workspace = workspace_register(folder).workspace
    assert renders == [workspace]


def test_new_events_cause_no_render(coding, renders):
    append(coding, event(), event())
    workspace_read(coding)
    assert coding.events.count() == 2 and renders == []


def test_new_events_do_not_hide_a_change_that_waits_for_its_render(coding, renders):
    with locked(coding):
        coding.rules.create(code="L-2026-01-01-01", text="Name the unit.", layer="global", status="trial")
    events_store(coding, [event()])
    workspace_read(coding)
    assert renders == [coding] and "Name the unit." in (coding.path / ".learning/learned-rules.md").read_text()


def test_new_events_do_not_hide_a_render_that_was_cut_short(coding):
    Workspace.objects.update(rendered_revision=0)
    events_store(coding, [event()])
    assert coding.rendered_revision == 0
