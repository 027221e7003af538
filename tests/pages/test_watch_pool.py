import pytest

from tests.pages.furniture import WATCHED, loaded, url


@pytest.fixture
def group(furnished):
    return furnished.intents.get(phrase=WATCHED[0])


def test_each_group_says_what_it_lacks(client, furnished, group):
    assert group.lack["en"] in client.get(url(furnished, "watch")).text


def test_adopting_now_writes_the_given_wording(client, furnished, group):
    client.post(url(furnished, "group-adopt", group.pk), {"text": "Start branch names with the ticket"})
    assert "Start branch names with the ticket" in loaded(furnished)


def test_a_dismissed_group_cannot_be_adopted_from_an_old_page(client, furnished, group):
    client.post(url(furnished, "group-dismiss", group.pk))
    answer = client.post(url(furnished, "group-adopt", group.pk), follow=True)
    assert "nothing was changed" in answer.text
    assert WATCHED[0] not in loaded(furnished)
    assert WATCHED[0] in client.get(url(furnished, "vetoes")).text


def test_splitting_moves_only_the_ticked_events(client, furnished, group):
    moved, kept = group.events.all()
    client.post(url(furnished, "group-split", group.pk), {"event": moved.pk, "phrase": "Ticket in the title"})
    assert furnished.intents.get(phrase="Ticket in the title").events.get() == moved
    assert group.events.get() == kept


def test_merging_needs_two_groups(client, furnished, group):
    answer = client.post(url(furnished, "group-merge"), {"group": [group.pk, "x"]}, follow=True)
    assert "Tick two or more" in answer.text
