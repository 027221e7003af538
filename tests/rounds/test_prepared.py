"""A prepared query keeps its SQL, and never an answer."""

import pytest

from learning.models import Workspace
from learning.models.prepared import prepared, reread
from learning.selectors.facts import active_rules


@pytest.fixture
def one(db):
    return Workspace.objects.create(name="one")


def add_rule(workspace, code):
    return workspace.rules.create(code=code, text="Name the unit.", layer="global", status="trial")


def test_each_call_sees_the_present_rows_of_its_own_workspace(one):
    other = Workspace.objects.create(name="other")
    assert prepared(active_rules, one) == []
    first, second = add_rule(one, "L-1"), add_rule(other, "L-2")
    assert (prepared(active_rules, one), prepared(active_rules, other)) == ([first], [second])
    one.rules.update(text="Name the source.")
    assert [rule.text for rule in prepared(active_rules, one)] == ["Name the source."]


def test_rows_belong_to_the_workspace_that_was_passed(one):
    add_rule(one, "L-1")
    for workspace in (one, Workspace.objects.get()):
        assert prepared(active_rules, workspace)[0].workspace is workspace


def test_a_query_that_could_go_out_of_date_is_refused(one):
    with pytest.raises(AssertionError, match="name"):
        prepared(lambda its: Workspace.objects.filter(name=its.name), one)
    with pytest.raises(AssertionError, match="arguments"):
        prepared(lambda: one.rules.all())


def test_rereading_gives_what_django_gives(one):
    Workspace.objects.update(name="renamed", options={"personal": "off"}, paused=True)
    reread(one)
    stored = Workspace.objects.get()
    assert vars(one) | {"_state": None} == vars(stored) | {"_state": None}
    stored.delete()
    with pytest.raises(Workspace.DoesNotExist):
        reread(one)
